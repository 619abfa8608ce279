from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fraudml.errors import FraudmlError
from fraudml.evaluation.metrics import auroc
from fraudml.studies.bayes_probit import STUDY, VARIABLES, Matching, folds
from fraudml.studies.bayes_probit.sampling import second_order_pairs
from fraudml.studies.lab import Lab
from tests.markets import make_samples
from tests.studies.reports import written


def matched_market(sets=100, **design):
    samples = make_samples(firms=700, years=6, features=4, rate=0.05, **design)
    samples = replace(
        samples, catalog=samples.catalog.with_columns(feature=pl.Series(VARIABLES[:4]))
    )
    firsts = samples.labels.group_by("firm_id").agg(event_year=pl.col("fiscal_year").min())
    frauds = firsts.sort("firm_id").head(sets).with_row_index("pair_id")
    clean = samples.keys.join(firsts, on="firm_id", how="anti")["firm_id"].unique().sort()
    controls = [frauds.with_columns(firm_id=clean[k * sets : (k + 1) * sets]) for k in range(2)]
    pairs = pl.concat([frauds, *controls]).with_columns(is_fraud=pl.int_range(pl.len()) < sets)
    balance = pl.DataFrame({"feature": VARIABLES[:1], "standardized_difference": 0.1})
    return Lab(samples), Matching(pairs, balance, pairs.clear(), [samples])


@pytest.fixture(scope="module")
def planted():
    lab, matching = matched_market()
    return lab, STUDY.run(lab, matching)


def test_planted_coefficients_are_found_with_their_signs(planted):
    found = {row["term"]: row for row in planted[1].table("coefficients").iter_rows(named=True)}
    assert found[VARIABLES[0]]["low"] > 0 > found[VARIABLES[2]]["high"]
    accuracy = planted[1].table("comparison").row(0, named=True)
    assert accuracy["probit"] > accuracy["always_clean"] == pytest.approx(2 / 3)


def test_scores_have_credible_intervals_and_probabilities_the_market_scale(planted):
    stored = planted[1].scored[0].predictions
    assert stored.select(pl.col("score").is_between("low", "high").all()).item()
    assert "probability" not in stored.columns
    controls = planted[1].table("firms").filter(is_fraud=False)
    assert controls["score"].mean() > 0.2
    assert controls["probability"].mean() == pytest.approx(0.05, abs=0.015)


def test_the_report_lists_what_is_lacking(planted, tmp_path):
    page = written(STUDY, *planted, tmp_path).read_text(encoding="utf-8")
    assert "4 of the 13" in page and "out of time" in page


def test_noise_scores_one_half_on_folds_that_keep_sets_whole():
    lab, matching = matched_market(signal=0)
    runs = folds.cross_validate(lab, matching.pairs, np.arange(4))
    members = folds.matched_rows(lab, matching.pairs)
    for chain in runs[0].chains:
        train, test = (
            set(members.filter(pl.col("row").is_in(rows))["pair_id"])
            for rows in (chain.holdout.train, chain.holdout.test)
        )
        assert len(test) == 10 and not train & test
    for run in runs:
        scores = np.concatenate([found.scores for found in run.posteriors])
        assert auroc(run.labels, scores) == pytest.approx(0.5, abs=0.1)


def test_the_second_order_drops_the_square_of_a_dummy():
    X = np.random.default_rng(0).normal(size=(30, 13))
    X[:, 7] = X[:, 7] > 0
    assert 1 + 13 + len(second_order_pairs(X)) == 104


def test_too_few_sets_say_what_to_add():
    with pytest.raises(FraudmlError, match=r"T-1 has 5 matched sets.*Add more fraud cases"):
        STUDY.run(*matched_market(sets=5))
