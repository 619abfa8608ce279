"""Writes a study's report: one page, a workbook, and each table and figure for a manuscript."""

from pathlib import Path

import vl_convert

from fraudml.exports import write_workbook
from fraudml.report.pages import environment
from fraudml.report.paper import Figure, Paper, Table, figures_of, tables_of
from fraudml.report.theme import stylesheet, svg

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After a line break, LaTeX would take [ and * as options of the break.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "\r": " ",
    }
)
_PRINT_SCALE = 3


def write_paper(paper: Paper, folder: Path) -> Path:
    """Fill `folder`, and return the page."""
    tables = list(tables_of(paper.sections))
    shown = [table for table in tables if table.shown]
    drawings = {figure.name: svg(figure.chart) for figure in figures_of(paper.sections)}
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    write_workbook({table.name: table.frame for table in tables}, folder / "tables.xlsx")
    for table in shown:
        (folder / "tables" / f"{table.name}.tex").write_text(latex(table), encoding="utf-8")
    for name, drawing in drawings.items():
        _write_figure(str(drawing), folder / "figures" / name)
    pages = environment()
    pages.tests |= {
        "table": lambda block: isinstance(block, Table),
        "figure": lambda block: isinstance(block, Figure),
    }
    page = folder / "report.html"
    html = pages.get_template("paper.html").render(
        paper=paper, drawings=drawings, stylesheet=stylesheet()
    )
    page.write_text(html, encoding="utf-8")
    return page


def latex(table: Table) -> str:
    def line(cells: tuple[str, ...], bold: bool = False) -> str:
        escaped = [cell.translate(_LATEX) for cell in cells]
        return " & ".join(rf"\textbf{{{cell}}}" if bold else cell for cell in escaped) + r" \\"

    alignment = "".join(_alignment(table, column) for column in table.frame.columns)
    return "\n".join(
        [
            "% Needs booktabs and longtable. For Chinese text, load ctex and compile with XeLaTeX.",
            rf"\begin{{longtable}}{{{alignment}}}",
            rf"\caption{{{table.title.translate(_LATEX)}}}\label{{tab:{table.name}}} \\",
            r"\toprule",
            line(tuple(map(table.heading, table.frame.columns))),
            r"\midrule\endhead",
            *(line(cells, bold) for bold, cells in table.rows()),
            r"\bottomrule",
            r"\end{longtable}",
            rf"{{\footnotesize {table.note.translate(_LATEX)}\par}}",
            "",
        ]
    )


def _alignment(table: Table, column: str) -> str:
    values = table.frame[column]
    if values.dtype.is_numeric():
        return "r"
    return r"p{0.28\linewidth}" if any(len(str(value)) > 40 for value in values) else "l"


def _write_figure(drawing: str, stem: Path) -> None:
    stem.with_suffix(".svg").write_text(drawing, encoding="utf-8")
    stem.with_suffix(".png").write_bytes(vl_convert.svg_to_png(drawing, scale=_PRINT_SCALE))
    stem.with_suffix(".pdf").write_bytes(vl_convert.svg_to_pdf(drawing))
