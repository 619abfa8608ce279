"""Training and test rows, and draws from them."""

import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
from sklearn.model_selection import train_test_split

from fraudml.arrays import Mask, Rows
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.splits import grouped_folds
from fraudml.samples import Samples
from fraudml.studies.lab import Lab

MIN_FRAUDS = 10
_FRAUDS_IN_A_CAPPED_DRAW = 40


@dataclass(frozen=True)
class Holdout:
    train: Rows
    train_labels: Mask
    test: Rows
    test_labels: Mask
    as_of: date | None = None
    """The date of the training labels, where it is not the lab's."""

    @classmethod
    def of(cls, lab: Lab, train: Rows, test: Rows) -> Self:
        return cls(train, lab.y[train], test, lab.y[test])

    def trained_on(self, positions: Rows) -> Self:
        return replace(self, train=self.train[positions], train_labels=self.train_labels[positions])

    def capped(self, max_rows: int | None, seed: int) -> Self:
        return self.trained_on(capped(self.train_labels, max_rows, seed))


def require_frauds(lab: Lab, rows: Rows) -> None:
    frauds = int(lab.y[rows].sum())
    if min(frauds, len(rows) - frauds) < MIN_FRAUDS:
        raise TooFewFraudsError(
            f"The study needs {MIN_FRAUDS} frauds and as many clean firm-years, but "
            f"{lab.samples.dataset} has {frauds} frauds in {len(rows):,} labelled firm-years at "
            f"lag {lab.samples.lag}. Add more years, firms or violations to the extracts."
        )


def random_holdout(lab: Lab, test_share: float, seed: int, rows: Rows | None = None) -> Holdout:
    """A stratified split of firm-years, which ignores both firms and time, as most papers do."""
    rows = lab.rows if rows is None else rows
    require_frauds(lab, rows)
    train, test = train_test_split(
        rows, test_size=test_share, stratify=lab.y[rows], random_state=seed
    )
    return Holdout.of(lab, np.sort(train), np.sort(test))


def firm_folds(
    samples: Samples, rows: Rows, labels: Mask, n_folds: int, seed: int
) -> list[tuple[Rows, Rows]]:
    """Positions in `rows` of folds of whole firms: fewer folds where few firms have a fraud."""
    firms = samples.firm_codes[rows]
    fraud_firms = len(np.unique(firms[labels]))
    return grouped_folds(firms, labels, max(2, min(n_folds, fraud_firms)), seed)


def capped(labels: Mask, max_rows: int | None, seed: int) -> Rows:
    """The positions of about `max_rows` rows at the same fraud rate; more if frauds are rare."""
    if max_rows is None:
        return np.arange(len(labels))
    share = min(1, max(max_rows / len(labels), _FRAUDS_IN_A_CAPPED_DRAW / max(labels.sum(), 1)))
    generator = np.random.default_rng(seed)
    classes = (np.flatnonzero(labels), np.flatnonzero(~labels))
    drawn = [generator.permutation(rows)[: math.ceil(share * len(rows))] for rows in classes]
    return np.sort(np.concatenate(drawn))
