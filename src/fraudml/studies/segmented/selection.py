"""Stage 1: the candidate with the best average rank on the out-sample."""

from dataclasses import dataclass

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import Comparison, compare
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.ranking import average_ranks, best_first
from fraudml.studies.segmented.candidates import METRICS, Budget
from fraudml.studies.segmented.split import Split


@dataclass(frozen=True)
class Selection:
    comparison: Comparison
    ranking: pl.DataFrame
    """One row per candidate that could be fitted, the best first."""
    stand_in: str
    """The best of those that the effort can afford to fit many times. Often the best itself."""

    @property
    def best(self) -> str:
        return self.ranking["model"][0]

    @property
    def spec(self) -> ModelSpec:
        return self.comparison.tuned[self.best].spec

    @property
    def stand_in_spec(self) -> ModelSpec:
        return self.comparison.tuned[self.stand_in].spec


def rank_models(runs: pl.DataFrame) -> pl.DataFrame:
    means = runs.group_by("model", maintain_order=True).agg(pl.col(METRICS).mean())
    return best_first(average_ranks(means, METRICS))


def select_model(lab: Lab, title: str, split: Split, budget: Budget) -> Selection:
    holdout = Holdout.of(lab, split.inside, split.outside)
    comparison = compare(lab, title, budget.candidates(), holdout, budget.search, budget.seeds)
    ranking = rank_models(comparison.metrics())
    stand_in = next((name for name in ranking["model"] if name in budget.repeatable), None)
    if stand_in is None:
        name = budget.repeatable[0]
        raise FraudmlError(f"No model is left for stage 2. {name}: {comparison.failed[name]}")
    return Selection(comparison, ranking, stand_in)
