"""The default model: three learners that err in different ways, added on one scale.

A balanced forest finds interactions, shallow boosting finds thresholds and a heavily penalised
linear model pools many weak signs. Frauds are too few to learn weights for the three or to tune
them, so both are fixed and cautious. The forest counts double because it is the one member that
no kind of pattern defeats.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from fraudml.arrays import Mask, Matrix, Rows, Values
from fraudml.models import ForestClassifier
from fraudml.models.compiled import spans
from fraudml.models.preprocessing import as_matrix, column_quantiles

MIN_CLEAN_ROWS = 4000
CLEAN_PER_FRAUD = 2
SHARES = np.array([0.5, 0.25, 0.25])
"""Of the forest, the booster and the linear model."""
_MANY_FRAUDS = 200
_MOST_DRAWS = 6000
_ROWS_AT_ONCE = 4096
_BOOSTER_COLUMNS = 80
_SCALING_ROWS = 2000


def sample_clean(y: Mask, seed: int | None) -> Rows:
    """Every fraud and a sample of the other rows. More of those add time, not information."""
    clean = np.random.default_rng(seed).permutation(np.flatnonzero(~y))
    wanted = max(MIN_CLEAN_ROWS, CLEAN_PER_FRAUD * int(y.sum()))
    return np.sort(np.concatenate([np.flatnonzero(y), clean[:wanted]]))


def draws_per_tree(y: Mask) -> int:
    """From each class. The limit keeps the cost of a tree, and of its SHAP values, bounded."""
    return min(int(y.sum()), int((~y).sum()), _MOST_DRAWS)


class Blend(ClassifierMixin, BaseEstimator):
    """A weighted mean of its members' scores, each in standard deviations of the clean rows.

    The blend is linear, so the members' SHAP values add up to the blend's.
    """

    def __init__(
        self, n_trees: int = 300, n_rounds: int = 150, random_state: int | None = None
    ) -> None:
        self.n_trees = n_trees
        self.n_rounds = n_rounds
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        fraud = np.asarray(y, dtype=bool)
        rows = sample_clean(fraud, self.random_state)
        X, fraud = as_matrix(np.asarray(X)[rows]), fraud[rows]
        n_fraud, n_clean = int(fraud.sum()), int((~fraud).sum())
        self.classes_ = np.array([0, 1])
        self.n_features_in_ = X.shape[1]
        self.medians_, self.spreads_ = _median_and_spread(X[:: 1 + len(X) // _SCALING_ROWS])

        self.forest_ = ForestClassifier(
            # Trees grown on a few frauds are noisy and cheap, so there are more of them.
            self.n_trees * int(np.clip(_MANY_FRAUDS // n_fraud, 1, 5)),
            balanced=True,
            max_depth=12,
            # A firm's years are near copies, and leaves must be too big to memorise one firm.
            min_samples_leaf=int(np.clip(n_fraud // 100, 1, 20)),
            max_samples=draws_per_tree(fraud),
            random_state=self.random_state,
        ).fit(X, fraud)
        # Boosting costs most, and with many frauds the forest can tell which columns it needs.
        many = n_fraud >= _MANY_FRAUDS
        by_use = np.argsort(-self.forest_.feature_importances_, kind="stable")
        self.booster_columns_ = np.sort(by_use[: _BOOSTER_COLUMNS if many else None])
        self.booster_ = XGBClassifier(
            n_estimators=self.n_rounds,
            learning_rate=0.06,
            max_depth=3 if many else 2,
            max_bin=32,
            subsample=0.7,
            colsample_bytree=0.4 if many else 0.25,
            # Both classes weigh as much as the frauds do, so the penalties fade as frauds grow.
            reg_lambda=5,
            min_child_weight=1,
            base_score=0.5,
            n_jobs=1,
            random_state=self.random_state,
        )
        weights = np.where(fraud, 1, n_fraud / n_clean)
        self.booster_.fit(self.narrow(X), fraud.astype(int), sample_weight=weights)
        # The prior variance is shared among the features, however many there are.
        self.linear_ = LogisticRegression(C=1.5 / X.shape[1], tol=1e-3, max_iter=300)
        self.linear_.fit(self.squash(X), fraud, sample_weight=weights)

        scores = self._member_scores(X[~fraud][:: 1 + n_clean // _SCALING_ROWS])
        spread = scores.std(axis=1)
        self.weights_ = np.divide(SHARES, spread, np.zeros(3), where=spread > 1e-6)
        # Zero lies one deviation above the clean rows' mean.
        self.offset_ = -float(self.weights_ @ scores.mean(axis=1)) - 1
        return self

    def narrow(self, X: Matrix) -> Matrix:
        """What the booster sees."""
        return X.take(self.booster_columns_, axis=1)

    def squash(self, X: Matrix) -> Matrix:
        """What the linear member sees: bounded distances from the median, and 0 where missing."""
        with np.errstate(over="ignore", invalid="ignore"):
            squashed = np.tanh((X - self.medians_) / self.spreads_)
        squashed[np.isnan(squashed)] = 0
        return squashed

    def decision_function(self, X: Matrix) -> Values:
        X = np.asarray(X)
        blocks = (self._member_scores(as_matrix(X[rows])) for rows in spans(len(X), _ROWS_AT_ONCE))
        return (self.weights_[:, None] * np.hstack([*blocks])).sum(axis=0) + self.offset_

    def predict_proba(self, X: Matrix) -> Values:
        """The score on a scale of 0 to 1. `Calibrated` makes it a probability."""
        score = expit(self.decision_function(X))
        return np.column_stack([1 - score, score])

    def predict(self, X: Matrix) -> NDArray[np.int64]:
        return self.predict_proba(X).argmax(axis=1)

    def _member_scores(self, X: Matrix) -> Values:
        # Unlike a matrix product, this sum gives a row the same bits in a batch of any size.
        linear = (self.squash(X) * self.linear_.coef_).sum(axis=1, dtype=float)
        return np.stack(
            [
                self.forest_.predict_proba(X)[:, 1],
                self.booster_.predict(self.narrow(X), output_margin=True),
                linear + self.linear_.intercept_,
            ]
        )


def _median_and_spread(X: Matrix) -> tuple[Matrix, Matrix]:
    """Each column's median and interquartile range, or its whole range where that is zero."""
    least, lower, median, upper, most = column_quantiles(X, np.linspace(0, 1, 5))
    spread = np.where(upper > lower, upper - lower, most - least)
    with np.errstate(over="ignore"):
        return median.astype(np.float32), np.where(spread > 0, spread, np.inf).astype(np.float32)
