"""Columns and names reduced to what a spreadsheet or Stata can hold."""

import json
import math
from collections.abc import Iterable
from itertools import count

import polars as pl

# Excel keeps 15 digits, and Stata has no integers longer than a double's.
_LARGEST_EXACT = 10**15 - 1


def distinct(names: Iterable[str], length: int) -> list[str]:
    """Names cut to a length, and numbered where they would then be the same."""
    taken: dict[str, str] = {}
    for name in names:
        endings = ("" if n == 1 else f"_{n}" for n in count(1))
        options = (name[: length - len(ending)] + ending for ending in endings)
        chosen = next(option for option in options if option.lower() not in taken)
        taken[chosen.lower()] = chosen
    return list(taken.values())


def flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Numbers, truth values, dates and text only."""
    return pl.DataFrame([_flat_column(column) for column in frame])


def _flat_column(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_numeric() or kind in (pl.Boolean, pl.Date, pl.Datetime, pl.String):
        return column
    return pl.Series(column.name, [_as_text(value) for value in column.to_list()], pl.String)


def _as_text(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def representable(frame: pl.DataFrame, first_year: int) -> pl.DataFrame:
    """Columns that the format would alter become text: early dates and very long integers."""

    def convert(column: pl.Series) -> pl.Series:
        kind = column.dtype
        if kind.is_temporal():
            if (column.dt.year() < first_year).any():
                return column.cast(pl.String)
            return column.dt.replace_time_zone(None) if kind == pl.Datetime else column
        if not kind.is_numeric():
            return column
        number = column.cast(pl.Float64)
        if not kind.is_float() and (number.abs() > _LARGEST_EXACT).any():
            return column.cast(pl.String)
        return column if kind.is_integer() else number.set(~number.is_finite(), None)

    return pl.DataFrame([convert(column) for column in flat(frame)])


def printed(column: pl.Series) -> list[str]:
    """One number of decimals for a whole column, so that its figures line up."""
    if column.dtype == pl.Boolean:
        return [{True: "yes", False: "no", None: ""}[value] for value in column]
    if not column.dtype.is_float():
        return ["" if value is None else str(value) for value in column]
    finite = [value for value in column if value is not None and math.isfinite(value)]
    decimals = next((d for d in range(4) if all(round(v, d) == v for v in finite)), 4)
    return [_number(value, decimals) for value in column]


def _number(value: float | None, decimals: int) -> str:
    if value is None or math.isnan(value):
        return ""
    if value != 0 and not 1e-4 <= abs(value) < 1e7:
        return f"{value:.2e}"
    return f"{value:.{decimals}f}"
