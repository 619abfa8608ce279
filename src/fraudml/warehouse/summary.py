"""What a run published, read back from the tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from fraudml.warehouse.database import Database


@dataclass(frozen=True)
class RunResult:
    """Every frame has a `dataset` column."""

    run_id: str
    as_of: date
    is_repeat: bool
    """Nothing had changed, so this is the last run and nothing was published."""
    is_invented: bool
    report: Path
    watchlist: pl.DataFrame
    metrics: pl.DataFrame
    """The backtest of the model and the baselines. A null `target_year` is the mean over years."""
    decisions: pl.DataFrame
    changes: pl.DataFrame
    """The earlier watchlist that `movers` and the changes of rank are counted from."""
    movers: pl.DataFrame
    drift: pl.DataFrame
    live_outcomes: pl.DataFrame
    notes: pl.DataFrame


@dataclass(frozen=True)
class BuildResult:
    is_repeat: bool
    """Nothing had changed, so nothing was built."""
    datasets: pl.DataFrame
    files: pl.DataFrame
    set_aside: pl.DataFrame
    """Counts by reason. The rows are in `audit.set_aside`."""
    notes: pl.DataFrame


def read_run(db: Database, run_id: str, report: Path, is_repeat: bool = False) -> RunResult:
    def of_run(table: str, rest: str) -> pl.DataFrame:
        return db.query(f"from results.{table} where run_id = ? {rest}", [run_id])

    ((as_of, is_invented),) = db.rows(
        "select as_of, is_invented from results.runs where run_id = ?", [run_id]
    )
    notes = of_run("notes", "").select("dataset", "note")
    return RunResult(
        run_id,
        as_of,
        is_repeat,
        is_invented,
        report,
        watchlist=of_run("watchlist_history", "and target = 'fraud' order by all"),
        metrics=of_run("metrics", "and target = 'fraud'"),
        decisions=of_run("promotions", "order by dataset"),
        changes=of_run("changes", "order by dataset"),
        movers=of_run("movers", "order by dataset, movement, rank"),
        drift=of_run("drift", "order by dataset, psi desc, feature").join(
            db.query("select dataset, feature, label_en as label from marts.feature_catalog"),
            on=["dataset", "feature"],
            how="left",
            maintain_order="left",
        ),
        live_outcomes=of_run("live_outcomes", "order by dataset, as_of"),
        notes=pl.concat([_build_notes(db), notes]).unique(maintain_order=True),
    )


def read_build(db: Database, is_repeat: bool, cautions: Sequence[tuple[str, str]]) -> BuildResult:
    notes = _build_notes(db)
    return BuildResult(
        is_repeat,
        datasets=db.query(
            """
            with frauds as (
                select dataset, count(distinct (firm_id, fiscal_year)) as n_fraud_years
                from marts.labels group by dataset
            )
            select datasets.*, coalesce(n_fraud_years, 0) as n_fraud_years
            from marts.datasets as datasets left join frauds using (dataset)
            order by dataset
            """
        ),
        files=db.query("from audit.files order by file"),
        set_aside=db.query(
            "select dataset, reason, count(*) as n from audit.set_aside group by all order by all"
        ),
        notes=pl.concat([notes, pl.DataFrame(cautions, notes.schema, orient="row")]),
    )


def _build_notes(db: Database) -> pl.DataFrame:
    return db.query(
        """
        select dataset::varchar as dataset, note from audit.notes
        union all
        select dataset, label_assumption from marts.datasets where label_assumption is not null
        union all
        select
            null,
            'Not used: ' || array_to_string(list(file order by file)[:5], ', ')
            || if(count(*) > 5, ' and others', '') || '. `fraudml check` says why.'
        from audit.files where taken_for in ('unrecognised', 'unfinished download')
        having count(*) > 0
        """
    )
