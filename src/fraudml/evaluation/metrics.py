"""Metrics with fraud as the positive class.

Tied firms count as they would on average over every order, so no metric depends on row order.
Each metric is computed for many weightings of the rows at once, which is what makes resampling
cheap; the plain value is the case of a single column of ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fraudml.arrays import Mask, Values

Weights = NDArray[np.integer]
"""How many times each row (axis 0) appears in each resample (axis 1)."""

TOP_PERCENTS = (1, 5, 10)


class Confusion(NamedTuple):
    tn: int
    fp: int
    fn: int
    tp: int


def top_count(n: ArrayLike, percent: int) -> NDArray[np.int64]:
    """How many of `n` firms make the top `percent`: rounded half up, and at least one."""
    return np.maximum((np.asarray(n, dtype=np.int64) * percent + 50) // 100, 1)


def resampled_ranking(y: ArrayLike, scores: ArrayLike, weights: Weights) -> dict[str, Values]:
    """Every ranking metric for each column of weights. NaN where a class is absent."""
    frauds, sizes = _blocks(np.asarray(y, dtype=bool), np.asarray(scores, dtype=float), weights)
    ends, found = sizes.cumsum(axis=0), frauds.cumsum(axis=0)
    starts, n, n_fraud = ends - sizes, ends[-1], found[-1]
    clean_below = (n - n_fraud) - (ends - found)
    discounts = np.concatenate([[0], np.cumsum(1 / np.log2(np.arange(n.max() + 1) + 2))])
    metrics = {
        "auroc": _share(
            (frauds * (clean_below + (sizes - frauds) / 2)).sum(axis=0), n_fraud * (n - n_fraud)
        ),
        "auprc": _share((frauds * found / np.maximum(ends, 1)).sum(axis=0), n_fraud),
        "base_rate": _share(n_fraud, n),
    }
    for percent in TOP_PERCENTS:
        k = top_count(n, percent)
        top = slice(np.count_nonzero((starts < k).any(axis=1)))
        first, last = np.minimum(starts[top], k), np.minimum(ends[top], k)
        density = frauds[top] / np.maximum(sizes[top], 1)
        caught = (density * (last - first)).sum(axis=0)
        gain = (density * (discounts[last] - discounts[first])).sum(axis=0)
        metrics[f"precision_at_{percent}"] = caught / k
        metrics[f"recall_at_{percent}"] = _share(caught, n_fraud)
        metrics[f"ndcg_at_{percent}"] = _share(gain, discounts[np.minimum(n_fraud, k)])
    return metrics


def resampled_decisions(y: ArrayLike, flagged: ArrayLike, weights: Weights) -> dict[str, Values]:
    """Every metric of a yes-or-no decision for each column of weights."""
    tn, fp, fn, tp = _cells(y, flagged, weights)
    return {
        "accuracy": _share(tp + tn, tn + fp + fn + tp),
        "precision": tp / np.maximum(tp + fp, 1),
        "recall": _share(tp, tp + fn),
        "f1": 2 * tp / np.maximum(2 * tp + fp + fn, 1),
        "specificity": _share(tn, tn + fp),
    }


def resampled_brier(y: ArrayLike, probabilities: ArrayLike, weights: Weights) -> Values:
    errors = (np.asarray(probabilities, dtype=float) - np.asarray(y, dtype=float)) ** 2
    return _share(np.einsum("i,ij->j", errors, weights), weights.sum(axis=0))


def ranking_metrics(y: ArrayLike, scores: ArrayLike) -> dict[str, float]:
    """AUROC, AUPRC, the base rate, and precision, recall and NDCG in the top 1%, 5% and 10%."""
    return {name: v.item() for name, v in resampled_ranking(y, scores, _once(y)).items()}


def decision_metrics(y: ArrayLike, flagged: ArrayLike) -> dict[str, float]:
    """Accuracy, precision, recall, F1 and specificity. Flagging nobody has precision 0."""
    return {name: v.item() for name, v in resampled_decisions(y, flagged, _once(y)).items()}


def auroc(y: ArrayLike, scores: ArrayLike) -> float:
    return ranking_metrics(y, scores)["auroc"]


def confusion(y: ArrayLike, flagged: ArrayLike) -> Confusion:
    return Confusion(*(cell.item() for cell in _cells(y, flagged, _once(y))))


def _once(y: ArrayLike) -> Weights:
    return np.ones((len(np.asarray(y)), 1), dtype=np.int64)


def _share(part: ArrayLike, whole: NDArray[np.number]) -> Values:
    return np.asarray(part) / np.where(whole > 0, whole, np.nan)


def _cells(y: ArrayLike, flagged: ArrayLike, weights: Weights) -> list[NDArray[np.int64]]:
    cell = 2 * np.asarray(y, dtype=bool) + np.asarray(flagged, dtype=bool)
    return [weights[cell == index].sum(axis=0, dtype=np.int64) for index in range(4)]


def _blocks(y: Mask, scores: Values, weights: Weights) -> tuple[Weights, Weights]:
    """Frauds and rows in each block of the ranking, from the top.

    A block is a tie that holds a fraud, or the whole run of clean rows between two such ties.
    """
    if np.isnan(scores).any():
        raise ValueError("Scores must not be NaN.")
    order = np.argsort(-scores)
    y, scores, weights = y[order], scores[order], weights[order]
    new_tie = np.concatenate([[True], scores[1:] != scores[:-1]])
    ties = np.flatnonzero(new_tie)
    has_fraud = np.logical_or.reduceat(y, ties)
    starts = ties[has_fraud | np.concatenate([[True], has_fraud[:-1]])]
    sizes = np.add.reduceat(weights, starts, dtype=np.int64)
    return np.add.reduceat(weights * y[:, None], starts, dtype=np.int64), sizes
