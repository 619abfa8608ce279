"""Writes frames as files that Excel, Stata and LaTeX open with their text intact."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from fraudml.atomic import replacing
from fraudml.errors import FraudmlError
from fraudml.exports.latex import write_latex
from fraudml.exports.spreadsheets import write_csv, write_sheets
from fraudml.exports.stata import write_dta

_SUFFIXES = (".csv", ".xlsx", ".parquet", ".dta", ".tex")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise FraudmlError(f"Cannot write {path}: end its name in one of {', '.join(_SUFFIXES)}.")


def write_frame(
    frame: pl.DataFrame, path: Path, descriptions: Mapping[str, str] | None = None
) -> None:
    """Write the format that the suffix names. `descriptions` of columns become Stata's labels."""
    check_format(path)
    with _exporting(path) as pending:
        match path.suffix.lower():
            case ".csv":
                write_csv(frame, pending)
            case ".xlsx":
                write_sheets({"Sheet1": frame}, pending)
            case ".parquet":
                frame.write_parquet(pending)
            case ".dta":
                write_dta(frame, pending, descriptions or {})
            case ".tex":
                write_latex(frame, pending, path.stem)


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    """Write one sheet for each frame."""
    with _exporting(path) as pending:
        write_sheets(sheets, pending)


def write_text(text: str, path: Path) -> None:
    with _exporting(path) as pending:
        pending.write_text(text, encoding="utf-8")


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
