"""Contributions that add up to a model's output."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.special import expit, ndtr

from fraudml.models.base import squash

Scale = Literal["probability", "log_odds", "margin", "probit"]
_LINKS = {"probability": np.asarray, "log_odds": expit, "margin": squash, "probit": ndtr}


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each row, `base + values.sum(axis=1)` is `output`."""

    values: np.ndarray
    """Rows by features. A positive value points towards fraud."""
    base: float
    output: np.ndarray
    scale: Scale

    def as_probability(self, probability: np.ndarray) -> Self:
        """Each row's contributions, stretched by one factor to add up to its `probability`."""
        link, start = _LINKS[self.scale], np.array([self.base])
        rise = self.output - self.base
        rise[np.abs(rise) < 1e-6] = 1e-6
        slope = (link(start + rise) - link(start)) / rise
        base = float(link(start)[0])
        values = close_gap(self.values * slope[:, None], probability - base)
        return type(self)(values, base, probability, "probability")


def close_gap(values: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Make each row add up to its total, by enlarging the values that point the missing way."""
    gap = (totals - values.sum(axis=1))[:, None]
    shares = np.maximum(values * np.sign(gap), 0)
    for fallback in (np.abs(values), 1.0):
        shares = np.where(shares.any(axis=1, keepdims=True), shares, fallback)
    return values + gap * shares / shares.sum(axis=1, keepdims=True)
