"""Says what an extracts folder holds and what it lacks. Writes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fraudml.extracts.files import read_file
from fraudml.extracts.fingerprint import fingerprint
from fraudml.extracts.read import raw_tables, read_files
from fraudml.extracts.shopping import missing_downloads
from fraudml.extracts.tables import INT, TABLES, TEXT
from fraudml.settings import DATASETS, Settings

_COVERAGE = {"dataset": TEXT, "source": TEXT, "first_year": INT, "last_year": INT, "n_frauds": INT}


@dataclass(frozen=True)
class FolderCheck:
    files: pl.DataFrame
    """What each file was taken for, and how many of its rows were used."""
    set_aside: pl.DataFrame
    """How many rows, cells or columns of each file were left out, by reason."""
    coverage: pl.DataFrame
    """The years that each dataset's labels cover, and the firm-years that they name."""
    missing: pl.DataFrame
    """The tables and fields still to download, and what each would unlock."""


def check_folder(folder: Path, settings: Settings) -> FolderCheck:
    inputs = fingerprint(folder, settings)
    readings = read_files(folder, inputs, lambda name: read_file(folder, name, settings))
    tables = dict(raw_tables(readings, inputs, settings))
    set_aside = (
        tables["set_aside"]
        .group_by("file", "reason", maintain_order=True)
        .agg(
            count=pl.len(),
            first_line=pl.col("line").min(),
            columns=pl.col("column_name").drop_nulls().unique(maintain_order=True).head(5),
        )
        .with_columns(pl.col("columns").list.join(", "))
    )
    coverage = pl.DataFrame(list(_coverage(tables, settings)), _COVERAGE, orient="row")
    return FolderCheck(tables["files"], set_aside, coverage, missing_downloads(tables))


def _coverage(tables: dict[str, pl.DataFrame], settings: Settings) -> Iterator[tuple]:
    """From a source's earliest year to that of its latest announcement, unless a setting says."""
    for dataset in DATASETS:
        sources = {title: rows for title, rows in _labels(tables, dataset) if rows.height}
        if not sources:
            continue
        labels = pl.concat(sources.values(), how="diagonal_relaxed")
        first, last = settings.of(dataset).coverage or labels.select(
            first=pl.col("fiscal_year").min(),
            last=pl.max_horizontal("fiscal_year", pl.col("revealed_on").dt.year()).max(),
        ).row(0)
        named = labels.filter("flag").drop_nulls("fiscal_year").n_unique(["firm_id", "fiscal_year"])
        yield dataset, " and ".join(sources), first, last, named


def _labels(tables: dict[str, pl.DataFrame], dataset: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each source's rows of firm_id, fiscal_year, revealed_on and flag."""
    cases = tables["cases"].filter(dataset=dataset)
    yield "case list", cases.select("firm_id", "fiscal_year", "revealed_on", flag=True)
    if dataset == "csmar":
        years = pl.col("year_cell").str.extract_all(r"(?:19|20)\d\d").cast(pl.List(INT))
        revealed_on = pl.coalesce("declared_on", "disposed_on")
        rows = tables["csmar_violations"].select(
            "firm_id", fiscal_year=years, revealed_on=revealed_on, flag=True
        )
        yield "violations of any type", rows.explode("fiscal_year")
    for name, table in TABLES.items():
        if table.dataset == dataset and "flag" in table.columns:
            rows = tables[name].drop_nulls("flag")
            dated = (
                rows
                if "revealed_on" in rows
                else rows.with_columns(revealed_on=pl.lit(None, pl.Date))
            )
            yield "flag column", dated.select("firm_id", "fiscal_year", "revealed_on", "flag")
