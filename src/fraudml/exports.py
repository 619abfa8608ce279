"""Writes frames as files that Excel and Stata open with their text intact."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from string import digits
from typing import Any

import polars as pl
import polars.selectors as cs

from fraudml.atomic import replacing
from fraudml.errors import FraudmlError

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
# Excel counts 1900 as a leap year, and Stata's calendar starts in the year 100.
_EXCEL_FIRST_YEAR, _STATA_FIRST_YEAR = 1901, 100
# Excel keeps 15 digits, and Stata has no integers longer than a double's.
_LARGEST_EXACT = 10**15 - 1
_STATA_RESERVED = re.compile(
    r"_all|_b|_coef|_cons|_n|_N|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long"
    r"|str\d+|strL|using|with|\d.*|"
)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise FraudmlError(f"Cannot write {path}: end its name in one of {', '.join(_WRITERS)}.")


def write_frame(frame: pl.DataFrame, path: Path) -> None:
    """Write .csv, .xlsx, .parquet or .dta, by the suffix."""
    check_format(path)
    with _exporting(path) as pending:
        _WRITERS[path.suffix.lower()](frame, pending)


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    """Write one sheet for each frame."""
    with _exporting(path) as pending:
        _write_sheets(sheets, pending)


@contextmanager
def _exporting(path: Path) -> Iterator[Path]:
    try:
        with replacing(path) as pending:
            yield pending
    except OSError as error:
        raise FraudmlError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Close it if it is open elsewhere, or choose another place."
        ) from error


def _write_csv(frame: pl.DataFrame, path: Path) -> None:
    frame = _flat(frame).with_columns(cs.string().map_batches(_defused, pl.String))
    frame.columns = _defused(pl.Series(frame.columns)).to_list()
    # Without the byte-order mark Excel reads Chinese in the local code page.
    frame.write_csv(path, include_bom=True, quote_style="non_numeric")


def _defused(texts: pl.Series) -> pl.Series:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    is_number = texts.str.contains(r"^[+-]?\d*\.?\d*$")
    return texts.zip_with(is_number, texts.str.replace(r"^(\s*[=+\-@])", "'$1"))


def _write_sheets(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    titles = (re.sub(r"[\[\]:*?/\\']", "_", title) or "Sheet" for title in sheets)
    frames = [_fit_for_excel(frame) for frame in sheets.values()]
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            for title, frame in zip(_distinct(titles, 31), frames, strict=True):
                _write_sheet(book, title, frame)
    except FileCreateError as error:
        raise error.args[0] from error


def _fit_for_excel(frame: pl.DataFrame) -> pl.DataFrame:
    frame = _representable(frame, _EXCEL_FIRST_YEAR)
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

    def write_text(row: int, column: int, text: str, style: Any) -> None:
        # xlsxwriter takes a string in these tags for ready-made XML.
        if text.startswith("<r>") and text.endswith("</r>"):
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)

    bold = book.add_format({"bold": True})
    by_type = {
        pl.String: (write_text, book.add_format({"num_format": "@"})),
        pl.Boolean: (sheet.write_boolean, None),
        pl.Date: (sheet.write_datetime, book.add_format({"num_format": "yyyy-mm-dd"})),
        pl.Datetime: (sheet.write_datetime, book.add_format({"num_format": "yyyy-mm-dd hh:mm"})),
    }
    writers = [by_type.get(kind.base_type(), (sheet.write_number, None)) for kind in frame.dtypes]
    for column, name in enumerate(frame.columns):
        sheet.set_column(column, column, min(max(len(name) + 2, 16), 40))
        write_text(0, column, name, bold)
    for row, values in enumerate(frame.iter_rows(), 1):
        for column, (value, (write, style)) in enumerate(zip(values, writers, strict=True)):
            if value is not None:
                write(row, column, value, style)
    sheet.freeze_panes(1, 0)


def _write_dta(frame: pl.DataFrame, path: Path) -> None:
    """A name that Stata refuses is shortened or mended, and the full one becomes its label."""
    import pyreadstat

    labels: list[str | None] = [name[:80] for name in frame.columns]
    names = ("".join(c if c.isalpha() or c in digits else "_" for c in n) for n in frame.columns)
    frame = _representable(frame, _STATA_FIRST_YEAR).with_columns(cs.string().fill_null(""))
    frame.columns = _distinct((f"v_{n}" if _STATA_RESERVED.fullmatch(n) else n for n in names), 32)
    try:
        pyreadstat.write_dta(frame, path, column_labels=labels, version=14)
    except pyreadstat.ReadstatError as error:
        raise OSError(str(error)) from error


def _distinct(names: Iterable[str], length: int) -> list[str]:
    """Names cut to a length, and numbered where they would then be the same."""
    taken: dict[str, str] = {}
    for name in names:
        endings = ("" if n == 1 else f"_{n}" for n in count(1))
        options = (name[: length - len(ending)] + ending for ending in endings)
        chosen = next(option for option in options if option.lower() not in taken)
        taken[chosen.lower()] = chosen
    return list(taken.values())


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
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


def _representable(frame: pl.DataFrame, first_year: int) -> pl.DataFrame:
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

    return pl.DataFrame([convert(column) for column in _flat(frame)])


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": lambda frame, path: _write_sheets({"Sheet1": frame}, path),
    ".parquet": lambda frame, path: frame.write_parquet(path),
    ".dta": _write_dta,
}
