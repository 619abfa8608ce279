"""The papers' preprocessing recipes, as float32 steps that learn from training rows only."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin, clone

from fraudml.arrays import Mask, Matrix, Rows, Values

# Far beyond any scaled training value, and small enough to square in float32.
_SCALED_LIMIT = 1e6


def as_matrix(X: ArrayLike) -> Matrix:
    """The inputs in float32, with infinities taken as missing."""
    with np.errstate(over="ignore"):
        matrix = np.asarray(X, dtype=np.float32)
    infinite = np.isinf(matrix)
    return np.where(infinite, np.float32("nan"), matrix) if infinite.any() else matrix


class Step(TransformerMixin, BaseEstimator):
    """A transformer whose output column `j` comes from input column `sources_[j]`."""

    sources_: Rows

    def fit(self, X: Matrix, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        self.sources_ = np.arange(X.shape[1])
        self._learn(X, y)
        return self

    @abstractmethod
    def _learn(self, X: Matrix, y: Any) -> None:
        """Set the fitted attributes from the training rows."""


class Selector(Step):
    """A step that keeps some columns as they are."""

    def transform(self, X: Matrix) -> Matrix:
        return X.take(self.sources_, axis=1)


class DropSparse(Selector):
    """Drops the columns in which more than a share of the values is missing."""

    def __init__(self, most_missing: float = 0.7) -> None:
        self.most_missing = most_missing

    def _learn(self, X: Matrix, y: Any) -> None:
        missing = np.isnan(X).mean(axis=0)
        # The fullest column stays, so that there is always something to fit.
        self.sources_ = np.flatnonzero(missing <= max(self.most_missing, missing.min()))


class Winsorise(Step):
    """Clips each column at two quantiles. Flags stay, or a rare one would vanish."""

    def __init__(self, tail: float = 0.01) -> None:
        self.tail = tail

    def _learn(self, X: Matrix, y: Any) -> None:
        low, high = column_quantiles(X, np.array([self.tail, 1 - self.tail]))
        flags = _flags(X)
        self.low_ = np.where(flags, 0, low).astype(np.float32)
        self.high_ = np.where(flags, 1, high).astype(np.float32)

    def transform(self, X: Matrix) -> Matrix:
        return np.clip(X, self.low_, self.high_)


class Impute(Step):
    """Fills gaps with the mean, or with the mode in a flag.

    Columns missing more often than `zero_above` are filled with zero. With `indicators`, each
    distinct pattern of gaps in the training rows adds a 0/1 column.
    """

    def __init__(self, zero_above: float = 1.0, indicators: bool = False) -> None:
        self.zero_above = zero_above
        self.indicators = indicators

    def _learn(self, X: Matrix, y: Any) -> None:
        missing = np.isnan(X)
        share = missing.mean(axis=0)
        mean = _column_means(X)
        fill = np.where(_flags(X), mean.round(), mean)
        self.fill_ = np.where(share > self.zero_above, 0, fill).astype(np.float32)
        gappy = np.flatnonzero((share > 0) & (share < 1) & self.indicators)
        # A statement that is absent blanks many columns at once: one indicator serves them all.
        first_with = {np.packbits(missing[:, j]).tobytes(): j for j in gappy[::-1]}
        self.indicated_ = np.array(sorted(first_with.values()), dtype=np.intp)
        self.sources_ = np.concatenate([self.sources_, self.indicated_])

    def transform(self, X: Matrix) -> Matrix:
        missing = np.isnan(X)
        filled = np.where(missing, self.fill_, X)
        return np.hstack([filled, missing[:, self.indicated_]]) if self.indicated_.size else filled


class _Scale(Step):
    centre_: Matrix
    factor_: Matrix

    def _set(self, centre: NDArray[Any], spread: NDArray[Any]) -> None:
        self.centre_ = centre.astype(np.float32)
        # A column that never varied in training has taught the model nothing: it becomes zero.
        varies = spread > 1e-30
        self.factor_ = (varies / np.where(varies, spread, 1)).astype(np.float32)

    def transform(self, X: Matrix) -> Matrix:
        scaled = X - self.centre_
        with np.errstate(over="ignore"):
            scaled *= self.factor_
        return np.clip(scaled, -_SCALED_LIMIT, _SCALED_LIMIT, out=scaled)


class Standardise(_Scale):
    """Gives each column mean 0 and variance 1, or with `keep_flags` leaves 0/1 columns alone."""

    def __init__(self, keep_flags: bool = False) -> None:
        self.keep_flags = keep_flags

    def _learn(self, X: Matrix, y: Any) -> None:
        mean = _column_means(X)
        deviations = X - mean.astype(np.float32)
        missing = np.isnan(X)
        deviations[missing] = 0
        squares = np.einsum("ij,ij->j", deviations, deviations, dtype=np.float64)
        spread = np.sqrt(squares / np.maximum(len(X) - missing.sum(axis=0), 1))
        kept = _flags(X) & (spread > 0) & self.keep_flags
        self._set(np.where(kept, 0, mean), np.where(kept, 1, spread))


class Rescale(_Scale):
    """Maps each column's training range onto [0, 1], or onto [-1, 1] if `symmetric`."""

    def __init__(self, symmetric: bool = False) -> None:
        self.symmetric = symmetric

    def _learn(self, X: Matrix, y: Any) -> None:
        low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
        if self.symmetric:
            self._set((low + high) / 2, (high - low) / 2)
        else:
            self._set(low, high - low)


RECIPES: dict[str, Callable[[], list[Step]]] = {
    "raw": list,
    "standard": lambda: [Winsorise(), Standardise(keep_flags=True), Impute(indicators=True)],
    "voting": lambda: [DropSparse(0.7), Impute(zero_above=0.4), Standardise()],
    "zscore": lambda: [Impute(), Standardise()],
    "minmax": lambda: [Impute(), Rescale()],
    "symmetric": lambda: [Impute(), Rescale(symmetric=True)],
}


class Preprocessor(TransformerMixin, BaseEstimator):
    """The steps of a recipe, then a selector if there is one."""

    def __init__(self, recipe: str = "standard", selector: Selector | None = None) -> None:
        self.recipe = recipe
        self.selector = selector

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> Matrix:
        matrix = as_matrix(X)
        self.n_features_in_ = matrix.shape[1]
        self.sources_ = np.arange(matrix.shape[1])
        self.steps_ = RECIPES[self.recipe]()
        if self.selector is not None:
            self.steps_.append(clone(self.selector))
        for step in self.steps_:
            matrix = step.fit_transform(matrix, y)
            self.sources_ = self.sources_[step.sources_]
        return matrix

    def transform(self, X: ArrayLike) -> Matrix:
        matrix = as_matrix(X)
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(f"Fitted on {self.n_features_in_} inputs, given {matrix.shape[1]}.")
        for step in self.steps_:
            matrix = step.transform(matrix)
        return matrix


def column_quantiles(X: Matrix, levels: Values) -> Values:
    """`np.nanquantile` down each column, by one vectorised sort. An empty column gives zeros."""
    ordered = np.array(X.T, order="C")
    ordered.sort(axis=1)
    last = np.maximum(len(X) - np.isnan(X).sum(axis=0) - 1, 0)
    position = levels[:, None] * last
    columns = np.arange(X.shape[1])
    below = ordered[columns, np.floor(position).astype(np.intp)].astype(np.float64)
    above = ordered[columns, np.ceil(position).astype(np.intp)]
    return np.nan_to_num(below + (above - below) * (position % 1))


def _column_means(X: Matrix) -> Values:
    present = ~np.isnan(X)
    totals = np.where(present, X, np.float32(0)).sum(axis=0, dtype=np.float64)
    return totals / np.maximum(present.sum(axis=0), 1)


def _flags(X: Matrix) -> Mask:
    return ((X == 0) | (X == 1) | np.isnan(X)).all(axis=0)
