"""Progress on long steps, for any layer. Silent unless a command has asked for it."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# Control characters and direction overrides, which a terminal would obey.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LOG_LINES = 30

_display: "Progress | None" = None


@dataclass(frozen=True)
class Step:
    _on_advance: Callable[[float], None]

    def advance(self, amount: float = 1) -> None:
        self._on_advance(amount)


def printable(text: object) -> str:
    """Text that a terminal shows as it is."""
    return _UNPRINTABLE.sub("\ufffd", str(text))


@contextmanager
def shown() -> Iterator[None]:
    """Show the steps taken inside the block on standard error."""
    global _display
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
    )

    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
    )
    outer, _display = _display, display
    if console.is_interactive:
        display.start()
    try:
        yield
    finally:
        _display = outer
        display.live.stop()


def say(text: str) -> None:
    """Print a line that stays."""
    if _display is not None:
        _display.console.print(printable(text), soft_wrap=True)


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Step]:
    """A bar on a terminal. In a log, a line at the start and another now and then."""
    display = _display
    if display is None:
        yield Step(lambda amount: None)
    elif display.console.is_interactive:
        task = display.add_task(printable(description), total=total)
        try:
            yield Step(lambda amount: display.advance(task, amount))
        finally:
            display.remove_task(task)
    else:
        say(f"{description}...")
        yield Step(_LoggedCount(description, total).advance)


class _LoggedCount:
    def __init__(self, description: str, total: float | None) -> None:
        self.description, self.total = description, total
        self.done, self.logged_at, self.lock = 0.0, time.monotonic(), threading.Lock()

    def advance(self, amount: float) -> None:
        with self.lock:
            self.done += amount
            if self.total and time.monotonic() - self.logged_at > _SECONDS_BETWEEN_LOG_LINES:
                self.logged_at = time.monotonic()
                say(f"{self.description}: {self.done / self.total:.0%}")
