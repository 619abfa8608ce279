"""CSV files and workbooks, in which text stays text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from fraudml.errors import FraudmlError
from fraudml.exports.plain import distinct, flat, representable
from fraudml.text import text_width

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
# Excel counts 1900 as a leap year.
_EXCEL_FIRST_YEAR = 1901


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    frame = flat(frame).with_columns(cs.string().map_batches(_defused, pl.String))
    frame.columns = _defused(pl.Series(frame.columns)).to_list()
    # Without the byte-order mark Excel reads Chinese in the local code page.
    frame.write_csv(path, include_bom=True, quote_style="non_numeric")


def _defused(texts: pl.Series) -> pl.Series:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    is_number = texts.str.contains(r"^[+-]?\d*\.?\d*$")
    return texts.zip_with(is_number, texts.str.replace(r"^(\s*[=+\-@])", "'$1"))


def write_sheets(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    titles = (re.sub(r"[\[\]:*?/\\']", "_", title) or "Sheet" for title in sheets)
    frames = [_fit_for_excel(frame) for frame in sheets.values()]
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            for title, frame in zip(distinct(titles, 31), frames, strict=True):
                _write_sheet(book, title, frame)
    except FileCreateError as error:
        raise error.args[0] from error


def _fit_for_excel(frame: pl.DataFrame) -> pl.DataFrame:
    frame = representable(frame, _EXCEL_FIRST_YEAR)
    longest = frame.select(pl.max_horizontal(0, cs.string().str.len_chars().max())).item()
    if frame.height > _EXCEL_ROWS or frame.width > _EXCEL_COLUMNS or longest > _EXCEL_CHARACTERS:
        raise FraudmlError(
            f"A sheet holds {_EXCEL_ROWS:,} rows, {_EXCEL_COLUMNS:,} columns and "
            f"{_EXCEL_CHARACTERS:,} characters a cell, and this table needs {frame.height:,}, "
            f"{frame.width:,} and {longest:,}. Write .dta, .parquet or .csv instead."
        )
    return frame


def _write_sheet(book: Any, title: str, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet(title)

    def write_string(row: int, column: int, text: str, style: Any) -> None:
        # xlsxwriter takes a string in these tags for ready-made XML.
        if text.startswith("<r>") and text.endswith("</r>"):
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)

    bold = book.add_format({"bold": True})
    by_type = {
        pl.String: (write_string, book.add_format({"num_format": "@"})),
        pl.Boolean: (sheet.write_boolean, None),
        pl.Date: (sheet.write_datetime, book.add_format({"num_format": "yyyy-mm-dd"})),
        pl.Datetime: (sheet.write_datetime, book.add_format({"num_format": "yyyy-mm-dd hh:mm"})),
    }
    writers = [by_type.get(kind.base_type(), (sheet.write_number, None)) for kind in frame.dtypes]
    for column, name in enumerate(frame.columns):
        sheet.set_column(column, column, _width(frame[name]))
        write_string(0, column, name, bold)
    for row, values in enumerate(frame.iter_rows(), 1):
        for column, (value, (write, style)) in enumerate(zip(values, writers, strict=True)):
            if value is not None:
                write(row, column, value, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)


def _width(column: pl.Series) -> int:
    """Room for the heading beside its filter button, and for the text at the top."""
    texts = column.head(100).drop_nulls().to_list() if column.dtype == pl.String else []
    least = 16 if column.dtype.is_temporal() else 10
    return min(
        max(least, text_width(column.name) + 4, *(text_width(text) + 1 for text in texts)), 120
    )
