"""The one function of a date that serves the backtest and the live retrain."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from fraudml.arrays import Rows
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.calibration import Calibrator
from fraudml.evaluation.splits import MIN_FRAUD_FIRMS, MIN_FRAUDS, grouped_folds
from fraudml.evaluation.thresholds import best_f1
from fraudml.models.calibrated import Calibrated
from fraudml.models.registry import make_estimator
from fraudml.samples import Samples
from fraudml.screening.choices import Segment, choose_first_year, choose_segments
from fraudml.screening.plan import Plan
from fraudml.screening.screener import Route, Scale, Screener, newest_year
from fraudml.screening.training import FRAUD, TrainingSet

N_FOLDS = 5


@dataclass(frozen=True)
class Fit:
    """A screener with its lineage."""

    screener: Screener
    segments: list[Segment]
    first_year: int
    last_year: int
    n_train: int
    n_fraud: dict[str, int]
    """Known frauds among the training rows, by target."""
    validation: Literal["later_years", "grouped_folds"] = "later_years"


def fit_as_of(samples: Samples, plan: Plan, as_of: date) -> Fit:
    """Learn from the years before the one that `as_of` scores, as they were known on that day."""
    rows = samples.trainable(as_of, newest_year(samples, as_of) or 0)
    return _fit(samples, rows, plan, as_of)


def fit_across_firms(samples: Samples, plan: Plan, as_of: date) -> Fit:
    """For too few years: each firm is scored by the fit of a fold that did not see it."""
    rows = samples.observed(as_of)
    y, firms = samples.revealed(as_of)[rows], samples.firm_codes[rows]
    _require_enough(_training_set(samples, rows, plan, as_of), samples.dataset, as_of)
    routes: list[Route] = []
    fits = []
    for train, test in grouped_folds(firms, y, N_FOLDS, plan.seed):
        fits.append(_fit(samples, rows[train], plan, as_of))
        # The first fold takes every firm that no later one claims, new firms included.
        held_out = samples.keys["firm_id"][rows[test]].unique().sort().to_list() if routes else None
        routes += [replace(route, firms=held_out) for route in fits[-1].screener.routes]
    # A type that some fold could not learn would fall to a fold that had seen the firm.
    targets = set.intersection(*(set(fit.n_fraud) for fit in fits))
    routes = [
        replace(route, scales={t: scale for t, scale in route.scales.items() if t in targets})
        for route in routes
    ]
    labelled = {t: samples if t == FRAUD else samples.of_type(t) for t in sorted(targets)}
    return Fit(
        Screener(as_of, samples.lag, routes),
        segments=[],
        first_year=min(fit.first_year for fit in fits),
        last_year=max(fit.last_year for fit in fits),
        n_train=len(rows),
        n_fraud={t: int(s.revealed(as_of)[rows].sum()) for t, s in labelled.items()},
        validation="grouped_folds",
    )


def _fit(samples: Samples, rows: Rows, plan: Plan, as_of: date) -> Fit:
    data = _training_set(samples, rows, plan, as_of)
    _require_enough(data, samples.dataset, as_of)
    if plan.screening.window == "auto":
        data = data.since(choose_first_year(data, plan.seed))
    elif plan.screening.window != "all":
        # The newest years may be too young for any fraud to be known, and do not count.
        data = data.since(data.target_years[data.y][-1] - plan.screening.window + 1)
        _require_enough(
            data, f"{samples.dataset}, within screening.window,", as_of, "Lengthen the window."
        )

    general = _calibrated(data, plan)
    types = {name: data.of_type(name) for name in data.by_type}
    types = {name: typed for name, typed in types.items() if typed.is_learnable}
    scales = {name: _rescale(general, typed) for name, typed in types.items()}
    routes = [Route(general.estimator_, data.features, FRAUD, {FRAUD: _scale(general), **scales})]

    segments = choose_segments(data, plan.seed) if plan.screening.segments else []
    for segment in filter(lambda segment: segment.has_own_model, segments):
        if segment.kind == "industry":
            target, industry = FRAUD, segment.name
            own = _calibrated(data.take(data.industries == industry), plan)
        else:
            target, industry = segment.name, None
            own = _calibrated(types[target], plan)
        routes.append(Route(own.estimator_, data.features, target, {target: _scale(own)}, industry))

    return Fit(
        Screener(as_of, samples.lag, routes),
        segments,
        first_year=int(data.target_years[0]),
        last_year=int(data.target_years[-1]),
        n_train=len(data.y),
        n_fraud={name: int(part.y.sum()) for name, part in {FRAUD: data, **types}.items()},
    )


def _training_set(samples: Samples, rows: Rows, plan: Plan, as_of: date) -> TrainingSet:
    return TrainingSet.of(samples, rows, as_of, with_amounts=plan.model.name != "blend")


def _require_enough(
    data: TrainingSet,
    where: str,
    as_of: date,
    remedy: str = "Add more years or more labelled cases.",
) -> None:
    if data.is_learnable:
        return
    if len(data.y) and not data.features:
        raise TooFewFraudsError(f"{where} has no feature that varies. Add columns of figures.")
    raise TooFewFraudsError(
        f"{where} has {data.y.sum()} frauds known by {as_of} among {len(data.y)} rows that a fit "
        f"can learn from. Each fit needs {MIN_FRAUDS} frauds at {MIN_FRAUD_FIRMS} or more firms, "
        f"and as many clean rows. {remedy}"
    )


def _calibrated(data: TrainingSet, plan: Plan) -> Calibrated:
    model = Calibrated(make_estimator(plan.model, plan.seed), plan.seed)
    return model.fit(data.X, data.y, data.firms, data.maturity)


def _scale(model: Calibrated) -> Scale:
    return Scale(model.calibrator_, model.threshold_)


def _rescale(general: Calibrated, typed: TrainingSet) -> Scale:
    """The general model's score as the probability of one fraud type."""
    scores = general.held_out_scores_
    held = ~np.isnan(scores)
    return Scale(
        Calibrator.fit(scores, typed.y, typed.maturity), best_f1(typed.y[held], scores[held])
    )
