"""Exact path-dependent TreeSHAP for `ForestClassifier`.

On the path to a leaf of value v, let z[j] be the share of training weight that passes feature j's
splits, and o[j] be 1 if the explained row passes them all. With q[j](t) = z[j] (1 - t) + o[j] t,
the leaf adds to feature i the integral over t in [0, 1] of

    v * product of all q[j](t) * (o[i] - z[i]) / q[i](t).

That is a polynomial of degree below the depth, so Gauss-Legendre quadrature is exact with half as
many points. One walk carries the products down and their sums up. Each edge credits its feature
with the last factor, less what the previous edge on that feature has credited already.
"""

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
_EDGE = np.dtype(
    [
        ("node", np.int64),
        ("children_done", np.int64),
        ("has_sums", np.int64),  # whether a child has written this depth's sums yet
        ("previous", np.int64),  # the depth of the last edge on the same feature, or 0
        ("z", np.float64),
    ]
)


class _Path(NamedTuple):
    """The walk's state at each depth. Depth 0 is the root, which every row passes."""

    edges: np.ndarray
    passes: np.ndarray
    """1 for the rows that pass this edge and all earlier ones on its feature."""
    products: np.ndarray
    sums: np.ndarray
    latest: np.ndarray
    """For each feature, the depth of its last edge."""
    credit: np.ndarray


def explain_forest(forest: ForestClassifier, X: np.ndarray) -> Explanation:
    binned = forest.bin(X)
    n_rows, n_features = binned.shape
    n_points = np.maximum((np.minimum(forest.depths_, n_features) + 1) // 2, 1)
    most, levels = n_points.max(), forest.depths_.max() + 1
    rules = np.zeros((most + 1, 2, most))
    for count in np.unique(n_points):
        rules[count, :, :count] = roots_sh_legendre(count)
    values = np.empty((n_rows, n_features))

    def explain_block(rows: slice) -> None:
        n = rows.stop - rows.start
        codes = np.zeros((n_features, _BLOCK), np.uint8)
        codes[:, :n] = binned.codes[:, rows]
        path = _Path(
            edges=np.ones(levels, _EDGE),
            passes=np.ones((levels, _BLOCK), np.float32),
            products=np.ones((levels, most, _BLOCK), np.float32),
            sums=np.zeros((levels, most, _BLOCK), np.float32),
            latest=np.zeros(n_features, np.int64),
            credit=np.zeros(_BLOCK, np.float32),
        )
        totals = np.zeros((n_features, _BLOCK))
        _walk(forest.nodes_, forest.roots_, n_points, rules, codes, path, totals)
        values[rows] = totals.T[:n] / len(forest.roots_)

    list(thread_map(explain_block, spans(n_rows, _BLOCK), effective_n_jobs(forest.n_jobs)))
    base = float(forest.nodes_["value"][forest.roots_].mean())
    return Explanation(values, base, forest.predict_proba(binned)[:, 1], "probability")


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
        edge, depth = path.edges[0], 0
        edge["node"], edge["children_done"], edge["has_sums"] = roots[tree], 0, False
        while True:
            edge = path.edges[depth]
            node = nodes[edge["node"]]
            if node["feature"] != LEAF and edge["children_done"] < 2:
                is_right = edge["children_done"]
                edge["children_done"] += 1
                index = edge["node"] + (node["right"] if is_right else 1)
                if nodes[index]["value"] == 0:  # no fraud below, so nothing to credit
                    continue
                depth += 1
                edge, share = path.edges[depth], nodes[index]["weight"] / node["weight"]
                edge["node"], edge["children_done"], edge["has_sums"] = index, 0, False
                edge["previous"], path.latest[node["feature"]] = path.latest[node["feature"]], depth
                edge["z"] = path.edges[edge["previous"]]["z"] * share
                levels = ~node["left_levels"] if is_right else node["left_levels"]
                _descend(path, depth, points, codes[node["feature"]], levels)
            elif depth:
                feature = nodes[path.edges[depth - 1]["node"]]["feature"]
                leaf_value = node["value"] if node["feature"] == LEAF else 0.0
                _ascend(path, depth, points, weights, leaf_value, totals[feature])
                path.latest[feature] = edge["previous"]
                depth -= 1
            else:
                break


@step(fastmath={"contract"})
def _descend(path: _Path, depth: int, points: np.ndarray, column: np.ndarray, levels: int) -> None:
    """Replace the feature's previous q in the products by this edge's."""
    edge = path.edges[depth]
    z, z_before = edge["z"], path.edges[edge["previous"]]["z"]
    passes, passed = path.passes[depth], path.passes[edge["previous"]]
    for row in range(_BLOCK):
        passes[row] = passed[row] if levels >> column[row] & uint64(1) else float32(0)
    for k in range(len(points)):
        t = points[k]
        q_before = z_before * (1 - t) + t
        failed_before = float32(z / z_before)
        if_passed = float32(z * (1 - t) / q_before - z / z_before)
        if_passes = float32(t / q_before)
        above, here = path.products[depth - 1, k], path.products[depth, k]
        for row in range(_BLOCK):
            ratio = failed_before + if_passed * passed[row] + if_passes * passes[row]
            here[row] = above[row] * ratio


@step(fastmath={"contract"})
def _ascend(
    path: _Path,
    depth: int,
    points: np.ndarray,
    weights: np.ndarray,
    leaf_value: float,
    totals: np.ndarray,
) -> None:
    """Credit the edge's feature, and hand the sums below the edge to its parent."""
    edge, parent, credit = path.edges[depth], path.edges[depth - 1], path.credit
    z, z_before = edge["z"], path.edges[edge["previous"]]["z"]
    passes, passed = path.passes[depth], path.passes[edge["previous"]]
    source = path.products[depth] if leaf_value else path.sums[depth]
    value = float32(leaf_value or 1.0)
    is_first, parent["has_sums"] = not parent["has_sums"], True
    for k in range(len(points)):
        t = points[k]
        if_passed = float32(-weights[k] * (1 / (1 - t) + (1 - z_before) / (z_before * (1 - t) + t)))
        if_passes = float32(weights[k] * (1 / (1 - t) + (1 - z) / (z * (1 - t) + t)))
        here, above = source[k], path.sums[depth - 1, k]
        for row in range(_BLOCK):
            below = value * here[row]
            above[row] = below if is_first else above[row] + below
            credit[row] += below * (if_passed * passed[row] + if_passes * passes[row])
    for row in range(_BLOCK):
        totals[row] += credit[row]
        credit[row] = 0
