"""Each file is read back by another library than the one that wrote it."""

import csv
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal

import fastexcel
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.errors import FraudmlError
from fraudml.exports import write_frame, write_workbook

FORMULAS = ["=cmd()", "+1+1", "-2+3", "@SUM(A1)", "{=A1}", "\t=A1", "<r>x</r>", "http://x.test"]
FRAME = pl.DataFrame(
    {
        "firm_id": ["000001", "600000"],
        "firm_name": ["平安银行", None],
        "known_on": [date(2021, 4, 30), None],
        "masked_on": [date(5, 4, 30), date(6, 4, 30)],
        "run_at": [datetime(2021, 4, 30, 6, 30), None],
        "ratio": [-0.25, float("inf")],
        "amount": [Decimal("12.50"), None],
        "long_id": [2**62 + 1, 1],
        "is_fraud": [True, None],
        "types": [["P2501", "虚构"], None],
    }
)
FIRST_ROW = {
    "firm_id": "000001",
    "firm_name": "平安银行",
    "known_on": datetime(2021, 4, 30),
    "masked_on": "0005-04-30",
    "run_at": datetime(2021, 4, 30, 6, 30),
    "ratio": -0.25,
    "amount": 12.5,
    "long_id": str(2**62 + 1),
    "is_fraud": 1,
    "types": '["P2501", "虚构"]',
}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def read_xlsx(path):
    return fastexcel.read_excel(path).load_sheet(0).to_pandas()


@pytest.mark.parametrize(("name", "read"), [("a.XLSX", read_xlsx), ("a.dta", pd.read_stata)])
def test_values_survive(tmp_path, name, read):
    write_frame(FRAME, tmp_path / name)
    rows = read(tmp_path / name)
    assert rows.iloc[0].to_dict() == FIRST_ROW
    assert rows.iloc[1][["known_on", "ratio", "amount", "is_fraud"]].isna().all()
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_parquet_is_exact(tmp_path):
    write_frame(FRAME, tmp_path / "new" / "a.parquet")
    assert pl.read_parquet(tmp_path / "new" / "a.parquet").equals(FRAME)


def test_csv_is_marked_as_utf8_and_quotes_codes(tmp_path):
    write_frame(FRAME, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert '"000001","平安银行"' in (tmp_path / "a.csv").read_text(encoding="utf-8")


def test_csv_defuses_formulas_but_not_numbers(tmp_path):
    write_frame(pl.DataFrame({"=a": [*FORMULAS[:4], "\t=A1", "-1.5", "a=b"]}), tmp_path / "a.csv")
    cells = [cell for (cell,) in read_csv(tmp_path / "a.csv")]
    assert cells == ["'=a", *(f"'{text}" for text in FORMULAS[:4]), "'\t=A1", "-1.5", "a=b"]


def test_xlsx_has_no_formulas_or_links(tmp_path):
    write_frame(pl.DataFrame({"=a": FORMULAS}), tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "</f>" not in sheet and "hyperlink" not in sheet
    assert read_xlsx(tmp_path / "a.xlsx")["=a"].tolist() == FORMULAS


def test_sheet_names_are_made_legal_and_distinct(tmp_path):
    write_workbook(dict.fromkeys(["a/b", "x" * 40, "x" * 41], FRAME), tmp_path / "a.xlsx")
    names = fastexcel.read_excel(tmp_path / "a.xlsx").sheet_names
    assert names == ["a_b", "x" * 31, "x" * 29 + "_2"]


@given(st.lists(st.text("ab_1 (*)资%²", min_size=1, max_size=40), min_size=1, unique=True))
def test_stata_keeps_every_column_and_its_name_as_the_label(tmp_path_factory, names):
    names = [*names, "x" * 40, "x" * 41, "long", "资" * 40, "X" * 32]
    path = tmp_path_factory.mktemp("dta") / "a.dta"
    write_frame(pl.DataFrame({name: [float(n)] for n, name in enumerate(names)}), path)
    with pd.read_stata(path, iterator=True) as reader:
        assert reader.read().iloc[0].tolist() == list(range(len(names)))
        labels = reader.variable_labels()
    assert list(labels.values()) == names
    assert all(name.isidentifier() and len(name) <= 32 for name in labels)


def test_stata_takes_long_and_missing_text(tmp_path):
    write_frame(pl.DataFrame({"a": ["中" * 1000, None], "b": [None, None]}), tmp_path / "a.dta")
    assert pd.read_stata(tmp_path / "a.dta")["a"].tolist() == ["中" * 1000, ""]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "dta", "parquet", "tex"])
def test_a_query_with_no_rows(tmp_path, suffix):
    write_frame(FRAME.clear(), tmp_path / f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").stat().st_size


def test_refusals_leave_the_old_file(tmp_path):
    (tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(FraudmlError, match="1,048,576"):
        write_frame(pl.select(n=pl.int_range(2**20)), tmp_path / "a.xlsx")
    with pytest.raises(FraudmlError, match=r"\.csv, \.xlsx"):
        write_frame(FRAME, tmp_path / "a.xls")
    with pytest.raises(FraudmlError, match="Cannot write"):
        write_frame(FRAME, tmp_path / "a.xlsx" / "b.csv")
    assert (tmp_path / "a.xlsx").read_text() == "old"


def test_stata_labels_describe_and_long_names_keep_their_ending(tmp_path):
    long = "construction_in_progress_to_assets_change"
    described = {"a0101b": "Board meetings", long: "Change in construction"}
    write_frame(pl.DataFrame({"a0101b": [1], long: [2]}), tmp_path / "a.dta", described)
    with pd.read_stata(tmp_path / "a.dta", iterator=True) as reader:
        assert reader.variable_labels() == {
            "a0101b": "Board meetings",
            "const_in_progre_to_assets_change": f"{long}: Change in construction",
        }


def test_a_wide_latex_table_is_cut_into_panels_that_fit_and_name_their_rows(tmp_path):
    figures = {f"measure {n}": [n + 0.125] for n in range(20)}
    write_frame(pl.DataFrame({"model": ["Forest"], **figures}), tmp_path / "a.tex")
    panels = (tmp_path / "a.tex").read_text(encoding="utf-8").split(r"\begin{longtable}")[1:]
    assert len(panels) > 1
    for panel in panels:
        assert sum(float(ems) + 0.7 for ems in re.findall(r"p{([\d.]+)em}", panel)) < 39
        assert "Forest & " in panel
    assert re.findall(r"\d+\.125", "".join(panels)) == [f"{n}.125" for n in range(20)]
