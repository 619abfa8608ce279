"""Small invented inputs for the estimators' tests."""

import numpy as np

from fraudml.settings import ModelSpec

# Enough to learn the signal below, and quick.
SMALL = {
    "forest": {"n_estimators": 60},
    "balanced_forest": {"n_estimators": 60},
    "gbdt": {"max_iter": 30},
    "xgboost": {"n_estimators": 30},
    "rusboost": {"n_estimators": 20},
    "network": {"epochs": 4, "learning_rate": 0.02, "batch_size": 64},
    "cnn_svm": {"epochs": 2, "learning_rate": 0.005},
    "cnn_lr": {"epochs": 2, "learning_rate": 0.005},
    "bayes_probit": {"n_sweeps": 1000, "burn_in": 200},
}
SMALL_VOTERS = (ModelSpec(name="logistic"), ModelSpec(name="xgboost", params=SMALL["xgboost"]))


def small_spec(name, **settings):
    members = SMALL_VOTERS if name.endswith("_vote") else ()
    return ModelSpec(name=name, params=SMALL.get(name, {}), members=members, **settings)


def messy_rows(n, seed=0):
    """About 13% frauds, told by columns 0 and 1, among gaps, amounts, a flag and dead columns."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 8)).astype(np.float32)
    y = (X[:, 0] + X[:, 1] + 0.7 * rng.normal(size=n) > 1.8).astype(int)
    X[:, 2] = np.exp(X[:, 2]) * 1e11
    X[:, 3] = X[:, 3] > 1
    X[:, :3][rng.random((n, 3)) < 0.05] = np.nan
    X[:, 5], X[:, 6] = np.nan, 3
    X[0, 7] = np.inf
    return X, y
