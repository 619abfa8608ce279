"""Fitted trees as one array of nodes, and what can be read from them."""

import numpy as np
from numba import int64, uint64

from fraudml.models.compiled import kernel, spans, thread_map

NODE = np.dtype(
    [
        ("left_levels", np.uint64),  # bit i is set if level i goes left
        ("feature", np.int32),  # LEAF in a leaf
        ("right", np.int32),  # how far on the right child is; the left child is the next node
        ("weight", np.float64),  # of the training rows that came here
        ("value", np.float64),  # the share of that weight that is fraud
    ],
    align=True,
)
LEAF = -1
# Votes are summed as whole numbers, which add up the same in any order and subtract exactly.
FULL_VOTE = 2.0**40
_ROWS_AT_ONCE = 8192


def sum_votes(
    nodes: np.ndarray, roots: np.ndarray, depth: int, codes: np.ndarray, workers: int
) -> np.ndarray:
    """Each row's leaf values, summed over the trees, in units of 1 / `FULL_VOTE`."""

    def sum_span(span: slice) -> np.ndarray:
        n = span.stop - span.start
        votes = np.zeros(n, np.int64)
        rows, pending = np.empty(2 * n, np.uint32), np.empty((depth + 2, 4), np.int64)
        _add_votes(nodes, roots, np.ascontiguousarray(codes[:, span]), rows, pending, votes)
        return votes

    tasks = spans(codes.shape[1], _ROWS_AT_ONCE, workers)
    return np.concatenate(list(thread_map(sum_span, tasks, workers)))


@kernel()
def _add_votes(
    nodes: np.ndarray,
    roots: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    pending: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Send all rows down each tree together; a split deals them into the other half of `rows`."""
    n, one = len(votes), uint64(1)
    for root in roots:
        for row in range(n):
            rows[row] = row
        index, start, stop, half, n_pending = root, 0, n, 0, 0
        while True:
            node = nodes[index]
            here = rows[half + start : half + stop]
            if node["feature"] != LEAF and start < stop:
                half = n - half
                dealt = rows[half + start : half + stop]
                column, left_levels = codes[node["feature"]], node["left_levels"]
                low, high = uint64(0), uint64(stop - start - 1)
                for i in range(len(here)):
                    # Writing to both ends and advancing one avoids an unpredictable branch.
                    dealt[low] = dealt[high] = moved = here[i]
                    left = left_levels >> column[moved] & one
                    low += left
                    high += left - one
                middle = start + int(int64(low))
                later = pending[n_pending]
                later[0], later[1], later[2], later[3] = index + node["right"], middle, stop, half
                index, stop, n_pending = index + 1, middle, n_pending + 1
                continue
            vote = int64(node["value"] * FULL_VOTE)
            if vote:
                for i in range(len(here)):
                    votes[here[i]] += vote
            if n_pending == 0:
                break
            n_pending -= 1
            later = pending[n_pending]
            index, start, stop, half = later[0], later[1], later[2], later[3]


def importances(nodes: np.ndarray, roots: np.ndarray, n_features: int, entropy: bool) -> np.ndarray:
    """Each feature's share of a tree's fall in impurity, averaged over the trees."""
    shares = np.stack([nodes["value"], 1 - nodes["value"]])
    surprise = -np.log(np.where(shares > 0, shares, 1)) if entropy else 1 - shares
    impurity = nodes["weight"] * (shares * surprise).sum(axis=0)
    splits = np.flatnonzero(nodes["feature"] != LEAF)
    fall = impurity[splits] - impurity[splits + 1] - impurity[splits + nodes["right"][splits]]
    splits, fall = splits[fall > 0], fall[fall > 0]
    tree = np.searchsorted(roots, splits, side="right")
    total = np.bincount(nodes["feature"][splits], fall / np.bincount(tree, fall)[tree], n_features)
    return total / (total.sum() or 1.0)
