"""Sampled SHAP values for any model, at a cost that the number of features does not raise.

A feature is left out by setting it to its typical value. Where the budget cannot cover all
features, each row's most promising ones are players in their own right. The rest play as one, and
share what they earn according to their average slopes.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from fraudml.explain.explanation import Explanation, close_gap
from fraudml.models.compiled import spans

Score = Callable[[np.ndarray], np.ndarray]

_BUDGET = 100_000  # rows scored, unless that leaves fewer players than the minimum
_FEWEST_PLAYERS = 16
_MOST_PERMUTATIONS = 16
_PROBES = 16
_CELLS_AT_ONCE = 4_000_000
_GLOBAL_GENERATOR = threading.Lock()


def explain_black_box(
    score: Score, X: np.ndarray, background: np.ndarray, seed: int
) -> Explanation:
    n_rows, n_features = X.shape
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty columns
        typical = np.nanmedian(background, axis=0).astype(X.dtype)
    n_players = min(n_features, max(_FEWEST_PLAYERS, _BUDGET // (2 * n_rows)))
    guesses, player = np.zeros(X.shape), np.broadcast_to(np.arange(n_features), X.shape)
    if n_players < n_features:
        guesses, promise = _guess(score, X, typical, seed)
        player = np.minimum(np.argsort(-promise, kind="stable").argsort(), n_players - 1)

    def play(teams: np.ndarray) -> np.ndarray:
        """One game with an output for each row, so that the model scores large batches."""
        scores = []
        for span in spans(len(teams), _CELLS_AT_ONCE // X.size):
            mixed = np.where(teams[span].astype(bool)[:, player], X, typical)
            scores.append(score(mixed.reshape(-1, n_features)))
        return np.concatenate(scores).reshape(len(teams), n_rows)

    permutations = int(np.clip(_BUDGET // (2 * n_rows * n_players), 1, _MOST_PERMUTATIONS))
    earned = _permutation_shap(play, n_players, permutations, seed).reshape(n_players, n_rows).T
    in_last = player == n_players - 1
    shared = close_gap(np.where(in_last, guesses + 1e-30 * (X != typical), 0), earned[:, -1])
    values = np.where(in_last, shared, np.take_along_axis(earned, player, axis=1))
    base, output = float(score(typical[None])[0]), score(X)
    return Explanation(close_gap(values, output - base), base, output, "probability")


def _guess(
    score: Score, X: np.ndarray, typical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's contribution if the model were linear, and its likely size in any case."""
    rng = np.random.default_rng(seed)
    distance = (X - typical).astype(np.float64)
    # A gap counts as an average distance.
    distance = np.where(np.isnan(X), np.abs(np.nan_to_num(distance)).mean(axis=0), distance)
    distance = np.nan_to_num(distance)
    slopes, sizes = np.zeros((2, X.shape[1]))
    for column in np.flatnonzero(distance.any(axis=0)):
        rows = rng.choice(np.flatnonzero(distance[:, column]), _PROBES)
        probes = np.concatenate([X[rows], X[rows]])
        probes[_PROBES:, column] = typical[column]
        change, moved = np.subtract(*score(probes).reshape(2, -1)), distance[rows, column]
        slopes[column] = change @ np.sign(moved) / np.abs(moved).sum()
        sizes[column] = np.abs(change).sum() / np.abs(moved).sum()
    return slopes * distance, sizes * np.abs(distance)


def _permutation_shap(play: Score, n_players: int, permutations: int, seed: int) -> np.ndarray:
    import shap  # takes seconds, and most models never need it

    with _borrowed_global_generator():
        explainer = shap.PermutationExplainer(play, lambda team, _: team[None], seed=seed)
        evaluations = permutations * (2 * n_players + 1)
        everyone = np.ones((1, n_players))
        return explainer(
            everyone, max_evals=evaluations, batch_size=evaluations, silent=True
        ).values


@contextmanager
def _borrowed_global_generator() -> Iterator[None]:
    """shap seeds and draws from numpy's global generator."""
    with _GLOBAL_GENERATOR:
        state = np.random.get_state()
        try:
            yield
        finally:
            np.random.set_state(state)
