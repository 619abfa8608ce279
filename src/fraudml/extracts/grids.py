"""A table as it lies in a file, whatever the format: a header and cells."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from fraudml.extracts.archives import Member, damaged

HEAD_ROWS = 40
"""How far down a file its header may be."""
IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class BrokenRow:
    """A line of text that does not divide into the header's columns."""

    source_line: int
    text: str


@dataclass(frozen=True)
class Grid:
    name: str
    header: Sequence[str]
    """The row that was recognised, else the first one with anything in it."""
    blocks: Sequence[pl.DataFrame] = ()
    """The rows below it: `source_line`, and columns named by position. None if unrecognised."""
    stamp: datetime | None = None
    broken: Sequence[BrokenRow] = ()
    separator: str | None = None
    above: Sequence[str] = field(default=())
    """The text of any titles above the header."""


def stack(blocks: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The blocks as one frame. A column is numeric where that loses nothing, else text."""
    schemas = [block.schema for block in blocks]
    numeric = {name for schema in schemas for name, dtype in schema.items() if dtype.is_numeric()}
    types = {}
    for name in schemas[0]:
        if len({schema[name] for schema in schemas}) > 1:
            is_numeric = name in numeric and all(_is_plain_numbers(b[name]) for b in blocks)
            types[name] = is_numeric
    return pl.concat(
        block.with_columns(
            block[name].cast(pl.Float64) if is_numeric else as_text(block[name])
            for name, is_numeric in types.items()
        )
        for block in blocks
    )


def _is_plain_numbers(piece: pl.Series) -> bool:
    # A leading zero marks a code.
    return piece.dtype.is_numeric() or bool(
        piece.cast(pl.String).str.contains(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?$").all()
    )


def as_text(cells: pl.Series) -> pl.Series:
    """Cells as a person would write them: 7, not 7.0."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)


def read_parquet(member: Member) -> Grid:
    try:
        return _from_frame(member, pl.read_parquet(member.data))
    except pl.exceptions.PolarsError as error:
        raise damaged(member.name, error) from error


def read_stata(member: Member) -> Grid:
    # Only Stata files need it, and it is slow to import.
    import pyreadstat

    try:
        columns, about = pyreadstat.read_dta(io.BytesIO(member.data), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise damaged(member.name, error) from error
    frame = pl.DataFrame({name: list(values) for name, values in columns.items()}, strict=False)
    # Stata's `encode` keeps text as numbers with labels; a labelled 0/1 stays a number.
    worded = {
        name: labels
        for name, labels in about.variable_value_labels.items()
        if not set(labels) <= {0, 1} and set(frame[name].drop_nulls()) <= set(labels)
    }
    frame = frame.with_columns(
        pl.col(name).replace_strict(labels, default=None) for name, labels in worded.items()
    )
    return _from_frame(member, frame)


def _from_frame(member: Member, frame: pl.DataFrame) -> Grid:
    flat = frame.select(
        (pl.lit("(nested)") if dtype.is_nested() or dtype == pl.Binary else pl.nth(at)).alias(
            str(at)
        )
        for at, dtype in enumerate(frame.dtypes)
    ).with_columns(pl.selectors.duration().dt.total_seconds())
    rows = flat.with_columns(source_line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))
    return Grid(member.name, frame.columns, [rows], member.stamp)
