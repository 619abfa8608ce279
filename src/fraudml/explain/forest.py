"""Exact path-dependent TreeSHAP for `ForestClassifier`.

A Shapley value is the integral, over t in [0, 1], of what a feature adds when every other is known
with chance t. A row then goes left at a split with chance

    share + surprise * t / q,    q = z (1 - t) + t.

`share` is the left child's share of the training weight, and z is the product of such shares over
the earlier splits on the same feature. `surprise` is 1 - share if the row goes left, -share if it
goes right, and 0 if it left the path at one of those earlier splits. The split's feature earns

    surprise * z / q² * (chance of reaching the split) * (mean value left - mean value right).

Summed over splits that is a polynomial of degree below the depth, so Gauss-Legendre quadrature is
exact with half as many points. One walk carries the chances down and the means up.
"""

from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from joblib import effective_n_jobs
from numba import float32, uint64
from scipy.special import roots_sh_legendre

from fraudml.explain.explanation import Explanation
from fraudml.models.compiled import kernel, spans, step, thread_map
from fraudml.models.forest.classifier import ForestClassifier
from fraudml.models.forest.trees import LEAF

# Rows walk a tree together, in single precision, so that the inner loops vectorise.
_BLOCK = 256
_SPLIT = np.dtype(
    [
        ("node", np.int64),
        ("children_begun", np.int64),
        ("previous", np.int64),  # the depth of the last split on the same feature, or 0
        ("z", np.float64),  # including the child that the walk is in
    ]
)
_quadrature = cache(roots_sh_legendre)


class _Path(NamedTuple):
    """The walk's state at each depth. The root is at 1, left of a split that sends all left."""

    splits: np.ndarray
    surprises: np.ndarray
    chances: np.ndarray
    means: np.ndarray
    """Of both children. A leaf's is the same at every point, and is stored for the first."""
    latest: np.ndarray
    """For each feature, the depth of its last split."""
    credit: np.ndarray


def explain_forest(forest: ForestClassifier, X: np.ndarray) -> Explanation:
    binned = forest.bin(X)
    n_rows, n_features = binned.shape
    n_points = np.maximum((np.minimum(forest.depths_, n_features) + 1) // 2, 1)
    most, levels = n_points.max(), forest.depths_.max() + 2
    rules = np.zeros((most + 1, 2, most))
    for count in np.unique(n_points):
        rules[count, :, :count] = _quadrature(count)
    values = np.empty((n_rows, n_features))

    def explain_block(rows: slice) -> None:
        n = rows.stop - rows.start
        codes = np.zeros((n_features, _BLOCK), np.uint8)
        codes[:, :n] = binned.codes[:, rows]
        path = _Path(
            splits=np.ones(levels, _SPLIT),
            surprises=_lanes(levels),
            chances=_lanes(levels, most),
            means=_lanes(levels, 2, most),
            latest=np.zeros(n_features, np.int64),
            credit=_lanes(),
        )
        path.surprises[0], path.chances[1], path.credit[:] = 1, 1, 0
        totals = np.zeros((n_features, _BLOCK))
        _walk(forest.nodes_, forest.roots_, n_points, rules, codes, path, totals)
        values[rows] = totals.T[:n] / len(forest.roots_)

    list(thread_map(explain_block, spans(n_rows, _BLOCK), effective_n_jobs(forest.n_jobs)))
    base = float(forest.nodes_["value"][forest.roots_].mean())
    return Explanation(values, base, forest.predict_proba(binned)[:, 1], "probability")


def _lanes(*shape: int) -> np.ndarray:
    """An empty array with a last axis for the block's rows, starting on a cache line."""
    size = prod(shape) * _BLOCK
    padded = np.empty(size + 16, np.float32)
    start = -padded.ctypes.data % 64 // padded.itemsize
    return padded[start : start + size].reshape(*shape, _BLOCK)


@kernel()
def _walk(
    nodes: np.ndarray,
    roots: np.ndarray,
    n_points: np.ndarray,
    rules: np.ndarray,
    codes: np.ndarray,
    path: _Path,
    totals: np.ndarray,
) -> None:
    for tree in range(len(roots)):
        count = n_points[tree]
        points, weights = rules[count, 0, :count], rules[count, 1, :count]
        path.splits[1]["node"], path.splits[1]["children_begun"] = roots[tree], 0
        depth = int(nodes[roots[tree]]["feature"] != LEAF)
        while depth:
            split = path.splits[depth]
            index, side = split["node"], split["children_begun"]
            node, left = nodes[index], nodes[index + 1]
            feature, share = node["feature"], left["weight"] / node["weight"]
            if side == 0:
                split["previous"], path.latest[feature] = path.latest[feature], depth
                _find_surprises(path, depth, share, codes[feature], node["left_levels"])
            if side == 2:
                branches = left["feature"] != LEAF, nodes[index + node["right"]]["feature"] != LEAF
                _ascend(path, depth, share, points, weights, branches, totals[feature])
                path.latest[feature] = split["previous"]
                depth -= 1
                continue
            split["children_begun"] += 1
            child = index + (node["right"] if side else 1)
            if nodes[child]["feature"] == LEAF:
                mean, value = path.means[depth, side, 0], float32(nodes[child]["value"])
                for row in range(_BLOCK):
                    mean[row] = value
            else:
                _descend(path, depth, 1 - share if side else share, points)
                depth += 1
                path.splits[depth]["node"], path.splits[depth]["children_begun"] = child, 0


@step()
def _direction(split: np.void) -> float:
    """1 while the walk is in the split's left child, and -1 in its right."""
    return 3.0 - 2.0 * split["children_begun"]


@step()
def _find_surprises(path: _Path, depth: int, share: float, column: np.ndarray, levels: int) -> None:
    previous = path.splits[depth]["previous"]
    here, earlier = path.surprises[depth], path.surprises[previous]
    direction = float32(_direction(path.splits[previous]))
    if_left, if_right = float32(1 - share), float32(-share)
    for row in range(_BLOCK):
        surprise = if_left if levels >> column[row] & uint64(1) else if_right
        here[row] = surprise if earlier[row] * direction > 0 else float32(0)


@step(fastmath={"contract"})
def _descend(path: _Path, depth: int, child_share: float, points: np.ndarray) -> None:
    """Find the chances of reaching the child that the walk has begun."""
    split, surprise = path.splits[depth], path.surprises[depth]
    z, direction = path.splits[split["previous"]]["z"], _direction(split)
    split["z"] = z * child_share
    for k in range(len(points)):
        t = points[k]
        pull = float32(direction * t / (z * (1 - t) + t))
        here, below = path.chances[depth, k], path.chances[depth + 1, k]
        for row in range(_BLOCK):
            below[row] = here[row] * (float32(child_share) + pull * surprise[row])


@step(fastmath={"contract"})
def _ascend(
    path: _Path,
    depth: int,
    share: float,
    points: np.ndarray,
    weights: np.ndarray,
    branches: tuple[bool, bool],
    totals: np.ndarray,
) -> None:
    """Credit the split's feature, and hand the split's mean value to its parent."""
    z, surprise = path.splits[path.splits[depth]["previous"]]["z"], path.surprises[depth]
    means, credit = path.means[depth - 1, path.splits[depth - 1]["children_begun"] - 1], path.credit
    for k in range(len(points)):
        t = points[k]
        q = z * (1 - t) + t
        pull, weight = float32(t / q), float32(weights[k] * z / (q * q))
        left, right = path.means[depth, 0, k * branches[0]], path.means[depth, 1, k * branches[1]]
        chance, mean = path.chances[depth, k], means[k]
        for row in range(_BLOCK):
            otherwise = right[row]
            gap = left[row] - otherwise
            mean[row] = otherwise + gap * (float32(share) + pull * surprise[row])
            credit[row] += gap * chance[row] * weight
    for row in range(_BLOCK):
        totals[row] += credit[row] * surprise[row]
        credit[row] = 0
