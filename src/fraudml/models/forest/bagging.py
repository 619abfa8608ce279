"""The chances with which a tree draws its training rows."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

# A histogram cell holds three counts in 64 bits.
COUNT_BITS = 21
MOST_DRAWS = 2**COUNT_BITS - 1


class Urn(NamedTuple):
    """Rows laid along [0, 1) by weight. Each stratum has an equal stretch and equal draws."""

    rows: np.ndarray
    ends: np.ndarray
    """Where each row's stretch ends."""
    guide: np.ndarray
    """The stretch that holds i / len(rows), from which a draw needs a step or two."""
    n_strata: int
    n_draws: int
    """From each stratum."""
    bootstrap: bool
    """If false, draws are evenly spaced, so rows of equal weight are each drawn once."""


def fill_urn(
    is_fraud: np.ndarray,
    weights: np.ndarray,
    *,
    balanced: bool,
    bootstrap: bool,
    max_samples: float | None,
) -> Urn:
    drawable = weights > 0
    groups = [drawable & ~is_fraud, drawable & is_fraud] if balanced else [drawable]
    strata = [np.flatnonzero(group) for group in groups]
    totals = [np.cumsum(weights[stratum]) for stratum in strata]
    ends = np.concatenate([i + total / total[-1] for i, total in enumerate(totals)]) / len(strata)
    guide = np.searchsorted(ends, np.arange(len(ends) + 1) / len(ends))
    ends[-1] = np.inf  # so that rounding cannot carry a draw past the end

    n_draws = min(map(len, strata))
    if max_samples is not None:
        n_draws = int(max_samples if isinstance(max_samples, Integral) else max_samples * n_draws)
    n_draws = min(max(n_draws, 1), MOST_DRAWS // len(strata))
    rows = np.concatenate(strata).astype(np.uint32)
    return Urn(rows, ends, guide.astype(np.uint32), len(strata), n_draws, bool(bootstrap))
