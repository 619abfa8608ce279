"""The kinds of array that pass between the layers."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
"""Rows by features, NaN where missing."""
Rows = NDArray[np.intp]
"""Positions, of rows or of columns."""
Mask = NDArray[np.bool_]
Values = NDArray[np.float64]

_ROWS_AT_ONCE = 2048


def gather(X: Matrix, rows: Rows, columns: Rows) -> Matrix:
    """`X[np.ix_(rows, columns)]`, by blocks that stay in the processor's cache."""
    found = np.empty((len(rows), len(columns)), X.dtype)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        found[block] = X[rows[block]].take(columns, axis=1)
    return found
