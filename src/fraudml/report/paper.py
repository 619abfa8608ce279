"""The parts of a study's report: sections of paragraphs, tables and figures."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

Chart = Any
"""Any Altair chart: plain, layered, faceted or concatenated."""

ROWS_SHOWN = 200
_CAPITALS = {
    "auroc",
    "auprc",
    "ess",
    "esg",
    "f1",
    "fn",
    "fp",
    "gm",
    "sm",
    "id",
    "sd",
    "shap",
    "tn",
    "tp",
    "vif",
}
_HEADINGS = {
    "n": "Rows",
    "n_fraud": "Frauds",
    "low": "95% from",
    "high": "95% to",
    "p_value": "p",
    "is_immature": "Immature",
}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    frame: pl.DataFrame
    note: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)
    """Headings by column, where the column's own name will not do."""
    shown: bool = True
    """Whether the page has it. The workbook and the warehouse always do."""
    bold: pl.Expr | None = None
    """Picks the rows to set in bold."""

    def heading(self, column: str) -> str:
        words = " ".join(word.upper() if word in _CAPITALS else word for word in column.split("_"))
        return (_HEADINGS | dict(self.headings)).get(column, words[:1].upper() + words[1:])

    def rows(self) -> list[tuple[bool, tuple[str, ...]]]:
        """The rows that are shown: whether each is bold, and its cells as text."""
        frame = self.frame.head(ROWS_SHOWN)
        flag = pl.lit(False) if self.bold is None else self.bold
        bold = self.frame.with_columns(_bold=flag)["_bold"].head(ROWS_SHOWN)
        cells = zip(*map(_as_text, frame.iter_columns()), strict=True)
        return list(zip(map(bool, bold), cells, strict=True))


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    chart: Chart
    note: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | Table | Figure]


@dataclass(frozen=True)
class Paper:
    title: str
    citation: str
    facts: Mapping[str, str]
    notices: Sequence[str]
    summary: Sequence[str]
    sections: Sequence[Section]


def tables_of(sections: Sequence[Section]) -> Iterator[Table]:
    return (b for section in sections for b in section.blocks if isinstance(b, Table))


def figures_of(sections: Sequence[Section]) -> Iterator[Figure]:
    return (b for section in sections for b in section.blocks if isinstance(b, Figure))


def _as_text(column: pl.Series) -> list[str]:
    """One number of decimals for a whole column, so that its figures line up."""
    if column.dtype == pl.Boolean:
        return [{True: "yes", False: "no", None: ""}[value] for value in column]
    if not column.dtype.is_float():
        return ["" if value is None else str(value) for value in column]
    finite = [value for value in column if value is not None and math.isfinite(value)]
    decimals = next((d for d in range(4) if all(round(v, d) == v for v in finite)), 4)
    return [_number(value, decimals) for value in column]


def _number(value: float | None, decimals: int) -> str:
    if value is None or math.isnan(value):
        return ""
    if value != 0 and not 1e-4 <= abs(value) < 1e7:
        return f"{value:.2e}"
    return f"{value:.{decimals}f}"
