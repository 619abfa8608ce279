import numpy as np
import polars as pl
import pytest

from fraudml.errors import FraudmlError
from tests.extracts.support import CASES, PANEL, set_aside


def features(tables):
    return tables["fields"]["feature"].to_list()


@pytest.mark.parametrize(
    "header",
    ["gvkey,fyear,misstate,size", "id,year,Financialfraud,size", "Stkcd,Accper,is_fraud,size"],
)
def test_well_known_headers_need_no_settings(read, header):
    tables = read({"p.csv": f"{header}\n7,2020,1,3\n"})
    assert tables["panel"].select("firm_id", "fiscal_year", "flag").rows() == [("7", 2020, True)]
    assert features(tables) == ["size"]


def test_settings_name_other_headers_and_outrank_the_usual_ones(read):
    text = "company,fy,is_fraud,restated,assets,secret\n7,2020,0,1,3,9\n"
    named = {"firm_id": "company", "fiscal_year": "fy", "is_fraud": "restated"}
    tables = read({"p.csv": text}, panel=named | {"total_assets": "assets", "ignore": ["secret"]})
    assert tables["panel"].select("firm_id", "flag", "total_assets").rows() == [("7", True, 3)]
    assert features(tables) == ["total_assets"]


def test_a_setting_that_names_no_column_is_refused(read):
    with pytest.raises(FraudmlError, match=r"p\.csv has no column 'sector'.*industry"):
        read({"p.csv": PANEL}, panel={"industry": "sector"})


def test_identifiers_and_dates_are_never_features(read):
    header = (
        ",gvkey,fyear,misstate,p_aaer,understatement,auditor_id,filed,stamp,ceo,at,period_sales"
    )
    rows = [f"{n},{n},2020,0,,0,{n},2021-04-0{n},2021040{n},Person {n},5,6" for n in range(1, 7)]
    tables = read({"p.csv": "\n".join([header, *rows])})
    assert features(tables) == ["period_sales", "total_assets"]
    unused = set(tables["set_aside"]["column_name"])
    assert unused == {"column 1", "understatement", "auditor_id", "filed", "stamp", "ceo"}


def test_text_becomes_indicators_across_files(read):
    header = "firm_id,fiscal_year,is_fraud,board,state\n"
    tables = read(
        {
            "a.csv": header + "1,2020,0,Main,yes\n2,2020,0,main ,no\n",
            "b.csv": header + "3,2020,0,Growth,\n4,2020,0,,no\n",
        }
    )
    assert features(tables) == ["board_growth", "board_main", "state"]
    assert set(tables["fields"]["kind"]) == {"flag"}
    rows = tables["panel"].select(features(tables)).rows()
    assert rows == [(0, 1, 1), (0, 1, 0), (1, 0, None), (None, None, 0)]


def test_a_first_row_without_bare_numbers_is_still_data(read):
    tables = read({"p.csv": "firm_id,fiscal_year,is_fraud,origins,slot\nAB,FY2020,no,$5,$6\n"})
    assert tables["panel"].select("firm_id", "origins_input", "slot").rows() == [("AB", 5, 6)]


def test_an_exported_mart_is_not_a_case_list(read):
    tables = read({"p.csv": "dataset,firm_id,fiscal_year,total_assets\ncsmar,1,2020,5\n"})
    assert (tables["cases"].height, tables["panel"].height) == (0, 1)


def test_text_in_a_number_column_is_listed(read):
    tables = read({"p.csv": PANEL + "003,2020,0,see note\n"})
    assert tables["panel"]["size"].to_list() == [1.5, 2.5, None]
    assert set_aside(tables, "file", "line", "column_name", "value") == [
        ("p.csv", 4, "size", "see note")
    ]


def test_repeated_firm_years(read):
    assert set_aside(read({"p.csv": PANEL + "001,2020,0,1.5\n"})) == [(4, "repeats another row")]
    with pytest.raises(FraudmlError, match=r"p\.csv, lines 2 and 4: firm 001 .* 2020"):
        read({"p.csv": PANEL + "001,2020,1,9\n"})


def test_two_columns_under_one_header_are_refused(read):
    with pytest.raises(FraudmlError, match="two different columns for 'x'"):
        read({"p.csv": "firm_id,fiscal_year,is_fraud,x,x\n1,2020,0,1,2\n"})


def test_an_unreadable_flag_stops_the_build(read):
    with pytest.raises(FraudmlError, match=r"p\.csv, line 4: 'maybe' under 'is_fraud'"):
        read({"p.csv": PANEL + "003,2020,maybe,1\n"})


def test_a_blank_flag_differs_from_no_flag_column(read):
    blank = read({"p.csv": "firm_id,fiscal_year,is_fraud,x\n1,2020,,1\n"})["panel"]
    absent = read({"p.csv": "firm_id,fiscal_year,x\n1,2020,1\n"})["panel"]
    assert [t.select("flag", "has_flag").row(0) for t in (blank, absent)] == [
        (None, True),
        (None, False),
    ]


@pytest.mark.parametrize("kind", ["flipped", "fine", "blank unless fraud", "some frauds"])
def test_a_column_that_is_all_but_the_label_is_refused(read, kind):
    rng = np.random.default_rng(0)
    fraud = np.arange(600) % 15 == 0
    copies = {
        "flipped": fraud ^ (np.arange(600) % 67 == 1),
        "some frauds": fraud & (np.arange(600) < 300),
        "fine": fraud * rng.uniform(1, 9, 600),
        "blank unless fraud": np.where(fraud, rng.normal(size=600), np.nan),
    }
    columns = {"firm_id": range(600), "fiscal_year": 2020, "is_fraud": fraud, "copy": copies[kind]}
    files = {
        "p.csv": pl.DataFrame(columns | {"honest": fraud * 2 + rng.normal(size=600)}).write_csv()
    }
    with pytest.raises(FraudmlError, match=r"p\.csv: the column 'copy' is all but the label"):
        read(files)
    assert features(read(files, extracts={"headers": {"copy": "ignore"}})) == ["honest"]


def test_a_rare_flag_that_no_control_of_a_matched_sample_has_is_kept(read):
    rows = "".join(f"{n},2020,{n < 100:d},{n < 12:d}\n" for n in range(200))
    assert features(read({"p.csv": "firm_id,fiscal_year,is_fraud,warned\n" + rows})) == ["warned"]


def test_a_copy_of_a_case_list_is_refused_too(read):
    panel = "firm_id,fiscal_year,copy\n" + "".join(f"{n},2020,{n < 12:d}\n" for n in range(99))
    cases = CASES + "".join(f"panel,{n},2020,,\n" for n in range(12))
    with pytest.raises(FraudmlError, match="'copy' is all but the label"):
        read({"p.csv": panel, "c.csv": cases})


def test_cases_take_their_datasets_spelling_of_ids(read):
    cases = CASES + "panel,1,2020,,\nCSMAR,9001,2019,P2501,2022/3/4\ntej,9901 範例,2018,x,\n"
    found = read({"p.csv": PANEL, "c.csv": cases})["cases"]
    assert found.select("dataset", "firm_id").rows() == [
        ("csmar", "009001"),
        ("panel", "001"),
        ("tej", "9901"),
    ]


def test_a_case_without_a_year_is_set_aside(read):
    tables = read({"p.csv": PANEL, "c.csv": CASES + "panel,001,,x,2022-01-01\n"})
    assert tables["cases"].is_empty()
    assert set_aside(tables) == [(2, "no year")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CASES + "panel,AB,soon,,\n", "line 2: 'soon' under 'fiscal_year'"),
        (CASES + "wind,1,2020,,\n", "line 2: 'wind' under 'dataset' is none of"),
        (CASES + "panel,1,2018-2020,,\n", "line 2: '2018-2020' under 'fiscal_year'"),
        (CASES + "panel,1,2020,,last spring\n", "line 2: 'last spring' under 'revealed_on'"),
        (CASES + 'panel,1,2020,"x,\npanel,2,2020,,\n', "line 2 does not divide"),
        (CASES + "panel,1,2020,,\npanel,AB\n", "line 3 does not divide"),
        ("firm_id,fiscal_year,fraud_type\n1,2020,x\n", "no column for `dataset`"),
        ("dataset,firm_id,when\npanel,1,2020\n", "looks like a file of labels"),
    ],
)
def test_a_damaged_case_list_stops_the_build(read, text, message):
    with pytest.raises(FraudmlError, match=rf"c\.csv.*{message}"):
        read({"p.csv": PANEL, "c.csv": text})
