"""One fit: preprocess, balance the training rows, and train an estimator on them."""

import warnings
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from fraudml.arrays import Matrix, Rows, Values
from fraudml.errors import TooFewFraudsError
from fraudml.models.balancing import class_weights, resample
from fraudml.models.base import FraudClassifier, Labels
from fraudml.models.preprocessing import Preprocessor

_VALIDATION_SHARE = 0.2
# Fewer would leave under two rows of a class to judge when training should stop.
_FEWEST_TO_VALIDATE = 10
# Below this, boosting threads mostly wait for one another, and for long on a busy machine.
_CELLS_WORTH_THREADS = 5_000_000


class ModelPipeline(FraudClassifier):
    """An estimator with everything that it learns from the data inside it.

    `prepare(X)` is the matrix that the fitted `estimator_` sees, and `sources_[j]` is the input
    column behind its column `j`. Rows are resampled in `fit` only.
    """

    def __init__(
        self,
        preprocessor: Preprocessor,
        estimator: BaseEstimator,
        balance: str = "none",
        class_weight: float | str = "balanced",
        random_state: int = 0,
    ) -> None:
        self.preprocessor = preprocessor
        self.estimator = estimator
        self.balance = balance
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """An estimator that stops early judges on `validation`, else on some of these rows."""
        labels = _both_classes(y)
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        self.preprocessor_ = clone(self.preprocessor)
        self.estimator_ = clone(self.estimator)
        with warnings.catch_warnings(), self._threads(np.size(X)):
            # scikit-learn's iteration limits are budgets here. The probit's warning gets through.
            warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn")
            prepared = self.preprocessor_.fit_transform(X, labels)
            held = validation and (self.prepare(validation[0]), _both_classes(validation[1]))
            self._train(prepared, labels, weights, held)
        self.n_features_in_ = self.preprocessor_.n_features_in_
        return self

    @property
    def sources_(self) -> Rows:
        return self.preprocessor_.sources_

    def prepare(self, X: ArrayLike) -> Matrix:
        return self.preprocessor_.transform(X)

    def fraud_score(self, X: ArrayLike) -> Values:
        prepared = self.prepare(X)
        if not len(prepared):
            return np.empty(0)
        with self._threads(prepared.size):
            return self.estimator_.predict_proba(prepared)[:, 1]

    def _threads(self, cells: int) -> Any:
        """BLAS always gets one thread: it splits sums by thread, which changes the last digits."""
        limited = "blas" if cells >= _CELLS_WORTH_THREADS else None
        return _thread_pools(type(self.estimator).__name__).limit(limits=1, user_api=limited)

    def _train(
        self, X: Matrix, y: Labels, weights: Values | None, held: tuple[Matrix, Labels] | None
    ) -> None:
        stops_early = has_fit_parameter(self.estimator_, "validation")
        if stops_early and held is None and np.bincount(y).min() >= _FEWEST_TO_VALIDATE:
            # Set aside before resampling, or copies of its frauds would be trained on.
            kept, aside = train_test_split(
                np.arange(len(y)),
                test_size=_VALIDATION_SHARE,
                stratify=y,
                random_state=self.random_state,
            )
            held = X[aside], y[aside]
            X, y, weights = X[kept], y[kept], None if weights is None else weights[kept]
        options: dict[str, Any] = {"validation": held} if stops_early else {}
        if self.balance == "weights" and hasattr(self.estimator_, "oob_score"):
            # A forest takes a row's weight as its chance of being drawn, and a class's as a cost.
            balanced = self.class_weight == "balanced"
            costs = "balanced" if balanced else {0: 1, 1: self.class_weight}
            self.estimator_.set_params(class_weight=costs)
        elif self.balance == "weights":
            weights = class_weights(y, self.class_weight) * (1 if weights is None else weights)
        elif self.balance != "none":
            given = len(y)
            X, y = resample(X, y, self.balance, self.random_state)
            if weights is not None:
                typical = weights[y[:given] == y[-1]].mean()
                weights = np.concatenate([weights, np.full(len(y) - given, typical)])
        if weights is not None:
            options["sample_weight"] = weights
        self.estimator_.fit(X, y, **options)


def _both_classes(y: ArrayLike) -> Labels:
    labels = np.asarray(y)
    if not np.isin(labels, (0, 1)).all():
        raise ValueError("Labels must be 0 for clean and 1 for fraud.")
    frauds = int(labels.sum())
    if frauds in (0, len(labels)):
        raise TooFewFraudsError(
            f"{frauds} of the {len(labels)} training rows are frauds, and a model needs both "
            "frauds and clean firms. Add labelled years, or count more fraud types."
        )
    return labels.astype(np.int64)


@cache
def _thread_pools(estimator_name: str) -> ThreadpoolController:
    """Looked up once for each kind of estimator, whose library may have loaded another pool."""
    return ThreadpoolController()
