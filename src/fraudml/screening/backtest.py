"""What the same retrain would have said in past years, against what was announced since."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl
from threadpoolctl import threadpool_limits

from fraudml import progress
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.splits import later_years
from fraudml.models.registry import ESTIMATORS
from fraudml.samples import Samples
from fraudml.screening.fitting import Fit, fit_across_firms, fit_as_of
from fraudml.screening.grading import grade, with_outcomes
from fraudml.screening.plan import Plan
from fraudml.screening.workers import side_by_side

MAX_WORKERS = 4
"""Each fit in flight holds a copy of its training rows."""


@dataclass(frozen=True)
class Backtest:
    samples: Samples
    plan: Plan
    as_of: date
    fits: list[Fit]
    live: Fit | None
    predictions: pl.DataFrame
    """`is_fraud` is the outcome known on `as_of`, and null where the row is not evaluated."""

    @property
    def validation(self) -> str:
        return self.fits[0].validation

    @cached_property
    def metrics(self) -> pl.DataFrame:
        return grade(self.predictions, self.samples, self.plan.model.name, self.as_of)


def backtest(samples: Samples, plan: Plan, as_of: date, *, with_live: bool = False) -> Backtest:
    """Replay the retrain on each past 30 April or, with too few years, fold the firms.

    `with_live` adds the fit of `as_of` itself, made beside the others.
    """
    splits = later_years(samples, as_of, plan.screening.backtest_years)
    dates = {split.as_of for split in splits} | ({as_of} if with_live else set())
    fits = _fit_on_dates(samples, plan, dates)
    past = [(fits[s.as_of], s.feature_year) for s in splits if s.as_of in fits]
    live = fits.get(as_of)
    if past:
        predictions = pl.concat(
            _predict(fit, samples.take(samples.filed_on_time(year)), as_of) for fit, year in past
        )
        if with_live and live is None:
            live = fit_as_of(samples, plan, as_of)  # Raises with the reason.
        return Backtest(samples, plan, as_of, [fit for fit, _ in past], live, predictions)
    if splits and isinstance(plan.screening.window, int):
        # Folds would flatter a window that is too short for every past year. This raises why.
        fit_as_of(samples, plan, splits[-1].as_of)
    with progress.step(f"Fitting {samples.dataset} in folds"), threadpool_limits(1):
        folded = fit_across_firms(samples, plan, as_of)
        predictions = _predict(folded, samples.take(samples.observed(as_of)), as_of)
    return Backtest(samples, plan, as_of, [folded], live or folded, predictions)


def _fit_on_dates(samples: Samples, plan: Plan, dates: set[date]) -> dict[date, Fit]:
    """A fit for each date that has enough frauds to learn from."""

    def fit(as_of: date) -> Fit | None:
        try:
            return fit_as_of(samples, plan, as_of)
        except TooFewFraudsError:
            return None

    # Keras seeds are global, so its fits cannot share a process.
    keras = any(ESTIMATORS[spec.name].keras for spec in (plan.model, *plan.model.members))
    # The latest fits are the longest, and go first so that the workers end together.
    workers, title = 1 if keras else MAX_WORKERS, f"Fitting {samples.dataset}"
    fits = side_by_side(title, fit, sorted(dates, reverse=True), workers)
    return {found.screener.as_of: found for found in fits if found}


def ranked(scored: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Rank 1 is the riskiest. Tied firms share the worst of their ranks."""
    rank = pl.col("probability").rank("max", descending=True).over("target", *within)
    return scored.with_columns(rank=rank.cast(pl.Int32))


def _predict(fit: Fit, firms: Samples, as_of: date) -> pl.DataFrame:
    scored = fit.screener.score(firms).with_columns(as_of=fit.screener.as_of)
    return ranked(with_outcomes(scored, firms, as_of), "target_year")
