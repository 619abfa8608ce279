"""The parts of a study's report: sections of paragraphs, tables and figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from fraudml.exports.plain import printed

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

    @property
    def is_bold(self) -> list[bool]:
        flag = pl.lit(False) if self.bold is None else self.bold
        return [bool(value) for value in self.frame.with_columns(_bold=flag)["_bold"]]

    def rows(self) -> list[tuple[bool, tuple[str, ...]]]:
        """The rows that are shown: whether each is bold, and its cells as text."""
        cells = zip(*map(printed, self.frame.head(ROWS_SHOWN)), strict=True)
        return list(zip(self.is_bold, cells, strict=False))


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
    name: str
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
