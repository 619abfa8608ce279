import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fraudml.explain.black_box import explain_black_box
from fraudml.explain.explanation import close_gap
from tests.explain.exact import shapley


def normal_rows(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_pairwise_interactions_are_shared_exactly():
    def score(X):
        return X[:, 0] * X[:, 1] + np.sin(X[:, 2]) + np.isnan(X[:, 3]) * X[:, 0].astype(float)

    X = normal_rows(21, 5)
    X[::4, 3], X[:, 4] = np.nan, np.nan
    typical = np.r_[np.nanmedian(X[:, :4], axis=0), np.nan].astype(np.float32)
    expected = shapley(lambda known: score(np.where(known, X, typical)), 5)
    assert explain_black_box(score, X, X, 0).values == pytest.approx(expected, abs=1e-6)


def test_many_firms_and_features_cost_a_few_dozen_scores_each():
    X, scored = normal_rows(3000, 500), []
    X[:, 499] = np.arange(len(X)) == 7
    slopes = np.linspace(-0.02, 0.02, 500)

    def score(rows):
        scored.append(len(rows))
        return rows @ slopes + rows[:, 300] ** 2 + 3 * rows[:, 499]

    explanation = explain_black_box(score, X, X, 0)
    assert sum(scored) < 45 * len(X)
    typical = np.median(X, axis=0)
    expected = (X - typical) * slopes
    expected[:, 300] += X[:, 300] ** 2 - typical[300] ** 2
    expected[7, 499] += 3
    assert np.abs(explanation.values - expected).max() < 0.03
    assert explanation.base + explanation.values.sum(axis=1) == pytest.approx(score(X), abs=1e-6)


def test_the_seed_decides_and_the_global_generator_is_left_alone():
    X = normal_rows(10, 6)

    def values(seed):
        return explain_black_box(lambda rows: rows.max(axis=1), X, X, seed).values

    np.random.seed(5)
    assert np.array_equal(values(0), values(0))
    assert not np.array_equal(values(0), values(1))
    assert np.random.random() == np.random.RandomState(5).random()


@given(
    arrays(float, (3, 4), elements=st.integers(-5, 5)), arrays(float, 3, elements=st.floats(-9, 9))
)
def test_closing_a_gap_reaches_the_total(values, totals):
    closed = close_gap(values, totals)
    assert closed.sum(axis=1) == pytest.approx(totals, abs=1e-9)
    mixed = (values > 0).any(axis=1) & (values < 0).any(axis=1)
    assert np.array_equal(np.sign(closed[mixed]), np.sign(values[mixed]))
