"""Reads a table's measures: numbers, and in a panel also categories."""

import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import cells, dates, headers, numbers
from fraudml.extracts.columns import Columns
from fraudml.extracts.tables import DATE, METADATA, Field

_MIN_DATES = 5
_MONEY = {"元": 1.0, "千元": 1e3, "万元": 1e4, "百万元": 1e6, "亿元": 1e8}


def read_measures(
    columns: Columns, labels: Mapping[int, str], units: Mapping[int, str]
) -> dict[Field, pl.Series]:
    """Each usable measure, named as its feature. `labels` and `units` are the header's rows."""
    found: dict[str, tuple[Field, pl.Series]] = {}
    written = columns.rows.select(map(str, columns.layout.measures))
    plain = numbers.plain_numbers(written) if columns.decimal_mark == "." else pl.DataFrame()
    for at, field in columns.layout.measures.items():
        header = columns.grid.header[at].strip()
        if not field.label_zh:
            field = _describe(field, labels.get(at, ""), units.get(at, ""))
        values = plain.get_column(str(at), default=None)
        values = _read(columns, at, field) if values is None else values
        if values is None:
            continue
        if not field.is_known and _holds_dates(values):
            columns.note(None, METADATA, column_name=header)
            continue
        if field.feature in found:
            first, earlier = found[field.feature]
            if earlier.equals(values):
                columns.note(None, "repeats another column", column_name=header)
                continue
            if first.code == field.code:
                raise FraudmlError(
                    f"{columns.grid.name} has two different columns for {header!r}. "
                    "Rename or delete one."
                )
            field = _apart(field, header)
        found[field.feature] = field, values
    return {field: values.alias(field.feature) for field, values in found.values()}


def _holds_dates(values: pl.Series) -> bool:
    """Whether numbers are really dates written as 20240430."""
    least = values.min()
    if not isinstance(least, float) or not 19_000_101 <= least <= 21_991_231:
        return False
    days = cells.convert(values, dates.parse_date, DATE).dt.strftime("%Y%m%d")
    return values.count() >= _MIN_DATES and days.cast(pl.Float64).equals(values)


def _apart(field: Field, header: str) -> Field:
    """A second column for one feature keeps a name of its own."""
    name = headers.feature_name(header)
    name = f"{name}_{headers.short_hash(header)}" if name == field.feature else name
    return replace(field, feature=name, label_en=header, label_zh=header, definition="")


def _describe(field: Field, label: str, unit: str) -> Field:
    field = replace(field, label_zh=label)
    if unit in _MONEY and field.raw_table.startswith("csmar") and "每股" not in label:
        return replace(field, kind="amount", scale=_MONEY[unit])
    return field


def _read(columns: Columns, at: int, field: Field) -> pl.Series | None:
    header, column = columns.grid.header[at].strip(), columns.rows[str(at)]
    in_percent = field.scale == 0.01 or bool(re.search("[%％]", header))
    values, unread = numbers.parse_numbers(column, columns.decimal_mark, in_percent)
    if field.is_known or column.dtype.is_numeric() or len(unread) <= values.count():
        columns.note_cells(at, unread, "not a number")
        return values
    text = cells.clean(column)
    sample = text.drop_nulls().head(100)
    if sum(dates.parse_date(cell) is not None for cell in sample) > len(sample) / 2:
        columns.note(None, METADATA, column_name=header)
    elif field.raw_table == "panel":
        return text
    else:
        columns.note(None, "text, not a measure", column_name=header)
    return None
