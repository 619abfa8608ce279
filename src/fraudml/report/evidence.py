"""The backtest behind a watchlist: that of the run which fitted its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import betaincinv

from fraudml.warehouse.database import Database

FRAUDS_PER_BIN = 10
MOST_BINS = 10


@dataclass(frozen=True)
class Evidence:
    metrics: pl.DataFrame
    """Rows of `results.metrics` with `is_baseline`, the model's first."""
    outcomes: pl.DataFrame
    """`probability, is_fraud` of the evaluated rows of mature years, or of all if none is."""
    has_mature_years: bool
    validation: str

    @property
    def names(self) -> list[str]:
        """The model, then its baselines."""
        return self.metrics["name"].unique(maintain_order=True).to_list()

    @property
    def years(self) -> pl.DataFrame:
        """The model's `target_year, n, n_fraud, is_immature`, a row for each year tested."""
        own = self.metrics.filter(is_baseline=False, slice="all", metric="auroc")
        return own.drop_nulls("target_year")

    @property
    def immature_years(self) -> list[int]:
        return self.years.filter("is_immature")["target_year"].to_list()

    def estimate(
        self, metric: str, name: str | None = None, rows: str = "all", year: int | None = None
    ) -> dict[str, Any] | None:
        """One row of the metrics: by default the model's, as the mean over the years."""
        found = self.metrics.filter(
            pl.col("target_year").eq_missing(year),
            pl.col("value").is_not_nan(),
            metric=metric,
            name=name or self.names[0],
            slice=rows,
        )
        return next(found.iter_rows(named=True), None)

    def calibration(self) -> pl.DataFrame:
        """Predicted against observed rates in bins of equal size, with Jeffreys intervals."""
        count = np.clip(self.outcomes["is_fraud"].to_numpy().sum() // FRAUDS_PER_BIN, 3, MOST_BINS)
        position = (pl.col("probability").rank("min") - 1) / pl.len()
        bins = (
            self.outcomes.group_by((position * count).floor().alias("bin"))
            .agg(predicted=pl.mean("probability"), n=pl.len(), n_fraud=pl.sum("is_fraud"))
            .sort("bin")
        )
        frauds, clean = bins["n_fraud"].to_numpy(), (bins["n"] - bins["n_fraud"]).to_numpy()
        low, high = (betaincinv(frauds + 0.5, clean + 0.5, tail) for tail in (0.025, 0.975))
        return bins.with_columns(observed=pl.col("n_fraud") / pl.col("n"), low=low, high=high)


def load_evidence(db: Database, dataset: str, run_id: str) -> Evidence | None:
    """None where the run could not be backtested."""
    metrics = db.query(
        """
        select metrics.*, fits.kind = 'baseline' as is_baseline
        from results.metrics as metrics inner join results.fits as fits using (model_id)
        where metrics.dataset = $1 and metrics.run_id = $2 and metrics.target = 'fraud'
        order by is_baseline, metrics.name, target_year
        """,
        [dataset, run_id],
    )
    own = metrics.filter(is_baseline=False)
    if own.is_empty():
        return None
    outcomes = db.query(
        """
        select target_year, probability, is_fraud from results.predictions
        where dataset = $1 and run_id = $2 and kind = 'backtest' and target = 'fraud'
            and is_fraud is not null
        """,
        [dataset, run_id],
    )
    mature = outcomes.join(own.filter(is_immature=False), on="target_year", how="semi")
    usable = mature["is_fraud"].any()
    validation = db.value(
        "select validation from results.fits where (dataset, run_id, kind) = ($1, $2, 'backtest')",
        [dataset, run_id],
    )
    return Evidence(metrics, mature if usable else outcomes, usable, validation)
