"""Merges the downloads of one table on its key.

The outcome depends on what the files hold, never on their names or the order of their rows.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts.grids import as_text
from fraudml.extracts.tables import INT, TABLES, TEXT, Field, Part, set_aside, type_of

DISAGREES = "disagrees with another row"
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
    keys = keys.sort(key).with_row_index("slot")
    slots = every.join(
        keys.select(*key, "slot"), on=key, how="left", nulls_equal=True, maintain_order="left"
    )["slot"]
    starts = np.cumsum([0, *(part.rows.height for part in parts)]).tolist()
    placed = [
        replace(part, rows=part.rows.with_columns(_slot=slots.slice(start, part.rows.height)))
        for part, start in zip(parts, starts, strict=False)
    ]
    # Where files describe a measure differently, the fullest description is kept.
    described = sorted((f for p in parts for f in p.fields), key=lambda f: (f.label_zh, astuple(f)))
    fields = {field.feature: field for field in described}
    audit = [entry for part in placed for entry in _repeats(part)]
    columns = []
    for column in dict.fromkeys([*table.columns, *sorted(fields)]):
        holders = [part for part in placed if column in part.rows]
        if not holders:
            columns.append(pl.lit(None, type_of(column)).alias(column))
            continue
        values, losers = _merge_column(column, holders, keys.height, prefer)
        columns.append(pl.lit(values))
        audit += losers
    rows = keys.with_columns(columns).select(pl.exclude("slot", "origins"), "origins")
    return Merged(rows, fields, audit)


def _repeats(part: Part) -> list[pl.DataFrame]:
    """Rows that a file has twice. A panel whose repeats differ is not a firm-year table."""
    rows = part.rows.filter(pl.col("_slot").is_duplicated())
    if rows.is_empty():
        return []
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


def _merge_column(
    column: str, holders: list[Part], height: int, prefer: str
) -> tuple[pl.Series, list[pl.DataFrame]]:
    pieces = [part.rows[column] for part in holders]
    if len({piece.dtype for piece in pieces}) > 1:
        pieces = [as_text(piece) for piece in pieces]
    values = pl.concat(pieces)
    slots = pl.concat([part.rows["_slot"] for part in holders])
    given = values.is_not_null().arg_true().to_numpy()
    chosen = np.full(height, -1)
    chosen[slots.to_numpy()[given]] = given
    merged = values.gather(pl.Series(chosen).replace(-1, None))
    disputed = slots.filter(merged.gather(slots) != values)
    if disputed.is_empty():
        return merged, []
    claims = pl.concat(
        [_claims(part, piece) for part, piece in zip(holders, pieces, strict=True)]
    ).filter(pl.col("_slot").is_in(disputed.implode()), pl.col("claim").is_not_null())
    winners, losers = _settle(claims, prefer, column)
    audit = set_aside(
        losers,
        raw_table=holders[0].table,
        file=pl.col("file"),
        column_name=column,
        value=pl.col("claim"),
        reason=DISAGREES,
        detail=pl.format("kept {} from {}, line {}", "claim_won", "file_won", "source_line_won"),
    )
    return merged.scatter(winners["_slot"], winners["claim"]), [audit]


def _claims(part: Part, values: pl.Series) -> pl.DataFrame:
    periods = [c for c in ("period_end", "fiscal_year", "declared_on") if c in part.rows]
    reach = pl.col(periods[0]).to_physical().max() if periods else pl.lit(0)
    return part.rows.select(
        "_slot",
        "source_line",
        claim=values,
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
