import io
from zipfile import ZipFile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.demo import csmar, write_market
from fraudml.demo.fields import FIELDS, csmar_fields
from fraudml.errors import FraudmlError
from fraudml.settings import Settings
from tests.extracts.support import read_folder

SMALL = {"firms": 40, "years": 6, "last_year": 2024}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("market")
    market = write_market(folder, **SMALL)
    return folder, market, read_folder(folder, Settings())


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_row_is_recognised_and_marked_as_invented(written):
    *_, raw = written
    assert raw["set_aside"].drop_nulls("line").is_empty()
    assert raw["files"]["rows_read"].sum() == raw["files"]["rows_used"].sum()
    assert raw["settings"]["is_invented"].item()
    for table in [
        "csmar_ratios",
        "csmar_audit",
        "tej_reports",
        "cases",
        "esg_scores",
        "esg_events",
    ]:
        assert len(raw[table])


def test_the_files_hold_the_simulated_figures(written):
    _, market, raw = written
    annual = raw["csmar_statements"].filter(pl.col("period_end").dt.month() == 12, report_type="A")
    items = [item for item in market.reports.columns if item in annual.columns]
    assert len(items) > 40
    order = ["firm_id", "total_assets"]
    expected = market.reports.select(pl.col(items).exclude("firm_name")).sort(order)
    assert_frame_equal(annual.select(expected.columns).sort(order), expected, abs_tol=0.01)


def test_only_announced_cases_are_written(written):
    _, market, raw = written
    cases = pl.concat([market.frauds, market.lapses])
    assert cases["revealed_on"].has_nulls()
    assert set(raw["csmar_violations"]["case_id"]) == set(cases.drop_nulls()["case_id"])


def test_workbooks_and_split_tables_hold_the_same_rows(written, tmp_path, monkeypatch):
    monkeypatch.setattr(csmar, "ROWS_PER_FILE", 400)
    write_market(tmp_path, file_format="xlsx", **SMALL)
    with ZipFile(min((tmp_path / "csmar").iterdir())) as archive:
        sheet = pl.read_excel(io.BytesIO(archive.read("FS_Combas1.xlsx")))
    assert sheet["A001000000"][:2].to_list() == ["资产总计", "没有单位"]
    raw = read_folder(tmp_path, Settings())
    for table in ["csmar_statements", "csmar_ratios", "csmar_filings", "csmar_violations"]:
        ours, theirs = (r[table].drop("origins").sort(pl.nth(0, 1, 2)) for r in (raw, written[2]))
        assert_frame_equal(ours, theirs)


def test_a_rewrite_replaces_the_market_with_the_same_bytes(written, tmp_path):
    write_market(tmp_path, firms=20, years=3, file_format="xlsx")
    write_market(tmp_path, **SMALL)
    assert contents(tmp_path) == contents(written[0])


def test_a_folder_of_real_data_is_left_alone(tmp_path):
    (tmp_path / "FS_Combas.csv").write_text("Stkcd")
    with pytest.raises(FraudmlError, match="never mixes"):
        write_market(tmp_path, **SMALL)
    assert [path.name for path in tmp_path.iterdir()] == ["FS_Combas.csv"]


def test_codes_are_the_vendors_and_padding_is_not(shared):
    real = pl.read_csv(shared / "csmar_fields.csv").select("table", code="field_code")
    unknown = csmar_fields(240).join(real, on=["table", "code"], how="anti")
    assert csmar_fields(240)["code"].n_unique() == 240
    assert len(unknown) == 240 - len(csmar_fields(0))
    assert set(unknown["code"]).isdisjoint(FIELDS["code"])
