"""Growing trees from histograms of binned columns.

Row numbers and bit sets are unsigned throughout: numba checks every signed index for being
negative, and takes a mix of signed and unsigned for a float.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from fraudml.models.compiled import kernel, step
from fraudml.models.forest.bagging import COUNT_BITS, MOST_DRAWS, Urn
from fraudml.models.forest.binning import LEVELS, MISSING
from fraudml.models.forest.bits import lowest_bit
from fraudml.models.forest.trees import FULL_VOTE, LEAF, NODE

# A tally packs distinct rows, clean draws and fraud draws, so that one addition counts all three.
_CLEAN, _FRAUD = COUNT_BITS, 2 * COUNT_BITS
_ONE = np.uint64(1)
_MISSING_BIT = np.uint64(1 << MISSING)


class Rules(NamedTuple):
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    entropy: bool
    fraud_cost: float
    """The weight of a fraud, that of a clean row being 1. Zero balances each tree's own draws."""


class Grove(NamedTuple):
    """Some trees, and what they say of the rows that they were grown on."""

    nodes: np.ndarray
    sizes: np.ndarray
    depths: np.ndarray
    times_in_bag: np.ndarray
    votes_in_bag: np.ndarray


class _Scratch(NamedTuple):
    random: np.ndarray
    draws: np.ndarray
    drawn: np.ndarray
    rows: np.ndarray
    tallies: np.ndarray
    features: np.ndarray
    histograms: np.ndarray
    pending: np.ndarray


def grow(
    codes: np.ndarray, is_fraud: np.ndarray, urn: Urn, rules: Rules, seeds: np.ndarray
) -> Grove:
    """Grow one tree for each seed. A tree depends on its own seed and on no other."""
    n_features, n_rows = codes.shape
    in_bag = min(n_rows, urn.n_strata * urn.n_draws)
    grove = Grove(
        nodes=np.empty(2 * in_bag * len(seeds), NODE),
        sizes=np.zeros(len(seeds), np.int64),
        depths=np.zeros(len(seeds), np.int64),
        times_in_bag=np.zeros(n_rows, np.int64),
        votes_in_bag=np.zeros(n_rows, np.int64),
    )
    scratch = _Scratch(
        random=np.empty(1, np.uint64),
        draws=np.zeros(n_rows, np.uint32),
        drawn=np.zeros(n_rows // 64 + 1, np.uint64),
        rows=np.empty((2, in_bag), np.uint32),
        tallies=np.empty((2, in_bag), np.int64),
        features=np.empty(n_features, np.uint32),
        histograms=np.zeros((2, LEVELS), np.int64),
        pending=np.empty((in_bag, 4), np.int64),
    )
    used = _grow(codes, is_fraud, urn, rules, seeds, scratch, grove)
    return grove._replace(nodes=grove.nodes[:used].copy())


@kernel()
def _grow(
    codes: np.ndarray,
    is_fraud: np.ndarray,
    urn: Urn,
    rules: Rules,
    seeds: np.ndarray,
    scratch: _Scratch,
    grove: Grove,
) -> int:
    nodes, pending, index = grove.nodes, scratch.pending, 0
    for tree in range(len(seeds)):
        scratch.random[0] = seeds[tree]
        for feature in range(len(codes)):
            scratch.features[feature] = feature
        total = _draw_bag(urn, is_fraud, scratch)
        cost = rules.fraud_cost
        if cost == 0:
            cost = ((total >> _CLEAN & MOST_DRAWS) or 1) / ((total >> _FRAUD) or 1)
        root, start, depth, n_pending = index, 0, 0, 0
        while True:
            n, clean, fraud = total & MOST_DRAWS, total >> _CLEAN & MOST_DRAWS, total >> _FRAUD
            side = depth & 1
            rows = scratch.rows[side, start : start + n]
            tallies = scratch.tallies[side, start : start + n]
            node = nodes[index]
            node["weight"] = clean + cost * fraud
            node["value"] = cost * fraud / node["weight"]
            node["feature"], node["right"], node["left_levels"] = LEAF, 0, 0
            left = 0
            if clean and fraud and depth < rules.max_depth and n >= rules.min_samples_split:
                left = _split(codes, rows, tallies, total, cost, rules, scratch, node)
            if left:
                column, left_levels = codes[node["feature"]], node["left_levels"]
                new_rows, new_tallies = scratch.rows[1 - side], scratch.tallies[1 - side]
                low, high = uint64(start), uint64(start + n - 1)
                for i in range(len(rows)):
                    # Writing to both ends and advancing one avoids an unpredictable branch.
                    new_rows[low] = new_rows[high] = row = rows[i]
                    new_tallies[low] = new_tallies[high] = tallies[i]
                    goes_left = left_levels >> column[row] & _ONE
                    low += goes_left
                    high += goes_left - _ONE
                later = pending[n_pending]
                later[0], later[1], later[2], later[3] = index, int64(low), total - left, depth + 1
                index, total, depth, n_pending = index + 1, left, depth + 1, n_pending + 1
                continue
            vote = int64(node["value"] * FULL_VOTE)
            for i in range(len(rows)):
                grove.times_in_bag[rows[i]] += 1
                grove.votes_in_bag[rows[i]] += vote
            if depth > grove.depths[tree]:
                grove.depths[tree] = depth
            index += 1
            if n_pending == 0:
                break
            n_pending -= 1
            later = pending[n_pending]
            nodes[later[0]]["right"] = index - later[0]
            start, total, depth = later[1], later[2], later[3]
        grove.sizes[tree] = index - root
    return index


@step()
def _uniform(state: np.ndarray) -> float:
    """A draw from [0, 1) by SplitMix64 (Steele, Lea and Flood 2014)."""
    state[0] += uint64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ z >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> uint64(27)) * uint64(0x94D049BB133111EB)
    return int64((z ^ z >> uint64(31)) >> uint64(11)) * 2.0**-53


@step()
def _draw_bag(urn: Urn, is_fraud: np.ndarray, scratch: _Scratch) -> int:
    """List the drawn rows in order, with their tallies, and return the sum of those."""
    draws, drawn, offset = scratch.draws, scratch.drawn, _uniform(scratch.random)
    for stratum in range(urn.n_strata):
        for i in range(urn.n_draws):
            within = _uniform(scratch.random) if urn.bootstrap else (i + offset) / urn.n_draws
            point = (stratum + within) / urn.n_strata
            place = uint64(urn.guide[int64(point * len(urn.rows))])
            place += uint64(urn.ends[place] <= point)
            while urn.ends[place] <= point:
                place += _ONE
            row = uint64(urn.rows[place])
            draws[row] += 1
            drawn[row >> uint64(6)] |= _ONE << (row & uint64(63))
    # The bit set spares a small bag a pass over all rows.
    n = total = 0
    for word in range(len(drawn)):
        while drawn[word]:
            row = uint64(64 * word) + lowest_bit(drawn[word])
            drawn[word] &= drawn[word] - _ONE
            tally = 1 + (int64(draws[row]) << (_FRAUD if is_fraud[row] else _CLEAN))
            scratch.rows[0, n], scratch.tallies[0, n], draws[row] = row, tally, 0
            n, total = n + 1, total + tally
    return total


@step()
def _split(
    codes: np.ndarray,
    rows: np.ndarray,
    tallies: np.ndarray,
    total: int,
    cost: float,
    rules: Rules,
    scratch: _Scratch,
    node: np.void,
) -> int:
    """Write the best split into `node`. Return the tally that goes left, or 0 if none can."""
    features, next_occupied = scratch.features, uint64(0)
    n, clean, fraud = total & MOST_DRAWS, total >> _CLEAN & MOST_DRAWS, total >> _FRAUD
    weight, fewest = clean + cost * fraud, rules.min_samples_leaf
    best_gain, best_left, best_level, best_occupied = -1.0, 0, uint64(0), uint64(0)
    best_has_missing = any_varies = False
    for tried in range(len(features)):
        # As in scikit-learn, the search goes on past max_features until some feature varies.
        if tried >= rules.max_features and any_varies:
            break
        if tried & 1:
            occupied = next_occupied
        else:
            occupied, next_occupied = _count_two(codes, rows, tallies, tried, scratch)
        histogram = scratch.histograms[tried & 1]
        missing, histogram[MISSING] = histogram[MISSING], 0
        any_varies |= occupied & occupied - _ONE != 0

        below, unseen = 0, occupied & ~_MISSING_BIT
        while unseen:
            top = lowest_bit(unseen)
            unseen &= unseen - _ONE
            below += histogram[top]
            histogram[top] = 0
            left = below
            while True:  # missing values right, then left
                left_clean, left_fraud = left >> _CLEAN & MOST_DRAWS, left >> _FRAUD
                if rules.entropy:
                    scale = 1.0
                    gain = _information(left_clean, left_fraud, clean, fraud, cost)
                else:
                    # The fall in Gini impurity is proportional to gain / scale.
                    left_weight = left_clean + cost * left_fraud
                    scale = left_weight * (weight - left_weight)
                    gain = float(left_fraud * clean - left_clean * fraud) ** 2
                if gain > best_gain * scale and fewest <= left & MOST_DRAWS <= n - fewest:
                    best_gain, best_left, node["feature"] = gain / scale, left, features[tried]
                    best_level, best_occupied, best_has_missing = top, occupied, left != below
                if left == below + missing:
                    break
                left += missing
    for level in range(LEVELS):  # the scan empties a histogram, but may not reach the second
        scratch.histograms[1, level] = 0
    if best_left:
        left_weight = (best_left >> _CLEAN & MOST_DRAWS) + cost * (best_left >> _FRAUD)
        node["left_levels"] = _left_levels(
            best_level, best_occupied, best_has_missing, 2 * left_weight > weight
        )
    return best_left


@step(forceinline=True)
def _count_two(
    codes: np.ndarray, rows: np.ndarray, tallies: np.ndarray, tried: int, scratch: _Scratch
) -> tuple[np.uint64, np.uint64]:
    """Draw the next two features, fill their histograms, and return their occupied levels.

    In one pass, the additions to one histogram fill the waits between those to the other.
    """
    features, last = scratch.features, tried + (tried + 1 < len(codes))
    for place in range(tried, last + 1):
        pick = place + int64(_uniform(scratch.random) * (len(features) - place))
        features[pick], features[place] = features[place], features[pick]
    first, second = codes[features[tried]], codes[features[last]]
    in_first = in_second = uint64(0)
    for i in range(len(rows)):
        a, b, tally = first[rows[i]], second[rows[i]], tallies[i]
        scratch.histograms[0, a] += tally
        scratch.histograms[1, b] += tally
        in_first, in_second = in_first | _ONE << a, in_second | _ONE << b
    return in_first, in_second


@step()
def _information(left_clean: int, left_fraud: int, clean: int, fraud: int, cost: float) -> float:
    """The fall in entropy times the weight, plus a constant of the node that keeps it positive."""
    gain = clean + cost * fraud
    for a, b in ((left_clean, left_fraud), (clean - left_clean, fraud - left_fraud)):
        if a and b:
            share = a / (a + cost * b)
            gain += a * log(share) + cost * b * log(1 - share)
    return gain


@step()
def _left_levels(
    top: np.uint64, occupied: np.uint64, missing_left: bool, left_is_heavier: bool
) -> np.uint64:
    """The levels that go left, including those that no training row at the node had."""
    above = (occupied & ~_MISSING_BIT) >> top >> _ONE
    last = top + (lowest_bit(above) >> _ONE) if above else uint64(MISSING - 1)
    levels = (uint64(2) << last) - _ONE
    if missing_left or (left_is_heavier and not occupied & _MISSING_BIT):
        levels |= _MISSING_BIT
    return levels
