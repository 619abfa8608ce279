"""What earlier runs left in `results`, as a new run needs it."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from fraudml.warehouse.database import Database


@dataclass(frozen=True)
class Champion:
    model_id: str
    as_of: date
    specification: str
    file: str
    sha256: str
    is_pinned: bool


def load_champion(db: Database, dataset: str) -> Champion | None:
    rows = db.query(
        """
        select model_id, as_of, specification, file, sha256, is_pinned
        from results.models where is_champion and dataset = ?
        """,
        [dataset],
    )
    return Champion(*rows.row(0)) if len(rows) else None


def load_previous_watchlist(
    db: Database, dataset: str, as_of: date, current: pl.DataFrame
) -> pl.DataFrame:
    """The last watchlist up to a date that differs from `current`, for every target.

    Scoring the same data again must not wipe out the changes that the last run found.
    """

    def watchlist(run_id: str | None) -> pl.DataFrame:
        return db.query(
            """
            select
                run_id, as_of, model_id, target, firm_id, firm_name, rank, probability, known_frauds
            from results.predictions where (dataset, run_id, kind) = (?, ?, 'live')
            """,
            [dataset, run_id],
        )

    def content(rows: pl.DataFrame) -> list[tuple[object, ...]]:
        general = rows.filter(target="fraud").sort("firm_id")
        return general.select("firm_id", "probability", "known_frauds").rows()

    last_run = db.value(
        """
        select run_id from results.runs
        where as_of <= $2
            and run_id in (select run_id from results.watchlist_history where dataset = $1)
        order by as_of desc, started_at desc limit 1
        """,
        [dataset, as_of],
    )
    last = watchlist(last_run)
    if content(last) != content(current):
        return last
    compared_with = "select previous_run_id from results.changes where (dataset, run_id) = (?, ?)"
    before = watchlist(db.value(compared_with, [dataset, last_run]))
    return last if before.is_empty() else before


def load_earlier_watchlists(db: Database, dataset: str, as_of: date) -> pl.DataFrame:
    """Every general watchlist made before a date."""
    return db.query(
        """
        select run_id as scored_run_id, as_of, firm_id, target_year, probability
        from results.watchlist_history where dataset = ? and target = 'fraud' and as_of < ?
        """,
        [dataset, as_of],
    )
