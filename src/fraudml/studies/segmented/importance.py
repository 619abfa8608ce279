"""Each model's top features by SHAP, and how far their categories are from the general model's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import rankdata

from fraudml.arrays import Matrix, Rows, Values
from fraudml.samples import Samples
from fraudml.studies.fits import Fit, fraud_scores
from fraudml.studies.segmented.split import GENERAL

TOP = 10
MONOTONE = 0.5
"""The least rank correlation of a feature with its SHAP values that counts as a direction."""
PERCENTILES = np.arange(5, 100, 10)
_DEPENDENCE_ROWS = 256


@dataclass(frozen=True)
class Importance:
    """The last axis of each array runs over the top features, the most important first."""

    top: Rows
    shap: Values
    values: Matrix
    """Those of the explained rows."""
    forest_rank: NDArray[np.int64]
    """The rank by the trees' own importance. Zero for a model that has none."""
    grid: NDArray[np.floating]
    dependence: Values
    """The mean score with the feature set to each value of `grid`."""


def explain(samples: Samples, model: Any, fit: Fit, most_rows: int) -> Importance:
    # Imports XGBoost and compiles the kernel, which only a worker needs.
    from fraudml.explain import shap_values

    X = fit.inputs(samples, np.random.default_rng(fit.seed).permutation(fit.test)[:most_rows])
    shap = shap_values(model, X, seed=fit.seed).values
    sizes = np.abs(shap).mean(axis=0)
    top = np.argsort(-sizes, kind="stable")[: min(TOP, int((sizes > 0).sum()))]
    grid = np.nanpercentile(samples.X[:, top], PERCENTILES, axis=0).reshape(len(PERCENTILES), -1)
    dependence = np.empty(grid.shape)
    for at, column in enumerate(top):
        changed = np.repeat(X[None, :_DEPENDENCE_ROWS], len(grid), axis=0)
        changed[:, :, column] = grid[:, at, None]
        scores = fraud_scores(model, changed.reshape(-1, X.shape[1]))
        dependence[:, at] = scores.reshape(len(grid), -1).mean(axis=1)
    return Importance(top, shap[:, top], X[:, top], _own_ranks(model)[top], grid, dependence)


def _own_ranks(model: Any) -> NDArray[np.int64]:
    importances = getattr(model.estimator_, "feature_importances_", None)
    if importances is None:
        return np.zeros(model.n_features_in_, dtype=np.int64)
    by_input = np.bincount(model.sources_, np.nan_to_num(importances), model.n_features_in_)
    return rankdata(-by_input, "min").astype(np.int64)


def direction(values: Matrix, shap: Values) -> str:
    pairs = pl.DataFrame({"value": values, "shap": shap}).drop_nans()
    correlation = pairs.select(pl.corr("value", "shap", method="spearman").fill_nan(0)).item() or 0
    if abs(correlation) < MONOTONE:
        return "non-linear"
    return "positive" if correlation > 0 else "negative"


def top_features(samples: Samples, language: str, models: Mapping[str, Importance]) -> pl.DataFrame:
    """One row per model, by its segment's name, and feature."""
    catalog = samples.catalog.select("feature", "category", label=f"label_{language}")
    return pl.concat(
        catalog[found.top].select(
            pl.lit(name).alias("segment"),
            pl.int_range(1, pl.len() + 1).alias("rank"),
            *("feature", "label", "category"),
            importance=pl.Series(np.abs(found.shap).mean(axis=0)),
            direction=pl.Series(
                list(map(direction, found.values.T, found.shap.T)), dtype=pl.String
            ),
            forest_rank=pl.Series(found.forest_rank).replace(0, None),
            in_general=pl.Series(np.isin(found.top, models[GENERAL].top)),
        )
        for name, found in models.items()
    )


def category_counts(top: pl.DataFrame, categories: list[str]) -> pl.DataFrame:
    """Top features by category, and the sum of the differences from the general model's."""
    counts = top.group_by("segment", maintain_order=True).agg(
        (pl.col("category") == category).sum().cast(pl.Int64).alias(category)
        for category in categories
    )
    is_general = pl.col("segment") == GENERAL
    gaps = ((pl.col(name) - pl.col(name).filter(is_general).sum()).abs() for name in categories)
    return counts.with_columns(distance=pl.sum_horizontal(gaps))
