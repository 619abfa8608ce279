"""What has moved since the last run, and how earlier watchlists have fared."""

from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fraudml.arrays import Values
from fraudml.evaluation.maturity import Maturity
from fraudml.evaluation.metrics import ranking_metrics, top_count
from fraudml.samples import Samples
from fraudml.screening.training import FRAUD
from fraudml.screening.watchlist import Watchlist

TOP_PERCENT = 5
SCORE = "(score)"
_FIRMS_PER_BIN = 40


def stability_index(before: NDArray[np.floating], now: NDArray[np.floating]) -> float:
    """The population stability index over the earlier deciles, with a bin for missing values.

    Few firms get fewer bins, since chance alone would fill ten unevenly.
    """
    known = np.sort(before[~np.isnan(before)])
    n_bins = int(np.clip(min(len(known), len(now)) // _FIRMS_PER_BIN, 2, 10))
    cuts = known[np.arange(1, n_bins) * len(known) // n_bins] if len(known) else known
    # A value that many firms share gets a bin of its own, so that flags and counts are told apart.
    ties = np.searchsorted(known, cuts, side="right") - np.searchsorted(known, cuts)
    edges = np.union1d(cuts, np.nextafter(cuts[ties > len(known) / n_bins / 2], -np.inf))

    def shares(values: NDArray[np.floating]) -> Values:
        bins = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
        return np.maximum(np.bincount(bins, minlength=len(edges) + 2) / len(values), 1e-3)

    earlier, later = shares(before), shares(now)
    return float(((later - earlier) * np.log(later / earlier)).sum())


def drift(samples: Samples, watchlist: Watchlist, previous: pl.DataFrame) -> pl.DataFrame:
    """Features against the year before's reports, and the score against the previous watchlist."""
    firms = watchlist.firms
    year, as_of = firms.keys["feature_year"].min(), watchlist.predictions["as_of"][0]
    year_before = (pl.col("feature_year") + 1 == year) & (pl.col("known_on") <= as_of)
    columns = (np.ascontiguousarray(X.T) for X in (samples.X[samples.where(year_before)], firms.X))
    lists = (previous, watchlist.predictions)
    pairs = [
        *zip(firms.features, *columns, strict=True),
        (SCORE, *(rows.filter(target=FRAUD)["probability"].to_numpy() for rows in lists)),
    ]
    rows = [
        (name, stability_index(before, now), np.isnan(before).mean(), np.isnan(now).mean())
        for name, before, now in pairs
        if len(before)
    ]
    return pl.DataFrame(rows, ["feature", "psi", "missing_before", "missing_now"], orient="row")


def changes(now: pl.DataFrame, previous: pl.DataFrame, model_id: str) -> pl.DataFrame:
    """One row on the earlier watchlist, if there is one."""
    previous = previous.filter(target=FRAUD)
    ranked, was_ranked = set(now["firm_id"]), set(previous["firm_id"])
    return previous.head(1).select(
        previous_run_id="run_id",
        previous_as_of="as_of",
        is_new_model=pl.col("model_id") != model_id,
        n_added=len(ranked - was_ranked),
        n_dropped=len(was_ranked - ranked),
    )


def movers(now: pl.DataFrame, previous: pl.DataFrame) -> pl.DataFrame:
    """Firms that entered or left the top of the general watchlist, or were sanctioned anew."""
    now, previous = (frame.filter(target=FRAUD) for frame in (now, previous))
    is_top, was_top = (
        (pl.col(rank) <= top_count(len(frame), TOP_PERCENT).item()).fill_null(False)
        for rank, frame in (("rank", now), ("previous_rank", previous))
    )
    both = now.join(
        previous.rename({"rank": "previous_rank"}), on="firm_id", how="full", coalesce=True
    )
    movements = {
        "entered": is_top & ~was_top & (len(previous) > 0),
        "left": was_top & ~is_top,
        "sanctioned": pl.col("known_frauds") > pl.col("known_frauds_right"),
    }
    name = pl.coalesce("firm_name", "firm_name_right")
    return pl.concat(
        both.filter(moved).select("firm_id", name, "rank", "previous_rank", movement=pl.lit(how))
        for how, moved in movements.items()
    ).sort("movement", "rank", "firm_id")


def live_outcomes(earlier: pl.DataFrame, samples: Samples, as_of: date) -> pl.DataFrame:
    """Each earlier watchlist against the announcements made between its date and `as_of`."""
    facts = samples.keys[samples.observed(as_of)].select("firm_id", "target_year", "revealed_on")
    rows = (
        earlier.join(facts, on=["firm_id", "target_year"])
        .filter((pl.col("revealed_on") > pl.col("as_of")).fill_null(True))
        .with_columns(is_fraud=(pl.col("revealed_on") <= as_of).fill_null(False))
        .sort("as_of", "scored_run_id", "target_year")
    )
    maturity = Maturity.estimate(samples, as_of)
    outcomes = []
    for part in rows.partition_by("scored_run_id", "target_year"):
        metrics = ranking_metrics(part["is_fraud"], part["probability"])
        n_top = top_count(len(part), TOP_PERCENT).item()
        outcomes.append(
            part.select("scored_run_id", "as_of", "target_year").row(0, named=True)
            | {
                "n": len(part),
                "n_fraud": part["is_fraud"].sum(),
                "n_top": n_top,
                "n_top_fraud": int(metrics[f"precision_at_{TOP_PERCENT}"] * n_top + 1e-9),
                "auroc": metrics["auroc"],
                "is_immature": bool(maturity.immature(part["target_year"])),
            }
        )
    return pl.DataFrame(outcomes).fill_nan(None)
