import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.firms import invented_rows
from fraudml.models import Binned, ForestClassifier
from fraudml.models.forest.trees import LEAF


@pytest.fixture(scope="module")
def rows():
    X, y = invented_rows(1500, 12, 0.15, seed=0)
    X[::9, :3] = np.nan
    return X, y


def one_tree(**params):
    return ForestClassifier(1, bootstrap=False, max_features=None, random_state=0, **params)


def root_values(forest):
    return forest.nodes_["value"][forest.roots_]


def test_scikit_learns_estimator_checks():
    differences = {
        "check_sample_weight_equivalence_on_dense_data": "weights are chances of being drawn",
        "check_class_weight_classifiers": "needs min_weight_fraction_leaf to keep leaves impure",
    }
    forest = ForestClassifier(10, random_state=0)
    check_estimator(forest, expected_failed_checks=differences, on_skip=None)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "params",
    [
        {"max_depth": 4},
        {"max_depth": 4, "criterion": "entropy"},
        {"max_depth": 4, "class_weight": "balanced"},
        {"max_depth": 3, "class_weight": {0: 2, 1: 7}, "criterion": "entropy"},
        {"min_samples_leaf": 60},
        {"min_samples_split": 0.2},
    ],
)
def test_one_tree_is_scikit_learns_where_binning_loses_nothing(params, gaps):
    rng = np.random.default_rng(1)
    X = rng.integers(0, 40, (3000, 5)).astype(np.float32)
    y = (X[:, 0] - X[:, 1] + X[:, 2] / 2 + rng.normal(0, 40, len(X)) > 25).astype(int)
    if gaps:
        X[rng.random(X.shape) < 0.05 + 0.05 * y[:, None]] = np.nan
    ours, theirs = one_tree(**params).fit(X, y), DecisionTreeClassifier(**params).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-9)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=1e-9)


@given(st.integers(0, 10_000), st.integers(2, 63))
def test_a_full_tree_learns_every_distinct_row(seed, n):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.zeros((n, 6)), rng.permutation(n)]).astype(float)
    X[0, -1] = np.nan
    y = rng.permutation(np.arange(n) % 2)
    tree = one_tree().set_params(max_features=1).fit(X, y)
    assert np.array_equal(tree.predict_proba(X)[:, 1], y)


def test_the_forest_ranks_as_scikit_learns_does():
    X, y = invented_rows(6000, 12, 0.2, seed=1)

    def scores(make, seed):
        forest = make(100, min_samples_leaf=5, random_state=seed).fit(X[:1000], y[:1000])
        return forest.predict_proba(X[1000:])[:, 1]

    ours = scores(ForestClassifier, 0)
    theirs, reseeded = (scores(RandomForestClassifier, seed) for seed in (0, 1))
    assert roc_auc_score(y[1000:], ours) == pytest.approx(roc_auc_score(y[1000:], theirs), abs=0.01)
    assert np.std(ours - theirs) < 1.25 * np.std(reseeded - theirs)


def test_a_gap_never_seen_in_training_goes_with_the_majority():
    X = np.arange(10.0)[:, None]
    assert one_tree().fit(X, X[:, 0] < 7).predict([[np.nan]])[0]
    assert not one_tree().fit(X, X[:, 0] < 3).predict([[np.nan]])[0]


def test_a_balanced_tree_draws_equally_from_both_classes(rows):
    X, y = rows
    forest = ForestClassifier(20, balanced=True, max_samples=0.5, random_state=0).fit(X, y)
    assert (root_values(forest) == 0.5).all()
    assert (forest.nodes_["weight"][forest.roots_] == 2 * (y.sum() // 2)).all()


def test_class_weights_balance_the_data_or_each_bag(rows):
    overall, each = (
        root_values(ForestClassifier(50, max_depth=1, class_weight=w, random_state=0).fit(*rows))
        for w in ("balanced", "balanced_subsample")
    )
    assert overall.mean() == pytest.approx(0.5, abs=0.01)
    assert overall.std() > 0.005
    assert each == pytest.approx(0.5)


def test_rows_are_drawn_in_proportion_to_their_weight():
    X, y = np.arange(4.0)[:, None], np.array([0, 1, 0, 1])
    forest = ForestClassifier(50, max_samples=2000, random_state=0)
    forest.fit(X, y, sample_weight=[6, 3, 0, 1])
    assert root_values(forest).mean() == pytest.approx(0.4, abs=0.005)
    assert forest.predict(X).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("params", [{}, {"balanced": True}, {"class_weight": "balanced"}])
def test_out_of_bag_scores_of_noise_know_nothing(rows, params):
    X, y = rows[0], np.random.default_rng(0).permutation(rows[1])
    forest = ForestClassifier(60, oob_score=True, random_state=0, **params).fit(X, y)
    assert roc_auc_score(y, forest.predict_proba(X)[:, 1]) > 0.99
    assert roc_auc_score(y, forest.oob_decision_function_[:, 1]) == pytest.approx(0.5, abs=0.06)
    assert forest.oob_score_ == np.mean(forest.oob_decision_function_.argmax(axis=1) == y)


def test_one_trees_out_of_bag_score_is_its_prediction_or_missing(rows):
    X, y = rows
    forest = ForestClassifier(1, max_depth=5, oob_score=True, random_state=0).fit(X, y)
    left_out = ~np.isnan(forest.oob_decision_function_[:, 1])
    assert left_out.mean() == pytest.approx(np.exp(-1), abs=0.04)
    assert np.array_equal(
        forest.oob_decision_function_[left_out], forest.predict_proba(X[left_out])
    )


def test_numbers_depend_on_the_seed_and_not_on_threads(rows):
    def numbers(n_jobs, seed=0):
        forest = ForestClassifier(
            25, min_samples_leaf=3, oob_score=True, n_jobs=n_jobs, random_state=seed
        ).fit(*rows)
        parts = forest.predict_proba(rows[0]), forest.oob_decision_function_, forest.nodes_
        return b"".join(part.tobytes() for part in parts)

    with ThreadPoolExecutor(4) as callers:
        assert set(callers.map(numbers, [1, 2, 7, -1])) == {numbers(None)}
    assert numbers(1, seed=1) != numbers(1)


def test_a_score_does_not_depend_on_the_batch(rows):
    X, y = rows
    forest = pickle.loads(pickle.dumps(ForestClassifier(10, min_samples_leaf=4).fit(X, y)))
    many = forest.predict_proba(np.tile(X, (6, 1)))
    assert np.array_equal(many[-len(X) :], forest.predict_proba(X))
    assert np.array_equal(many[7:8], forest.predict_proba(X[7:8]))


def test_binned_rows_give_the_same_forest(rows):
    X, y = rows
    pool = Binned.learn(X[:1000])
    direct = ForestClassifier(10, random_state=0).fit(X[:1000], y[:1000])
    shared = ForestClassifier(10, random_state=0).fit(pool, y[:1000])
    assert np.array_equal(shared.predict_proba(pool.like(X)), direct.predict_proba(X))
    with pytest.raises(ValueError, match="other bins"):
        shared.predict_proba(Binned.learn(X))


def test_constant_inputs_give_the_base_rate():
    X, y = np.column_stack([np.ones(8), np.full(8, np.nan)]), np.arange(8) < 2
    tree = one_tree().fit(X, y)
    assert tree.nodes_["feature"].tolist() == [LEAF]
    assert tree.predict_proba(X[:1]).tolist() == [[0.75, 0.25]]
    assert tree.feature_importances_.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"max_depth": 0}, "max_depth"),
        ({"criterion": "gain"}, "criterion"),
        ({"class_weight": {False: 1, True: 0}}, "class_weight must be positive"),
        ({"bootstrap": False, "oob_score": True}, "need bootstrap"),
    ],
)
def test_bad_parameters_are_named(rows, params, message):
    with pytest.raises(ValueError, match=message):
        ForestClassifier(**params).fit(*rows)


def test_both_classes_are_needed(rows):
    X, y = rows
    with pytest.raises(ValueError, match="1 class"):
        ForestClassifier().fit(X[y], y[y])
    with pytest.raises(ValueError, match="every row of one class"):
        ForestClassifier().fit(X, y, sample_weight=y * 1.0)
