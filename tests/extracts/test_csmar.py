import csv
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.errors import FraudmlError
from fraudml.extracts.layouts import recognise
from tests.extracts.support import (
    BALANCE,
    VIOLATIONS,
    quick,
    read_folder,
    set_aside,
    workbook,
    zipped,
)


def test_every_layout_gives_the_same_tables(shared):
    first, *others = (
        read_folder(folder, quick()) for folder in sorted(shared.glob("cases/csmar-*"))
    )
    assert len(others) == 3
    expected = pl.read_csv(shared / "cases/expected/csmar_samples_listed.csv", infer_schema=False)
    annual = first["csmar_statements"].filter(
        pl.col("period_end").dt.month() == 12, report_type="A"
    )
    assets = {
        (f, str(d.year)): a for f, d, a in annual["firm_id", "period_end", "total_assets"].rows()
    }
    for firm, year, amount in expected["firm_id", "feature_year", "total_assets"].rows():
        assert assets[firm, year] == float(amount)
    for other in others:
        for name in ("csmar_statements", "csmar_ratios", "csmar_companies", "csmar_governance"):
            assert_frame_equal(other[name].drop("origins"), first[name].drop("origins"))
        assert_frame_equal(other["fields"], first["fields"])


def test_every_listed_table_is_recognised_by_codes_and_by_labels(shared):
    listed = {}
    with (shared / "csmar_fields.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            listed.setdefault(row["table"], []).append(row)
    homes = {
        "FS_": "statements",
        "FI_": "ratios",
        "FIN_": "audit",
        "IAR": "filings",
        ("TRD_Co", "CG_Co."): "companies",
        "STK_LISTED": "company_years",
        "STK_Violation_Main": "violations",
        ("CG_Sharehold", "HLD_Shareholders"): "holders",
    }
    assert not recognise([r["field_code"] for r in listed.pop("STK_Violation_Son")], quick()).tables
    for table, rows in listed.items():
        home = next(
            (h for start, h in homes.items() if f"{table}.".startswith(start)), "governance"
        )
        by_code = recognise([row["field_code"] for row in rows], quick())
        assert f"csmar_{home}" in by_code.tables, table
        assert ("csmar_filings" in by_code.tables) == (table == "IAR_Rept")
        assert all(field.is_known for field in by_code.measures.values()), table
        by_label = recognise([row["chinese_name"] or row["field_code"] for row in rows], quick())
        assert (by_label.tables, by_label.measures) == (by_code.tables, by_code.measures), table


def test_correction_fields_are_not_measures(read):
    text = "stkcd,accper,typrep,ifcorrect,declaredate,a001000000\n1,2020/12/31,A,1,2022-01-01,5\n"
    tables = read({"t.csv": text})
    assert tables["fields"]["feature"].to_list() == ["total_assets"]
    assert tables["csmar_filings"].is_empty()


def test_unknown_fields_take_labels_from_rows_and_description_files(read):
    sheet = [
        ["Stkcd", "Accper", "Typrep", "A009999000", "F059999C"],
        ["证券代码", "统计截止日期", "报表类型", "新资产", "新比率"],
        ["没有单位", "没有单位", "没有单位", "元", "没有单位"],
        ["000001", "2020-12-31", "A", 5, 0.5],
    ]
    patents = {
        "PT.csv": "Symbol,EndDate,Patents,Area,Remark\n1,2020-12-31,3,440300,很多\n",
        "PT[DES][csv].txt": "Patents [专利数] - 当年申请\r\nArea [地区代码] - \r\n",
    }
    tables = read({"t.xlsx": workbook(sheet), "p.zip": zipped(patents)})
    assert tables["fields"].select("raw_table", "feature", "kind", "label_zh").rows() == [
        ("csmar_governance", "patents", "ratio", "专利数"),
        ("csmar_ratios", "f059999c", "ratio", "新比率"),
        ("csmar_statements", "a009999000", "amount", "新资产"),
    ]
    assert tables["csmar_governance"]["patents"].to_list() == [3]


def test_ratio_codes_tell_their_timing(read):
    codes = "F010101A,F050101B,F050104C,F081601B"
    fields = read({"t.csv": f"Stkcd,Accper,{codes}\n1,2020-12-31,1,2,3,4\n"})["fields"]
    assert fields["timing"].to_list() == ["point", "year_to_date", "trailing", "quarter"]


def test_a_merged_download_feeds_several_tables(read):
    header = "FS_Combas-Stkcd,FS_Combas-Accper,FS_Combas-Typrep,FS_Combas-A001000000"
    header += ",FIN_Audit-Annodt,FIN_Audit-Audittyp,IAR_Rept-Annodt\n"
    rows = "1,2020-12-31,{},{},2021-03-01,保留意见,2021-03-20\n"
    tables = read({"t.csv": header + rows.format("A", 5) + rows.format("B", 4)})
    assert tables["csmar_statements"]["total_assets"].to_list() == [5, 4]
    assert tables["csmar_audit"]["opinion"].to_list() == ["保留意见"]
    assert tables["csmar_filings"]["filed_on"].to_list() == [date(2021, 3, 20)]


def test_a_header_map_mends_a_wrong_guess(read):
    headers = {"代碼": "Stkcd", "我的资产": "total_assets"}
    tables = read(
        {"t.csv": "代碼,Accper,我的资产\n1,2020-12-31,5\n"}, extracts={"headers": headers}
    )
    assert tables["csmar_statements"].select("firm_id", "total_assets").rows() == [("000001", 5)]


def test_company_codes(read):
    text = "Stkcd,Indcd,Nnindcd,Crcd,Listdt\n209001,0005,C27,9001,1996-00-00\n9002,0001,,,\n"
    companies = read({"b.csv": BALANCE, "c.csv": text})["csmar_companies"]
    assert companies.select("firm_id", "industry_code", "cross_code", "listed_on").rows() == [
        ("009002", None, None, None),
        ("209001", "C27", "009001", date(1996, 12, 31)),
    ]


def test_shareholder_lists_give_concentration_where_no_table_does(read):
    holders = "".join(
        f"{firm},2020-12-31,某人,{11 - n},{n}\n" for firm in (1, 2) for n in range(1, 11)
    )
    files = {
        "b.csv": BALANCE,
        "h.csv": "Stkcd,Reptdt,S0101b,S0301b,S0501b\n" + holders,
        "e.csv": "Symbol,EndDate,LargestHolderRate\n2,2020-12-31,9.9\n",
    }
    governance = read(files)["csmar_governance"]
    assert governance.select("largest_holding", "top_ten_holding").rows() == [(10, 55), (9.9, 55)]


def test_an_unknown_list_of_people_is_set_aside(read):
    text = "Stkcd,Reptdt,Age\n1,2020-12-31,40\n1,2020-12-31,50\n"
    tables = read({"b.csv": BALANCE, "d.csv": text})
    assert tables["csmar_governance"].is_empty()
    assert set_aside(tables, "file", "line") == [("d.csv", 2), ("d.csv", 3)]


def test_violations_keep_their_cells_and_a_later_download_corrects_them(read):
    def download(years, year):
        text = (
            VIOLATIONS
            + f"1,9001,2022-01-05,P2501、P2503;P2505,{years},x,Y\n2,9001,,P2501,N/A,x,N\n"
        )
        return zipped({"v.csv": text}, (year, 1, 1, 0, 0, 0))

    files = {
        "b.csv": BALANCE,
        "a.zip": download("2014;2015", 2025),
        "z.zip": download("2018", 2024),
    }
    found = read(files)["csmar_violations"]
    assert found.select("case_id", "type_cell", "year_cell", "is_violated").rows() == [
        ("1", "P2501、P2503;P2505", "2014;2015", True),
        ("2", "P2501", None, False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VIOLATIONS + '1,9001,2022-01-05,P2501,2014,"open,Y\n2,9001,,P2501,2015,x,Y\n', "line 2"),
        (VIOLATIONS + "1,9001,2022-01-05,P2501,2014,x,Y\n2,9001,2022-01-05,P25", "damaged"),
        (VIOLATIONS + "1,,2022-01-05,P2501,2014,x,Y\n", "line 2: '' under 'Symbol'"),
        (VIOLATIONS + "1,9001,2022-13-45,P2501,2014,x,Y\n", "under 'DeclareDate'"),
        ("ViolationID,Symbol,ViolationTypeID\n1,9001,P2501\n", "no column ViolationYear"),
        ("1,9001,2022-01-05,P2501,2014,x,Y\n", "looks like a file of labels"),
    ],
)
def test_damaged_violations_stop_the_build(read, text, message):
    with pytest.raises(FraudmlError, match=f"STK_Violation_Main.csv.*{message}"):
        read({"b.csv": BALANCE, "STK_Violation_Main.csv": text})
