"""What every estimator of the registry promises."""

from functools import cache

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from fraudml.models import storage
from fraudml.models.calibrated import Calibrated
from fraudml.models.registry import ESTIMATORS, check_spec, make_estimator
from tests.models.rows import messy_rows, small_spec

pytestmark = pytest.mark.filterwarnings("error", "ignore:The probit's chain has not converged")
every_model = pytest.mark.parametrize("name", ESTIMATORS)

X, y = messy_rows(600)
X_NEW, Y_NEW = messy_rows(1500, seed=1)
NOT_RANDOM = {"logistic", "svm", "tree", "knn", "naive_bayes"}


@cache
def fitted(name):
    return make_estimator(small_spec(name), seed=0).fit(X, y)


def scores(model, rows=X_NEW):
    return model.predict_proba(rows)[:, 1]


@every_model
def test_ranks_new_firms_with_gaps(name):
    check_spec(small_spec(name))
    probabilities = fitted(name).predict_proba(X_NEW)
    assert probabilities.shape == (len(X_NEW), 2)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert roc_auc_score(Y_NEW, probabilities[:, 1]) > 0.8
    # A tree has one score a leaf; the rest must tell the riskiest firms apart.
    assert len(set(np.sort(probabilities[:, 1])[-150:])) >= (2 if name == "tree" else 25)
    assert set(fitted(name).predict(X_NEW)) <= {0, 1}


@every_model
def test_scores_empty_and_extreme_rows(name):
    rows = np.array([[value] * X.shape[1] for value in (np.nan, np.inf, 3e38, -3e38, 0)], "f4")
    assert np.isfinite(scores(fitted(name), rows)).all()


@every_model
def test_a_score_does_not_depend_on_the_other_rows(name):
    model = fitted(name)
    np.testing.assert_allclose(scores(model, X_NEW[7:8]), scores(model)[7:8], rtol=1e-4)


@every_model
def test_the_seed_alone_decides_the_numbers(name):
    before, state = X.copy(), np.random.get_state()[1].copy()
    with threadpool_limits(1):
        again = clone(fitted(name)).fit(X, y.astype(bool))
    np.testing.assert_array_equal(scores(again), scores(fitted(name)))
    np.testing.assert_array_equal(X, before)
    np.testing.assert_array_equal(np.random.get_state()[1], state)
    if name not in NOT_RANDOM:
        other = make_estimator(small_spec(name), seed=1).fit(X, y)
        assert (scores(other) != scores(again)).any()


@every_model
def test_is_the_same_after_saving_and_loading(name, tmp_path):
    path = tmp_path / "model.skops"
    loaded = storage.load(path, storage.save(fitted(name), path))
    np.testing.assert_array_equal(scores(loaded), scores(fitted(name)))


@every_model
def test_calibrates_to_the_fraud_rate(name):
    # Balanced training inflates raw scores, so calibration has real work to do.
    spec = small_spec(name, balance=ESTIMATORS[name].balances[-1])
    probability = scores(Calibrated(make_estimator(spec, seed=0)).fit(*messy_rows(900)))
    assert probability.mean() == pytest.approx(Y_NEW.mean(), rel=0.25)
    assert np.mean((probability - Y_NEW) ** 2) < 0.9 * Y_NEW.var()


@pytest.mark.parametrize(
    ("name", "balance"),
    [(name, balance) for name, entry in ESTIMATORS.items() for balance in entry.balances[1:]],
)
def test_balancing_keeps_the_ranking_and_raises_scores(name, balance):
    balanced = scores(make_estimator(small_spec(name, balance=balance), seed=0).fit(X, y))
    assert roc_auc_score(Y_NEW, balanced) > 0.75
    assert balanced.mean() > scores(fitted(name)).mean()


@every_model
def test_fits_two_frauds_and_one_input(name):
    labels = np.zeros(120, dtype=int)
    labels[np.argsort(-np.nan_to_num(X[:120, 0]))[:2]] = 1
    balance = "smote" if "smote" in ESTIMATORS[name].balances else "none"
    model = make_estimator(small_spec(name, balance=balance), seed=0).fit(X[:120, :1], labels)
    assert roc_auc_score(labels, scores(model, X[:120, :1])) > 0.8
