import numpy as np
import polars as pl
import pytest

from fraudml.errors import FraudmlError, TooFewFraudsError
from fraudml.evaluation.metrics import auroc
from fraudml.models import keras_training
from fraudml.report.paper import tables_of
from fraudml.studies.cnn_svm import STUDY
from fraudml.studies.cnn_svm.features import features_section
from fraudml.studies.cnn_svm.models import (
    compare_on,
    split_firms,
    split_rows,
    train_networks,
)
from fraudml.studies.holdouts import random_holdout
from fraudml.studies.lab import Lab
from tests.markets import LONG_AFTER, make_samples
from tests.studies.reports import written

MODELS = ["CNN-SVM", "CNN-LR", "SVM", "Logistic", "Forest", "XGBoost"]


def lab_on(**market):
    return Lab(make_samples(lag=0, median_delay=0.2, **market), as_of=LONG_AFTER)


@pytest.fixture(scope="module")
def noise():
    return lab_on(firms=250, years=6, features=30, signal=0, rate=0.1)


@pytest.fixture(scope="module")
def findings(noise):
    return STUDY.run(noise)


def test_on_noise_only_the_labelled_leak_scores_high(findings):
    diagnostic = findings.table("leak_diagnostic")
    leaks, sound = diagnostic.filter("is_leak"), diagnostic.filter(~pl.col("is_leak"))
    assert leaks["steps"].str.starts_with("LEAK").all()
    assert leaks["auroc"].min() > 0.85
    assert leaks["trained_on"].min() > 0.9
    assert sound["auroc"].max() < 0.65
    assert sound["trained_on"].max() == 0
    means = findings.table("descriptives").filter(metric="auroc")
    assert means["model"].to_list() == MODELS
    assert means["mean"].to_numpy() == pytest.approx(0.5, abs=0.09)


def test_no_leaking_prediction_is_stored(findings):
    assert [model.name for model in findings.scored] == 2 * MODELS
    for model in findings.scored:
        rows = model.predictions
        assert not rows.select("firm_id", "feature_year").is_duplicated().any()
        assert auroc(rows["is_fraud"], rows["score"]) == pytest.approx(0.5, abs=0.15)
    assert {model.validation for model in findings.scored} == {"paper_split", "later_years"}


def test_the_statistics_are_those_of_the_stored_runs(findings):
    runs = findings.table("runs").pivot("model", index="seed", values="auroc")
    gaps = (runs["CNN-SVM"] - runs["Forest"]).to_numpy()
    found = findings.table("differences").filter(metric="auroc", model="Forest")
    expected = gaps.mean() / np.sqrt((1 / 3 + 1 / 4) * gaps.var(ddof=1))
    assert found["statistic"].item() == pytest.approx(expected)
    assert set(findings.table("tests")["test"]) == {"Levene", "ANOVA", "Kruskal–Wallis"}


def test_the_report_has_the_papers_parts(noise, findings, tmp_path):
    page = written(STUDY, noise, findings, tmp_path).read_text(encoding="utf-8")
    for title in ("loss by epoch", "ROC curves", "Shapiro–Wilk", "not a result", "principal"):
        assert title in page


def test_every_model_finds_a_planted_signal():
    lab = lab_on(firms=200, years=5, signal=2.5, rate=0.15)
    splits = [split_rows(lab, lab.rows, lab.y[lab.rows], seed=0)]
    (comparison,) = compare_on(lab, "", splits, train_networks(lab, "", splits))
    assert comparison.metrics()["auroc"].min() > 0.8
    assert (comparison.trials[0].scores != comparison.trials[1].scores).any()


def test_the_papers_split_is_a_stratified_60_20_20(noise):
    split = split_rows(noise, noise.rows, noise.y[noise.rows], seed=1)
    parts = [split.holdout.train, split.validation, split.holdout.test]
    assert [len(part) for part in parts] == [900, 300, 300]
    np.testing.assert_array_equal(np.sort(np.concatenate(parts)), noise.rows)
    assert np.ptp([noise.y[part].mean() for part in parts]) < 0.005


def test_under_the_time_rules_validation_firms_are_not_trained_on(noise):
    split = split_firms(noise, random_holdout(noise, 0.2, seed=0))
    firms = noise.samples.firm_codes
    assert not set(firms[split.validation]) & set(firms[split.holdout.train])


def test_features_that_move_together_lead_their_categorys_first_component():
    lab = lab_on(firms=200, years=3, features=30)
    X = lab.samples.X
    X[:, 3], X[:, 6], X[:, 9] = X[:, 0] + X[:, 3] / 2, X[:, 6] / 2 - X[:, 0], X[:, 0]
    section = features_section(lab, random_holdout(lab, 0.2, seed=0))
    tables = {table.name: table.frame for table in tables_of([section])}
    leading = tables["loadings"].filter(pl.col("first").abs() > 0.4, category="profitability")
    assert set(leading["feature"]) - {"x000", "x009"} == {"x003", "x006"}
    assert leading.height == 3
    r = tables["correlations"].filter(feature="x003", other="x006")["r"].item()
    assert r == pytest.approx(-1 / 1.25, abs=0.08)


def test_it_says_what_it_lacks_before_any_fit(noise, monkeypatch):
    with pytest.raises(TooFewFraudsError, match="needs 10 frauds"):
        STUDY.run(lab_on(firms=30, years=2, rate=0.05))
    monkeypatch.setattr(keras_training, "find_spec", lambda name: None)
    with pytest.raises(FraudmlError, match="pip install"):
        STUDY.run(noise)
