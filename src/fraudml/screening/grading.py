"""Sets predictions against their outcomes, beside the baselines."""

from datetime import date

import numpy as np
import polars as pl

from fraudml.evaluation.intervals import metric_table
from fraudml.evaluation.maturity import Maturity
from fraudml.samples import DUE_ON, Samples, no_earlier_fraud
from fraudml.screening.screener import inputs
from fraudml.screening.training import FRAUD

CLASSIC_SCORES = ["beneish_m", "dechow_f"]
BASELINES = [*CLASSIC_SCORES, "sanctioned_before"]
_TYPE_RESAMPLES = 200


def with_outcomes(scored: pl.DataFrame, firms: Samples, as_of: date) -> pl.DataFrame:
    """Add each row's keys, its baselines' scores and its outcome as known on `as_of`."""
    everyone = np.arange(len(firms.keys))
    # Folds are fitted today, but a baseline may know only what its row's own date did.
    then = pl.max_horizontal("known_on", DUE_ON)
    facts = firms.keys.select(
        "firm_id",
        "feature_year",
        "target_year",
        sanctioned_before=(pl.col("earlier_fraud_on") <= then).fill_null(False),
        no_earlier_fraud=no_earlier_fraud(as_of),
    ).with_columns(
        pl.DataFrame(inputs(firms, everyone, CLASSIC_SCORES), CLASSIC_SCORES, orient="row"),
        row=everyone,
        observed=np.isin(everyone, firms.observed(as_of)),
    )
    known = firms.labels.filter(pl.col("revealed_on") <= as_of)
    frauds = pl.concat(
        known.select("firm_id", target_year="fiscal_year", target=target, is_fraud=True)
        for target in (pl.col("fraud_type"), pl.lit(FRAUD))
    ).unique()
    return (
        scored.join(facts, on="row", maintain_order="left")
        .join(frauds, on=["firm_id", "target_year", "target"], how="left", maintain_order="left")
        .with_columns(
            pl.col(CLASSIC_SCORES).fill_nan(None),
            is_fraud=pl.when("observed").then(pl.col("is_fraud").fill_null(False)),
        )
        .drop("row", "observed")
    )


def evaluated(predictions: pl.DataFrame, target: str = FRAUD) -> pl.DataFrame:
    return predictions.filter(pl.col("target") == target, pl.col("is_fraud").is_not_null())


def grade(predictions: pl.DataFrame, samples: Samples, name: str, as_of: date) -> pl.DataFrame:
    """Metrics of the model and the baselines on the same rows, by target, slice and year."""
    tables = []
    for target in predictions["target"].unique(maintain_order=True):
        rows = evaluated(predictions, target)
        for slice_name, part in (
            ("all", rows),
            ("no_earlier_fraud", rows.filter("no_earlier_fraud")),
        ):
            if not part["is_fraud"].any():
                continue
            if target == FRAUD:
                found = {name: metric_table(part, "probability"), **_baseline_tables(part)}
            else:
                found = {name: metric_table(part, "probability", _TYPE_RESAMPLES)}
            tables += [
                table.with_columns(name=pl.lit(by), target=pl.lit(target), slice=pl.lit(slice_name))
                for by, table in found.items()
            ]
    immature = Maturity.estimate(samples, as_of).immature(evaluated(predictions)["target_year"])
    return pl.concat(tables).with_columns(
        is_immature=pl.col("target_year").is_in(immature).fill_null(len(immature) > 0)
    )


def _baseline_tables(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """A firm that lacks a classic score's inputs takes the year's median score."""
    tables = {}
    for baseline in BASELINES:
        score = pl.col(baseline).cast(pl.Float64)
        filled = score.fill_null(score.median().over("target_year")).fill_null(0)
        if rows[baseline].is_not_null().any():
            tables[baseline] = metric_table(
                rows.select("firm_id", "target_year", "is_fraud", score=filled)
            )
    return tables
