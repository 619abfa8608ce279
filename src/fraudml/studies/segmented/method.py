"""The paper's three stages, and the same choices made again under the time rules."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fraudml.report.firm import INDUSTRY_SCHEMES
from fraudml.studies.executors import Failure
from fraudml.studies.fits import Fit
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab, succeeded
from fraudml.studies.out_of_time import honest_holdouts
from fraudml.studies.scored import Scored
from fraudml.studies.segmented import sections
from fraudml.studies.segmented.candidates import PAPER, PAPERS_WINNER, QUICK, STANDARD, Budget
from fraudml.studies.segmented.departures import departures
from fraudml.studies.segmented.estimate import announce
from fraudml.studies.segmented.feature_section import feature_section
from fraudml.studies.segmented.forecasts import (
    Explaining,
    Model,
    as_scored,
    contests,
    forecast,
    forecast_and_explain,
    learning_curves,
)
from fraudml.studies.segmented.learning import weighted_if_rare
from fraudml.studies.segmented.selection import Selection, select_model
from fraudml.studies.segmented.split import (
    GENERAL,
    Segment,
    Split,
    general,
    segments,
    split_firms,
    target_years,
    three_samples,
    why_skipped,
)
from fraudml.studies.segmented.windows import Windows, search_windows
from fraudml.studies.study import Findings, Source, Winner

_GENERAL_MODEL = "General model"


def load(source: Source) -> dict[str, str]:
    """The names of the fraud types and industries, by code."""
    label = f"label_{source.settings.report.language}"
    query = f"""
        select fraud_type, {label} from marts.fraud_types
        union all
        select industry, {label} from reference.industries where scheme = ?
    """
    return dict(source.db.rows(query, [INDUSTRY_SCHEMES.get(source.dataset)]))


def run(lab: Lab, names: Mapping[str, str]) -> Findings:
    budget = lab.pick(QUICK, STANDARD, PAPER)
    split = three_samples(lab)
    parts = segments(lab, names)
    skipped = {s.name: reason for s in parts if (reason := why_skipped(lab, split, s))}
    modelled = [general(lab), *(s for s in parts if s.name not in skipped)]
    searched = _with_own_window(modelled, split)
    announce(lab, split, searched, modelled, budget)

    selection = select_model(lab, "Stage 1", split, budget)

    repeated = selection.stand_in_spec
    windows = search_windows(lab, "Stage 2: windows", split, searched, repeated, budget)

    (everyone, *own), failed = _fit_segments(lab, split, modelled, selection, windows, budget)
    results = contests(lab, everyone, own)
    industries = [model for model in own if model.segment.kind == "industry"]
    curves = learning_curves(lab, repeated, everyone, industries, budget)

    later, choices = _under_time_rules(lab, budget)

    stages = (
        sections.samples(lab, split, parts, skipped | failed),
        sections.candidates(selection),
        sections.windows(lab, split, searched, windows),
        sections.forecasts(lab, everyone, results, curves),
        feature_section(lab, [everyone, *own], results),
        sections.time_rules(choices),
    )
    return Findings(
        summary=[sentence for stage in stages for sentence in stage.summary],
        sections=[stage.section for stage in stages],
        departures=departures(lab, split, budget),
        scored=[*(_scored(lab, model) for model in (everyone, *own)), *later],
        winner=Winner(selection.spec, _years_adopted(lab, split, windows.get(GENERAL)) or "all"),
    )


def _with_own_window(modelled: Sequence[Segment], split: Split) -> list[Segment]:
    """The general model, each fraud type and the largest industry."""
    industries = [segment for segment in modelled if segment.kind == "industry"]
    industries.sort(key=lambda segment: -len(segment.among(split.inside)))
    return [segment for segment in modelled if segment.kind != "industry"] + industries[:1]


def _fit_segments(
    lab: Lab,
    split: Split,
    modelled: Sequence[Segment],
    selection: Selection,
    windows: Mapping[str, Windows],
    budget: Budget,
) -> tuple[list[Model], dict[str, str]]:
    """Each model on the in-sample rows of its window, and the reasons of those that failed."""
    spec, plans = selection.spec, []
    for segment in modelled:
        train, test = segment.among(split.inside), segment.among(split.post)
        rare = segment.kind == "fraud type"
        own_spec = weighted_if_rare(spec, segment.y[train]) if rare else spec
        holdout = _within(
            lab, Holdout(train, segment.y[train], test, segment.y[test]), windows.get(segment.name)
        )
        plans.append(
            (segment, own_spec, holdout.capped(budget.forecast_rows(selection.best), lab.seed))
        )
    jobs = [
        Explaining(Fit(own, lab.seed, h.train, h.train_labels, h.test), budget.explained_rows)
        for _, own, h in plans
    ]
    results = lab.map("Stage 3: models and SHAP", forecast_and_explain, jobs)
    succeeded(results[:1])
    models, failed = [], {}
    for plan, result in zip(plans, results, strict=True):
        if isinstance(result, Failure):
            failed[plan[0].name] = f"its fit failed: {result.reason}"
        else:
            models.append(Model(*plan, result))
    return models, failed


def _within(lab: Lab, holdout: Holdout, window: Windows | None) -> Holdout:
    if window is None:
        return holdout
    return holdout.trained_on(np.flatnonzero(target_years(lab)[holdout.train] >= window.adopted))


def _under_time_rules(lab: Lab, budget: Budget) -> tuple[list[Scored], list[sections.Choice]]:
    """Stages 1 and 2 for the general model, redone on what each tested year's date knew."""
    validation, holdouts = honest_holdouts(lab, budget.later_years)
    parts, choices = [], []
    for title, holdout in holdouts.items():
        then = replace(lab, as_of=holdout.as_of or lab.as_of)
        # With too few announced frauds to hold any out, the paper's own winner stands.
        name, spec = next((c.name, c.spec) for c in budget.candidates() if c.name == PAPERS_WINNER)
        if split := split_firms(then, holdout.train, holdout.test):
            selection = select_model(then, title, split, replace(budget, seeds=1))
            name, spec, repeated = selection.best, selection.spec, selection.stand_in_spec
            step = f"{title}: windows"
            found = search_windows(then, step, split, [general(then)], repeated, budget)
            holdout = _within(lab, holdout, found.get(GENERAL))
        holdout = holdout.capped(budget.forecast_rows(name), lab.seed)
        fit = Fit(spec, lab.seed, holdout.train, holdout.train_labels, holdout.test)
        (result,) = succeeded(lab.map(f"{title}: forecast", forecast, [fit]))
        parts.append(as_scored(lab, _GENERAL_MODEL, spec, holdout, result, validation=validation))
        choices.append(sections.Choice(title, name, split is not None, parts[-1].training))
    return [Scored.joined(parts)], choices


def _scored(lab: Lab, model: Model) -> Scored:
    segment = model.segment
    name = _GENERAL_MODEL if segment.name == GENERAL else f"Model of {segment.kind} {segment.name}"
    target = segment.code if segment.kind == "fraud type" else "fraud"
    scored = as_scored(lab, name, model.spec, model.holdout, model.result, target=target)
    return replace(scored, is_headline=segment.name == GENERAL)


def _years_adopted(lab: Lab, split: Split, window: Windows | None) -> int | None:
    """The window's length, or None where it is all the years that there are."""
    years = np.unique(target_years(lab)[split.inside])
    if window is None or window.adopted == years[0]:
        return None
    return int(years[-1]) - window.adopted + 1
