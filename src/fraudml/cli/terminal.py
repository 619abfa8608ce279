"""Prints sentences and tables. Whatever they hold stays text."""

import sys
from collections.abc import Iterable

import polars as pl
from rich import box, table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fraudml.progress import printable
from fraudml.text import Block, Table

# In a pipe or a log, lines are left whole.
_UNLIMITED_WIDTH = 100_000
_NARROWEST_WRAP = 24
_ROWS_ON_A_TERMINAL = 200


def print_blocks(blocks: Iterable[Block]) -> None:
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    for block in blocks:
        if isinstance(block, str):
            console.print(Text(printable(block)), soft_wrap=True)
        elif block.rows.height:
            console.print()
            console.print(Text(printable(block.title), style="bold"), soft_wrap=True)
            console.print(_rich_table(block))


def _rich_table(block: Table) -> table.Table:
    """Identifiers and figures are never cut: only columns of sentences wrap."""
    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    cells = [[_cell(value) for value in column.to_list()] for column in block.rows]
    for column, texts in zip(block.rows, cells, strict=True):
        is_prose = any(" " in text and cell_len(text) > _NARROWEST_WRAP for text in texts)
        is_figure = column.dtype.is_numeric() or all(text.endswith("%") for text in texts)
        drawn.add_column(
            Text(printable(column.name)),
            justify="right" if is_figure else "left",
            no_wrap=not is_prose,
            overflow="fold",
        )
    for row in zip(*cells, strict=True):
        drawn.add_row(*map(Text, row))
    return drawn


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else " ".join(printable(value).split())


def print_rows(rows: pl.DataFrame) -> None:
    """A query's result in full, or its first screens on a terminal."""
    shown = rows.head(_ROWS_ON_A_TERMINAL) if sys.stdout.isatty() else rows
    columns = [
        [printable(column.name), *(_exact(value) for value in column.to_list())] for column in shown
    ]
    padded = []
    for texts, kind in zip(columns, shown.dtypes, strict=True):
        widths = [cell_len(text) for text in texts]
        gaps = [" " * (widest - width) for widest in [max(widths)] for width in widths]
        pairs = (
            zip(gaps, texts, strict=True) if kind.is_numeric() else zip(texts, gaps, strict=True)
        )
        padded.append([left + right for left, right in pairs])
    print("\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True)))
    if shown.height < rows.height:
        print(f"The first {shown.height} of {rows.height:,} rows. --out FILE writes them all.")


def _exact(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1000 else f"{value:.15g}"
    return "" if value is None else printable(value).replace("\n", " ").replace("\t", " ")
