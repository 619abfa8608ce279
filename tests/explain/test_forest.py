import numpy as np
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.firms import invented_rows
from benchmarks.shap_trees import as_shap_model
from fraudml.explain import shap_values
from fraudml.models import ForestClassifier
from fraudml.models.forest.trees import LEAF
from tests.explain.exact import shapley


def expected_value(nodes, codes, known, index=0):
    """Follow the row where its feature is known, and the training weight where it is not."""
    node = nodes[index]
    if node["feature"] == LEAF:
        return np.full(codes.shape[1], node["value"])
    left, right = index + 1, index + node["right"]
    share = nodes[left]["weight"] / node["weight"]
    if known[node["feature"]]:
        share = (node["left_levels"] >> codes[node["feature"]] & 1).astype(float)
    below = [expected_value(nodes, codes, known, child) for child in (left, right)]
    return share * below[0] + (1 - share) * below[1]


@given(st.integers(0, 10_000), st.integers(1, 4), st.sampled_from([None, "balanced"]))
def test_values_meet_the_definition(seed, n_features, class_weight):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, n_features))
    X[rng.random(X.shape) < 0.15] = np.nan
    y = np.arange(50) % 3 == 0
    tree = ForestClassifier(1, class_weight=class_weight, random_state=seed).fit(X, y)
    codes = tree.bin(X).codes
    expected = shapley(lambda known: expected_value(tree.nodes_, codes, known), n_features)
    assert shap_values(tree, X).values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("params", [{"max_depth": 25, "max_features": 30}, {"balanced": True}])
def test_deep_trees_agree_with_the_shap_library(params):
    X, y = invented_rows(6000, 60, 0.12, seed=0)
    y[3000:] = y[:3000]  # noise makes trees deep
    X[::5, ::4] = np.nan
    forest = ForestClassifier(4, random_state=0, **params).fit(X[300:], y[300:])
    assert forest.depths_.max() >= params.get("max_depth", 12)
    ours, theirs = shap_values(forest, X[:300]), shap.TreeExplainer(as_shap_model(forest))
    assert np.abs(ours.values - theirs.shap_values(X[:300])).max() < 1e-6
    assert ours.base + ours.values.sum(axis=1) == pytest.approx(ours.output, abs=1e-6)


def test_values_depend_on_neither_threads_nor_the_batch():
    X, y = invented_rows(700, 10, 0.2, seed=0)
    forest = ForestClassifier(5, random_state=0).fit(X, y)
    values = shap_values(forest, X).values
    assert np.array_equal(shap_values(forest.set_params(n_jobs=3), X).values, values)
    assert np.array_equal(shap_values(forest, X[333:334]).values, values[333:334])


def test_trees_without_a_split_credit_nothing():
    forest = ForestClassifier(3).fit(np.ones((10, 2)), np.arange(10) < 5)
    explanation = shap_values(forest, [[0, 2]])
    assert not explanation.values.any()
    assert explanation.output == pytest.approx(explanation.base)
