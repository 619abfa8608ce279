"""Works out which tables and fields are still to download, and what each would unlock."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from fraudml.extracts import headers
from fraudml.extracts.tables import BOOL, TABLES, TEXT
from fraudml.reference import seed
from fraudml.settings import DATASETS

_FEATURES_NAMED = 4
_TEJ_TABLES = {"balance": "balance sheet", "flows": "income and cash flow statements"}


class Download(NamedTuple):
    dataset: str
    table: str
    fields: str
    unlocks: str
    is_required: bool


def missing_downloads(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """For each dataset that the folder has any part of; for CSMAR if it has none."""
    begun = {TABLES[name].dataset for name in TABLES if tables[name].height}
    begun |= set(tables["cases"]["dataset"])
    rows = [
        download
        for dataset in [d for d in DATASETS if d in begun] or ["csmar"]
        for download in (*_tables(tables, dataset), *_items(tables["fields"], dataset))
    ]
    schema = dict.fromkeys(Download._fields, TEXT) | {"is_required": BOOL}
    missing = pl.DataFrame(rows, schema, orient="row")
    by_table = missing.group_by("dataset", "table", maintain_order=True).agg(
        pl.col("fields").str.join(", "), pl.col("unlocks").str.join("; "), pl.any("is_required")
    )
    return by_table.sort("dataset", ~pl.col("is_required"), maintain_order=True)


def _tables(tables: dict[str, pl.DataFrame], dataset: str) -> Iterator[Download]:
    """The entries of the shopping list that have a column without any value."""
    tables = tables | {"cases": tables["cases"].filter(dataset=dataset)}
    for entry in seed("headers/downloads.csv"):
        if entry["dataset"] != dataset:
            continue
        holders = [tables[name] for name in entry["raw_table"].split()]
        wanted = dict(pair.split("=") for pair in entry["columns"].split())
        lacking = [
            header
            for header, columns in wanted.items()
            if not any(
                c in rows and rows[c].count() for c in columns.split("|") for rows in holders
            )
        ]
        if lacking:
            # What is required is labels, and a case list gives them to any dataset.
            is_required = entry["is_required"] == "true" and tables["cases"].is_empty()
            yield Download(
                dataset, entry["table"], ", ".join(lacking), entry["unlocks"], is_required
            )


def _items(fields: pl.DataFrame, dataset: str) -> Iterator[Download]:
    """By vendor table, the neutral items that are absent and the features that need them."""
    if dataset == "panel":
        return
    have = set(fields.filter(dataset=dataset)["feature"])
    needs = {
        row["feature"]: [set(choice.split("|")) for choice in row["inputs"].split()]
        for row in seed("derived_features.csv")
    }
    absent: dict[str, dict[str, str]] = {}
    listed = set(have)
    for known in headers.vendor_fields(dataset):
        if known.feature in headers.items() and known.feature not in listed:
            listed.add(known.feature)
            absent.setdefault(known.vendor_table, {})[known.feature] = known.code
    for table, codes in absent.items():
        blocked = [
            feature
            for feature, choices in needs.items()
            if any(choice & codes.keys() and not choice & have for choice in choices)
        ]
        # The classic scores say most to a reader, so they come first.
        features = sorted(
            [*blocked, *codes], key=lambda name: name not in ("beneish_m", "dechow_f")
        )
        more = len(features) - _FEATURES_NAMED
        unlocks = ", ".join(features[:_FEATURES_NAMED]) + (f" and {more} more" if more > 0 else "")
        title = "附件2" if dataset == "tipdm" else _TEJ_TABLES.get(table, table)
        yield Download(dataset, title, ", ".join(codes.values()), unlocks, "total_assets" in codes)
