"""Which rows train and which are tested."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fraudml.arrays import Mask, Rows
from fraudml.errors import TooFewFraudsError
from fraudml.samples import Samples, due_date

MIN_FRAUDS = 8
"""The fewest known frauds, and the fewest clean rows, that a fit may learn from."""
MIN_FRAUD_FIRMS = 4
"""The fewest firms behind those frauds, so that some can be held out."""


@dataclass(frozen=True)
class Split:
    """One feature year, as it could have been scored on the day that its reports were due."""

    feature_year: int
    as_of: date
    train: Rows
    train_labels: Mask
    test: Rows
    test_labels: Mask


def can_learn(y: Mask, groups: NDArray[np.generic]) -> bool:
    """Whether rows hold enough of both classes to fit on and to hold some out."""
    return all(
        members.sum() >= MIN_FRAUDS and len(np.unique(groups[members])) >= MIN_FRAUD_FIRMS
        for members in (y, ~y)
    )


def later_years(samples: Samples, as_of: date, max_years: int | None = None) -> list[Split]:
    """The latest years that have a known fraud to find and enough earlier ones to learn from.

    Training labels are those of each split's own date, and test labels those of `as_of`.
    """
    outcomes, firms = samples.revealed(as_of), samples.firm_codes
    observed = samples.observed(as_of)
    splits: list[Split] = []
    for year in samples.keys["feature_year"].unique().sort(descending=True):
        then = due_date(year)
        test = np.intersect1d(samples.filed_on_time(year), observed)
        train = samples.trainable(then, year)
        labels = samples.revealed(then)[train]
        if outcomes[test].any() and can_learn(labels, firms[train]):
            splits.insert(0, Split(year, then, train, labels, test, outcomes[test]))
        if len(splits) == max_years:
            break
    return splits


def grouped_folds(
    groups: ArrayLike, y: ArrayLike, n_folds: int, seed: int
) -> list[tuple[Rows, Rows]]:
    """Train and test rows of folds that keep each group whole and share the frauds out evenly."""
    _, codes = np.unique(np.asarray(groups), return_inverse=True)
    frauds = np.bincount(codes, np.asarray(y, dtype=float))
    if np.count_nonzero(frauds) < n_folds:
        raise TooFewFraudsError(
            f"{n_folds} folds need frauds at {n_folds} firms, and these rows have "
            f"{np.count_nonzero(frauds)}. Add more years or more labelled cases."
        )
    shuffled = np.random.default_rng(seed).permutation(len(frauds))
    dealt = shuffled[np.argsort(-frauds[shuffled], kind="stable")]
    fold = (np.argsort(dealt) % n_folds)[codes]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]
