"""Scores the current reports and explains each score."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from fraudml.arrays import Rows
from fraudml.errors import FraudmlError
from fraudml.explain import shap_values
from fraudml.explain.reasons import Standing, reasons, top_reasons
from fraudml.models.compiled import spans
from fraudml.samples import Samples, last_due_year
from fraudml.screening.backtest import ranked
from fraudml.screening.screener import Route, Screener, inputs, newest_year
from fraudml.screening.workers import side_by_side

_BACKGROUND_ROWS = 2000
_FIRMS_AT_ONCE = 2048
_MAX_WORKERS = 16


@dataclass(frozen=True)
class Watchlist:
    firms: Samples
    predictions: pl.DataFrame
    contributions: pl.DataFrame
    """Keyed by `firm_id` and `scorer`, which names the route that gave the score."""


def reports_to_score(samples: Samples, as_of: date) -> Samples:
    """Each firm's latest report known on a date, if it is for the newest due year or later."""
    year = newest_year(samples, as_of)
    if year is None:
        raise FraudmlError(
            f"{samples.dataset} has no annual report that was due by {as_of}. Choose a later date."
        )
    known = pl.when(pl.col("known_on") <= as_of).then("feature_year")
    firms = samples.take(samples.where((known == known.max().over("firm_id")) & (known >= year)))
    # Positions among peers count everyone who files by 30 April, so before then they are unknown.
    early = firms.where(pl.col("feature_year") > last_due_year(as_of))
    firms.X[np.ix_(early, (firms.catalog["kind"] == "peer").to_numpy())] = 0.5
    return firms


def without_new_report(samples: Samples, firms: Samples, as_of: date) -> list[str]:
    """The firms that reported for the year before the scored one, and are not among `firms`."""
    last_year = pl.col("feature_year") + 1 == firms.keys["feature_year"].min()
    reported = samples.keys.filter(last_year, pl.col("known_on") <= as_of)
    return reported.join(firms.keys, on="firm_id", how="anti")["firm_id"].sort().to_list()


def make_watchlist(screener: Screener, samples: Samples, as_of: date) -> Watchlist:
    firms = reports_to_score(samples, as_of)
    with threadpool_limits(1, user_api="blas"):
        scored = ranked(screener.score(firms))
    parts = _contributions(screener, firms)
    by = ("scorer", "firm_id")
    known = samples.labels.filter(pl.col("revealed_on") <= as_of).group_by("firm_id").len()
    known_frauds = pl.col("firm_id").replace_strict(known["firm_id"], known["len"], default=0)
    keys = firms.keys.select(
        "firm_id",
        "firm_name",
        "industry",
        "feature_year",
        "target_year",
        row=pl.int_range(pl.len()),
        known_frauds=known_frauds,
        already_sanctioned=known_frauds > 0,
    )
    predictions = (
        scored.drop("score", "flagged")
        .join(keys, on="row", maintain_order="left")
        # The stored score is on the scale of its reasons, which for some models is the log-odds.
        .join(_totals(parts, by), on=by, how="left", maintain_order="left")
        .join(top_reasons(parts, *by), on=by, how="left", maintain_order="left")
        .with_columns(pl.col("score").fill_null(0), as_of=as_of)
        .drop("row")
    )
    return Watchlist(firms, predictions, parts)


def _totals(parts: pl.DataFrame, by: tuple[str, ...]) -> pl.DataFrame:
    return parts.group_by(by).agg(score=pl.col("contribution").sum().round(9))


def _contributions(screener: Screener, firms: Samples) -> pl.DataFrame:
    standing = Standing(firms)
    typical = np.arange(0, len(firms.keys), 1 + len(firms.keys) // _BACKGROUND_ROWS)
    tasks = [
        (route, rows[span])
        for route, by_target in screener.assignments(firms.keys)
        for rows in [np.unique(np.concatenate(list(by_target.values())))]
        for span in spans(len(rows), _FIRMS_AT_ONCE)
    ]

    def explain(task: tuple[Route, Rows]) -> pl.DataFrame:
        route, rows = task
        X, background = (inputs(firms, chosen, route.features) for chosen in (rows, typical))
        found = shap_values(route.estimator, X, background=background)
        part = reasons(standing, rows, route.features, found.values, found.base)
        return part.with_columns(scorer=pl.lit(route.scorer))

    return pl.concat(side_by_side(f"Explaining {firms.dataset}", explain, tasks, _MAX_WORKERS))
