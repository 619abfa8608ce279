"""Names for the kinds of array that pass between the layers."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
"""Rows by features, NaN where missing."""
Rows = NDArray[np.intp]
"""Positions, of rows or of columns."""
Mask = NDArray[np.bool_]
Values = NDArray[np.float64]
