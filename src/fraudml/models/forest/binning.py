"""Columns reduced to 64 levels: 63 ranges of about equal frequency, and missing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import uint64
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from fraudml.models.compiled import kernel, spans, thread_map

LEVELS = 64
MISSING = LEVELS - 1
_COLUMNS_AT_ONCE = 16  # one cache line of a row


@dataclass(frozen=True, eq=False)
class Binned:
    """Rows in the form that the forest reads. Bin once to fit many forests on subsets."""

    codes: np.ndarray
    """Columns by rows: how many of its column's edges a value is above, or `MISSING`."""
    edges: np.ndarray
    """Columns by `LEVELS`: the upper limit of each range, padded with infinity."""

    @classmethod
    def learn(cls, X: ArrayLike, workers: int = 1) -> Self:
        """Bin `X` at its own quantiles. Give it training rows only."""
        matrix = _as_matrix(X)
        codes = np.empty(matrix.shape[::-1], np.uint8)
        edges = np.full((len(codes), LEVELS), np.inf, np.float32)

        def learn_columns(span: slice) -> None:
            columns = matrix[:, span].T.copy()
            _find_edges(np.sort(columns), (~np.isnan(columns)).sum(axis=1), edges[span])
            _encode(columns, edges[span], codes[span])

        list(thread_map(learn_columns, spans(len(codes), _COLUMNS_AT_ONCE), workers))
        return cls(codes, edges)

    @classmethod
    def at_edges(cls, X: ArrayLike, edges: np.ndarray, workers: int = 1) -> Self:
        """Bin `X` at edges learned before."""
        matrix = _as_matrix(X)
        if matrix.shape[1] != len(edges):
            raise ValueError(f"X has {matrix.shape[1]} features, but the bins have {len(edges)}.")
        codes = np.empty(matrix.shape[::-1], np.uint8)

        def encode_columns(span: slice) -> None:
            _encode(matrix[:, span].T.copy(), edges[span].copy(), codes[span])

        list(thread_map(encode_columns, spans(len(codes), _COLUMNS_AT_ONCE), workers))
        return cls(codes, edges)

    def like(self, X: ArrayLike) -> Self:
        """Other rows, such as a test set, in these bins."""
        return self.at_edges(X, self.edges)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.codes.take(np.arange(len(self))[rows], axis=1), self.edges)

    def __len__(self) -> int:
        return self.codes.shape[1]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.edges)


def _as_matrix(X: ArrayLike) -> np.ndarray:
    return check_array(X, dtype=np.float32, ensure_all_finite="allow-nan", input_name="X")


@kernel()
def _find_edges(ordered: np.ndarray, n_present: np.ndarray, edges: np.ndarray) -> None:
    for column in range(len(ordered)):
        values, n = ordered[column], n_present[column]
        distinct = 1
        for i in range(1, n):
            distinct += values[i] != values[i - 1]
        start = 0
        for level in range(MISSING - 1):
            # Each range takes an equal share of what is left, or one value if all can have one.
            share = 1 if distinct <= MISSING else (n - start - 1) // (MISSING - level) + 1
            low = high = start + share
            if high >= n:
                break
            while low > start and values[low - 1] == values[low]:
                low -= 1
            while high < n and values[high - 1] == values[high]:
                high += 1
            # Equal values stay together: cut at the nearer end of their run.
            nearer_low = start + share - low < high - start - share
            start = low if low > start and (nearer_low or high == n) else high
            if start == n:
                break
            below, above = values[start - 1], values[start]
            middle = np.float32(below / 2 + above / 2)
            edges[column, level] = middle if middle < above else below


@kernel()
def _encode(columns: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> None:
    for column in range(len(columns)):
        values, limits, out = columns[column], edges[column], codes[column]
        for i in range(len(values)):
            level = uint64(0)
            for halving in range(6):
                half = uint64(LEVELS // 2 >> halving)
                level += half * uint64(values[i] > limits[level + half - uint64(1)])
            out[i] = level if values[i] == values[i] else uint64(MISSING)
