"""Says before the study starts how many fits it takes, and about how long."""

from collections.abc import Sequence

from fraudml.arrays import Rows
from fraudml.studies.fits import Scores, run_fit
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.search import plan_search
from fraudml.studies.segmented.candidates import PAPERS_WINNER, Budget
from fraudml.studies.segmented.forecasts import CURVE_SHARES
from fraudml.studies.segmented.split import Segment, Split
from fraudml.studies.segmented.windows import plan_draws

# Explaining a fit costs about as much again as making it.
_EXPLAINED = 2


def announce(
    lab: Lab, split: Split, searched: Sequence[Segment], modelled: Sequence[Segment], budget: Budget
) -> None:
    """Time one fit of each search, which the search then reuses, and scale by rows and trees."""
    holdout, candidates = Holdout.of(lab, split.inside, split.outside), budget.candidates()
    searches = [plan_search(lab, c, holdout, budget.search).fits for c in candidates]
    pilots = lab.map("Timing each candidate", run_fit, [fits[0] for fits in searches])
    fits, seconds = 0, 0.0
    for candidate, search, pilot in zip(candidates, searches, pilots, strict=True):
        if not isinstance(pilot, Scores):
            continue
        per_row = (pilot.fit_seconds + pilot.predict_seconds) / len(search[0].train)
        rows = sum(len(fit.train) for fit in search)
        searches_run, tests = 1 + budget.later_years, budget.seeds + budget.later_years
        fits += searches_run * len(search) + tests
        seconds += per_row * (searches_run * rows + tests * _at_most(split.inside, budget.max_rows))
        if candidate.name == PAPERS_WINNER:
            trees = candidate.spec.params["n_estimators"]
            share = min(1, (budget.repeated_trees or trees) / trees)
            draws = [len(plan_draws(lab, split, s, candidate.spec, budget)) for s in searched]
            windows = sum(draws) + budget.later_years * draws[0]
            most = budget.forecast_rows(candidate.name)
            sizes = [_at_most(s.among(split.inside), most) for s in modelled]
            industries = [n for n, s in zip(sizes, modelled, strict=True) if s.kind == "industry"]
            curves = 2 * budget.curve_repeats
            fits += windows + len(sizes) + curves * len(CURVE_SHARES) * len(industries)
            repeated = windows * _at_most(split.inside, budget.window_rows)
            repeated += round(curves * sum(CURVE_SHARES) * sum(industries))
            seconds += per_row * (share * repeated + _EXPLAINED * sum(sizes))
    lab.announce("The whole study, if a forest wins", fits + budget.later_years, seconds)


def _at_most(rows: Rows, most: int | None) -> int:
    return min(len(rows), most or len(rows))
