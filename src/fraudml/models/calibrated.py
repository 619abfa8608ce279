"""Any estimator, calibrated on firms that it did not see."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from fraudml.arrays import Mask, Matrix, Rows, Values
from fraudml.evaluation.calibration import Calibrator
from fraudml.evaluation.splits import grouped_folds
from fraudml.evaluation.thresholds import best_f1

ENOUGH_HELD_OUT = 100
"""Folds stop being fitted once this many frauds have a held-out score."""


def ranking_score(model: Any, X: Matrix) -> Values:
    """The score that firms are ranked by, before calibration."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), dtype=float)
    return np.asarray(model.predict_proba(X)[:, 1], dtype=float)


def thin_immature(y: Mask, maturity: Values, seed: int) -> Mask:
    """Keep every fraud, and each other row with the chance that its fraud would be known.

    Recent years then have the fraud rate of settled ones, so a model cannot learn that whatever
    is typical of recent years is safe. Unlike weights, this works with every estimator.
    """
    return y | (np.random.default_rng(seed).random(len(y)) < maturity)


class Calibrated(ClassifierMixin, BaseEstimator):
    """Fits an estimator on all rows, and its calibration and threshold on held-out groups."""

    def __init__(self, estimator: Any, random_state: int = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        groups: NDArray[np.generic] | None = None,
        maturity: Values | None = None,
    ) -> Self:
        """`maturity` is each row's chance that a fraud in it would have been announced by now."""
        fraud = np.asarray(y, dtype=bool)
        groups = np.arange(len(fraud)) if groups is None else groups
        maturity = np.ones(len(fraud)) if maturity is None else maturity
        kept = thin_immature(fraud, maturity, self.random_state)

        def fitted(rows: Rows) -> Any:
            rows = rows[kept[rows]]
            return clone(self.estimator).fit(X[rows], fraud[rows].astype(int))

        scores = np.full(len(fraud), np.nan)
        n_folds = min(len(np.unique(groups[fraud])), 5 if fraud.sum() < ENOUGH_HELD_OUT else 3)
        for train, test in grouped_folds(groups, fraud, max(n_folds, 2), self.random_state):
            scores[test] = ranking_score(fitted(train), X[test])
            if np.count_nonzero(~np.isnan(scores[fraud])) >= ENOUGH_HELD_OUT:
                break

        self.classes_ = np.array([0, 1])
        self.estimator_ = fitted(np.arange(len(fraud)))
        self.held_out_scores_ = scores
        self.calibrator_ = Calibrator.fit(scores, fraud, maturity)
        judged = kept & ~np.isnan(scores)
        self.threshold_ = best_f1(fraud[judged], scores[judged])
        return self

    def predict_proba(self, X: Matrix) -> Values:
        probability = self.calibrator_(ranking_score(self.estimator_, X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Matrix) -> NDArray[np.int64]:
        return (ranking_score(self.estimator_, X) >= self.threshold_).astype(np.int64)
