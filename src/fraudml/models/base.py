"""What the registry's own classifiers share."""

from abc import abstractmethod
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval

from fraudml.arrays import Values

Labels = NDArray[np.integer[Any]]

COUNT = [Interval(Integral, 1, None, closed="left")]
POSITIVE = [Interval(Real, 0, None, closed="neither")]


class FraudClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of clean (0) against fraud (1) that is defined by one score in [0, 1]."""

    @property
    def classes_(self) -> Labels:
        return np.array([0, 1])

    @abstractmethod
    def fraud_score(self, X: Any) -> Values:
        """Higher is riskier."""

    def predict_proba(self, X: Any) -> Values:
        score = np.asarray(self.fraud_score(X), dtype=np.float64)
        return np.column_stack([1 - score, score])

    def predict(self, X: Any) -> Labels:
        return (self.fraud_score(X) > 0.5).astype(np.int64)


def squash(log_odds: NDArray[Any]) -> Values:
    """Log-odds as a score that keeps their order and their sign, however large they are.

    The plain logistic function rounds to 1 above 37, which would tie the riskiest firms.
    """
    return expit(np.arcsinh(log_odds.astype(np.float64)))
