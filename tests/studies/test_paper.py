from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from fraudml.report.paper import ROWS_SHOWN, Figure, Paper, Section, Table
from fraudml.report.paper_files import write_paper
from fraudml.studies.charts import roc_curves
from fraudml.warehouse.database import connect
from fraudml.warehouse.study_tables import append_study_table

NAMES = ["<script>alert(1)</script>", "=cmd()", "虚构利润", r"\input{x} 5% & $a_b", "000001"]
TABLE = Table(
    "firms", NAMES[0], pl.DataFrame({"firm": NAMES, "p": [0.5, 1e-9, None, np.nan, 1 / 3]})
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    chart = roc_curves({name: np.arange(4.0) for name in NAMES}, np.array([0, 1, 0, 1]))
    long = Table("long", "Long", pl.DataFrame({"n": range(1000, 1300)}))
    section = Section(NAMES[0], [NAMES[0], TABLE, long, Figure("roc", NAMES[0], chart, NAMES[0])])
    paper = Paper(
        "test", NAMES[0], "Nobody", {"Label": NAMES[0]}, [NAMES[0]], [NAMES[0]], [section]
    )
    return write_paper(paper, tmp_path_factory.mktemp("paper")).parent


def test_the_page_keeps_text_as_text_and_loads_nothing(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "虚构利润" in page
    assert not any(tag in page for tag in ("<script", "<link", "<img", "@import"))


def test_a_long_table_is_cut_on_the_page_and_whole_in_the_workbook(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert f"The first {ROWS_SHOWN} of 300 rows" in page
    sheets = pl.read_excel(folder / "tables.xlsx", sheet_id=0)
    assert sheets["long"].height == 300
    assert sheets["firms"]["firm"].to_list() == NAMES


def test_figures_are_saved_in_three_formats(folder):
    texts = ElementTree.parse(folder / "figures" / "roc.svg").getroot().itertext()
    assert {"虚构利润", "=cmd()"} <= set(texts)
    assert (folder / "figures" / "roc.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "figures" / "roc.pdf").read_bytes().startswith(b"%PDF")


def test_latex_takes_no_command_from_a_cell(folder):
    source = (folder / "tables" / "firms.tex").read_text(encoding="utf-8")
    assert r"\label{tab:test-firms}" in source
    assert r"\textbackslash{}input\{x\} 5\% \& \$a\_\allowbreak{}b &  \\" in source
    assert "虚构利润" in source


def test_numbers_line_up_and_small_ones_do_not_read_as_zero():
    assert [cells[1] for _, cells in TABLE.rows()] == ["0.5000", "1.00e-09", "", "", "0.3333"]


def test_a_stored_table_gains_the_columns_that_later_runs_bring(tmp_path):
    comments = {"a": "It's a.", "select": "A keyword."}
    with connect(tmp_path / "fraudml.duckdb", read_only=False) as db:
        for rows in ({"a": [1], "select": [None]}, {"select": ["x"], "a": [2]}):
            append_study_table(db, "t", pl.DataFrame(rows), "A table.", comments)
        assert db.rows("select * from studies.t") == [(1, None), (2, "x")]
        stored = db.rows("select column_name, comment from duckdb_columns() where table_name = 't'")
    assert dict(stored) == comments
