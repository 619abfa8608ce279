"""Shapes fits and backtests into rows of the result tables."""

import json
from dataclasses import dataclass
from datetime import date

import polars as pl

from fraudml.screening.backtest import Backtest
from fraudml.screening.fitting import Fit
from fraudml.screening.grading import BASELINES
from fraudml.screening.plan import Plan
from fraudml.screening.training import FRAUD

PREDICTION_KEYS = ["target", "firm_id", "feature_year", "target_year", "as_of"]


@dataclass(frozen=True)
class ModelIds:
    """The ids of one run's fits on one dataset."""

    run_id: str
    dataset: str

    @property
    def live(self) -> str:
        return f"{self.dataset}-{self.run_id}"

    def backtest(self, as_of: date) -> str:
        return f"{self.live}-{as_of.year}"


def target_id(general: str | pl.Expr, target: str = "target") -> pl.Expr:
    """The id of a fit's part for the target named in a column."""
    general = pl.lit(general) if isinstance(general, str) else general
    return (
        pl.when(pl.col(target) == FRAUD).then(general).otherwise(general + "-" + pl.col(target))
    ).alias("model_id")


def fit_rows(fit: Fit, plan: Plan, model_id: str, kind: str) -> pl.DataFrame:
    """One row for the general model and one for each fraud type."""
    own = {route.target for route in fit.screener.routes}
    rows = [
        {
            "target": target,
            "part_of": None if target == FRAUD else model_id,
            "n_fraud": n_fraud,
            "parameters": json.dumps(
                plan.model.model_dump(mode="json")
                | {
                    "has_own_model": target in own,
                    "n_features": len(fit.screener.routes[0].features),
                    "threshold": _threshold(fit, target),
                }
            ),
        }
        for target, n_fraud in fit.n_fraud.items()
    ]
    return pl.DataFrame(rows, schema_overrides={"part_of": pl.String}).with_columns(
        target_id(model_id),
        name=pl.lit(plan.model.name),
        kind=pl.lit(kind),
        as_of=fit.screener.as_of,
        specification=pl.lit(plan.specification),
        lag=fit.screener.lag,
        validation=pl.lit(fit.validation),
        first_train_year=fit.first_year,
        last_train_year=fit.last_year,
        n_train=fit.n_train,
    )


def segment_rows(fit: Fit, model_id: str) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "model_id": model_id,
            "segment_kind": segment.kind,
            "segment": segment.name,
            "n_fraud": segment.n_fraud,
            "has_own_model": segment.has_own_model,
            "auroc_gain": segment.gain and segment.gain.value,
            "standard_error": segment.gain and segment.gain.standard_error,
        }
        for segment in fit.segments
    )


def backtest_tables(test: Backtest, ids: ModelIds) -> dict[str, pl.DataFrame]:
    """The fits, predictions and metrics of a backtest.

    A year's metrics belong to that year's fit, and their mean to the live fit that they vouch for.
    """
    fit_id = pl.col("as_of").replace_strict(
        {fit.screener.as_of: ids.backtest(fit.screener.as_of) for fit in test.fits}
    )
    predictions = test.predictions.with_columns(target_id(fit_id))
    yearly = predictions.select("target", "target_year", "model_id").unique()
    latest = yearly.group_by("target").agg(latest=pl.col("model_id").max())
    live_targets = list(test.live.n_fraud) if test.live else []
    baseline = ids.live + "-" + pl.col("name")
    metrics = (
        test.metrics.join(yearly, on=["target", "target_year"], how="left", maintain_order="left")
        .join(latest, on="target", maintain_order="left")
        .with_columns(
            model_id=pl.coalesce(
                pl.when(pl.col("name").is_in(BASELINES)).then(baseline),
                "model_id",
                pl.when(pl.col("target").is_in(live_targets)).then(target_id(ids.live)),
                "latest",
            )
        )
        .drop("latest")
    )
    baselines = (
        metrics.filter(pl.col("name").is_in(BASELINES))
        .select("model_id", "target", "name", kind=pl.lit("baseline"), as_of=test.as_of)
        .unique(maintain_order=True)
    )
    fits = [fit_rows(f, test.plan, ids.backtest(f.screener.as_of), "backtest") for f in test.fits]
    return {
        "results.fits": pl.concat([*fits, baselines], how="diagonal"),
        "results.predictions": predictions.select(
            "model_id",
            *PREDICTION_KEYS,
            "probability",
            "rank",
            "score",
            "is_fraud",
            kind=pl.lit("backtest"),
        ),
        "results.metrics": metrics,
    }


def _threshold(fit: Fit, target: str) -> float:
    routes = [r for r in fit.screener.routes if target in r.scales and r.industry is None]
    return routes[-1].scales[target].cutoff
