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
    output = score(X)
    n_players = min(n_features, max(_FEWEST_PLAYERS, _BUDGET // (2 * n_rows)))
    guesses, player = np.ones(X.shape), np.broadcast_to(np.arange(n_features), X.shape)
    if n_players < n_features:
        guesses, promise = _guess(score, X, output, typical, seed)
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
    values = close_gap(np.where(in_last, guesses, 0), earned[:, -1])
    values += np.where(in_last, 0, np.take_along_axis(earned, player, axis=1))
    return Explanation(values, float(score(typical[None])[0]), output, "probability")


def _guess(
    score: Score, X: np.ndarray, output: np.ndarray, typical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's contribution if the model were linear, and its likely size in any case."""
    rng = np.random.default_rng(seed)
    distance = (X - typical).astype(np.float64)
    # A gap counts as an average distance.
    distance = np.where(np.isnan(X), np.abs(np.nan_to_num(distance)).mean(axis=0), distance)
    distance = np.nan_to_num(distance)
    slopes, sizes = np.zeros((2, X.shape[1]))
    varying = np.flatnonzero(distance.any(axis=0))
    for span in spans(len(varying), _CELLS_AT_ONCE // (_PROBES * X.shape[1])):
        columns = varying[span]
        rows = np.concatenate([rng.choice(distance[:, j].nonzero()[0], _PROBES) for j in columns])
        reset, probes = columns.repeat(_PROBES), X[rows]
        probes[np.arange(len(rows)), reset] = typical[reset]
        change = (output[rows] - score(probes)).reshape(-1, _PROBES)
        moved = distance[rows, reset].reshape(-1, _PROBES)
        slopes[columns] = (change * np.sign(moved)).sum(axis=1) / np.abs(moved).sum(axis=1)
        sizes[columns] = np.abs(change).sum(axis=1) / np.abs(moved).sum(axis=1)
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
