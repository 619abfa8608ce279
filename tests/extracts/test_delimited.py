import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from fraudml.errors import FraudmlError
from fraudml.extracts.archives import Member
from fraudml.extracts.delimited import read_delimited
from tests.extracts import support
from tests.extracts.support import PANEL, set_aside


def grid_of(text):
    return read_delimited(Member("t.csv", b""), text, lambda cells: cells[0] == "a")


@given(
    st.lists(st.text('x,;\t"\n中', max_size=6), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_reads_back_what_the_csv_module_writes(texts, separator, quoting):
    rows = [[str(at), f"<{text}>", "x", "end"] for at, text in enumerate(texts)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows([list("abcd"), *rows])
    grid = grid_of(out.getvalue())
    assert not grid.broken
    assert [list(row[:-1]) for row in grid.blocks[0].rows()] == rows


def test_rows_keep_their_line_numbers():
    grid = grid_of('title\na,b\n1,"two\nlines"\n\n2,x\n')
    assert grid.blocks[0].rows() == [("1", "two\nlines", 3), ("2", "x", 6)]


@pytest.mark.parametrize("third", ['3,"z",9', '3,z",9'])
def test_a_stray_quote_swallows_no_row(third):
    grid = grid_of(f'a,b,c\n1,"x,7\n2,y,8\n{third}\n')
    assert grid.blocks[0]["0"].to_list() == ["2", "3"]
    assert [row.source_line for row in grid.broken] == [2]


def test_unescaped_quotes_in_a_fully_quoted_file_are_text():
    grid = grid_of('"a","b","c"\n"1","said "no", then\nleft","Y"\n"2","x","N"\n')
    assert grid.blocks[0].rows() == [("1", 'said "no", then\nleft', "Y", 2), ("2", "x", "N", 4)]


@pytest.mark.parametrize(
    "content",
    [
        PANEL.replace(",", ";").replace(".", ","),
        PANEL.replace(",", "\t").encode("utf-16"),
        PANEL.replace("\n", "\r"),
        PANEL.replace(",", ", ").rstrip(),
        PANEL.replace("\n", ",\n"),
        PANEL.replace("firm_id,fiscal_year", "Firm ID,FISCAL-YEAR"),
        PANEL.replace("size\n", "size\n,,,millions\n,,,\n"),
        f"\ufeffsep=,\nMy panel,,,\n\n{PANEL}Total,,1,4\nSource: my notes\n",
    ],
)
def test_ways_of_saving_give_the_same_rows(tmp_path, content):
    clean = support.read(tmp_path / "a", {"p.csv": PANEL})["panel"]
    saved = support.read(tmp_path / "b", {"P.CSV": content})["panel"]
    assert_frame_equal(saved.drop("origins"), clean.drop("origins"))


def test_a_row_with_other_cells_is_listed_not_shifted(read):
    tables = read({"p.csv": PANEL + "003,2020,0,1,234\n004,2020,5\n005,2020,0,3\n"})
    assert tables["panel"]["firm_id"].to_list() == ["001", "002", "005"]
    assert set_aside(tables, "line", "value") == [(4, "003,2020,0,1,234"), (5, "004,2020,5")]
    assert tables["files"].select("rows_read", "rows_used", "rows_set_aside").row(0) == (5, 3, 2)


def test_a_file_cut_in_mid_row_is_refused(read):
    with pytest.raises(FraudmlError, match=r"p\.csv is damaged.*line 4"):
        read({"p.csv": PANEL + "003,20"})


def test_ambiguous_numbers_need_a_setting(read):
    files = {"p.csv": "firm_id;fiscal_year;is_fraud;size\n1;2020;0;1,234\n"}
    with pytest.raises(FraudmlError, match=r"line 2: '1,234' under 'size'.*decimal_mark"):
        read(files)
    assert read(files, extracts={"decimal_mark": ","})["panel"]["size"].item() == 1.234


def test_ambiguous_dates_need_another_date_or_a_setting(read):
    text = "firm_id,fiscal_year,is_fraud,revealed_on\n1,2020,1,01/02/2024\n"
    with pytest.raises(FraudmlError, match=r"line 2: '01/02/2024'.*date_order"):
        read({"p.csv": text})
    told = read({"p.csv": text}, extracts={"date_order": "month_first"})
    shown = read({"p.csv": text + "2,2020,1,25/02/2024\n"})
    assert [t["panel"]["revealed_on"][0].month for t in (told, shown)] == [1, 2]
