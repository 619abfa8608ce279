"""TEJ, TipDM and ESG files."""

import polars as pl
import pytest

from tests.extracts.support import BALANCE, quick, read_folder, set_aside, workbook


@pytest.mark.parametrize("layout", ["tej-zip-utf16", "tej-xlsx", "tej-grid-big5"])
def test_tej_layouts_give_the_expected_assets(shared, layout):
    tables = read_folder(shared / "cases" / layout, quick())
    scale = tables["fields"].filter(feature="total_assets")["scale"].item()
    annual = tables["tej_reports"].filter(pl.col("industry_code") != "17", month=12)
    found = annual.select("firm_id", "fiscal_year", pl.col("total_assets") * scale)
    expected = pl.read_csv(
        shared / "cases/expected/tej_firm_years.csv", schema_overrides={"firm_id": pl.String}
    )
    assert found.rows() == expected.sort("firm_id", "fiscal_year").rows()
    assert set(annual["firm_name"]) == {"範例"}


def quarters(revenues):
    rows = (f"9901 範例,2020/{month:02},500,{revenue}\n" for month, revenue in revenues.items())
    return "公司,年/月,資產總額,營業收入淨額\n" + "".join(rows)


SINGLE, CUMULATIVE = {3: 10, 6: 12, 9: 9, 12: 11}, {3: 10, 6: 22, 9: 31, 12: 42}


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": quarters(SINGLE)},
        {"a.csv": quarters(CUMULATIVE)},
        {"a.csv": quarters(SINGLE), "b.csv": quarters(CUMULATIVE)},
        {f"{month}.csv": quarters({month: revenue}) for month, revenue in SINGLE.items()},
    ],
)
def test_flows_come_out_year_to_date(read, files):
    tables = read(files)
    assert dict(tables["tej_reports"]["month", "revenue"].rows()) == CUMULATIVE
    assert set(tables["tej_reports"]["total_assets"]) == {500}
    assert not set_aside(tables)


def test_a_setting_decides_where_interim_rows_cannot(read):
    files = {"a.csv": quarters({12: 11})}
    assert read(files)["tej_reports"]["revenue"].item() == 11
    single = read(files, tej={"flows": "single_quarter"})
    assert single["tej_reports"]["revenue"].item() is None
    assert set_aside(single, "line", "column_name") == [(2, "revenue")]


def test_tej_governance_and_companies(read):
    text = "CO_ID,YYYY/MM,政府機構(比率),僑外法人(比率),董事持股%,董事長兼任總經理\n"
    text += "9901,2020/12,1.5,2,30%,Y\n"
    tables = read(
        {"g.csv": text, "c.csv": "代號,名稱,TSE 產業別\n9901,範例,1\n9902,例二,M2324 半導體\n"}
    )
    columns = ("institutional_holding", "directors_holding", "chair_is_manager")
    assert tables["tej_reports"].select(columns).row(0) == (3.5, 30, 1)
    assert tables["fields"].filter(feature="institutional_holding")["scale"].item() == 0.01
    assert tables["tej_companies"]["industry_code"].to_list() == ["01", "24"]


@pytest.mark.parametrize(
    ("edition", "n_rows", "n_derived"), [("tipdm-years", 6190, 0), ("tipdm-wide", 1259, 167)]
)
def test_tipdm_is_read_whole_and_every_firm_has_an_industry(shared, edition, n_rows, n_derived):
    tables = read_folder(shared / "data" / edition, quick())
    reports, fields = tables["tipdm_reports"], tables["fields"]
    assert reports.height == n_rows
    assert set(reports["firm_id"]) <= set(tables["tipdm_industries"]["firm_id"])
    assert fields["is_derived"].sum() == n_derived
    assert not fields["code"].str.contains("DATE|PUBTIME|PERIOD$|FLAG").any()
    assert not set_aside(tables)


def test_esg_scores_and_grades_stay_apart(read):
    wide = [["证券代码", "ESG2019", "ESG2020"], ["000001.SZ", " ", "AAA"], ["数据来源：某处"]]
    files = {
        "b.csv": BALANCE,
        "long.csv": "股票代码,年份,E得分,综合得分,E评级\n1,2020,61.5,70,CC\n",
        "wide.xlsx": workbook(wide),
        "events.csv": "firm_id,fiscal_year,pillar,item,note\n1,2020,E,Spill,Fined\n",
    }
    tables = read(files)
    columns = ("firm_id", "fiscal_year", "esg_e", "esg_total", "esg_e_grade", "esg_grade")
    assert tables["esg_scores"].select(columns).rows() == [("000001", 2020, 61.5, 70, 2, 9)]
    assert tables["esg_events"].drop("origins").rows() == [("000001", 2020, "E", "Spill", "Fined")]
    assert set_aside(tables) == [(3, "not a data row")]
