"""scikit-learn classifiers, adapted to rare frauds and to many inputs with gaps."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from fraudml.arrays import Matrix, Values
from fraudml.models.base import Labels, squash


class BoostedTrees(HistGradientBoostingClassifier):
    """Histogram gradient boosting that accepts a column with no values at all."""

    def fit(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        empty = np.isnan(X).all(axis=0)
        return super().fit(np.where(empty, 0, X), y, sample_weight)

    def _bin_data(self, X: Matrix, sample_weight: Values | None, is_training_data: bool) -> Any:
        # Weighted bins sort a column once per edge, which takes far longer than the boosting.
        return super()._bin_data(X, None, is_training_data)


class NaiveBayes(GaussianNB):
    """Gaussian naive Bayes, whose evidence from hundreds of inputs does not round to 0 or 1."""

    def predict_proba(self, X: Matrix) -> Values:
        # Inputs that never varied leave no variance to divide by, and no evidence.
        with np.errstate(divide="ignore", invalid="ignore"):
            clean, fraud = self.predict_joint_log_proba(X.astype(np.float64)).T
        score = squash(np.nan_to_num(fraud - clean))
        return np.column_stack([1 - score, score])


class NearestNeighbours(KNeighborsClassifier):
    """Nearest neighbours that asks for no more neighbours than there are rows."""

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.n_neighbors: int = min(self.n_neighbors, len(X))
        return super().fit(X, y)
