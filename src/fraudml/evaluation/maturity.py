"""How much of a year's fraud can be expected to have been announced by a date."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtr

from fraudml.arrays import Values
from fraudml.samples import Samples

_MATURE = 0.8

# Before any data: a median of three years after mid-year, as in the enforcement records.
_PRIOR_LOG_MEDIAN, _PRIOR_LOG_SPREAD, _PRIOR_WIDTH = np.log(3.5), np.log(0.5), 0.3
_RECENT_GAPS = 20


@dataclass(frozen=True)
class Maturity:
    """The distribution of announcement delays, in years from the start of the fiscal year."""

    as_of: date
    """The last day whose announcements the data can be taken to hold."""
    labels_dated: bool
    delays: Values
    shares: Values
    """The share announced before the first delay, then by each one."""

    @classmethod
    def estimate(cls, samples: Samples, as_of: date) -> Self:
        return cls.of_labels(samples.labels, samples.labels_dated, as_of)

    @classmethod
    def of_labels(cls, labels: pl.DataFrame, labels_dated: bool, as_of: date) -> Self:
        """Estimate it from the announcements made by `as_of`.

        Recent years show only their short delays. The Lynden-Bell estimator corrects for that up
        to the age of the oldest year, and a log-normal tail stands for the delays beyond it.
        """
        firsts = (
            labels.filter(pl.col("revealed_on") <= as_of)
            .group_by("firm_id", "fiscal_year")
            .agg(pl.col("revealed_on").min())
            .sort("fiscal_year", "revealed_on")
        )
        if labels_dated:
            as_of = _collected_until(firsts["revealed_on"], as_of)
            # Years before the first announcement may have lost their short delays.
            whole = firsts.filter(
                pl.col("fiscal_year") >= pl.col("revealed_on").min().dt.year() - 1
            )
            firsts = whole if len(whole) else firsts
        if firsts.is_empty():
            return cls(as_of, labels_dated, np.empty(0), np.ones(1))
        years = firsts["fiscal_year"].to_numpy()
        delays, limits = _age(firsts["revealed_on"], years), _age(pl.Series([as_of]), years)

        distinct, events = np.unique(delays, return_counts=True)
        at_risk = events.cumsum() - np.searchsorted(np.sort(limits), distinct)
        # The added one stops a lone long delay from wiping out all the shorter ones.
        shares = np.append(np.cumprod((1 - events / (at_risk + 1))[::-1])[::-1], 1.0)
        shares[0] = 0
        seen = _share_within_reach(delays, limits) if labels_dated else 1.0
        return cls(as_of, labels_dated, distinct, shares * seen)

    def of_years(self, target_years: ArrayLike) -> Values:
        return self._by(_age(pl.Series([self.as_of]), np.asarray(target_years)))

    def immature(self, target_years: pl.Series) -> list[int]:
        """Those of the years in which too few of the frauds can be expected to be known yet."""
        years = target_years.unique().sort()
        return years.filter(self.of_years(years) < _MATURE).to_list()

    def of_rows(self, keys: pl.DataFrame) -> Values:
        """The same, given that a row's label was not yet public when its figures were."""
        years = keys["target_year"].to_numpy()
        if not (self.labels_dated and len(self.delays)):
            return self.of_years(years)
        before = self._by(_age(keys["known_on"], years))
        return np.clip((self.of_years(years) - before) / np.maximum(1 - before, 1e-9), 0, 1)

    def _by(self, ages: Values) -> Values:
        return self.shares[np.searchsorted(self.delays, ages, side="right")]


def _collected_until(announced: pl.Series, as_of: date) -> date:
    """A silence longer than any recent gap between announcements is the end of the download."""
    days = announced.unique().sort().tail(_RECENT_GAPS + 1).to_list()
    gaps = [later - earlier for earlier, later in pairwise(days)]
    return min(as_of, days[-1] + max(gaps)) if gaps else as_of


def _age(days: pl.Series, fiscal_years: np.ndarray) -> Values:
    """Years from the start of each fiscal year, counted so that leap years compare equal."""
    day_of_year = (days.dt.month().to_numpy() - 1.0) * 31 + days.dt.day().to_numpy()
    return (days.dt.year().to_numpy() - fiscal_years) + day_of_year / 372


def _share_within_reach(delays: Values, limits: Values) -> float:
    """The share of delays no longer than the oldest year is old, by a truncated log-normal fit."""
    logs, log_limits = (np.log(np.maximum(ages, 0.5)) for ages in (delays, limits))

    def loss(parameters: Values) -> float:
        centre, spread = parameters[0], np.exp(parameters[1])
        fit = ((logs - centre) / spread) ** 2 / 2 + np.log(spread)
        truncation = log_ndtr((log_limits - centre) / spread)
        prior = (parameters - [_PRIOR_LOG_MEDIAN, _PRIOR_LOG_SPREAD]) / _PRIOR_WIDTH
        return (fit + truncation).sum() + prior @ prior / 2

    centre, log_spread = minimize(loss, [_PRIOR_LOG_MEDIAN, _PRIOR_LOG_SPREAD]).x
    return ndtr((log_limits.max() - centre) / np.exp(log_spread))
