from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn import metrics as reference

from fraudml.evaluation import metrics
from fraudml.evaluation.intervals import auroc_gain, metric_table, paired_difference

seeds = st.integers(0, 10_000)


def tied_scores(seed, n=120):
    rng = np.random.default_rng(seed)
    y = np.r_[True, False, rng.random(n - 2) < 0.2]
    return y, np.round(rng.normal(size=n) + y, 1)


@given(seeds)
def test_metrics_equal_scikit_learn(seed):
    y, s = tied_scores(seed)
    found = metrics.ranking_metrics(y, s) | metrics.decision_metrics(y, s > 1)
    assert found["auroc"] == pytest.approx(reference.roc_auc_score(y, s))
    assert found["auprc"] == pytest.approx(reference.average_precision_score(y, s))
    assert found["ndcg_at_10"] == pytest.approx(reference.ndcg_score([y], [s], k=12))
    assert found["f1"] == pytest.approx(reference.f1_score(y, s > 1))
    assert found["accuracy"] == pytest.approx(reference.accuracy_score(y, s > 1))
    assert metrics.confusion(y, s > 1) == tuple(reference.confusion_matrix(y, s > 1).ravel())
    p = np.clip(s / 4, 0, 1)
    brier = metrics.resampled_brier(y, p, np.ones((len(y), 1), int))
    assert brier == pytest.approx(reference.brier_score_loss(y, p))


@given(seeds)
def test_weights_equal_repeated_rows(seed):
    y, s = tied_scores(seed)
    weights = np.random.default_rng(seed).integers(0, 4, size=(len(y), 1))
    repeated = metrics.ranking_metrics(y.repeat(weights[:, 0]), s.repeat(weights[:, 0]))
    weighted = {k: v.item() for k, v in metrics.resampled_ranking(y, s, weights).items()}
    assert weighted == pytest.approx(repeated, nan_ok=True)


def test_a_tie_across_the_cut_counts_as_the_mean_of_its_orders():
    y = np.array([1, 1, 0, 0, *[0] * 15, 1])
    tied = metrics.ranking_metrics(y, [1] * 4 + [0] * 16)["precision_at_10"]
    assert tied == np.mean([np.mean(order[:2]) for order in permutations(y[:4])])


def test_published_scores_give_the_published_metrics(shared):
    scores = pl.read_csv(shared / "data/reference/bao2020_scores.csv")
    table = metric_table(scores.rename({"fiscal_year": "target_year"}), resamples=20)
    means = dict(table.filter(pl.col("target_year").is_null()).select("metric", "value").rows())
    published = {"auroc": 0.7253, "ndcg_at_1": 0.049, "recall_at_1": 0.0488}
    for name, value in (published | {"precision_at_1": 0.0448}).items():
        assert round(means[name], 4) == value


def test_intervals_resample_firms_not_rows():
    y, s = tied_scores(0, 300)
    once = pl.DataFrame({"firm_id": range(300), "target_year": 1, "is_fraud": y, "score": s})
    copies = pl.concat(once.with_columns(target_year=year) for year in range(5))
    mean_auroc = pl.col("target_year").is_null() & (pl.col("metric") == "auroc")
    one, five = (metric_table(f).filter(mean_auroc).row(0, named=True) for f in (once, copies))
    assert one["low"] < one["value"] < one["high"]
    assert (five["low"], five["high"]) == pytest.approx((one["low"], one["high"]))


def test_the_two_errors_of_a_difference_agree():
    y, a = tied_scores(1, 1000)
    b = a + np.random.default_rng(5).normal(size=1000)
    firms = np.arange(1000) // 2
    frame = pl.DataFrame({"firm_id": firms, "target_year": 1, "is_fraud": y, "a": a, "b": b})
    resampled, analytic = paired_difference(frame, "a", "b"), auroc_gain(y, a, b, firms)
    gain = reference.roc_auc_score(y, a) - reference.roc_auc_score(y, b)
    assert (resampled.value, analytic.value) == pytest.approx((gain, gain))
    assert analytic.standard_error == pytest.approx(resampled.standard_error, rel=0.1)


def test_frauds_caught_are_counted():
    frame = pl.DataFrame({"firm_id": range(100), "target_year": 1}).with_columns(
        is_fraud=pl.col("firm_id") < 3, a=-pl.col("firm_id"), b="firm_id"
    )
    assert paired_difference(frame, "a", "b", "caught_at_5").value == pytest.approx(3)


def test_a_top_without_hits_still_has_an_upper_bound():
    frame = pl.DataFrame({"firm_id": range(1000), "target_year": 1}).with_columns(
        is_fraud=pl.col("firm_id") < 20, score="firm_id"
    )
    row = metric_table(frame).filter(metric="precision_at_1", target_year=1).row(0, named=True)
    assert (row["value"], row["high"]) == pytest.approx((0, binomtest(0, 10).proportion_ci().high))


@pytest.mark.parametrize("n_fraud", [1, 3, 8])
def test_an_interval_covers_the_true_auroc_however_few_the_frauds(n_fraud):
    rng, y = np.random.default_rng(n_fraud), np.arange(150) < n_fraud
    truth, covered = norm.cdf(1 / np.sqrt(2)), []
    for _ in range(100):
        frame = pl.DataFrame({"firm_id": range(150), "target_year": 1, "is_fraud": y})
        table = metric_table(frame.with_columns(score=rng.normal(size=150) + y), resamples=100)
        row = table.filter(metric="auroc", target_year=1).row(0, named=True)
        covered.append(row["low"] <= truth <= row["high"])
    assert np.mean(covered) >= 0.88


def test_catching_both_of_two_frauds_does_not_prove_a_full_recall():
    frame = pl.DataFrame({"firm_id": range(100), "target_year": 1}).with_columns(
        is_fraud=pl.col("firm_id") >= 98, score="firm_id"
    )
    row = metric_table(frame).filter(metric="recall_at_10", target_year=1).row(0, named=True)
    assert (row["value"], row["low"]) == pytest.approx((1, binomtest(2, 2).proportion_ci().low))
