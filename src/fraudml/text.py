"""Summaries as sentences and small tables, which the terminal and Markdown both show."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from fraudml.notices import INVENTED_DATA, NOT_AN_ACCUSATION

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Table:
    title: str
    rows: "pl.DataFrame"


Block = str | Table


def some(names: Sequence[str], shown: int = 3) -> str:
    """The first few, and a count of the rest."""
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {more:,} more" if more > 0 else "")


def text_width(text: str) -> int:
    """Chinese characters take two cells."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def span(years: Sequence[int]) -> str:
    if not years:
        return "all years"
    return f"year {years[0]}" if len(years) == 1 else f"years {years[0]}-{years[-1]}"


def percent(value: float) -> str:
    return f"{value:.1%}"


def estimate(value: float | None, low: float | None, high: float | None, form: str = ".2f") -> str:
    if value is None:
        return ""
    interval = "" if low is None or high is None else f" ({low:{form}}-{high:{form}})"
    return f"{value:{form}}{interval}"


def notices(is_invented: bool, has_scores: bool = True) -> list[str]:
    return [NOT_AN_ACCUSATION["en"]] * has_scores + [INVENTED_DATA["en"]] * is_invented


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_markdown(block) for block in blocks)


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return _escaped(block)
    header, *body = (
        f"| {' | '.join(map(_escaped, row))} |" for row in [block.rows.columns, *block.rows.rows()]
    )
    rule = "| --- " * block.rows.width + "|"
    return "\n".join([f"### {_escaped(block.title)}", "", header, rule, *body])


def _escaped(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", text)
