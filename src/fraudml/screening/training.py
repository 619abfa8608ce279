"""The rows of one fit, holding nothing that its date did not know."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fraudml.arrays import Mask, Matrix, Rows, Values, gather
from fraudml.evaluation.maturity import Maturity
from fraudml.evaluation.splits import can_learn
from fraudml.samples import Samples

FRAUD = "fraud"
"""The target of the general model."""


@dataclass(frozen=True)
class TrainingSet:
    X: Matrix
    features: list[str]
    y: Mask
    by_type: dict[str, Mask]
    firms: Rows
    target_years: NDArray[np.int32]
    industries: NDArray[np.object_]
    maturity: Values
    """Each row's chance that a fraud in it would have been announced."""

    @classmethod
    def of(cls, samples: Samples, rows: Rows, as_of: date, *, with_amounts: bool) -> Self:
        keys = samples.keys[rows]
        columns = _usable_columns(samples, rows, with_amounts)
        revealed = samples.labels.filter(pl.col("revealed_on") <= as_of).join(
            keys.select("firm_id", fiscal_year="target_year").with_row_index(),
            on=["firm_id", "fiscal_year"],
        )
        by_type = {
            part["fraud_type"][0]: np.isin(np.arange(len(rows)), part["index"].to_numpy())
            for part in revealed.filter(pl.col("fraud_type") != FRAUD)
            .sort("fraud_type")
            .partition_by("fraud_type")
        }
        return cls(
            X=gather(samples.X, rows, columns),
            features=samples.catalog["feature"][columns].to_list(),
            y=samples.revealed(as_of)[rows],
            by_type=by_type,
            firms=keys["firm_id"].rank("dense").to_numpy().astype(np.intp),
            target_years=keys["target_year"].to_numpy(),
            industries=keys["industry"].fill_null("").to_numpy(),
            maturity=Maturity.estimate(samples, as_of).of_rows(keys),
        )

    @property
    def is_learnable(self) -> bool:
        settled = self.y | (self.maturity > 0)
        return bool(self.features) and can_learn(self.y[settled], self.firms[settled])

    def take(self, rows: Rows | Mask | slice) -> Self:
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            by_type={name: y[rows] for name, y in self.by_type.items()},
            firms=self.firms[rows],
            target_years=self.target_years[rows],
            industries=self.industries[rows],
            maturity=self.maturity[rows],
        )

    def since(self, first_year: int) -> Self:
        return self.take(slice(np.searchsorted(self.target_years, first_year), None))

    def of_type(self, fraud_type: str) -> Self:
        return replace(self, y=self.by_type[fraud_type])


def _usable_columns(samples: Samples, rows: Rows, with_amounts: bool) -> Rows:
    """Columns that vary in the training rows, so one that only later years fill changes nothing.

    Raw amounts grow with prices and say little but size, which `log_assets` holds. The default
    model does without them where their shares of total assets are there instead.
    """
    among = np.isin(np.arange(len(samples.X)), rows)[:, None]
    least = np.fmin.reduce(samples.X, initial=np.inf, where=among)
    varies = pl.Series(least < np.fmax.reduce(samples.X, initial=-np.inf, where=among))
    scaled = (varies & (samples.catalog["kind"] == "scaled")).any()
    if scaled and not with_amounts:
        varies &= samples.catalog["kind"] != "amount"
    return np.flatnonzero(varies.to_numpy())
