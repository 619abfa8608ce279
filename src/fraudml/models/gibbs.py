"""The Gibbs sampler for a probit model with a normal prior (Albert and Chib 1993)."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numba import uint64
from scipy.linalg import cholesky, solve_triangular

from fraudml.models.compiled import kernel, spans, step

# Control returns to Python this often, so that Ctrl-C is heard.
_CELLS_PER_CALL = 200_000_000


class _Chain(NamedTuple):
    position: np.ndarray
    centres: np.ndarray
    latent: np.ndarray
    pending: np.ndarray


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
    columns = np.ascontiguousarray(solve_triangular(factor, signed.T, lower=True))

    n, p = design.shape
    chain = _Chain(np.zeros(p), np.empty(n), np.empty(n), np.empty(n, np.uint32))
    draws = np.empty((len(kept_sweeps), p))
    for span in spans(kept_sweeps[-1] + 1, _CELLS_PER_CALL // design.size):
        _run(columns, chain, rng, span.start, span.stop, kept_sweeps.start, kept_sweeps.step, draws)
    return solve_triangular(factor, draws.T, lower=True, trans="T").T


@kernel(fastmath={"reassoc", "contract"})
def _run(
    columns: np.ndarray,
    chain: _Chain,
    rng: np.random.Generator,
    start: int,
    stop: int,
    first_kept: int,
    thin: int,
    draws: np.ndarray,
) -> None:
    p, n = columns.shape
    position, centres, latent = chain.position, chain.centres, chain.latent
    for sweep in range(start, stop):
        for i in range(n):
            centres[i] = 0.0
        for j in range(p):
            column, coefficient = columns[j], position[j]
            for i in range(n):
                centres[i] += column[i] * coefficient
        _draw_positive_normals(centres, latent, chain.pending, rng)
        residual = 0.0
        for i in range(n):
            residual += latent[i] * latent[i]
        for j in range(p):
            column, mean = columns[j], 0.0
            for i in range(n):
                mean += column[i] * latent[i]
            position[j] = mean
            residual -= mean * mean
        # Redrawing the latents' common scale (Liu and Wu 1999) leaves the posterior as it is, and
        # keeps the chain moving where the classes are nearly separated.
        scale = sqrt(2 * rng.standard_gamma(n / 2) / residual)
        for j in range(p):
            position[j] = scale * position[j] + rng.standard_normal()
        if sweep >= first_kept and (sweep - first_kept) % thin == 0:
            for j in range(p):
                draws[(sweep - first_kept) // thin, j] = position[j]


@step()
def _draw_positive_normals(
    centres: np.ndarray, out: np.ndarray, pending: np.ndarray, rng: np.random.Generator
) -> None:
    """Draw from each N(centre, 1), given that it is positive, by rejection.

    Rejected rows wait for the next round, which spares an unpredictable branch for each draw.
    """
    n_pending = len(centres)
    for i in range(n_pending):
        pending[i] = i
    while n_pending:
        n_rejected = 0
        for k in range(n_pending):
            row = pending[k]
            centre = centres[row]
            if centre > -1:
                # Below zero only the upper half of the normal can be accepted.
                noise = rng.standard_normal()
                value = centre + (abs(noise) if centre < 0 else noise)
            else:
                # In the tail, the exponential proposal of Robert (1995).
                rate = (sqrt(centre * centre + 4) - centre) / 2
                value = rng.standard_exponential() / rate
                value *= (value - centre - rate) ** 2 < 2 * rng.standard_exponential()
            out[row], pending[uint64(n_rejected)] = value, row
            n_rejected += value <= 0
        n_pending = n_rejected
