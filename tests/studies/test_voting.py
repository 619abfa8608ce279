import tomllib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import tomlkit
from scipy.stats import pearsonr

from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.metrics import auroc
from fraudml.models.registry import check_spec, make_estimator
from fraudml.settings import ModelSpec
from fraudml.studies.holdouts import random_holdout
from fraudml.studies.lab import Lab
from fraudml.studies.search import Search, tune
from fraudml.studies.voting import STUDY
from fraudml.studies.voting.models import candidates, hold_contest
from fraudml.studies.voting.report import as_the_paper_reads
from fraudml.studies.voting.selection import variance_inflation
from tests.markets import LONG_AFTER, make_samples
from tests.studies.reports import written


def lab_on(**market):
    return Lab(make_samples(lag=0, median_delay=0.2, **market), as_of=LONG_AFTER)


@pytest.fixture(scope="module")
def lab():
    return lab_on(firms=100, years=6, signal=2.0, rate=0.15)


@pytest.fixture(scope="module")
def findings(lab):
    return STUDY.run(lab)


def areas(findings, validation):
    return [
        auroc(model.predictions["is_fraud"], model.predictions["score"])
        for model in findings.scored
        if model.validation == validation
    ]


def test_the_papers_table_7_gives_its_table_8_with_clean_firms_as_positive():
    table_7 = [
        ("LR", 3590, 1773, 15, 40),
        ("RF", 5362, 1, 55, 0),
        ("XGBOOST", 5358, 5, 55, 0),
        ("SVM", 5289, 74, 55, 0),
        ("DT", 5323, 40, 54, 1),
    ]
    accuracy_recall_precision = [
        (66.999, 99.584, 66.940),
        (98.966, 98.985, 99.981),
        (98.893, 98.984, 99.907),
        (97.619, 98.971, 98.620),
        (98.265, 98.996, 99.254),
    ]
    read = as_the_paper_reads(
        pl.DataFrame(table_7, ["model", "tn", "fp", "fn", "tp"], orient="row")
    )
    found = 100 * read.select("accuracy", "clean_precision", "clean_recall").to_numpy()
    np.testing.assert_allclose(found, accuracy_recall_precision, atol=5e-4)
    assert read.filter(model="RF")["fraud_recall"].item() == 0


def test_the_planted_features_are_chosen_with_their_correlations(lab, findings):
    features = findings.table("features")
    assert set(features["feature"]) == {"x000", "x001", "x002"}
    train = random_holdout(lab, 0.3, lab.seed).train
    column = lab.samples.X[train, 2]
    expected = pearsonr(np.nan_to_num(column, nan=np.nanmean(column)), lab.y[train])
    found = features.filter(feature="x002").select("r", "p_value").row(0)
    assert found == pytest.approx(tuple(expected), rel=1e-3)


def test_every_model_is_judged_on_the_same_unresampled_rows(findings):
    results = findings.table("results")
    assert results.height == 5 * 2 + 3 + 4 * 2
    assert set(results["tp"] + results["fn"]) == {findings.table("split")["frauds"][2]}
    assert set(results.select(pl.sum_horizontal("tn", "fp", "fn", "tp")).to_series()) == {180}
    assert np.median(areas(findings, "paper_split")) > 0.8
    assert len(areas(findings, "later_years")) == results.height


def test_a_hard_vote_flags_no_more_than_either_member(findings):
    flagged = dict(findings.table("results").select("model", pl.col("tp") + pl.col("fp")).rows())
    most = min(flagged["Logistic, SMOTE"], flagged["XGBoost, SMOTE"])
    assert 0 < flagged["Logistic + XGBoost, hard"] <= most


def test_the_winner_is_a_registry_model_that_gives_the_studys_scores(lab, findings):
    spec = findings.winner.spec
    check_spec(spec)
    for model in findings.scored:
        as_toml = tomlkit.dumps(model.spec.model_dump(exclude_none=True))
        assert ModelSpec(**tomllib.loads(as_toml)) == model.spec
    holdout = random_holdout(lab, 0.3, lab.seed)
    model = make_estimator(spec, lab.seed).fit(lab.samples.X[holdout.train], holdout.train_labels)
    stored = next(scored for scored in findings.scored if scored.spec == spec).predictions
    found = model.predict_proba(lab.samples.X[holdout.test])[:, 1]
    np.testing.assert_allclose(found, stored["score"], atol=1e-4)


def test_the_report_has_the_papers_parts(lab, findings, tmp_path):
    page = written(STUDY, lab, findings, tmp_path).read_text(encoding="utf-8")
    for title in ("Point-biserial r", "gain from SMOTE", "Confusion matrices", "Seconds to fit"):
        assert title in page


def test_noise_scores_about_one_half():
    findings = STUDY.run(lab_on(firms=150, years=6, signal=0, rate=0.3))
    for validation in ("paper_split", "later_years"):
        assert np.mean(areas(findings, validation)) == pytest.approx(0.5, abs=0.06)
        assert max(areas(findings, validation)) < 0.62


def test_thresholds_come_from_rows_that_did_not_choose_the_features():
    lab = lab_on(firms=300, years=1, features=100, signal=0, rate=0.3)
    holdout, search = random_holdout(lab, 0.1, 0), Search(folds=2, points=1)
    contest = hold_contest(lab, "", holdout, search)
    flattered = tune(lab, "", candidates(contest.selection.kept)[:1], holdout, search)
    assert contest.singles.tuned["Logistic"].cv_auroc < 0.58 < flattered["Logistic"].cv_auroc


def test_test_rows_choose_nothing(lab, findings):
    holdout = random_holdout(lab, 0.3, lab.seed)
    X = lab.samples.X.copy()
    X[holdout.test] = 1e6
    search = Search(folds=2, points=3)
    contest = hold_contest(lab.on(replace(lab.samples, X=X)), "", holdout, search)
    assert contest.singles.search_table().frame.equals(findings.table("search"))


def test_the_whole_grid_is_the_papers():
    sizes = {c.name: len(Search().specs(c, seed=0)) for c in candidates(np.arange(13))}
    expected = {
        "Logistic": 2 * 7,
        "Forest": 2 * 12 * 5,
        "XGBoost": 12 * 4 * 7,
        "SVM": 49,
        "Tree": 24,
    }
    assert sizes.items() >= expected.items()


def test_variance_inflation_is_the_diagonal_of_the_inverse_correlations():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 4)) @ generator.normal(size=(4, 4))
    expected = np.diag(np.linalg.inv(np.corrcoef(X.T)))
    np.testing.assert_allclose(variance_inflation(X), expected)
    assert variance_inflation(X[:, :1]) == pytest.approx([1])
    assert variance_inflation(X[:, [0, 0, 1]])[0] > 1e12


def test_too_few_frauds_are_refused():
    with pytest.raises(TooFewFraudsError, match="needs 10 frauds"):
        STUDY.run(lab_on(firms=30, years=2, rate=0.05))
