"""Everything that the report says about one dataset."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.evaluation.metrics import top_count
from fraudml.report.evidence import Evidence, load_evidence
from fraudml.report.firm import FirmView, load_firms
from fraudml.report.wording import Words
from fraudml.warehouse.database import Database
from fraudml.warehouse.marts import DatasetInfo, load_datasets, load_sample_construction


@dataclass(frozen=True)
class Listing:
    """A watchlist, the model that made it, and how both are holding up."""

    model: dict[str, Any]
    """Its row of `results.fits`."""
    refusal: str | None
    """Why the gate refused the model that the watchlist's run fitted, if it did."""
    firms: FirmView
    evidence: Evidence | None
    changes: dict[str, Any] | None
    """Its row of `results.changes`."""
    movers: pl.DataFrame
    drift: pl.DataFrame
    live_outcomes: pl.DataFrame
    segments: pl.DataFrame

    @property
    def has_previous(self) -> bool:
        return self.firms.summary["rank_change"].is_not_null().any()

    @property
    def risers(self) -> pl.DataFrame:
        """The firms of the top 5% that the backtest's last year ranked lowest, outside its own."""
        in_top = pl.col("rank") <= pl.col("n_firms").map_batches(
            lambda n: pl.Series(top_count(n, 5)), pl.Int64
        )
        tested = self.firms.history.filter(kind="backtest")
        before = tested.filter(pl.col("target_year") == pl.max("target_year"), ~in_top)
        return (
            self.firms.summary.filter(in_top)
            .join(before.select("firm_id", previous_rank="rank"), on="firm_id")
            .sort(pl.col("rank") - pl.col("previous_rank"), "firm_id")
            .head(4)
        )


@dataclass(frozen=True)
class Chapter:
    info: DatasetInfo
    listing: Listing | None
    """None where the dataset could not be scored."""
    notes: list[str]
    files: pl.DataFrame
    set_aside: pl.DataFrame
    construction: pl.DataFrame


def load_chapters(db: Database, words: Words) -> list[Chapter]:
    chapters = [_chapter(db, info, words) for info in load_datasets(db)]
    if not any(chapter.listing for chapter in chapters):
        raise FraudmlError("There is no watchlist to report on yet. Make one with `fraudml run`.")
    return chapters


def _chapter(db: Database, info: DatasetInfo, words: Words) -> Chapter:
    def query(sql: str) -> pl.DataFrame:
        return db.query(sql, [info.dataset])

    return Chapter(
        info=info,
        listing=_listing(db, info.dataset, words),
        notes=query(_notes(words))["note"].unique(maintain_order=True).to_list(),
        files=query("from audit.files where coalesce(dataset, $1) = $1 order by dataset, file"),
        set_aside=query(_SET_ASIDE),
        construction=load_sample_construction(db, info.dataset),
    )


def _listing(db: Database, dataset: str, words: Words) -> Listing | None:
    current = db.query(
        "select run_id, model_id from results.watchlist where dataset = $1 limit 1", [dataset]
    )
    if current.is_empty():
        return None
    run_id, model_id = current.row(0)
    model = db.query("from results.fits where model_id = $1", [model_id]).row(0, named=True)
    evidence = load_evidence(db, dataset, model["run_id"])

    def of_run(table: str, order: str) -> pl.DataFrame:
        sql = f"from {table} where dataset = $1 and run_id = $2 order by {order}"
        return db.query(sql, [dataset, run_id])

    drift = of_run(
        "results.drift left join marts.feature_catalog using (dataset, feature)",
        "feature != '(score)', psi desc, feature",
    )
    refusals = of_run("results.promotions", "decided_at").filter(decision="refused")
    return Listing(
        model=model,
        refusal=next(iter(refusals["reason"]), None),
        firms=load_firms(db, dataset, words),
        evidence=evidence,
        changes=next(of_run("results.changes", "all").iter_rows(named=True), None),
        movers=of_run("results.movers", "rank, firm_id"),
        drift=drift.drop_nulls("psi").with_columns(
            label=pl.coalesce(f"label_{words.language}", "feature")
        ),
        live_outcomes=of_run("results.live_outcomes", "as_of desc"),
        segments=db.query(_segments(words), [dataset, model["run_id"]]),
    )


_SET_ASIDE = """
    select reason, count(*) as n, min(concat_ws(':', file, line)) as example
    from audit.set_aside
    where coalesce(dataset, $1) = $1
    group by reason
    order by n desc, reason
"""


def _notes(words: Words) -> str:
    """Those of the watchlist's run, or else of the last run that tried to make one."""
    return f"""
        with shown as (
            select coalesce(
                (select run_id from results.watchlist_runs where dataset = $1),
                (select arg_max(run_id, started_at) from results.runs where kind != 'study')
            ) as run_id
        )
        select {words.column("note")} as note
        from results.notes semi join shown using (run_id)
        where coalesce(dataset, $1) = $1
        union all
        select note from audit.notes where coalesce(dataset, $1) = $1
    """


def _segments(words: Words) -> str:
    return f"""
        select segments.*, coalesce(label_{words.language}, segment) as label
        from results.segments left join marts.fraud_types on segment = fraud_type
        where dataset = $1 and run_id = $2 and has_own_model
        order by segment_kind, segment
    """
