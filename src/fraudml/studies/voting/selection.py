"""The voting study's choice of features, and what it reports about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.stats import pointbiserialr

from fraudml.arrays import Mask, Matrix, Rows, Values, gather
from fraudml.models.preprocessing import Preprocessor
from fraudml.models.selection import VOTERS, FeatureVote
from fraudml.report.paper import Section, Table
from fraudml.samples import Samples
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab, succeeded

RECIPE = "voting"
_HIGH_VIF = 10


@dataclass(frozen=True)
class Poll:
    rows: Rows
    labels: Mask
    seed: int


@dataclass(frozen=True)
class Selection:
    standing: Rows
    """The inputs that were full enough to be voted on."""
    ballots: Mask
    """Voters by `standing`."""
    kept: Rows


def poll(samples: Samples, job: Poll) -> Selection:
    recipe = Preprocessor(RECIPE)
    prepared = recipe.fit_transform(samples.X[job.rows])
    vote = FeatureVote(random_state=job.seed).fit(prepared, job.labels.astype(np.int64))
    return Selection(recipe.sources_, vote.ballots_, recipe.sources_[vote.sources_])


def select(lab: Lab, title: str, holdouts: Sequence[Holdout]) -> list[Selection]:
    """One vote on each holdout's training rows."""
    polls = [Poll(holdout.train, holdout.train_labels, lab.seed) for holdout in holdouts]
    return succeeded(lab.map(f"{title}: feature vote", poll, polls))


def variance_inflation(X: Matrix) -> Values:
    """1 / (1 - R²) of each column on the others: enormous where they determine it."""
    centred = X - X.mean(axis=0, dtype=np.float64)
    factors = []
    for j, column in enumerate(centred.T):
        others = np.delete(centred, j, axis=1)
        residual = column - others @ np.linalg.lstsq(others, column)[0]
        with np.errstate(divide="ignore", invalid="ignore"):
            factors.append((column @ column) / (residual @ residual))
    return np.array(factors)


def selection_section(lab: Lab, holdout: Holdout, selection: Selection) -> Section:
    ballots = (
        lab.samples.catalog[selection.standing]
        .select("feature", label=f"label_{lab.language}", category="category")
        .with_columns(
            **dict(zip(VOTERS, selection.ballots, strict=True)),
            votes=selection.ballots.sum(axis=0),
            kept=np.isin(selection.standing, selection.kept),
        )
    )
    X = Preprocessor(RECIPE).fit_transform(gather(lab.samples.X, holdout.train, selection.kept))
    r, p_value = np.transpose([pointbiserialr(holdout.train_labels, column) for column in X.T])
    inflation = variance_inflation(X)
    kept = (
        ballots.filter("kept")
        .select("feature", "label", "category", "votes")
        .with_columns(r=r, p_value=p_value, vif=inflation)
    )
    inputs, standing = len(lab.samples.features), len(selection.standing)
    return Section(
        "Features chosen by five voters",
        [
            f"Of {inputs:,} features, {standing:,} are at most 70% missing in the training rows. "
            f"Each of five models named its top quarter, and the {kept.height} with at least "
            f"{kept['votes'].min()!s} votes were kept. Of those, {(inflation > _HIGH_VIF).sum()} "
            f"have a variance inflation factor above {_HIGH_VIF}.",
            Table(
                "features",
                "The chosen features",
                kept.sort("votes", pl.col("r").abs(), descending=True, maintain_order=True),
                "Training rows only. These features were chosen for predicting the same labels, "
                "so their p-values overstate the evidence.",
                {"r": "Point-biserial r"},
            ),
            Table(
                "ballots",
                "Every voter's ballot",
                ballots.sort("votes", descending=True, maintain_order=True),
                headings={"gbdt": "GBDT", "xgboost": "XGBoost"},
                shown=False,
            ),
        ],
    )
