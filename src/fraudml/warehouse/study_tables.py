"""The schema `studies`, whose tables take their columns from the rows that are added."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from fraudml.warehouse.database import Database, literal, quoted


@dataclass(frozen=True)
class StoredWinner:
    dataset: str
    specification: str
    window: str | None


def append_study_table(
    db: Database, name: str, rows: pl.DataFrame, comment: str, comments: Mapping[str, str]
) -> None:
    """Add rows to `studies.<name>`, making the table and any column that it lacks."""
    table = f"studies.{quoted(name)}"
    # A column of nothing but nulls has no type yet; the first run with values adds it.
    rows = rows.drop(cs.by_dtype(pl.Null))
    run = db.connection.execute
    run("create schema if not exists studies")
    run(f"create table if not exists {table} as select * from rows limit 0")
    run(f"comment on table {table} is {literal(comment)}")
    for column, kind, *_ in run("describe select * from rows").fetchall():
        run(f"alter table {table} add column if not exists {quoted(column)} {kind}")
        run(f"comment on column {table}.{quoted(column)} is {literal(comments[column])}")
    db.append(table, rows)


def latest_winner(db: Database, study: str, dataset: str | None) -> StoredWinner | None:
    if not db.has_table("studies.winners"):
        return None
    winners = db.rows(
        """
        select winners.dataset, winners.specification, winners.training_window
        from studies.winners as winners
        inner join results.runs as runs using (run_id)
        where runs.study = $1 and winners.dataset = coalesce($2, winners.dataset)
        order by runs.started_at desc
        """,
        [study, dataset],
    )
    return StoredWinner(*winners[0]) if winners else None
