"""A fitted model, as it is stored, and how it scores firms."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from fraudml.arrays import Matrix, Rows, gather
from fraudml.evaluation.calibration import Calibrator
from fraudml.models.calibrated import ranking_score
from fraudml.samples import Samples, last_due_year
from fraudml.screening.training import FRAUD


@dataclass(frozen=True)
class Scale:
    """How an estimator's score becomes a probability and a decision, for one target."""

    calibrator: Calibrator
    threshold: float

    @property
    def cutoff(self) -> float:
        """The probability from which F1 and accuracy count a firm as flagged."""
        return self.calibrator([self.threshold]).item()


@dataclass(frozen=True)
class Route:
    """One estimator, the firms that it scores and the targets that it answers for."""

    estimator: Any
    features: list[str]
    target: str
    """The target that it was trained on."""
    scales: dict[str, Scale]
    industry: str | None = None
    """Set where it scores one industry only."""
    firms: list[str] | None = None
    """Set where it scores only these firms, because other routes were trained on them."""

    @property
    def scorer(self) -> str:
        """Tells it from the other routes that score the same firm."""
        return self.target if self.industry is None else f"industry-{self.industry}"


@dataclass(frozen=True)
class Screener:
    """For each target, a firm is scored by the last route that takes it."""

    as_of: date
    lag: int
    routes: list[Route]

    def assignments(self, keys: pl.DataFrame) -> Iterator[tuple[Route, dict[str, Rows]]]:
        """Each route in use, with the rows that it scores for each target."""
        taken: dict[str, np.ndarray] = {}
        for route in reversed(self.routes):
            fits = np.ones(len(keys), dtype=bool)
            if route.industry is not None:
                fits &= keys["industry"].eq_missing(route.industry).to_numpy()
            if route.firms is not None:
                fits &= keys["firm_id"].is_in(route.firms).to_numpy()
            rows = {}
            for target in route.scales:
                done = taken.setdefault(target, np.zeros(len(keys), dtype=bool))
                if (fits & ~done).any():
                    rows[target] = np.flatnonzero(fits & ~done)
                done |= fits
            if rows:
                yield route, rows

    def score(self, firms: Samples) -> pl.DataFrame:
        """One row per target and row of `firms`, whose position is in `row`."""
        parts = []
        for route, by_target in self.assignments(firms.keys):
            rows = np.unique(np.concatenate(list(by_target.values())))
            scores = np.full(len(firms.keys), np.nan)
            scores[rows] = ranking_score(route.estimator, inputs(firms, rows, route.features))
            for target, chosen in by_target.items():
                scale = route.scales[target]
                part = {
                    "row": chosen,
                    "score": scores[chosen],
                    "probability": scale.calibrator(scores[chosen]),
                    "cutoff": scale.cutoff,
                }
                about = {"target": target, "scorer": route.scorer, "is_own": target == route.target}
                parts.append(pl.DataFrame(part | about))
        return (
            _coherent(pl.concat(parts).sort(pl.col("target") != FRAUD, "target", "row"))
            .with_columns(flagged=pl.col("probability") >= pl.col("cutoff"))
            .drop("cutoff", "is_own")
        )


def _coherent(scored: pl.DataFrame) -> pl.DataFrame:
    """No type of fraud is likelier than any fraud.

    A type's own model has beaten the general one on that type. Where it gives more, it gives the
    firm's general probability and reasons too. A type that only rescales a score is capped.
    """
    probability, is_general = pl.col("probability"), pl.col("target") == FRAUD
    highest = pl.when("is_own").then(probability).arg_max()

    def from_highest(column: str) -> pl.Expr:
        return pl.col(column).get(highest).over("row")

    return scored.with_columns(
        *(
            pl.when(is_general).then(from_highest(c)).otherwise(c).alias(c)
            for c in ("score", "scorer")
        ),
        probability=pl.when(is_general | (probability > from_highest("probability")))
        .then(from_highest("probability"))
        .otherwise(probability),
    )


def inputs(firms: Samples, rows: Rows, features: list[str]) -> Matrix:
    """The named features of some rows. One that the warehouse no longer has is missing."""
    position = {name: index for index, name in enumerate(firms.features)}
    columns = np.array([position.get(name, -1) for name in features])
    X = gather(firms.X, rows, columns)
    X[:, columns < 0] = np.nan
    return X


def newest_year(samples: Samples, as_of: date) -> int | None:
    """The newest fiscal year in the data that was due by a date."""
    due = (pl.col("known_on") <= as_of) & (pl.col("feature_year") <= last_due_year(as_of))
    return samples.keys.filter(due).select(pl.col("feature_year").max()).item()
