"""Statistical comparisons of models over repeated splits.

Each group is one model's values of one metric. A statistic that is undefined, as when nothing
varies, is NaN.
"""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import stats

Groups = Mapping[str, ArrayLike]

_CONFIDENCE = 0.95
_RESAMPLES = 2000


@dataclass(frozen=True)
class Outcome:
    statistic: float
    p_value: float


@dataclass(frozen=True)
class Difference:
    """The mean of paired differences, with its 95% interval and two-sided test."""

    mean: float
    low: float
    high: float
    statistic: float
    p_value: float


def describe(groups: Groups, seed: int = 0) -> pl.DataFrame:
    """A row for each model: its distribution, an interval for its mean, and a normality test."""
    return pl.DataFrame([_describe(name, values, seed) for name, values in groups.items()])


def shapiro_wilk(values: ArrayLike) -> Outcome:
    """Whether the values could be normal."""
    return _test(stats.shapiro, values)


def levene(groups: Groups) -> Outcome:
    """Whether the spreads about the medians are equal."""
    return _test(stats.levene, *groups.values())


def anova(groups: Groups) -> Outcome:
    """Whether the means are equal."""
    return _test(stats.f_oneway, *groups.values())


def kruskal_wallis(groups: Groups) -> Outcome:
    """Whether the mean ranks are equal."""
    return _test(stats.kruskal, *groups.values())


def bootstrap_interval(values: ArrayLike, seed: int = 0) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    if np.size(values) < 2:
        return np.nan, np.nan
    low, high = stats.bootstrap(
        (np.asarray(values, dtype=np.float64),),
        np.mean,
        n_resamples=_RESAMPLES,
        confidence_level=_CONFIDENCE,
        method="percentile",
        rng=seed,
    ).confidence_interval
    return float(low), float(high)


def corrected_t_test(a: ArrayLike, b: ArrayLike, *, test_share: float) -> Difference:
    """The resampled t-test of Nadeau and Bengio, on two models' results for the same splits.

    Splits of one sample overlap, so the variance of the mean does not fall to zero with more of
    them. `test_share` is test rows over training rows: 1 / (k - 1) for k folds.
    """
    differences = np.asarray(a, dtype=np.float64) - np.asarray(b, dtype=np.float64)
    splits, mean = len(differences), float(differences.mean())
    if splits < 2:
        return Difference(mean, np.nan, np.nan, np.nan, np.nan)
    error = np.sqrt((1 / splits + test_share) * differences.var(ddof=1))
    with np.errstate(divide="ignore"):
        statistic = float(mean / error) if mean else 0.0
    student = stats.t(splits - 1)
    margin = float(student.ppf((1 + _CONFIDENCE) / 2) * error)
    p_value = float(2 * student.sf(abs(statistic)))
    return Difference(mean, mean - margin, mean + margin, statistic, p_value)


def _describe(name: str, values: ArrayLike, seed: int) -> dict[str, Any]:
    sample = np.asarray(values, dtype=np.float64)
    quartiles = np.quantile(sample, [0, 0.25, 0.5, 0.75, 1]).tolist()
    low, high = bootstrap_interval(sample, seed)
    normality = shapiro_wilk(sample)
    return {
        "model": name,
        "n": len(sample),
        "mean": float(sample.mean()),
        "sd": float(sample.std(ddof=1)) if len(sample) > 1 else np.nan,
        **dict(zip(("min", "q1", "median", "q3", "max"), quartiles, strict=True)),
        "low": low,
        "high": high,
        "shapiro_w": normality.statistic,
        "shapiro_p": normality.p_value,
    }


def _test(test: Callable[..., Any], *samples: ArrayLike) -> Outcome:
    arrays = [np.asarray(sample, dtype=np.float64) for sample in samples]
    if np.ptp(np.concatenate(arrays)) == 0:
        return Outcome(np.nan, np.nan)
    # SciPy warns of the small or constant samples for which it answers NaN.
    with warnings.catch_warnings(action="ignore"):
        result = test(*arrays)
    return Outcome(float(result.statistic), float(result.pvalue))
