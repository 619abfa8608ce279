from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.metrics import f1_score, roc_auc_score

from fraudml.errors import FraudmlError, TooFewFraudsError
from fraudml.samples import due_date
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import compare
from fraudml.studies.holdouts import capped, random_holdout
from fraudml.studies.lab import Lab
from fraudml.studies.out_of_time import out_of_time
from fraudml.studies.ranking import average_ranks
from fraudml.studies.request import Options, Request
from fraudml.studies.search import Candidate, Search, plan_search
from tests.markets import make_samples

LAB = Lab(make_samples(firms=200, years=8, rate=0.12))
HOLDOUT = random_holdout(LAB, 0.3, seed=0)
LOGISTIC = Candidate("LR", ModelSpec(name="logistic"), {"C": [0.1, 1]})
BROKEN = Candidate("broken", ModelSpec(name="tree", params={"max_depth": -1}))


def test_the_search_takes_the_best_setting_that_can_be_fitted():
    grid = {"min_samples_leaf": [-1, 30, 5000]}
    tree = Candidate("tree", ModelSpec(name="tree", params={"min_samples_leaf": 5000}), grid)
    best = compare(LAB, "Test", [tree], HOLDOUT, Search(3)).tuned["tree"]
    assert (best.spec.params, best.settings_tried) == ({"min_samples_leaf": 30}, 3)


def test_a_cheap_search_starts_with_the_candidates_own_setting():
    candidate = Candidate("LR", ModelSpec(params={"C": 7}), {"C": range(20)})
    tried = [spec.params["C"] for spec in Search(points=4).specs(candidate, seed=0)]
    assert tried[0] == 7
    assert len(set(tried)) == 4


def test_folds_keep_firms_whole_and_never_see_the_test_rows():
    firms = LAB.samples.firm_codes
    for fit in plan_search(LAB, LOGISTIC, HOLDOUT, Search(4)).fits:
        assert not set(firms[fit.train]) & set(firms[fit.test])
        assert {*fit.train, *fit.test} == set(HOLDOUT.train)


def test_a_failed_candidate_is_reported_and_left_out():
    result = compare(LAB, "Test", [BROKEN, LOGISTIC], HOLDOUT, Search(2), seeds=2)
    assert result.metrics().select("model", "seed").rows() == [("LR", 0), ("LR", 1)]
    status = result.search_table().frame.filter(model="broken")["status"].item()
    assert status.startswith("failed")
    assert "max_depth" in status
    with pytest.raises(FraudmlError, match="every candidate failed"):
        compare(LAB, "Test", [BROKEN], HOLDOUT, Search(2))


def test_metrics_agree_with_scikit_learn_at_a_threshold_that_ignores_test_labels():
    result = compare(LAB, "Test", [LOGISTIC], HOLDOUT, Search(2))
    (trial,), row = result.trials, result.metrics().row(0, named=True)
    y = HOLDOUT.test_labels
    assert row["auroc"] == pytest.approx(roc_auc_score(y, trial.scores))
    assert row["f1"] == pytest.approx(f1_score(y, trial.scores >= trial.threshold))
    flipped = compare(LAB, "Test", [LOGISTIC], replace(HOLDOUT, test_labels=~y), Search(2))
    assert flipped.trials[0].threshold == trial.threshold


def test_later_announcements_change_no_out_of_time_prediction():
    (before,) = out_of_time(LAB, [LOGISTIC], Search(2), years=1)
    day = before.predictions["as_of"][0]
    assert day == due_date(before.predictions["feature_year"][0])
    revealed = pl.col("revealed_on")
    delayed = pl.when(revealed > day).then(revealed + timedelta(400)).otherwise(revealed)
    keys = LAB.samples.keys.with_columns(revealed_on=delayed.fill_null(day + timedelta(9)))
    labels = LAB.samples.labels.with_columns(revealed_on=delayed)
    changed = Lab(replace(LAB.samples, keys=keys, labels=labels))
    (after,) = out_of_time(changed, [LOGISTIC], Search(2), years=1)
    columns = ("firm_id", "score", "probability", "flagged")
    assert after.predictions.select(columns).equals(before.predictions.select(columns))


def test_one_year_falls_back_to_folds_of_firms():
    lab = Lab(make_samples(firms=400, years=1, lag=0))
    (scored,) = out_of_time(lab, [LOGISTIC], Search(2))
    assert scored.validation == "grouped_folds"
    assert scored.predictions["firm_id"].sort().equals(lab.samples.keys["firm_id"])


def test_too_few_frauds_say_what_to_add():
    with pytest.raises(TooFewFraudsError, match="Add more years"):
        random_holdout(Lab(make_samples(firms=20, years=3)), 0.3, seed=0)


@given(st.integers(1, 300), st.integers(1, 3000), st.integers(10, 2000))
def test_a_capped_draw_keeps_the_fraud_rate_and_enough_frauds(frauds, clean, most):
    labels = np.arange(frauds + clean) < frauds
    drawn = capped(labels, most, seed=0)
    assert len(set(drawn)) == len(drawn) >= min(most, len(labels))
    assert labels[drawn].sum() >= min(frauds, 40)
    assert labels[drawn].sum() == pytest.approx(len(drawn) * labels.mean(), abs=1)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=8))
def test_average_ranks_agree_with_scipy(rows):
    ranked = average_ranks(pl.DataFrame(rows, schema=["a", "b"], orient="row"), ["a", "b"])
    expected = rankdata(-np.array(rows), axis=0).mean(axis=1)
    assert ranked["average_rank"].to_list() == expected.tolist()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Request("segmentd"), "segmented, voting"),
        (lambda: Request("esg", effort="fast"), "quick, standard, paper"),
        (lambda: Request("esg", lag=4), "--lag"),
        (lambda: Options(precision=30), "share from 0 to 1"),
    ],
)
def test_a_mistaken_request_names_the_choices(ask, message):
    with pytest.raises(FraudmlError, match=message):
        ask()
