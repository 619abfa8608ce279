import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fraudml.evaluation.comparisons import (
    anova,
    bootstrap_interval,
    corrected_t_test,
    describe,
    kruskal_wallis,
    levene,
)


def test_the_published_runs_give_the_published_statistics(shared):
    runs = pl.read_csv(shared / "data" / "reference" / "lu2026_runs.csv")
    groups = {name: rows["Precision"].to_numpy() for (name,), rows in runs.group_by("Model")}
    assert kruskal_wallis(groups).statistic == pytest.approx(4487.224, abs=5e-4)
    assert anova(groups).statistic == pytest.approx(22224.843, abs=5e-4)
    assert levene(groups).statistic == pytest.approx(748.267, abs=5e-4)
    xgboost = describe(groups).row(by_predicate=pl.col("model") == "XGBoost", named=True)
    assert xgboost["shapiro_p"] == pytest.approx(0.1737, abs=5e-5)


def test_descriptives_by_hand():
    row = describe({"a": [1, 2, 3, 4, 5]}).row(0)
    assert row[:9] == ("a", 5, 3, pytest.approx(2.5**0.5), 1, 2, 3, 4, 5)


def test_the_bootstrap_interval_is_near_the_normal_one():
    values = np.random.default_rng(0).normal(size=400)
    expected = stats.norm.interval(0.95, values.mean(), stats.sem(values))
    assert bootstrap_interval(values) == pytest.approx(expected, abs=0.01)


def test_the_corrected_test_by_hand():
    # Mean 2.5 and variance 5/3, so the variance of the mean is (1/4 + 1/3) * 5/3 = 35/36.
    result = corrected_t_test([2, 3, 4, 5], [1, 1, 1, 1], test_share=1 / 3)
    assert result.statistic == pytest.approx(2.5 / (35 / 36) ** 0.5)
    assert result.high == pytest.approx(2.5 + 3.1824 * (35 / 36) ** 0.5, abs=1e-3)


@given(st.integers(0, 1000), st.integers(2, 30))
def test_without_overlap_it_is_the_paired_test_and_overlap_only_weakens_it(seed, splits):
    a, b = np.random.default_rng(seed).random((2, splits))
    paired = stats.ttest_rel(a, b).pvalue
    assert corrected_t_test(a, b, test_share=0).p_value == pytest.approx(paired)
    assert corrected_t_test(a, b, test_share=0.25).p_value > paired


@pytest.mark.filterwarnings("error")
def test_degenerate_samples_are_answered_quietly():
    same = {"a": [0.0] * 4, "b": [0.0] * 4}
    assert all(np.isnan(test(same).p_value) for test in (anova, levene, kruskal_wallis))
    assert describe({"one": [0.5], **same})["shapiro_p"].is_nan().all()
    assert corrected_t_test([1, 1], [1, 1], test_share=0.5).p_value == 1
    assert corrected_t_test([2, 2], [1, 1], test_share=0.5).p_value == 0
    assert np.isnan(corrected_t_test([2], [1], test_share=0.5).p_value)
