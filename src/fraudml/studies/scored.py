"""A model's predictions for held-out rows: what a study stores and reports metrics for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from fraudml.arrays import Mask, Values
from fraudml.settings import ModelSpec
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab

PAPER_SPLIT = "paper_split"


@dataclass(frozen=True)
class Training:
    first_train_year: int
    last_train_year: int
    n_train: int
    n_fraud: int


@dataclass(frozen=True)
class Scored:
    name: str
    spec: ModelSpec
    target: str
    validation: str
    """`paper_split`, or under the time rules `later_years` or `grouped_folds`."""
    lag: int
    training: Training
    predictions: pl.DataFrame
    is_headline: bool = True
    """Whether the report's first table has it."""

    @classmethod
    def of(
        cls,
        lab: Lab,
        name: str,
        spec: ModelSpec,
        holdout: Holdout,
        scores: Values,
        *,
        validation: str = PAPER_SPLIT,
        target: str = "fraud",
        probability: Values | None = None,
        flagged: Mask | None = None,
        low: Values | None = None,
        high: Values | None = None,
    ) -> Self:
        """Give a `probability` only where the scores were calibrated on held-out firms."""
        keys = lab.samples.keys
        optional = {"probability": probability, "flagged": flagged, "low": low, "high": high}
        predictions = keys[holdout.test].with_columns(
            as_of=pl.lit(holdout.as_of or lab.as_of),
            is_fraud=pl.Series(holdout.test_labels, dtype=pl.Boolean),
            score=pl.Series(scores, dtype=pl.Float64),
            **{name: pl.Series(values) for name, values in optional.items() if values is not None},
        )
        years = keys["target_year"].to_numpy()[holdout.train]
        frauds = int(holdout.train_labels.sum())
        training = Training(int(years.min()), int(years.max()), len(years), frauds)
        return cls(name, spec, target, validation, lab.samples.lag, training, predictions)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One model's years or folds together, described by the last of its fits."""
        return replace(parts[-1], predictions=pl.concat(part.predictions for part in parts))
