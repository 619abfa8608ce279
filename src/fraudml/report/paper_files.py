"""Writes a study's report: one page, a workbook, and each table and figure for a manuscript."""

from pathlib import Path

import vl_convert

from fraudml.exports import write_workbook
from fraudml.exports.latex import Column, latex
from fraudml.exports.plain import printed
from fraudml.report.pages import environment
from fraudml.report.paper import ROWS_SHOWN, Figure, Paper, Table, figures_of, tables_of
from fraudml.report.theme import stylesheet, svg

_PRINT_SCALE = 3


def write_paper(paper: Paper, folder: Path) -> Path:
    """Fill `folder`, and return the page."""
    tables = list(tables_of(paper.sections))
    shown = [table for table in tables if table.shown and table.frame.height]
    drawings = {figure.name: svg(figure.chart) for figure in figures_of(paper.sections)}
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    write_workbook({table.name: table.frame for table in tables}, folder / "tables.xlsx")
    for table in shown:
        (folder / "tables" / f"{table.name}.tex").write_text(
            _latex(table, paper.name), encoding="utf-8"
        )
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


def _latex(table: Table, study: str) -> str:
    bold, shown = table.is_bold, table.frame.head(ROWS_SHOWN)
    columns = [Column(table.heading(c.name), printed(c), c.dtype.is_numeric()) for c in shown]
    return latex(columns, table.title, f"{study}-{table.name}", table.note, bold)


def _write_figure(drawing: str, stem: Path) -> None:
    stem.with_suffix(".svg").write_text(drawing, encoding="utf-8")
    stem.with_suffix(".png").write_bytes(vl_convert.svg_to_png(drawing, scale=_PRINT_SCALE))
    stem.with_suffix(".pdf").write_bytes(vl_convert.svg_to_pdf(drawing))
