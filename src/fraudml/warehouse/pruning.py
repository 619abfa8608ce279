"""Deletes old runs, on request."""

from datetime import date

import polars as pl

from fraudml.home import Home
from fraudml.warehouse.database import Database, quoted
from fraudml.warehouse.migrations import documented
from fraudml.warehouse.publishing import draft

_OLD_RUNS = """
with numbered as (
    select *, row_number() over (partition by kind, study order by started_at desc) as age
    from results.runs
),
wanted as (
    select run_id from numbered where age <= $1 or started_at >= $2
    union select run_id from results.watchlist_runs
    union select run_id from results.models where is_champion
),
-- A prediction that stays keeps the model that made it.
needed as (
    select run_id from wanted
    union select fits.run_id from results.fits as fits
    where model_id in (select model_id from results.predictions semi join wanted using (run_id))
)
select run_id, kind, study, started_at, as_of
from results.runs anti join needed using (run_id)
order by started_at
"""
_MODEL_FILES = "select file from results.fits where file is not null"


def prune(home: Home, keep: int, before: date | None, dry_run: bool) -> pl.DataFrame:
    """Delete runs older than the newest `keep` of their kind, and started before a date."""
    with draft(home, "fraudml prune") as work:
        with work.open() as db:
            old = db.query(_OLD_RUNS, [keep, before])
            if dry_run:
                return old
            _delete(db, old["run_id"].to_list())
            in_use = {home.models / file for (file,) in db.rows(_MODEL_FILES)}
        work.compact()
        work.publish()
        # This also finds the files that a killed run saved and never published.
        for file in set(home.models.rglob("*.skops*")) - in_use:
            file.unlink()
    return old


def _delete(db: Database, run_ids: list[str]) -> None:
    # A decision lasts as long as its model, whichever run made it.
    db.rows(
        """
        delete from results.promotions
        where model_id in (select model_id from results.fits where list_contains(?, run_id))
        """,
        [run_ids],
    )
    tables = db.rows(
        """
        select table_schema, table_name
        from information_schema.columns
        join information_schema.tables using (table_catalog, table_schema, table_name)
        where column_name = 'run_id' and table_type = 'BASE TABLE' and table_name != 'promotions'
            and (
                table_schema = 'studies'
                or (table_schema = 'results' and list_contains(?, table_name))
            )
        """,
        [list(documented()["tables"])],
    )
    for schema, table in tables:
        db.rows(f"delete from {schema}.{quoted(table)} where list_contains(?, run_id)", [run_ids])
