"""A dataset's samples in memory, and the time rules that say which of them a date may use."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fraudml.arrays import Mask, Matrix, Rows


def due_date(fiscal_year: int) -> date:
    """The day by which a year's report must be filed."""
    return date(fiscal_year + 1, 4, 30)


DUE_ON = pl.date(pl.col("feature_year") + 1, 4, 30)
"""The same for each row of a frame of keys."""


def no_earlier_fraud(as_of: date) -> pl.Expr:
    """Whether a row's firm had, by a date, no fraud revealed for a year before the target year."""
    return (pl.col("earlier_fraud_on") > as_of).fill_null(True)


def last_due_year(as_of: date) -> int:
    """The newest fiscal year whose reports were due by a date."""
    return as_of.year - (1 if as_of >= due_date(as_of.year - 1) else 2)


@dataclass(frozen=True)
class Samples:
    """One row per firm and feature year, ordered by `feature_year` and `firm_id`.

    `keys` has `firm_id, firm_name, industry, industry_detail, feature_year, target_year,
    known_on, observable_on, is_fraud, revealed_on, earlier_fraud_on`:

    - `observable_on` is the first day on which the target year could be taken as 0 or 1. It is
      null exactly where `is_fraud` is.
    - `earlier_fraud_on` is the day on which a fraud of the firm in a year before the target year
      was first revealed, or null if it has none.

    `X` holds the features, NaN where missing, in the order of `catalog`, which is the dataset's
    part of `marts.feature_catalog`, ordered by `feature`. `labels` has the counted
    `firm_id, fiscal_year, fraud_type, revealed_on`. `labels_dated` is false where `revealed_on` is
    an assumption.
    """

    dataset: str
    lag: int
    keys: pl.DataFrame
    X: Matrix
    catalog: pl.DataFrame
    labels: pl.DataFrame
    labels_dated: bool

    @property
    def features(self) -> list[str]:
        return self.catalog["feature"].to_list()

    @cached_property
    def firm_codes(self) -> Rows:
        """Each row's firm as a small integer, in the order of the ids."""
        return self.keys["firm_id"].rank("dense").to_numpy().astype(np.intp)

    def where(self, condition: pl.Expr) -> Rows:
        """The positions of the rows whose keys meet a condition."""
        return np.flatnonzero(self.keys.select(condition.fill_null(False)).to_series().to_numpy())

    def take(self, rows: Rows) -> Self:
        return replace(self, keys=self.keys[rows], X=self.X[rows])

    def filed_on_time(self, year: int) -> Rows:
        """A feature year's rows that were known on the day that they were due."""
        return self.where((pl.col("feature_year") == year) & (pl.col("known_on") <= due_date(year)))

    def observed(self, as_of: date) -> Rows:
        """Rows whose figures and outcome could be seen on a date, and in that order."""
        return self.where(self._observed(as_of))

    def trainable(self, as_of: date, before_feature_year: int) -> Rows:
        """Rows that a fit made on `as_of`, to score `before_feature_year`, may learn from."""
        return self.where(self._observed(as_of) & (pl.col("feature_year") < before_feature_year))

    def revealed(self, as_of: date) -> Mask:
        """For every row, its label as it stood on a date."""
        return (self.keys["revealed_on"] <= as_of).fill_null(False).to_numpy()

    def of_type(self, fraud_type: str) -> Self:
        """The same rows, labelled with one fraud type only."""
        labels = self.labels.filter(pl.col("fraud_type") == fraud_type)
        dates = labels.select("firm_id", "revealed_on", target_year="fiscal_year")
        keys = (
            self.keys.drop("revealed_on")
            .join(dates, on=["firm_id", "target_year"], how="left", maintain_order="left")
            .with_columns(
                is_fraud=pl.when(pl.col("is_fraud").is_not_null()).then(
                    pl.col("revealed_on").is_not_null()
                )
            )
        )
        return replace(self, keys=keys, labels=labels)

    def _observed(self, as_of: date) -> pl.Expr:
        seen = (pl.col("observable_on") <= as_of) & (pl.col("known_on") <= as_of)
        was_public = (pl.col("revealed_on") <= pl.col("known_on")).fill_null(False)
        # An assumed date is no sign that the public knew.
        return seen & ~was_public if self.labels_dated else seen
