import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fraudml.models.preprocessing import RECIPES, Preprocessor, column_quantiles

NAN = np.nan
FILLING = [name for name in RECIPES if name != "raw"]


def gappy(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(3, size=(400, 4)).astype(np.float32) * np.float32([1, 10, 1e9, 1e-3])
    X[rng.random(X.shape) < 0.1] = NAN
    return X


def matrices(values):
    return arrays(np.float32, st.tuples(st.integers(1, 12), st.just(3)), elements=values)


@pytest.mark.parametrize(
    ("recipe", "scaler"),
    [
        ("zscore", StandardScaler()),
        ("minmax", MinMaxScaler()),
        ("symmetric", MinMaxScaler((-1, 1))),
    ],
)
def test_scaling_agrees_with_scikit_learn(recipe, scaler):
    expected = make_pipeline(SimpleImputer(), scaler).fit(gappy(0)).transform(gappy(1))
    found = Preprocessor(recipe).fit(gappy(0)).transform(gappy(1))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_standard_recipe_agrees_with_scikit_learn():
    low, high = np.nanquantile(gappy(0), [0.01, 0.99], axis=0)
    reference = make_pipeline(StandardScaler(), SimpleImputer(add_indicator=True))
    expected = reference.fit(gappy(0).clip(low, high)).transform(gappy(1).clip(low, high))
    recipe = Preprocessor("standard").fit(gappy(0))
    np.testing.assert_allclose(recipe.transform(gappy(1)), expected, atol=1e-5)
    assert recipe.sources_.tolist() == [0, 1, 2, 3, 0, 1, 2, 3]


def test_a_rare_flag_survives_and_its_gaps_take_the_mode():
    flag = np.zeros((500, 1))
    flag[0], flag[1] = 1, NAN
    assert Preprocessor("standard").fit_transform(flag)[:3].tolist() == [[1, 0], [0, 1], [0, 0]]


def test_columns_missing_together_share_an_indicator():
    X = [[2, NAN, NAN], [3, 5, 6], [4, 7, 9]]
    assert Preprocessor("standard").fit(X).sources_.tolist() == [0, 1, 2, 1]


def test_the_voting_recipe_drops_zeroes_or_averages_by_the_share_missing():
    X = np.tile(np.arange(1.0, 11)[:, None], 3)
    X[:8, 0], X[:5, 1], X[:2, 2] = NAN, NAN, NAN
    filled = np.column_stack([np.nan_to_num(X[:, 1]), np.nan_to_num(X[:, 2], nan=6.5)])
    recipe = Preprocessor("voting")
    expected = StandardScaler().fit_transform(filled)
    np.testing.assert_allclose(recipe.fit_transform(X), expected, atol=1e-6)
    assert recipe.sources_.tolist() == [1, 2]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("recipe", FILLING)
@given(train=matrices(st.floats(width=32)), new=matrices(st.floats(width=32)))
def test_any_numbers_come_out_finite(recipe, train, new):
    fitted = Preprocessor(recipe).fit(train)
    prepared = fitted.transform(new)
    assert prepared.dtype == np.float32
    assert prepared.shape == (len(new), len(fitted.sources_))
    assert np.isfinite(prepared).all()


@given(matrices(st.one_of(st.just(NAN), st.floats(-1e6, 1e6, width=32))))
def test_quantiles_agree_with_numpy(X):
    levels = np.array([0, 0.01, 0.5, 0.99, 1])
    with warnings.catch_warnings(action="ignore"):
        expected = np.nan_to_num(np.nanquantile(X.astype(float), levels, axis=0))
    np.testing.assert_allclose(column_quantiles(X, levels), expected, atol=1e-6)


def test_another_number_of_inputs_is_refused():
    with pytest.raises(ValueError, match="Fitted on 4 inputs, given 1"):
        Preprocessor("zscore").fit(gappy(0)).transform(gappy(0)[:, :1])
