"""Turns held-out scores into the probability of being sanctioned eventually."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtri

from fraudml.arrays import Values

_QUANTILES = expit(np.linspace(-6, 6, 41))
_MIN_SLOPE = 0.01
"""Keeps the order of the scores even where they carry no signal."""


@dataclass(frozen=True)
class Calibrator:
    """A strictly rising curve: logistic in the score's normal quantile, with a bend near the top.

    Going through quantiles makes it the same for any scale of score.
    """

    knots: Values
    quantiles: Values
    coefficients: Values

    @classmethod
    def fit(cls, scores: ArrayLike, y: ArrayLike, maturity: ArrayLike | None = None) -> Self:
        """Maximise the likelihood of a row being a fraud and having been announced already.

        `maturity` is the chance that a row's fraud, if there is one, is known by now. Rows whose
        score is NaN were not held out, and inform only the overall rate.
        """
        values, fraud = np.asarray(scores, dtype=float), np.asarray(y, dtype=bool)
        known = np.ones(len(fraud)) if maturity is None else np.asarray(maturity, dtype=float)
        held = ~np.isnan(values)
        rate = np.clip(fraud.sum() / known.sum(), 1e-6, 1 - 1e-6)
        boost = fraud.mean() / fraud[held].mean() if fraud[held].any() else 1.0
        values, fraud, known = values[held], fraud[held], known[held]

        knots, which = np.unique(np.quantile(values, _QUANTILES), return_inverse=True)
        quantiles = ndtri(np.bincount(which, _QUANTILES) / np.bincount(which))
        if not fraud.any():
            return cls(knots, quantiles, np.array([logit(rate), _MIN_SLOPE, 0]))
        terms = _terms(values, knots, quantiles)

        def loss(coefficients: Values) -> tuple[float, Values]:
            p = np.clip(expit(coefficients @ terms), 1e-12, 1 - 1e-12)
            likelihood = np.where(fraud, boost * np.log(p), np.log1p(-known * p)).sum()
            slope = np.where(fraud, -boost, known * p / (1 - known * p)) * (1 - p)
            # Weak priors: the overall rate, a gentle slope and no bend.
            pull = (coefficients - [logit(rate), 0, 0]) * [0.1, 1, 4]
            penalty = pull @ (coefficients - [logit(rate), 0, 0]) / 2
            return penalty - likelihood, terms @ slope + pull

        bounds = [(None, None), (_MIN_SLOPE, None), (0, None)]
        return cls(
            knots, quantiles, minimize(loss, [logit(rate), 0.5, 0], jac=True, bounds=bounds).x
        )

    def __call__(self, scores: ArrayLike) -> Values:
        terms = _terms(np.asarray(scores, dtype=float), self.knots, self.quantiles)
        return expit((self.coefficients[:, None] * terms).sum(axis=0))


def _terms(scores: Values, knots: Values, quantiles: Values) -> Values:
    beyond = (scores - np.clip(scores, knots[0], knots[-1])) / (np.ptp(knots) or 1)
    z = np.interp(scores, knots, quantiles) + beyond / (1 + np.abs(beyond))
    return np.stack([np.ones_like(z), z, np.maximum(z - 1, 0)])
