from pathlib import Path

from fraudml.extracts.check import check_folder
from tests.extracts.support import BALANCE, CASES, PANEL, VIOLATIONS, quick, write


def check(folder, files, **sections):
    return check_folder(write(folder, files), quick(**sections))


def test_names_what_is_missing_and_what_it_unlocks(tmp_path):
    missing = check(tmp_path, {"b.csv": BALANCE}).missing
    assert missing.filter("is_required")["table"].to_list() == ["STK_Violation_Main"]
    balance = missing.filter(table="FS_Combas").row(0, named=True)
    assert "A001111000" in balance["fields"]
    assert "A001000000" not in balance["fields"]
    assert "beneish_m" in balance["unlocks"]
    assert [path.name for path in tmp_path.iterdir()] == ["b.csv"]


def test_coverage_runs_from_the_first_violation_to_the_last_announcement(tmp_path):
    files = {"b.csv": BALANCE, "v.csv": VIOLATIONS + '1,1,2022-01-05,P2501,"2014,2015",x,Y\n'}
    result = check(tmp_path, files)
    assert result.coverage.drop("source").rows() == [("csmar", 2014, 2022, 2)]
    assert not result.missing["is_required"].any()
    told = check(tmp_path, {}, csmar={"coverage": [2010, 2020]}).coverage
    assert told["first_year", "last_year"].row(0) == (2010, 2020)


def test_a_case_list_stands_in_for_a_flag(tmp_path):
    unlabelled = {"p.csv": "firm_id,fiscal_year,x\n1,2020,1\n"}
    assert check(tmp_path, unlabelled).missing["is_required"].any()
    assert not check(tmp_path, {"c.csv": CASES + "panel,1,2020,,\n"}).missing["is_required"].any()


def test_counts_what_was_set_aside(tmp_path):
    result = check(tmp_path, {"p.csv": PANEL + "3,,0,1\n4,,0,1\n"})
    assert result.set_aside.drop("columns").rows() == [("p.csv", "no year", 2, 4)]


def test_the_docs_list_every_csmar_download(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    missing = check(tmp_path, {"odd.csv": "a,b\n"}).missing
    assert missing.height > 10
    for table, fields in missing["table", "fields"].rows():
        assert table.split()[0] in page
        assert [field for field in fields.split(", ") if field not in page] == []
