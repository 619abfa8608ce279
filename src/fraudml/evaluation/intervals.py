"""Uncertainty of metrics. A firm's years are not independent, so whole firms are resampled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit
from scipy.stats import rankdata

from fraudml.arrays import Mask, Values
from fraudml.evaluation.metrics import (
    Weights,
    resampled_brier,
    resampled_decisions,
    resampled_ranking,
    top_count,
)

RESAMPLES = 500
_Z = 1.96
_OF_THE_FRAUDS = ("auroc", "auprc", "recall", "ndcg", "f1")
"""The metrics whose sample size is the number of frauds, however many clean firms there are."""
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

    def add(year: int | None, part: pl.DataFrame, metrics: dict[str, Values]) -> None:
        n_cases = _independent_frauds(part)
        for name, values in metrics.items():
            found = _estimate(values)
            if name.startswith(_OF_THE_FRAUDS):
                found = _widened(found, n_cases, 0, 1)
            rows.append((year, name, *found[:3], len(part), part["is_fraud"].sum()))

    for year, part, weights in _years(frame, resamples):
        y = part["is_fraud"].to_numpy()
        metrics = resampled_ranking(y, part[score], weights)
        if "flagged" in part.columns:
            decisions = resampled_decisions(y, part["flagged"], weights)
            metrics |= {name: decisions[name] for name in ("f1", "accuracy")}
        if "probability" in part.columns:
            metrics["brier"] = resampled_brier(y, part["probability"], weights)
        add(year, part, metrics)
        for name, values in metrics.items():
            by_metric.setdefault(name, []).append(values)
    add(None, frame, {name: _mean_over_years(years) for name, years in by_metric.items()})
    table = pl.DataFrame(rows, schema=METRIC_SCHEMA, orient="row").fill_nan(None)
    return table.with_columns(**_exact_at_the_ends())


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
    found = _estimate(np.sum(differences, axis=0) if counted else _mean_over_years(differences))
    most = int(frame["is_fraud"].sum()) if counted else 1
    return _widened(found, _independent_frauds(frame), -most, most)


def auroc_gain(y: ArrayLike, a: ArrayLike, b: ArrayLike, groups: NDArray[np.integer]) -> Estimate:
    """AUROC of `a` less that of `b`, with DeLong's error summed by group.

    It needs no resampling, so it suits the many comparisons made inside each fit.
    """
    fraud = np.asarray(y, dtype=bool)
    placed = _placements(fraud, np.asarray(a)) - _placements(fraud, np.asarray(b))
    gain = placed[fraud].mean()
    influence = (placed - gain) / np.where(fraud, fraud.sum(), (~fraud).sum())
    error = np.sqrt((np.bincount(groups, influence) ** 2).sum())
    found = Estimate(gain, gain - _Z * error, gain + _Z * error, error)
    return _widened(found, len(np.unique(groups[fraud])), -1, 1)


def _independent_frauds(frame: pl.DataFrame) -> float:
    """How many cases stand behind a mean over years. A year with few weighs as much as the rest."""
    frauds = frame.filter(pl.col("is_fraud").cast(pl.Boolean))
    by_year = frauds.group_by("target_year").agg(pl.col("firm_id").n_unique())["firm_id"].sort()
    if by_year.is_empty():
        return 0
    return min(frauds["firm_id"].n_unique(), len(by_year) ** 2 / (1 / by_year.to_numpy()).sum())


def _widened(found: Estimate, n_cases: float, least: float, most: float) -> Estimate:
    """Few cases understate their own spread, so the interval grows as Student's t would.

    One case shows no spread at all, and leaves the whole range open.
    """
    if np.isnan(found.value):
        return found
    if n_cases < 2:
        return found._replace(low=least, high=most)
    factor = stdtrit(n_cases - 1, 0.975) / _Z * np.sqrt(n_cases / (n_cases - 1))
    ends = found.value + factor * (np.array([found.low, found.high]) - found.value)
    low, high = np.clip(ends, least, most).tolist()
    return found._replace(low=low, high=high)


def _exact_at_the_ends() -> dict[str, pl.Expr]:
    """Resampling cannot invent a hit or a miss, so a share of 0 or 1 takes the binomial bound."""
    metric, value = pl.col("metric"), pl.col("value")
    percent = metric.str.extract(r"^precision_at_(\d+)$").cast(pl.Float64)
    trials = pl.coalesce(
        (pl.col("n") * percent / 100).round().clip(lower_bound=1),
        pl.when(metric.str.contains_any(list(_OF_THE_FRAUDS)), pl.col("n_fraud") > 0).then(
            "n_fraud"
        ),
    )
    bound = 0.025 ** (1 / trials)
    return {
        "low": pl.min_horizontal("low", pl.when(value == 1).then(bound)),
        "high": pl.max_horizontal("high", pl.when(value == 0).then(1 - bound)),
    }


def _placements(fraud: Mask, scores: Values) -> Values:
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
