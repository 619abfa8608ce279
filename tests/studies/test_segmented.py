from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.errors import TooFewFraudsError
from fraudml.models import keras_training
from fraudml.models.registry import check_spec
from fraudml.settings import ModelSpec
from fraudml.studies.fits import Fit
from fraudml.studies.lab import Lab
from fraudml.studies.segmented import STUDY, candidates
from fraudml.studies.segmented.candidates import CANDIDATES, PAPER, QUICK
from fraudml.studies.segmented.learning import learn, weighted_if_rare
from fraudml.studies.segmented.split import GENERAL, general, target_years, three_samples
from fraudml.studies.segmented.windows import draw_evenly, search_windows
from tests.markets import make_samples
from tests.studies.reports import written

FOREST = ModelSpec(name="forest", params={"n_estimators": 40})


def industry_f_differs(X, year, industry):
    return np.where(industry == "F", -2 * X[:, 7], X[:, 0] + X[:, 1])


def with_a_rare_type(X):
    return np.where(np.arange(len(X)) % 60 == 0, "P2513", np.where(X[:, 4] > 0, "P2501", "P2503"))


def keep_only(monkeypatch, *names):
    monkeypatch.setattr(candidates, "CANDIDATES", [c for c in CANDIDATES if c.name in names])


@pytest.fixture(scope="module")
def lab():
    samples = make_samples(320, 9, 14, rate=0.15, risk=industry_f_differs, type_of=with_a_rare_type)
    small = (
        pl.when(pl.col("firm_id").str.ends_with("00")).then(pl.lit(GENERAL)).otherwise("industry")
    )
    return Lab(replace(samples, keys=samples.keys.with_columns(industry=small)))


@pytest.fixture(scope="module")
def findings(lab):
    return STUDY.run(lab, {"P2501": "虚构利润"})


def test_the_samples_are_apart_in_firms_and_years(lab):
    split, years, firms = three_samples(lab), target_years(lab), lab.samples.firm_codes
    assert set(years[split.post]) == {2012, 2013}
    assert set(years[split.outside]) == {2010, 2011}
    assert set(years[split.inside]) == set(range(2006, 2012))
    assert not set(firms[split.inside]) & set(firms[split.outside])
    assert (len(set(firms[split.inside])), len(set(firms[split.outside]))) == (240, 80)


def test_all_seventeen_candidates_are_ranked(findings):
    assert set(findings.table("search")["status"]) == {"fitted"}
    assert findings.table("candidates")["average_rank"].sum() == pytest.approx(17 * 9)


def test_a_planted_industry_pattern_tops_that_industrys_features(findings):
    first = findings.table("top_features").filter(rank=1)
    assert first.filter(segment="F").select("feature", "direction").row(0) == ("x007", "negative")
    assert first.filter(segment="C")["feature"].item() in ("x000", "x001")
    own = findings.table("verdicts").filter(segment="F").row(0, named=True)
    assert own["verdict"] == "SM"
    assert own["gain_low"] > 0


def test_partial_dependence_follows_the_planted_direction(findings):
    scores = findings.table("dependence").filter(segment="F", feature="x007")["score"]
    assert scores[0] > 2 * scores[-1]


def test_learning_curves_compare_equal_sizes(findings):
    curves = findings.table("learning_curves").pivot(
        "model", values="auroc", index=["segment", "n_train"]
    )
    assert curves.filter(segment="F")["n_train"].to_list() == [90, 180, 270, 360]
    assert curves.filter(segment="F").select((pl.col("SM") > pl.col("GM")).all()).item()


def test_small_segments_are_listed_with_the_reason(findings):
    status = dict(findings.table("segments").select("segment", "status").rows())
    assert status["P2501 虚构利润"] == status["C"] == "modelled"
    assert "training frauds" in status["P2513"]
    assert "over 300" in status["General (industry)"]
    assert {"General (industry)", "P2513"}.isdisjoint(findings.table("verdicts")["segment"])


def test_windows_are_searched_for_types_and_the_largest_industry(findings):
    searched = findings.table("windows")["segment"].to_list()
    assert searched == [GENERAL, "P2501 虚构利润", "P2503", "C"]


def test_the_winner_can_be_retrained(findings):
    check_spec(findings.winner.spec)
    first = findings.table("general_windows").filter(pl.col("choice").str.contains("adopted"))
    length = 2012 - first["first_year"].item()
    assert findings.winner.window == ("all" if length == 6 else length)


def test_the_report_names_the_effort_both_validations_and_the_departures(lab, findings, tmp_path):
    page = written(STUDY, lab, findings, tmp_path).read_text(encoding="utf-8")
    for words in ("quick: ", "out of time", "Folds keep each firm whole", "虚构利润", "accusation"):
        assert words in page
    assert page.count("<svg") == len(list((tmp_path / "figures").glob("*.pdf"))) == 10


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("change", "first_years"), [(2012, range(2012, 2015)), (0, range(2009))])
def test_the_adopted_window_starts_near_a_change_and_is_long_without(seed, change, first_years):
    def risk(X, year, industry):
        return np.where(year < change, X[:, 2] + X[:, 3], X[:, 0] + X[:, 1])

    lab = Lab(make_samples(1500, 14, 8, rate=0.14, risk=risk, seed=seed))
    found = search_windows(lab, "Windows", three_samples(lab), [general(lab)], FOREST, QUICK)
    assert found[GENERAL].adopted in first_years


def test_noise_scores_one_half_and_missing_parts_are_explained(monkeypatch):
    keep_only(monkeypatch, "RF-NO", "LR-NO", "NN-NO")
    monkeypatch.setattr(keras_training, "find_spec", lambda name: None)
    samples = make_samples(1200, 6, 6, signal=0, rate=0.15)
    untyped = samples.labels.with_columns(fraud_type=pl.lit(None, pl.String))
    keys = samples.keys.with_columns(industry=pl.lit(None, pl.String))
    found = STUDY.run(Lab(replace(samples, keys=keys, labels=untyped)), {})
    for scored in found.scored:
        frauds = scored.predictions.select(pl.col("score").rank().filter("is_fraud").mean()).item()
        assert frauds / len(scored.predictions) == pytest.approx(0.5, abs=0.06)
    assert "Fraud types are skipped" in found.summary[0]
    assert "TensorFlow" in found.table("search").filter(model="NN-NO")["status"].item()
    assert set(found.table("candidates")["model"]) == {"RF-NO", "LR-NO"}


def test_one_year_of_data_points_to_another_study():
    with pytest.raises(TooFewFraudsError, match="study voting"):
        STUDY.run(Lab(make_samples(years=1, lag=0)), {})


def test_a_forests_threshold_is_far_below_its_training_frauds(lab):
    spec = ModelSpec(name="forest", params={"n_estimators": 60, "min_samples_leaf": 1})
    learned = learn(lab.samples, Fit(spec, 0, lab.rows, lab.y[lab.rows], lab.rows))
    seen = learned.model.predict_proba(lab.samples.X[lab.rows][lab.y[lab.rows]])[:, 1]
    assert learned.threshold < 0.3 < seen.min()


def test_only_a_type_under_one_percent_gets_balanced_weights():
    assert weighted_if_rare(FOREST, np.arange(1000) < 9).balance == "weights"
    assert weighted_if_rare(FOREST, np.arange(1000) < 10) == FOREST


def test_the_papers_effort_keeps_its_grids():
    forest = next(c for c in PAPER.candidates() if c.name == "RF-NO")
    assert len(PAPER.search.specs(forest, seed=0)) == 3 * 6 * 3


@given(st.lists(st.integers(1, 60), min_size=2, max_size=6), st.integers(6, 200))
def test_a_draw_takes_each_years_share_or_all_that_it_has(sizes, size):
    years = np.repeat(np.arange(len(sizes)), sizes)
    drawn = draw_evenly(years, 1, size, seed=0)
    taken = np.bincount(years[drawn], minlength=len(sizes))
    assert len(set(drawn)) == len(drawn) <= size
    assert taken[0] == 0
    np.testing.assert_allclose(taken[1:], np.minimum(sizes[1:], size / (len(sizes) - 1)), atol=1)
