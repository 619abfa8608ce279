"""LaTeX tables that fit the text of a one-column article."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.exports.plain import flat, printed
from fraudml.text import text_width

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#{}"}
    # After a line break, LaTeX would take [ and * as options of the break.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "_": r"\_\allowbreak{}",
        "\n": " ",
        "\r": " ",
    }
)
_MOST_CELLS = 100_000
# In ems of \footnotesize, for the narrowest of the standard classes.
_LINE, _GAP, _WIDEST_TEXT, _WIDEST_KEYS = 38.5, 0.7, 11.5, 22.0


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    is_numeric: bool

    @cached_property
    def full_width(self) -> float:
        """With each cell on one line. Headings wrap between words."""
        return _GAP + max(1, *map(_ems, [*re.split("[ _]", self.heading), *self.cells]))

    @property
    def width(self) -> float:
        return min(self.full_width, _GAP + _WIDEST_TEXT)


def write_latex(frame: pl.DataFrame, path: Path, title: str) -> None:
    if frame.height * frame.width > _MOST_CELLS:
        raise FraudmlError(
            f"A printed table holds {_MOST_CELLS:,} cells, and this one has "
            f"{frame.height * frame.width:,}. Summarise it, or write .xlsx or .dta instead."
        )
    columns = [Column(c.name, printed(c), c.dtype.is_numeric()) for c in flat(frame)]
    path.write_text(latex(columns, title, re.sub(r"[^\w-]", "-", title)), encoding="utf-8")


def latex(
    columns: Sequence[Column], title: str, label: str, note: str = "", bold: Sequence[bool] = ()
) -> str:
    """Columns that do not fit go to further panels, which repeat the columns that name a row."""
    lines = [
        "% Needs array, booktabs and longtable. For Chinese, load ctex and compile with XeLaTeX.",
        r"{\footnotesize\setlength{\tabcolsep}{" + f"{_GAP / 2}em}}",
    ]
    for number, panel in enumerate(_panels(columns)):
        caption = rf"\caption{{{_escaped(title)}}}\label{{tab:{label}}} \\"
        if number:
            lines.append(r"\addtocounter{table}{-1}")
            caption = rf"\caption[]{{{_escaped(title)} (continued)}} \\"
        head = [r"\toprule", _row([column.heading for column in panel]), r"\midrule"]
        rows = enumerate(zip(*(column.cells for column in panel), strict=True))
        lines += [rf"\begin{{longtable}}{{{''.join(_alignments(panel))}}}", caption]
        lines += [*head, r"\endfirsthead", *head, r"\endhead"]
        lines += [_row(cells, bool(bold) and bold[at]) for at, cells in rows]
        lines += [r"\bottomrule", r"\end{longtable}"]
    return "\n".join([*lines, rf"\noindent {_escaped(note)}\par}}", ""])


def _panels(columns: Sequence[Column]) -> Iterator[list[Column]]:
    keys = [columns[0], *takewhile(lambda column: not column.is_numeric, columns[1:-1])]
    while len(keys) > 1 and sum(key.width for key in keys) > _WIDEST_KEYS:
        keys.pop()
    panel = list(keys)
    for column in columns[len(keys) :]:
        if sum(shown.width for shown in (*panel, column)) > _LINE:
            yield panel
            panel = list(keys)
        panel.append(column)
    yield panel


def _alignments(panel: Sequence[Column]) -> Iterator[str]:
    """Columns that would wrap share what is left of the line."""
    wrapping = sum(column.full_width > column.width for column in panel)
    share = max(_LINE - sum(column.width for column in panel), 0) / max(wrapping, 1)
    for column in panel:
        side = "left" if column.is_numeric else "right"
        width = min(column.full_width, column.width + share) - _GAP
        yield rf">{{\ragged{side}\arraybackslash}}p{{{width:.2f}em}}"


def _row(cells: Sequence[str], is_bold: bool = False) -> str:
    escaped = map(_escaped, cells)
    return " & ".join(rf"\textbf{{{cell}}}" if is_bold else cell for cell in escaped) + r" \\"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES).replace("--", "-{}-")


def _ems(text: str) -> float:
    """About how wide the text is set, with room for bold."""
    return 0.56 * text_width(text) + 0.3 * sum(c.isupper() or c in "mw%" for c in text)
