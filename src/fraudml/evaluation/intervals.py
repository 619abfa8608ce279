"""Uncertainty of metrics. A firm's years are not independent, so whole firms are resampled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from fraudml.evaluation.metrics import (
    Values,
    Weights,
    resampled_brier,
    resampled_decisions,
    resampled_ranking,
    top_count,
)

RESAMPLES = 500
METRIC_SCHEMA = {
    "target_year": pl.Int32,
    "metric": pl.String,
    "value": pl.Float64,
    "low": pl.Float64,
    "high": pl.Float64,
    "n": pl.Int32,
    "n_fraud": pl.Int32,
}


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float
    standard_error: float


def metric_table(
    frame: pl.DataFrame, score: str = "score", resamples: int = RESAMPLES
) -> pl.DataFrame:
    """Every metric by year, and under a null year its mean over the years.

    `frame` has `firm_id, target_year, is_fraud` and the score. With `flagged` the table also has
    F1 and accuracy, and with `probability` the Brier score.
    """
    rows: list[tuple[object, ...]] = []
    by_metric: dict[str, list[Values]] = {}
    for year, part, weights in _years(frame, resamples):
        y = part["is_fraud"].to_numpy()
        metrics = resampled_ranking(y, part[score], weights)
        if "flagged" in part.columns:
            decisions = resampled_decisions(y, part["flagged"], weights)
            metrics |= {name: decisions[name] for name in ("f1", "accuracy")}
        if "probability" in part.columns:
            metrics["brier"] = resampled_brier(y, part["probability"], weights)
        for name, values in metrics.items():
            by_metric.setdefault(name, []).append(values)
            rows.append((year, name, *_estimate(values)[:3], len(y), int(y.sum())))
    for name, years in by_metric.items():
        mean = _estimate(_mean_over_years(years))
        rows.append((None, name, *mean[:3], len(frame), frame["is_fraud"].sum()))
    table = pl.DataFrame(rows, schema=METRIC_SCHEMA, orient="row").fill_nan(None)
    return table.with_columns(high=_high_without_hits())


def paired_difference(frame: pl.DataFrame, a: str, b: str, metric: str = "auroc") -> Estimate:
    """Score `a` less score `b` on the same rows and resamples, as a mean over the years.

    `caught_at_5` and its like are the total number of frauds in each year's top 5%.
    """
    counted = metric.startswith("caught_at_")
    name = metric.replace("caught", "precision")
    differences = []
    for _, part, weights in _years(frame, 2 * RESAMPLES):
        first, second = (resampled_ranking(part["is_fraud"], part[s], weights) for s in (a, b))
        scale = top_count(weights.sum(axis=0), int(name.rpartition("_")[2])) if counted else 1
        differences.append((first[name] - second[name]) * scale)
    return _estimate(np.sum(differences, axis=0) if counted else _mean_over_years(differences))


def auroc_gain(y: ArrayLike, a: ArrayLike, b: ArrayLike, groups: NDArray[np.integer]) -> Estimate:
    """AUROC of `a` less that of `b`, with DeLong's error summed by group.

    It needs no resampling, so it suits the many comparisons made inside each fit.
    """
    fraud = np.asarray(y, dtype=bool)
    placed = _placements(fraud, np.asarray(a)) - _placements(fraud, np.asarray(b))
    gain = placed[fraud].mean()
    influence = (placed - gain) / np.where(fraud, fraud.sum(), (~fraud).sum())
    error = np.sqrt((np.bincount(groups, influence) ** 2).sum())
    return Estimate(gain, gain - 1.96 * error, gain + 1.96 * error, error)


def _high_without_hits() -> pl.Expr:
    """Resampling cannot invent a hit, so a top with none takes the exact binomial bound."""
    metric = pl.col("metric")
    percent = metric.str.extract(r"^precision_at_(\d+)$").cast(pl.Float64)
    trials = pl.coalesce(
        (pl.col("n") * percent / 100).round().clip(lower_bound=1),
        pl.when(metric.str.starts_with("recall_at_")).then("n_fraud"),
    )
    bound = pl.when(pl.col("value") == 0).then(1 - 0.025 ** (1 / trials))
    return pl.max_horizontal("high", bound)


def _placements(fraud: NDArray[np.bool_], scores: Values) -> Values:
    """For each row, the share of the other class that it is correctly ordered against."""
    below = rankdata(scores)
    for members in (fraud, ~fraud):
        below[members] -= rankdata(scores[members])
    return np.where(fraud, below / (~fraud).sum(), 1 - below / fraud.sum())


def _years(frame: pl.DataFrame, resamples: int) -> Iterator[tuple[int, pl.DataFrame, Weights]]:
    """Each year's rows and weights. The first column of weights is the data as it is."""
    frame = frame.with_columns(firm=pl.col("firm_id").rank("dense") - 1)
    firms = frame["firm"].n_unique()
    rng = np.random.default_rng(0)
    draws = [
        np.bincount(rng.integers(firms, size=firms), minlength=firms) for _ in range(resamples)
    ]
    weights = np.stack([np.ones(firms, dtype=int), *draws], axis=1, dtype=np.int8)
    for part in frame.sort("target_year", "firm").partition_by("target_year"):
        yield part["target_year"][0], part, weights[part["firm"].to_numpy()]


def _mean_over_years(years: list[Values]) -> Values:
    """A year without frauds has no AUROC and is left out of that mean."""
    return np.ma.masked_invalid(years).mean(axis=0).filled(np.nan)


def _estimate(values: Values) -> Estimate:
    resampled = values[1:][~np.isnan(values[1:])]
    if not len(resampled):
        return Estimate(float(values[0]), np.nan, np.nan, np.nan)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(float(values[0]), float(low), float(high), float(resampled.std()))
