"""A study's models under the time rules, to set beside the paper's own split."""

from collections.abc import Callable, Sequence

from fraudml.evaluation.splits import Split, later_years
from fraudml.studies.comparison import Comparison, compare
from fraudml.studies.holdouts import Holdout, firm_folds
from fraudml.studies.lab import Lab
from fraudml.studies.scored import Scored
from fraudml.studies.search import Candidate, Search


def honest_holdouts(lab: Lab, years: int) -> tuple[str, dict[str, Holdout]]:
    """The validation's name and its holdouts by title: later years, else folds of whole firms."""
    if splits := _most_telling(lab, years):
        return "later_years", {
            f"Out of time, {split.feature_year + lab.samples.lag}": Holdout(
                split.train, split.train_labels, split.test, split.test_labels, split.as_of
            )
            for split in splits
        }
    rows = lab.rows
    folds = firm_folds(lab.samples, rows, lab.y[rows], lab.pick(3, 3, 5), lab.seed)
    return "grouped_folds", {
        f"Held-out firms, fold {number}": Holdout.of(lab, rows[train], rows[test])
        for number, (train, test) in enumerate(folds, start=1)
    }


def _most_telling(lab: Lab, years: int) -> list[Split]:
    """The latest mature years, and after them the oldest of the others.

    The newest years hold a handful of known frauds, and many unknown ones among the clean firms.
    """
    splits = later_years(lab.samples, lab.as_of)
    lag = lab.samples.lag
    n_mature = sum(split.feature_year + lag not in lab.immature_years for split in splits)
    return splits[max(n_mature - years, 0) :][:years]


def across_time(
    lab: Lab, contest: Callable[[str, Holdout], Comparison], years: int = 2
) -> list[Scored]:
    """Hold `contest(title, holdout)` once for each tested year, and join each model's years."""
    validation, holdouts = honest_holdouts(lab, years)
    by_model: dict[str, list[Scored]] = {}
    for title, holdout in holdouts.items():
        for scored in contest(title, holdout).scored(lab, validation):
            by_model.setdefault(scored.name, []).append(scored)
    # A model that failed in one year would be compared on other rows than the rest.
    return [Scored.joined(own) for own in by_model.values() if len(own) == len(holdouts)]


def out_of_time(
    lab: Lab, candidates: Sequence[Candidate], search: Search, years: int = 2
) -> list[Scored]:
    """Parameters, threshold and calibration are chosen again inside each year's training rows."""
    return across_time(lab, lambda title, at: compare(lab, title, candidates, at, search), years)
