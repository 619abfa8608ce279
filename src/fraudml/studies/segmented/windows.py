"""Stage 2: how many of the latest years to train on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from fraudml.arrays import Rows
from fraudml.evaluation.intervals import auroc_gain
from fraudml.evaluation.splits import can_learn
from fraudml.samples import Samples
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import judge
from fraudml.studies.fits import Fit, fraud_scores
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.ranking import average_ranks, best_first
from fraudml.studies.segmented.candidates import METRICS, Budget
from fraudml.studies.segmented.learning import (
    learn,
    weighted_if_rare,
    with_fewer_trees,
)
from fraudml.studies.segmented.split import MIN_TEST_FRAUDS, Segment, Split, target_years


@dataclass(frozen=True)
class Draw:
    """One repeat of one window: `size` of the training rows, evenly by year."""

    spec: ModelSpec
    seed: int
    pool: Holdout
    first_year: int
    size: int

    def fit(self, samples: Samples) -> Fit:
        years = samples.keys["target_year"].to_numpy()[self.pool.train]
        drawn = draw_evenly(years, self.first_year, self.size, self.seed)
        rows, labels = self.pool.train[drawn], self.pool.train_labels[drawn]
        return Fit(self.spec, self.seed, rows, labels, self.pool.test)


@dataclass(frozen=True)
class Judged:
    n_train: int
    accuracy: float
    auroc: float
    f1: float
    auprc: float
    standard_error: float
    """That of the AUROC, from the out-sample's firms being a sample."""


@dataclass(frozen=True)
class Windows:
    ranking: pl.DataFrame
    """One row per first year, the longest window first."""
    best: int
    adopted: int
    """Both are first years."""


def draw_evenly(years: np.ndarray, first_year: int, size: int, seed: int) -> Rows:
    """Positions of an equal share of `size` from each year, or of all that a year has.

    With one seed a shorter window keeps the rows of a longer one, and adds to them.
    """
    wanted = np.unique(years[years >= first_year])
    shares = np.diff(np.linspace(0, size, len(wanted) + 1).round().astype(int))
    drawn = [
        np.random.default_rng([seed, year]).permutation(np.flatnonzero(years == year))[:share]
        for year, share in zip(wanted, shares, strict=True)
    ]
    return np.sort(np.concatenate(drawn))


def try_window(samples: Samples, draw: Draw) -> Judged:
    fit, labels = draw.fit(samples), draw.pool.test_labels
    learned = learn(samples, fit)
    scores = fraud_scores(learned.model, fit.inputs(samples, fit.test))
    over_chance = auroc_gain(labels, scores, np.zeros(len(scores)), samples.firm_codes[fit.test])
    metrics = judge(labels, scores, learned.threshold)
    ranked_by = {name: metrics[name] for name in METRICS}
    return Judged(len(fit.train), standard_error=float(over_chance.standard_error), **ranked_by)


def plan_draws(
    lab: Lab, split: Split, segment: Segment, spec: ModelSpec, budget: Budget
) -> list[Draw]:
    """Every repeat of every window, if there are windows to compare and frauds to judge by."""
    train, test = segment.among(split.inside), segment.among(split.outside)
    pool = Holdout(train, segment.y[train], test, segment.y[test])
    years, firms = target_years(lab)[train], lab.samples.firm_codes[train]
    firsts = [
        first
        for first in np.unique(years)[:-1].tolist()
        if can_learn(pool.train_labels[years >= first], firms[years >= first])
    ]
    if len(firsts) < 2 or not MIN_TEST_FRAUDS <= pool.test_labels.sum() < len(test):
        return []
    spec = with_fewer_trees(spec, budget.repeated_trees)
    if segment.kind == "fraud type":
        spec = weighted_if_rare(spec, pool.train_labels)
    return [
        Draw(spec, lab.seed + repeat, pool, first, budget.window_rows)
        for first in firsts
        for repeat in range(budget.window_repeats)
    ]


def search_windows(
    lab: Lab, title: str, split: Split, segments: Sequence[Segment], spec: ModelSpec, budget: Budget
) -> dict[str, Windows]:
    """By segment name, for those that can be searched. A draw without frauds is left out."""
    draws = [(s.name, draw) for s in segments for draw in plan_draws(lab, split, s, spec, budget)]
    results = lab.map(title, try_window, [draw for _, draw in draws])
    runs: dict[str, list[dict[str, float]]] = {}
    for (name, draw), result in zip(draws, results, strict=True):
        if isinstance(result, Judged):
            runs.setdefault(name, []).append({"first_year": draw.first_year, **asdict(result)})
    return {name: choose_window(_summarise(pl.DataFrame(own))) for name, own in runs.items()}


def _summarise(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.group_by("first_year", maintain_order=True).agg(
        pl.len().alias("repeats"),
        pl.col("n_train").max(),
        pl.col(*METRICS, "standard_error").mean(),
        pl.col(METRICS).std().name.suffix("_sd"),
    )


def choose_window(means: pl.DataFrame) -> Windows:
    """The best average rank, and the longest window whose AUROC is within a standard error."""
    ranking = average_ranks(means, METRICS).sort("first_year")
    best = best_first(ranking).row(0, named=True)
    close = ranking.filter(pl.col("auroc") >= best["auroc"] - best["standard_error"])
    return Windows(ranking, best["first_year"], close["first_year"][0])
