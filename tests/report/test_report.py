import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.errors import FraudmlError
from fraudml.notices import NOT_AN_ACCUSATION
from fraudml.report import write_report
from fraudml.report.evidence import Evidence, load_evidence
from fraudml.report.wording import Words
from tests.report.reports import HOSTILE, written


def test_both_languages_say_everything():
    english, chinese = Words("en").texts, Words("zh").texts
    assert set(english) <= set(chinese)
    for key, text in english.items():
        assert set(re.findall(r"{\w+}", chinese[key])) <= set(re.findall(r"{\w+}", text))


def test_the_same_tables_give_the_same_file(db, report, tmp_path):
    assert written(db, tmp_path).read_bytes() == report.read_bytes()


def test_without_a_watchlist_there_is_no_report(copy, tmp_path):
    copy.rows("delete from results.predictions")
    with pytest.raises(FraudmlError, match="no watchlist"):
        written(copy, tmp_path)


def test_a_list_that_is_no_better_than_chance_or_has_no_backtest_says_so(copy, tmp_path):
    copy.rows("delete from results.metrics where dataset = 'panel'")
    copy.rows("update results.metrics set low = 0 where metric = 'precision_at_5'")
    copy.rows("update results.promotions set decision = 'refused', reason = 'it is noise'")
    notices = re.findall('<p class="notice">(.*?)</p>', written(copy, tmp_path).read_text("utf-8"))
    assert {Words("en")("no_backtest"), Words("en")("trust_weak")} <= set(notices)
    assert "The latest model was not promoted: it is noise." in notices


@pytest.mark.parametrize("last_mature", [2020, 0])
def test_curves_leave_out_immature_years_unless_there_are_no_others(copy, last_mature):
    copy.rows("update results.metrics set is_immature = target_year > ?", [last_mature])
    run = copy.value("select run_id from results.watchlist_runs where dataset = 'csmar'")
    evidence = load_evidence(copy, "csmar", run)
    kept = evidence.years.filter(pl.col("target_year") <= (last_mature or 9999))
    assert evidence.immature_years
    assert evidence.has_mature_years == bool(last_mature)
    assert len(evidence.outcomes) == kept["n"].sum() > 0


@given(st.integers(0, 1000), st.integers(1, 3))
def test_calibration_bins_hold_every_row_and_keep_ties_together(seed, decimals):
    rng = np.random.default_rng(seed)
    probability = rng.beta(1, 5, 500).round(decimals)
    outcomes = pl.DataFrame({"probability": probability, "is_fraud": rng.random(500) < probability})
    bins = Evidence(pl.DataFrame(), outcomes, True, "later_years").calibration()
    assert bins["n_fraud"].sum() == outcomes["is_fraud"].sum()
    assert (bins["n"] * bins["predicted"]).sum() == pytest.approx(probability.sum())
    assert (bins["predicted"].diff().drop_nulls() > 1e-9).all()


def test_the_workbook_is_the_list_in_words(db, tmp_path):
    book = pl.read_excel(write_report(db, tmp_path / "list.XLSX", "zh"), sheet_id=0)
    listed = db.query("from results.watchlist where dataset = 'csmar'")
    assert book["CSMAR"]["代码"].to_list() == listed["firm_id"].to_list()
    assert book["CSMAR"]["概率（%）"].to_numpy() == pytest.approx(
        100 * listed["probability"], abs=0.051
    )
    assert "制造业" in book["CSMAR"]["行业"]
    assert {HOSTILE, "=cmd(1)"} <= set(book["面板"]["公司"])
    assert NOT_AN_ACCUSATION["zh"] in book["说明"].to_series()
