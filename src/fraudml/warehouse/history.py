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


def load_previous_watchlist(db: Database, dataset: str, as_of: date) -> pl.DataFrame:
    """The watchlist that was current on a date, for every target."""
    return db.query(
        """
        select target, firm_id, firm_name, rank, probability
        from results.watchlist_history
        where dataset = $1 and run_id = (
            select run_id from results.runs
            where as_of <= $2
                and run_id in (select run_id from results.watchlist_history where dataset = $1)
            order by as_of desc, started_at desc limit 1
        )
        """,
        [dataset, as_of],
    )


def load_earlier_watchlists(db: Database, dataset: str, as_of: date) -> pl.DataFrame:
    """Every general watchlist made before a date."""
    return db.query(
        """
        select run_id as scored_run_id, as_of, firm_id, target_year, probability
        from results.watchlist_history where dataset = ? and target = 'fraud' and as_of < ?
        """,
        [dataset, as_of],
    )
