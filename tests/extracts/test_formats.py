import io
import re
import zipfile
from datetime import date

import polars as pl
import pyreadstat
import pytest

from fraudml.errors import FraudmlError
from fraudml.extracts import workbooks
from tests.extracts.support import BALANCE, PANEL, set_aside, workbook, zipped

FRAME = pl.DataFrame(
    {
        "firm_id": ["001", "002", "003"],
        "fiscal_year": [2020, 2020, 2021],
        "is_fraud": [0, 1, None],
        "revealed_on": [None, date(2023, 5, 6), None],
        "size": [1.23456789012345e-7, None, 123456789012.25],
    }
)
ROWS = [FRAME.columns, *FRAME.rows()]


def parquet(_):
    data = io.BytesIO()
    FRAME.write_parquet(data)
    return data.getvalue()


def stata(folder):
    pyreadstat.write_dta(FRAME, folder / ".made.dta")
    return (folder / ".made.dta").read_bytes()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("p.tsv", lambda _: FRAME.write_csv(separator="\t")),
        ("p.xlsx", lambda _: workbook([["Read me"]], [["My panel"], [], *ROWS], [])),
        ("p.parquet", parquet),
        ("p.dta", stata),
        ("a/b/p.zip", lambda _: zipped({"x/in.zip": zipped({"p.csv": FRAME.write_csv()})})),
    ],
)
def test_every_format_gives_the_same_panel(read, tmp_path, name, make):
    panel = read({name: make(tmp_path)})["panel"]
    columns = ("firm_id", "fiscal_year", pl.col("flag").cast(pl.Int64), "revealed_on", "size")
    assert panel.select(columns).rows() == FRAME.rows()


def test_stata_value_labels_become_categories(read, tmp_path):
    frame = FRAME.with_columns(board=pl.Series([1, 2, 2]))
    labels = {"board": {1: "main", 2: "growth"}, "is_fraud": {0: "clean", 1: "fraud"}}
    pyreadstat.write_dta(frame, tmp_path / "p.dta", variable_value_labels=labels)
    panel = read({})["panel"]
    assert panel.select("board_growth", "flag").rows() == [(0, False), (1, True), (1, None)]


def test_a_sheet_read_in_runs_loses_and_shifts_nothing(read, monkeypatch):
    monkeypatch.setattr(workbooks, "RUN_BYTES", 1)
    monkeypatch.setattr(workbooks, "_FIRST_RUN_BYTES", 8_000)
    rows = [[None, n, 2020, n % 2, n / 8, 7 if n > 2500 else None] for n in range(1, 3001)]
    rows[1299][4] = "unknown"
    rows[200:900] = [[]] * 700
    header = [None, "firm_id", "fiscal_year", "is_fraud", "size", "late"]
    tables = read({"p.xlsx": workbook([header, *rows])})
    expected = [
        (str(row[1]), None if row[4] == "unknown" else row[4], row[5]) for row in rows if row
    ]
    panel = tables["panel"]
    assert panel.select("firm_id", "size", "late").rows() == sorted(expected)
    lines = [origins[0]["line"] for origins in panel["origins"]]
    assert lines == [int(firm) + 1 for firm in panel["firm_id"]]
    assert set_aside(tables, "line", "value") == [(1301, "unknown")]


def test_a_sheet_that_declares_one_column_is_read_whole(read):
    with zipfile.ZipFile(io.BytesIO(workbook(ROWS))) as book:
        parts = {
            name: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1"', book.read(name))
            for name in book.namelist()
        }
    assert read({"p.xlsx": zipped(parts)})["panel"]["size"].count() == 2


def test_member_names_may_be_gbk(read):
    data = zipped({"XXXX.csv": BALANCE}).replace(b"XXXX", "资产".encode("gbk"))
    assert read({"t.zip": data})["files"]["file"].to_list() == ["t.zip/资产.csv"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.zip", zipped({"p.csv": PANEL})[:-30]),
        ("t.zip", zipped({"p.csv": PANEL})[:45] + b"\0" * 9 + zipped({"p.csv": PANEL})[54:]),
        ("t.xlsx", workbook(ROWS)[:-200]),
        ("t.parquet", parquet(None)[:-20]),
        ("t.dta", b"<stata_dta><header>"),
        ("t.xls", b"not a workbook"),
        ("t.csv", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_stops_the_build(read, name, content):
    with pytest.raises(FraudmlError, match=f"{name} is damaged or incomplete"):
        read({"p.csv": PANEL, name: content})


def test_size_limits(read):
    small = {"max_file_gb": 1e-6}
    with pytest.raises(FraudmlError, match=r"t\.zip/p\.csv holds.*max_file_gb"):
        read({"t.zip": zipped({"p.csv": PANEL * 100})}, extracts=small)
    with pytest.raises(FraudmlError, match=r"t\.zip would unpack to over 200 times"):
        read({"t.zip": zipped({"p.csv": b"0" * 51_000_000})})
    nested = zipped({"p.csv": PANEL})
    for _ in range(3):
        nested = zipped({"in.zip": nested})
    with pytest.raises(FraudmlError, match="3 zips deep"):
        read({"t.zip": nested})
