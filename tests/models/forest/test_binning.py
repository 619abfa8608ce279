import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fraudml.models import Binned
from fraudml.models.forest.binning import MISSING

VALUES = st.floats(width=32, allow_infinity=False) | st.sampled_from([0.0, 1.0, np.nan])
TABLES = arrays(np.float32, st.tuples(st.integers(1, 150), st.integers(1, 3)), elements=VALUES)


@given(TABLES)
def test_a_code_counts_the_edges_below_its_value(X):
    binned = Binned.learn(X)
    for column, codes, edges in zip(X.T, binned.codes, binned.edges, strict=True):
        assert np.array_equal(codes == MISSING, np.isnan(column))
        present = ~np.isnan(column)
        assert np.array_equal(codes[present], np.searchsorted(edges, column[present]))


@given(st.lists(VALUES, min_size=1, max_size=63))
def test_few_distinct_values_each_get_a_level(values):
    column = np.array(values + values[:1] * 500, np.float32)
    assert len(np.unique(Binned.learn(column[:, None]).codes)) == len(np.unique(column))


def test_neighbouring_floats_are_kept_apart():
    column = np.float32(1) + np.arange(9, dtype=np.float32) * np.finfo(np.float32).eps
    assert Binned.learn(column[:, None]).codes[0].tolist() == list(range(9))


def test_levels_are_equally_full():
    X = np.random.default_rng(0).permutation(6300)[:, None] ** 2
    assert np.bincount(Binned.learn(X).codes[0]).tolist() == [100] * 63


@pytest.mark.parametrize("common", [-1, 250.5, 1000])
def test_a_common_value_leaves_levels_for_the_others(common):
    codes = Binned.learn(np.r_[np.arange(500), np.full(2000, common)][:, None]).codes[0]
    assert np.count_nonzero(codes == codes[-1]) < 2040
    assert len(np.unique(codes[:500])) >= 12


def test_subsets_and_other_rows_share_the_bins():
    X = np.random.default_rng(0).normal(size=(200, 40))
    pool = pickle.loads(pickle.dumps(Binned.learn(X, workers=2)))
    for rows in (np.array([5, 5, 199]), X[:, 0] > 0, slice(10, 50, 3)):
        assert pool[rows].shape == X[rows].shape
        assert np.array_equal(pool[rows].codes, pool.like(X[rows]).codes)
    with pytest.raises(ValueError, match="39 features"):
        pool.like(X[:, 1:])
