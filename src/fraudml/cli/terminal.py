"""Prints sentences and tables. Whatever they hold stays text."""

import shutil
import sys
from collections.abc import Iterable

import polars as pl

from fraudml.progress import printable
from fraudml.text import Block, text_width

_WIDTH_IN_A_LOG = 120
_NARROWEST_WRAP = 20
_LONGEST_UNWRAPPED = 28
_ROWS_ON_A_TERMINAL = 200


def print_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, str):
            print(printable(block))
        elif block.rows.height:
            print(f"\n{printable(block.title)}")
            _print_table(block.rows)


def _print_table(rows: pl.DataFrame) -> None:
    """Identifiers and figures are never cut: only columns of sentences wrap."""
    from rich import box, table
    from rich.console import Console
    from rich.text import Text

    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    cells = [[_cell(value) for value in column.to_list()] for column in rows]
    narrowest = -1
    for column, texts in zip(rows, cells, strict=True):
        wraps = any(" " in text and text_width(text) > _LONGEST_UNWRAPPED for text in texts)
        is_figure = column.dtype.is_numeric() or all(text.endswith("%") for text in texts)
        heading = Text(printable(column.name))
        drawn.add_column(
            heading, justify="right" if is_figure else "left", no_wrap=not wraps, overflow="fold"
        )
        narrowest += 2 + (_NARROWEST_WRAP if wraps else max(map(text_width, [column.name, *texts])))
    for row in zip(*cells, strict=True):
        drawn.add_row(*map(Text, row))
    width = max(shutil.get_terminal_size((_WIDTH_IN_A_LOG, 24)).columns, narrowest)
    console = Console(width=width, height=24)
    for line in console.render_lines(drawn, pad=False):
        print("".join(segment.text for segment in line).rstrip())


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
        widths = [text_width(text) for text in texts]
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
