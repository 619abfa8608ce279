"""Grid search on AUROC, over folds that keep each firm whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from fraudml.arrays import Mask, Rows, Values
from fraudml.evaluation.metrics import auroc
from fraudml.settings import ModelSpec
from fraudml.studies.executors import Failure
from fraudml.studies.fits import Fit, Scores, run_fit
from fraudml.studies.holdouts import Holdout, firm_folds
from fraudml.studies.lab import Lab


@dataclass(frozen=True)
class Candidate:
    name: str
    spec: ModelSpec
    """Its parameters are always among those tried."""
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    columns: Rows | None = None
    max_rows: int | None = None
    """The most rows that it trains on, for an estimator that cannot afford them all."""


@dataclass(frozen=True)
class Search:
    folds: int = 5
    points: int | None = None
    """How many settings of each grid to try, drawn at random. None tries them all."""
    max_rows: int | None = None
    """The most rows that the folds are drawn from."""

    def specs(self, candidate: Candidate, seed: int) -> list[ModelSpec]:
        own = candidate.spec.params
        grid = [own | point for point in ParameterGrid(dict(candidate.grid))]
        shuffled = [grid[at] for at in np.random.default_rng(seed).permutation(len(grid))]
        tried = [own, *(params for params in shuffled if params != own)][: self.points]
        return [candidate.spec.model_copy(update={"params": params}) for params in tried]

    def rows_for(self, candidate: Candidate) -> int | None:
        return min(filter(None, (self.max_rows, candidate.max_rows)), default=None)


@dataclass(frozen=True)
class Tuned:
    """A candidate's best setting, with the out-of-fold scores that it gave."""

    spec: ModelSpec
    cv_auroc: float
    scores: Values
    rows: Rows
    labels: Mask
    settings_tried: int


@dataclass(frozen=True)
class Plan:
    specs: list[ModelSpec]
    fits: list[Fit]
    fold_labels: list[Mask]


def tune(
    lab: Lab, title: str, candidates: Sequence[Candidate], holdout: Holdout, search: Search
) -> dict[str, Tuned | Failure]:
    """Search on the training rows. A candidate fails only if all its settings do."""
    plans = {
        candidate.name: plan_search(lab, candidate, holdout, search) for candidate in candidates
    }
    results = iter(lab.map(title, run_fit, [fit for plan in plans.values() for fit in plan.fits]))
    return {name: _best(p, list(islice(results, len(p.fits)))) for name, p in plans.items()}


def plan_search(lab: Lab, candidate: Candidate, holdout: Holdout, search: Search) -> Plan:
    kept = holdout.capped(search.rows_for(candidate), lab.seed)
    rows, labels = kept.train, kept.train_labels
    folds = firm_folds(lab.samples, rows, labels, search.folds, lab.seed)
    parts = [(rows[train], labels[train], rows[test]) for train, test in folds]
    specs = search.specs(candidate, lab.seed)
    fits = [Fit(spec, lab.seed, *part, candidate.columns) for spec in specs for part in parts]
    return Plan(specs, fits, [labels[test] for _, test in folds])


def _best(plan: Plan, results: Sequence[Scores | Failure]) -> Tuned | Failure:
    n_folds = len(plan.fold_labels)
    rows = np.concatenate([fit.test for fit in plan.fits[:n_folds]])
    labels = np.concatenate(plan.fold_labels)
    settings = []
    for at, spec in enumerate(plan.specs):
        folds = results[at * n_folds : (at + 1) * n_folds]
        scores = [fold.scores for fold in folds if isinstance(fold, Scores)]
        if len(scores) == n_folds:
            mean = float(np.mean(list(map(auroc, plan.fold_labels, scores))))
            held_out = np.concatenate(scores)
            settings.append(Tuned(spec, mean, held_out, rows, labels, len(plan.specs)))
    if not settings:
        return next(result for result in results if isinstance(result, Failure))
    return max(settings, key=lambda tuned: tuned.cv_auroc)
