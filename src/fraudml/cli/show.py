"""What each command prints."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from fraudml.cli.terminal import print_blocks, print_rows
from fraudml.flows.digest import digest, note_lines
from fraudml.progress import printable
from fraudml.text import Block, Table, estimate, notices, percent

if TYPE_CHECKING:
    from fraudml.extracts.check import FolderCheck
    from fraudml.report.firm import FirmView
    from fraudml.studies.job import StudyResult
    from fraudml.warehouse.summary import BuildResult, RunResult

_REASONS_SHOWN = 8


def blocks(*shown: Block) -> None:
    print_blocks(shown)


def run(result: RunResult) -> None:
    blocks(*digest(result), f"Report: {result.report}")


def demo(result: RunResult) -> None:
    run(result)
    where = f"--warehouse {shlex.quote(str(result.report.parents[1]))}"
    first = result.watchlist["firm_id"][0]
    blocks(
        "",
        "Next, try:",
        f"  fraudml explain {first} {where}",
        f'  fraudml sql "select * from results.watchlist limit 20" {where}',
    )


def build(result: BuildResult) -> None:
    datasets = result.datasets.select(
        Dataset="dataset",
        Firms="n_firms",
        Reports="n_firm_years",
        Years=pl.format("{}-{}", "first_year", "last_year"),
        Frauds="n_fraud_years",
        Coverage=pl.format("{}-{}", "coverage_first", "coverage_last"),
    )
    blocks(
        "Nothing has changed, so the marts stand." if result.is_repeat else "The marts are built.",
        Table("Firm-years, and the years that their labels cover", datasets),
        Table("Set aside, as listed in audit.set_aside", result.set_aside),
        "",
        *note_lines(result.notes),
        *notices(result.datasets["is_invented"].any(), has_scores=False),
    )


def check(result: FolderCheck) -> None:
    files = result.files.select("file", "taken_for", "rows_read", "rows_used", "note")
    missing = result.missing.sort("dataset", ~pl.col("is_required"), maintain_order=True)
    blocks(
        Table("Files", files),
        Table("Set aside", result.set_aside),
        Table(
            "Years that the labels cover (the setting `coverage` overrides them)", result.coverage
        ),
        Table("Still to download", missing.rename({"is_required": "required"})),
    )


def study(result: StudyResult) -> None:
    blocks(Table(f"Study of {result.dataset}", result.headline), "", *result.summary)
    blocks(f"Report: {result.report}")


def models(rows: pl.DataFrame, is_invented: bool) -> None:
    if rows.is_empty():
        blocks("There are no models yet. `fraudml run` fits one.")
        return
    table = rows.select(
        Model="model_id",
        Name="name",
        Date="as_of",
        AUROC=pl.Series([estimate(*row) for row in rows["auroc", "low", "high"].rows()]),
        Frauds="n_test_fraud",
        Status=pl.when("is_pinned")
        .then(pl.lit("pinned"))
        .when("is_champion")
        .then(pl.lit("champion")),
    )
    title = "Models, with their backtests' AUROC, its 95% interval and the frauds tested on"
    blocks(Table(title, table), "", *notices(is_invented, has_scores=False))


def firm(view: FirmView, is_invented: bool) -> None:
    blocks(*_firm(view), "", *notices(is_invented))


def _firm(view: FirmView) -> Iterator[Block]:
    row = view.summary.row(0, named=True)
    yield " ".join(filter(None, [row["firm_id"], row["firm_name"]])) + (
        f" ({', '.join(filter(None, [row['dataset'], row['industry_name']]))})"
    )
    if row["rank"] is None:
        yield f"It is not on the watchlist. Its latest report is for {row['feature_year']}."
    else:
        yield (
            f"Rank {row['rank']:,} of {row['n_firms']:,} as of {row['as_of']}, with a "
            f"{percent(row['probability'])} probability of being sanctioned, eventually, for "
            f"{row['target_year']}."
        )
    probability = pl.col("probability").map_elements(percent, pl.String)
    place = pl.format("{} of {}", "rank", "n_firms")
    reasons = view.reasons.filter(~pl.col("feature").str.starts_with("(")).head(_REASONS_SHOWN)
    effect = pl.col("contribution").map_elements("{:+.3f}".format, pl.String)
    yield Table("Reasons", reasons.select(Effect=effect, Category="category", Reason="reason"))
    model = pl.when("has_own_model").then(pl.lit("its own")).otherwise(pl.lit("general"))
    yield Table(
        "By type",
        view.by_type.select(Type="label", Probability=probability, Rank="rank", Model=model),
    )
    yield Table(
        "History",
        view.history.select(
            Year="target_year",
            Kind="kind",
            Date="as_of",
            Probability=probability,
            Rank=place,
            Fraud="is_fraud",
        ),
    )
    yield Table(
        "Key figures against its industry",
        view.figures.select(
            Figure="label",
            Firm=_figure("value"),
            Median=_figure("peer_median"),
            Above=pl.col("peer_percentile").map_elements("{:.0%}".format, pl.String),
        ),
    )
    yield Table(
        "Enforcement",
        view.enforcement.select(
            Announced="revealed_on", Years="years", Violation="violation", Fraud="is_counted"
        ),
    )
    latest = view.esg.filter(pl.col("fiscal_year") == pl.col("fiscal_year").max())
    yield Table("ESG against its industry", latest.drop("firm_id"))


def _figure(column: str) -> pl.Expr:
    return (
        pl.when("is_percentage")
        .then(pl.col(column).map_elements(percent, pl.String))
        .otherwise(pl.col(column).map_elements("{:,.2f}".format, pl.String))
    )


def query(rows: pl.DataFrame, out: Path | None, is_invented: bool) -> None:
    remarks = notices(is_invented, has_scores="probability" in rows.columns)
    if out is None:
        print_rows(rows)
    else:
        blocks(f"Wrote {rows.height:,} rows to {out}.")
        texts = (column for column in rows if column.dtype == pl.String)
        if out.suffix.lower() == ".csv" and any(t.str.contains(r"^0\d+$").any() for t in texts):
            remarks.append("Excel drops leading zeros when it opens a CSV file; .xlsx keeps them.")
    for text in remarks:
        remark(text)


def remark(text: str) -> None:
    """On standard error, so that a pipe gets the rows alone."""
    print(printable(text), file=sys.stderr)


def pruned(runs: pl.DataFrame, dry_run: bool) -> None:
    verb = "Would delete" if dry_run else "Deleted"
    blocks(f"{verb} {runs.height:,} run(s).", Table("Runs", runs.drop("started_at")))
