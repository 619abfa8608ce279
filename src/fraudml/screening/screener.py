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
                    "flagged": scores[chosen] >= scale.threshold,
                }
                parts.append(
                    pl.DataFrame(part).with_columns(
                        target=pl.lit(target), trained_on=pl.lit(route.target)
                    )
                )
        return pl.concat(parts).sort(pl.col("target") != FRAUD, "target", "row")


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
