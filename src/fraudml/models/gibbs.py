"""The Gibbs sampler for a probit model with a normal prior (Albert and Chib 1993)."""

from math import sqrt

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from fraudml.models.compiled import kernel, spans, step

# Control returns to Python this often, so that Ctrl-C is heard.
_CELLS_PER_CALL = 200_000_000


def sample_probit(
    design: np.ndarray,
    is_fraud: np.ndarray,
    prior_precision: np.ndarray,
    kept_sweeps: range,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draws of the coefficients at `kept_sweeps`, under independent priors centred on zero."""
    # Given the latent values the covariance is always the same. Factor it once, and sample in
    # coordinates where it is the identity. With clean rows negated, every latent is positive.
    factor = cholesky(design.T @ design + np.diag(prior_precision), lower=True)
    signed = design * np.where(is_fraud, 1.0, -1.0)[:, None]
    rows = np.ascontiguousarray(solve_triangular(factor, signed.T, lower=True).T)

    position, mean = np.zeros((2, design.shape[1]))
    latent, draws = np.empty(len(rows)), np.empty((len(kept_sweeps), len(position)))
    first, thin = kept_sweeps.start, kept_sweeps.step
    for span in spans(kept_sweeps[-1] + 1, _CELLS_PER_CALL // rows.size):
        _sweep(rows, position, mean, latent, rng, span.start, span.stop, first, thin, draws)
    return solve_triangular(factor, draws.T, lower=True, trans="T").T


@kernel(fastmath={"reassoc", "contract"})
def _sweep(
    rows: np.ndarray,
    position: np.ndarray,
    mean: np.ndarray,
    latent: np.ndarray,
    rng: np.random.Generator,
    start: int,
    stop: int,
    first_kept: int,
    thin: int,
    draws: np.ndarray,
) -> None:
    n, p = rows.shape
    for sweep in range(start, stop):
        for i in range(n):
            index = 0.0
            for j in range(p):
                index += rows[i, j] * position[j]
            latent[i] = index
        residual = 0.0
        for i in range(n):
            latent[i] = _positive_normal(latent[i], rng)
            residual += latent[i] * latent[i]
        for j in range(p):
            mean[j] = 0.0
        for i in range(n):
            value = latent[i]
            for j in range(p):
                mean[j] += rows[i, j] * value
        for j in range(p):
            residual -= mean[j] * mean[j]
        # Redrawing the latents' common scale (Liu and Wu 1999) leaves the posterior as it is, and
        # keeps the chain moving where the classes are nearly separated.
        scale = sqrt(2 * rng.standard_gamma(n / 2) / residual)
        for j in range(p):
            position[j] = scale * mean[j] + rng.standard_normal()
        if sweep >= first_kept and (sweep - first_kept) % thin == 0:
            for j in range(p):
                draws[(sweep - first_kept) // thin, j] = position[j]


@step()
def _positive_normal(centre: float, rng: np.random.Generator) -> float:
    """A draw from N(centre, 1), given that it is positive."""
    if centre > 0:
        while True:
            value = centre + rng.standard_normal()
            if value > 0:
                return value
    # In the tail, the exponential proposal of Robert (1995).
    rate = (sqrt(centre * centre + 4) - centre) / 2
    while True:
        value = rng.standard_exponential() / rate
        if (value - centre - rate) ** 2 < 2 * rng.standard_exponential():
            return value
