"""Timing and printing, shared by the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich import box
from rich.console import Console
from rich.table import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Timing(Generic[T]):
    result: T
    wall: float
    cpu: float
    """Seconds over all threads of this process; child processes are not counted."""


def timed(work: Callable[[], T], repeats: int = 1) -> Timing[T]:
    """The quickest of `repeats` calls."""

    def once() -> Timing[T]:
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        return Timing(result, time.perf_counter() - wall, time.process_time() - cpu)

    return min((once() for _ in range(repeats)), key=lambda timing: timing.wall)


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.1f}x (target {target:g}x: {'met' if ratio >= target else 'MISSED'})"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, with floats to four significant digits."""
    table = Table(*columns, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=160, markup=False, highlight=False).print(title, table)
