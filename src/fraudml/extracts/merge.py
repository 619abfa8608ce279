"""Merges the downloads of one table on its key.

The outcome depends on what the files hold, never on their names or the order of their rows.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts.tables import INT, TABLES, TEXT, Field, Part, set_aside, type_of

FIRST_ORIGIN = {
    "source_file": pl.col("origins").list.first().struct.field("file"),
    "source_line": pl.col("origins").list.first().struct.field("line"),
}


@dataclass(frozen=True)
class Merged:
    rows: pl.DataFrame
    fields: dict[str, Field]
    audit: list[pl.DataFrame]

    def filled(self, field: Field, values: pl.Series) -> Self:
        """With `values` wherever the downloads have none for the measure."""
        name = field.feature
        values = self.rows[name].fill_null(values) if name in self.rows else values
        rows = self.rows.with_columns(values.alias(name))
        return replace(self, rows=rows, fields={name: field} | self.fields)


def merge(name: str, parts: Sequence[Part], prefer: str) -> Merged:
    """One row for each key, in the key's order, with every column that any part has.

    `origins` lists the file and line of each row that went into it.
    """
    table = TABLES[name]
    key = list(table.key)
    schema = pl.Schema({column: type_of(column) for column in key} | {"file": TEXT, "line": INT})
    sourced = (
        part.rows.select(*key, file=pl.lit(part.file), line="source_line").cast(schema)
        for part in parts
    )
    every = pl.concat([schema.to_frame(), *sourced])
    keys = every.group_by(key).agg(origins=pl.struct("file", "line"))
    keys = keys.sort(key).with_row_index("_slot")
    slots = every.join(
        keys.select(*key, "_slot"), on=key, how="left", nulls_equal=True, maintain_order="left"
    )["_slot"]
    starts = np.cumsum([0, *(part.rows.height for part in parts)]).tolist()
    placed = [
        replace(part, rows=part.rows.with_columns(_slot=slots.slice(start, part.rows.height)))
        for part, start in zip(parts, starts, strict=False)
    ]
    # Where files describe a measure differently, the fullest description is kept.
    described = sorted((f for p in parts for f in p.fields), key=lambda f: (f.label_zh, astuple(f)))
    fields = {field.feature: field for field in described}
    audit = [entry for part in placed for entry in _repeats(part)]
    # Columns that come from the same files are merged in one step.
    names = list(dict.fromkeys([*table.columns, *sorted(fields)]))
    present = [set(part.rows.columns) for part in placed]
    families: dict[tuple[int, ...], list[str]] = {}
    for column in names:
        holders = tuple(at for at, columns in enumerate(present) if column in columns)
        families.setdefault(holders, []).append(column)
    rows = keys.with_columns(pl.lit(None, type_of(c)).alias(c) for c in families.pop((), []))
    for holders, columns in families.items():
        values, losers = _merge_columns(
            columns, [placed[at] for at in holders], keys.height, prefer
        )
        rows = rows.hstack(values)
        audit += losers
    rows = rows.select(*key, *names, "origins")
    return Merged(rows, fields, audit)


def _repeats(part: Part) -> list[pl.DataFrame]:
    """Rows that a file has twice. A panel whose repeats differ is not a firm-year table."""
    is_repeated = part.rows["_slot"].is_duplicated()
    if not is_repeated.any():
        return []
    rows = part.rows.filter(is_repeated)
    is_copy = ~rows.drop("source_line").select(pl.struct(pl.all()).is_first_distinct()).to_series()
    different = rows.filter(~is_copy).filter(pl.col("_slot").is_duplicated())
    if part.table == "panel" and different.height:
        first = different.filter(pl.col("_slot") == pl.col("_slot").first())
        raise FraudmlError(
            f"{part.file}, lines {first['source_line'][0]} and {first['source_line'][1]}: firm "
            f"{first['firm_id'][0]} has different rows for {first['fiscal_year'][0]} (repeated "
            f"firm-years: {different['_slot'].n_unique()}). Keep one row for each firm and year."
        )
    copies = rows.filter(is_copy)
    return [set_aside(copies, raw_table=part.table, file=part.file, reason="repeats another row")]


def _merge_columns(
    columns: list[str], holders: list[Part], height: int, prefer: str
) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """The columns' value for each key, and the cells that lost a disagreement."""
    # A panel's category may look like a number in one of its files.
    pieces = [part.rows.select("_slot", *columns) for part in holders]
    rows = pl.concat(pieces, how="vertical_relaxed")
    is_shared = rows["_slot"].is_duplicated()
    disputes = pl.DataFrame()
    if is_shared.any():
        shared = rows.filter(is_shared).group_by("_slot")
        disputes = shared.agg(pl.all().min() != pl.all().max())
        rows = pl.concat([rows.filter(~is_shared), shared.max()])
    positions = np.full(height, -1)
    positions[rows["_slot"].to_numpy()] = np.arange(rows.height)
    merged = rows.select(pl.col(columns).gather(pl.Series(positions).replace(-1, None)))
    audit = []
    for column in disputes.columns[1:]:
        if not disputes[column].any():
            continue
        slots = disputes.filter(column)["_slot"].implode()
        claims = pl.concat(_claims(part, column, merged[column].dtype) for part in holders)
        claims = claims.filter(pl.col("_slot").is_in(slots), pl.col("claim").is_not_null())
        winners, losers = _settle(claims, prefer, column)
        merged = merged.with_columns(merged[column].scatter(winners["_slot"], winners["claim"]))
        kept = pl.format("kept {} from {}, line {}", "claim_won", "file_won", "source_line_won")
        audit.append(
            set_aside(
                losers,
                raw_table=holders[0].table,
                file=pl.col("file"),
                column_name=column,
                value=pl.col("claim"),
                reason="disagrees with another row",
                detail=kept,
            )
        )
    return merged, audit


def _claims(part: Part, column: str, dtype: pl.DataType) -> pl.DataFrame:
    periods = [c for c in ("period_end", "fiscal_year", "declared_on") if c in part.rows]
    reach = pl.col(periods[0]).to_physical().max() if periods else pl.lit(0)
    return part.rows.select(
        "_slot",
        "source_line",
        claim=pl.col(column).cast(dtype),
        file=pl.lit(part.file),
        stamp=pl.lit(part.stamp, pl.Datetime),
        reach=reach.cast(pl.Int64),
    )


def _settle(claims: pl.DataFrame, prefer: str, column: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The winning claim to each cell, and the claims that differ from it."""
    stamp = pl.col("stamp")
    claims = claims.with_columns(pl.when(stamp.is_not_null().all().over("_slot")).then(stamp))
    order = ["stamp", *(["reach"] if prefer == "latest_period" else []), "claim"]
    descending = [by != "claim" or prefer != "smaller_value" for by in order]
    winners = claims.sort(order, descending=descending, nulls_last=True, maintain_order=True)
    winners = winners.unique("_slot", keep="first", maintain_order=True).sort("_slot")
    losers = claims.join(winners, on="_slot", suffix="_won", maintain_order="left")
    losers = losers.filter(pl.col("claim") != pl.col("claim_won"))
    tied = losers.filter(stamp.eq_missing(pl.col("stamp_won")))
    if prefer == "stop" and tied.height:
        tie = tied.row(0, named=True)
        raise FraudmlError(
            f"{tie['file']}, line {tie['source_line']} gives {column} as {tie['claim']}, but "
            f"{tie['file_won']}, line {tie['source_line_won']} gives {tie['claim_won']}. Remove "
            "the older download, or change `prefer` under [extracts]."
        )
    return winners, losers
