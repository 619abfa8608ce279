"""The default model against the papers' methods and FLAML, out of time, on the same rows.

    python -m benchmarks.accuracy FOLDER

Each rival is fitted on the rows and labels that the default's own fit of that year could use.
"""

import argparse
import tempfile
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from flaml import AutoML
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table, timed
from fraudml import api
from fraudml.evaluation.intervals import Estimate, paired_difference
from fraudml.evaluation.metrics import auroc, ranking_metrics, top_count
from fraudml.evaluation.splits import Split, later_years
from fraudml.home import Home
from fraudml.models.preprocessing import Preprocessor
from fraudml.models.registry import make_estimator
from fraudml.samples import Samples
from fraudml.screening.fitting import fit_as_of
from fraudml.screening.plan import Plan
from fraudml.settings import ModelSpec
from fraudml.warehouse.marts import load_datasets, load_samples
from fraudml.warehouse.reading import published

Rival = Callable[[pd.DataFrame, np.ndarray, int, float], Any]
"""Fits on features and labels, given a seed and a budget in seconds."""

VOTE = ModelSpec(
    name="soft_vote",
    balance="smote",
    recipe="voting",
    members=(
        ModelSpec(name="logistic", params={"C": 50}),
        ModelSpec(name="xgboost", params={"max_depth": 7, "learning_rate": 0.5, "gamma": 0.05}),
    ),
)


def segmented_forest(X: pd.DataFrame, y: np.ndarray, seed: int, _: float) -> Any:
    forest = RandomForestClassifier(1000, max_depth=25, max_features=15, random_state=seed)
    return make_pipeline(Preprocessor("standard"), forest).fit(X, y)


def voting_vote(X: pd.DataFrame, y: np.ndarray, seed: int, _: float) -> Any:
    return make_estimator(VOTE, seed).fit(X, y)


def flaml(X: pd.DataFrame, y: np.ndarray, seed: int, budget: float) -> Any:
    search = AutoML()
    search.fit(
        X, y, task="classification", metric="roc_auc", time_budget=budget, seed=seed, n_jobs=1,
        eval_method="cv", verbose=0,
    )  # fmt: skip
    return search


RIVALS: dict[str, tuple[Rival, bool]] = {
    "segmented paper's forest, raw columns": (segmented_forest, True),
    "voting paper's vote, raw columns": (voting_vote, True),
    "FLAML, raw columns": (flaml, True),
    "FLAML, our features": (flaml, False),
}


def score_year(samples: Samples, split: Split, seed: int) -> pl.DataFrame:
    ours = timed(lambda: fit_as_of(samples, Plan(seed=seed), split.as_of))
    scored = ours.result.screener.score(samples.take(split.test)).filter(target="fraud")
    scores = {"default": scored["probability"].to_numpy()}
    # Raw columns are the inputs that every file has.
    filled = np.isnan(samples.X[split.train]).mean(axis=0) < 0.1
    raw = samples.catalog["is_input"].to_numpy() & filled
    for name, (rival, takes_raw) in RIVALS.items():
        # FLAML imputes only what comes as a data frame.
        X = pd.DataFrame(samples.X[:, raw] if takes_raw else samples.X).add_prefix("x")
        model = rival(X.iloc[split.train], split.train_labels.astype(int), seed, 10 * ours.wall)
        scores[name] = model.predict_proba(X.iloc[split.test])[:, 1].astype(float)
    keys = samples.keys[split.test].select("firm_id", "target_year")
    return keys.with_columns(**scores, is_fraud=split.test_labels, seconds=ours.wall)


def caught(year: pl.DataFrame, name: str) -> float:
    precision = ranking_metrics(year["is_fraud"], year[name])["precision_at_5"]
    return precision * top_count(len(year), 5).item()


def shown(estimate: Estimate, digits: int) -> str:
    return "{:+.{d}f} ({:+.{d}f} to {:+.{d}f})".format(*estimate[:3], d=digits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as warehouse:
        api.build(options.folder, warehouse=warehouse)
        with published(Home.locate(warehouse)) as db:
            samples = load_samples(db, load_datasets(db)[0].dataset)

    splits = later_years(samples, date.today(), Plan().screening.backtest_years)
    with threadpool_limits(1):
        fit_as_of(samples, Plan(), splits[0].as_of)  # Loads the compiled kernels.
        years = [score_year(samples, s, seed) for seed in range(options.seeds) for s in splits]
    # Each seed is one more copy of the years, so that firms are resampled across all of them.
    rows = pl.concat(year.with_columns(target_year=index) for index, year in enumerate(years))
    table = []
    for name in ["default", *RIVALS]:
        lead = paired_difference(rows, "default", name)
        extra = Estimate(
            *np.divide(paired_difference(rows, "default", name, "caught_at_5"), options.seeds)
        )
        table.append(
            (
                name,
                np.mean([auroc(year["is_fraud"], year[name]) for year in years]).item(),
                sum(caught(year, name) for year in years) / options.seeds,
                *(["", ""] if name == "default" else [shown(lead, 3), shown(extra, 1)]),
            )
        )
    print_table(
        f"{rows['is_fraud'].sum() // options.seeds} frauds in {len(splits)} years, mean of "
        f"{options.seeds} seeds; the default took {rows['seconds'].mean():.1f} s a fit",
        ["model", "AUROC", "caught in top 5%", "default's lead in AUROC", "in frauds caught"],
        table,
    )


if __name__ == "__main__":
    main()
