"""One folder of awkward rows in all four datasets, built once."""

import random
import shutil
from datetime import date

import pytest

from fraudml.home import Home
from tests.dbt_project.building import fraudml_build, plain_build, rows, write_csv

YEARS = (2010, 2011, 2012, 2013)
# Two firms with both codes (only the first pair has a Crcd), a B-only firm, a bank, a late listing.
FIRMS = {
    "009001": 100,
    "209001": 100,
    "609002": 200,
    "909002": 200,
    "209003": 300,
    "009004": 400,
    "009005": 500,
}


def csmar_tables():
    statements = [
        (firm, day, report_type, assets + year if day.endswith("12-31") else 1)
        for firm, assets in FIRMS.items()
        for year in YEARS
        for day in (f"{year}-01-01", f"{year}-06-30", f"{year}-12-31")
        for report_type in "AB"
    ]
    ratios = [
        ("009001", f"2012-{day}", "A", value, value)
        for day, value in (("03-31", 0.1), ("06-30", 0.2), ("09-30", 0.3), ("12-31", 0.7))
    ]
    return {
        "FS_Combas": ("Stkcd Accper Typrep A001000000", statements),
        "FI_T1": ("Stkcd Accper Typrep F010101A F050201B", ratios),
        "TRD_Co": (
            "Stkcd Nnindcd Listdt Crcd",
            [
                ("009001", "J66", "2000-01-01", ""),
                ("209001", "C27", "2000-01-01", "009001"),
                ("009004", "J66", "2000-01-01", ""),
                ("009005", "C39", "2012-12-30", ""),
            ],
        ),
        "STK_LISTEDCOINFOANL": (
            "Symbol EndDate IndustryCode",
            [
                ("009001", "2010-12-31", "J01"),
                ("009001", "2012-12-31", "C27"),
                ("009004", "2010-12-31", "I01"),
            ],
        ),
        "IAR_Rept": (
            "Stkcd Accper Annodt",
            [("009001", "2012-12-31", "2013-03-08"), ("009001", "2012-06-30", "2012-08-01")],
        ),
        "FIN_Audit": (
            "Stkcd Accper Audittyp Dadtunit",
            [
                ("009001", "2010-12-31", "标准无保留意见", "甲会计师事务所有限公司"),
                ("009001", "2011-12-31", "保留意见", "甲会计师事务所(特殊普通合伙)"),
                ("009001", "2012-12-31", "未经审计", "德勤华永会计师事务所"),
                ("009001", "2005-12-31", "标准无保留意见", "乙"),
            ],
        ),
        "CG_Capchg": ("Stkcd Reptdt Nshrttl", [("009001", "2012-12-31", 1000)]),
        "CG_ManagerShareSalary": (
            "Symbol Enddate StatisticalCaliber DirectorHoldshares",
            [("009001", "2012-12-31", 1, 250)],
        ),
        "STK_Violation_Main": (
            "ViolationID Symbol DeclareDate ViolationTypeID ViolationYear IsViolated",
            [
                (1, "209001", "2014-05-06", "P2501", "2011", "Y"),
                (2, "609002", "2014-05-06", "P2501", "N/A", "Y"),
                (3, "609002", "2015-05-06", "P2503;P2505", "2010;2011;2012", "Y"),
            ],
        ),
    }


def other_tables():
    panel = [("a", 2020, 1, "Steel", 0.5), ("b", 2020, 0, "Banks", 1), ("c", 2020, 0, "J66", 2)]
    tipdm = [(firm, 3, 900, 100, 60, 41 if firm == 4 else 40, 7, firm % 2) for firm in (1, 2, 3, 4)]
    tej = [
        ("990001", "2020/06", "24", 5, 9),
        ("990001", "2020/12", "24", 7, 9),
        ("990001", "2021/12", "24", "", 9),
        ("990002", "2020/12", "17", 7, 9),
    ]
    return {
        "panel": ("firm_id fiscal_year is_fraud industry order", panel),
        "tipdm": ("TICKER_SYMBOL END_DATE T_ASSETS REVENUE COGS GROSS_PROFIT EBIT FLAG", tipdm),
        "tej": ("代號 年/月 TSE產業別 資產總額 董事總人數", tej),
        "cases": ("dataset firm_id fiscal_year", [("tej", "990001", 2020), ("tej", "1", 2020)]),
    }


TABLES = csmar_tables() | other_tables()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extracts")
    for name, (header, lines) in TABLES.items():
        write_csv(folder / f"{name}.csv", header, lines)
    return folder


@pytest.fixture(scope="module")
def built(folder, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("warehouse"))
    return home, plain_build(home, folder, unit_tests=True)


@pytest.fixture
def home(built):
    return built[0]


def kept_years(home, dataset):
    sql = f"select firm_id, count(*) from marts.firm_years where dataset = '{dataset}' group by 1"
    return dict(rows(home, sql))


def findings(home, file):
    sql = f"select reason, count(*) from audit.set_aside where file = '{file}' group by 1"
    return dict(rows(home, sql))


def test_the_unit_tests_ran_without_warnings(built):
    assert "PASS stg_csmar__violations::" in built[1]
    assert "WARNING" not in built[1]


def test_b_shares_banks_and_years_before_listing_are_left_out(home):
    assert kept_years(home, "csmar") == {"009001": 4, "609002": 4, "209003": 4, "009005": 2}


def test_the_industry_is_that_of_the_year_in_todays_letters(home):
    sql = "select industry, industry_detail from marts.firm_years where firm_id = '009001'"
    assert rows(home, f"{sql} order by fiscal_year") == [("K", "J01")] * 2 + [("C", "C27")] * 2


def test_a_report_is_known_when_filed_or_else_when_due(home):
    sql = "select known_on from marts.firm_years where firm_id = '009001' and fiscal_year > 2011"
    assert sorted(rows(home, sql)) == [(date(2013, 3, 8),), (date(2014, 4, 30),)]


def test_ratios_and_holdings(home):
    sql = """
        select f010101a, f050201b, directors_holding from marts.features_csmar
        where firm_id = '009001' and fiscal_year = 2012
    """
    assert rows(home, sql) == [pytest.approx((0.325, 0.7, 0.25))]


def test_audit_indicators(home):
    sql = """
        select modified_opinion, auditor_changed, big_four_auditor from marts.features_csmar
        where firm_id = '009001' order by fiscal_year
    """
    assert rows(home, sql) == [(0, None, 0), (1, 0, 0), (None, 1, 1), (None, None, None)]


def test_a_case_under_the_b_code_labels_the_a_code(home):
    sql = "select firm_id, fiscal_year from marts.labels where fraud_type = 'P2501'"
    assert rows(home, sql) == [("009001", 2011)]


def test_every_unused_row_is_listed_with_its_line(home):
    assert findings(home, "FS_Combas.csv") == {
        "parent company": 84,
        "opening balance": 28,
        "interim period": 28,
        "B share": 8,
        "financial firm": 4,
        "before listing": 2,
    }
    assert rows(home, "select rows_used from audit.files where file = 'FS_Combas.csv'") == [(14,)]
    sql = """
        select file, line, reason from audit.set_aside
        where file in ('STK_Violation_Main.csv', 'FIN_Audit.csv') and line > 0 order by all
    """
    assert rows(home, sql) == [
        ("FIN_Audit.csv", 4, "unknown wording of an audit opinion"),
        ("FIN_Audit.csv", 5, "no annual report"),
        ("STK_Violation_Main.csv", 3, "violation without a year"),
        ("STK_Violation_Main.csv", 4, "uneven groups of types and years"),
    ]


def test_tej_takes_december_statements_in_whole_dollars(home):
    sql = "select firm_id, fiscal_year, total_assets from marts.firm_years where dataset = 'tej'"
    assert rows(home, sql) == [("990001", 2020, 7000)]
    assert findings(home, "tej.csv") == {
        "interim period": 1,
        "no annual report": 1,
        "financial firm": 1,
    }


def test_tipdm_ratios_are_used_only_where_they_reconcile(home):
    sql = "select ebit from intermediate.int_inputs_tipdm order by firm_id"
    assert rows(home, sql) == [(7,), (7,), (7,), (None,)]
    assert findings(home, "tipdm.csv")["ratios that do not reconcile with their row"] == 1


def test_a_panel_loses_its_financial_firms(home):
    assert kept_years(home, "panel") == {"a": 1}


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ("csmar", "violation without a year"),
        ("tipdm", "4 of 4 reports have no industry"),
        ("tej", "1 firm(s) of the case lists, such as 1, have no report"),
    ],
)
def test_the_user_is_told(home, dataset, words):
    notes = rows(home, f"select note from audit.notes where dataset = '{dataset}'")
    assert any(words in note for (note,) in notes)


def test_every_table_and_column_has_a_comment(home):
    sql = """
        select schema_name, table_name, column_name from duckdb_columns()
        where not internal and coalesce(comment, '') = ''
        union all by name
        select schema_name, table_name from duckdb_tables() where coalesce(comment, '') = ''
        union all by name
        select schema_name, view_name as table_name from duckdb_views()
        where not internal and coalesce(comment, '') = ''
    """
    assert rows(home, sql) == []


def test_the_file_holds_no_raw_table_and_names_no_catalog(home):
    schemas = rows(home, "select distinct table_schema from information_schema.tables")
    assert {name for (name,) in schemas} == {"audit", "intermediate", "marts", "reference"}
    sql = (
        "select view_name from duckdb_views() where regexp_matches(sql, '(fraudml|extracts)\"?\\.')"
    )
    assert rows(home, sql) == []


def marts_of(home):
    names = rows(home, "select table_name from duckdb_tables() where schema_name = 'marts'")
    return {name: rows(home, f"select * from marts.{name} order by all") for (name,) in names}


@pytest.fixture(scope="module")
def other_home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("other"))


def test_splitting_overlapping_reordering_and_renaming_change_no_mart(home, other_home, tmp_path):
    chance = random.Random(1)
    for header, lines in TABLES.values():
        shuffled = chance.sample(lines, len(lines))
        third = len(lines) // 3
        for part in (shuffled[: len(lines) - third], shuffled[third:]):
            write_csv(tmp_path / f"{chance.getrandbits(32):x}.csv", header, part)

    fraudml_build(other_home, tmp_path)

    assert marts_of(other_home) == marts_of(home)


def test_settings_keep_firms_and_average_every_ratio(folder, other_home):
    other_home.settings_file.write_text(
        "[csmar]\naverage_ratios = 'all'\n"
        "[sample]\nkeep_financial = true\nkeep_before_listing = true\nkeep_b_shares = true\n"
    )
    try:
        fraudml_build(other_home, folder)
    finally:
        other_home.settings_file.unlink()

    assert kept_years(other_home, "csmar") == dict.fromkeys(FIRMS, 4)
    assert rows(other_home, "select max(f050201b) from marts.features_csmar") == [
        pytest.approx((0.325,))
    ]
    sql = "select firm_id from marts.labels where fraud_type = 'P2501' order by 1"
    assert rows(other_home, sql) == [("009001",), ("209001",)]


def test_statements_alone_keep_their_latest_name_and_are_not_taken_for_clean(other_home, tmp_path):
    names = {2010: "", 2011: "青河实业", 2012: "ST青河", 2013: ""}
    lines = [("009001", name, f"{year}-12-31", "A", 100) for year, name in names.items()]
    write_csv(tmp_path / "FS_Combas.csv", "Stkcd ShortName Accper Typrep A001000000", lines)

    fraudml_build(other_home, tmp_path)

    found = rows(other_home, "select firm_name from marts.firm_years order by fiscal_year")
    assert found == [(None,), ("青河实业",), ("ST青河",), ("ST青河",)]
    assert rows(other_home, "select distinct is_fraud from marts.samples_csmar") == [(None,)]
    notes = rows(other_home, "select note from audit.notes where dataset = 'csmar'")
    assert any("no fraud labels" in note and "STK_Violation_Main" in note for (note,) in notes)


def test_the_misaligned_ratio_block_of_the_real_sample_is_set_aside(shared, other_home, tmp_path):
    shutil.copy2(shared / "data" / "tipdm-wide" / "房地产业.csv", tmp_path)

    fraudml_build(other_home, tmp_path)

    notes = rows(other_home, "select note from audit.notes")
    assert any("misaligned ratio block is set aside (167" in note for (note,) in notes)
    inputs = {name for (name,) in rows(other_home, "select feature from marts.feature_catalog")}
    assert "revenue" in inputs
    assert not inputs & {"ebitda", "ar_turnover"}
