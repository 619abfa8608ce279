import statistics
from datetime import date

import polars as pl
import pytest

from fraudml.errors import FraudmlError
from fraudml.report.firm import firm_view, load_firms
from fraudml.report.wording import Words

AS_OF = date(2024, 6, 30)


@pytest.fixture(scope="module")
def leader(db):
    return db.query("from results.watchlist where dataset = 'csmar'").row(0, named=True)


@pytest.fixture(scope="module")
def view(db, leader):
    return firm_view(db, leader["firm_id"])


def test_the_view_agrees_with_the_watchlist(db, view, leader):
    summary = view.summary.row(0, named=True)
    for column in ["firm_name", "probability", "rank", "target_year", "top_reasons"]:
        assert summary[column] == leader[column]
    score = db.value(
        "select score from results.predictions where (model_id, firm_id, kind) = (?, ?, 'live')",
        [leader["model_id"], leader["firm_id"]],
    )
    assert view.reasons["contribution"].sum() == pytest.approx(score)
    assert view.history.filter(kind="live")["as_of"].to_list() == [date(2022, 6, 30), AS_OF]
    assert view.history.filter(kind="backtest")["target_year"].is_unique().all()


def test_key_figures_are_set_against_the_industry(db):
    peers = dict(
        db.rows("""
            select firm_id, gross_margin
            from marts.features_csmar join marts.firm_years using (firm_id, fiscal_year)
            where (dataset, fiscal_year, industry_detail) = ('csmar', 2023, 'C39')
                and known_on <= '2024-06-30'
        """)
    )
    figures = firm_view(db, max(peers, key=peers.get)).figures
    margin = figures.filter(feature="gross_margin").row(0, named=True)
    assert margin["peer_median"] == pytest.approx(statistics.median(peers.values()))
    assert (margin["peer_percentile"], margin["n_peers"]) == (1, len(peers))


def test_nothing_later_than_the_watchlist_is_shown(db):
    announcements = db.query("""
        select firm_id, revealed_on
        from marts.violations semi join results.watchlist using (dataset, firm_id)
        where dataset = 'csmar'
    """)
    public = announcements.filter(pl.col("revealed_on") <= AS_OF)
    firms = load_firms(db, "csmar", Words("en"))
    assert 0 < len(public) < len(announcements)
    assert set(firms.enforcement.select(public.columns).rows()) == set(public.rows())
    assert firms.esg["fiscal_year"].max() == 2023


@pytest.mark.parametrize("typed", ["005001", "5001", " 005001.sz "])
def test_a_code_is_found_as_people_type_it(db, typed):
    assert firm_view(db, typed).summary["firm_id"].to_list() == ["005001"]


def test_a_name_is_found_and_chinese_is_spoken(db, leader):
    view = firm_view(db, leader["firm_name"], language="zh")
    assert view.summary["top_reasons"].item() == leader["top_reasons_zh"]
    assert view.figures["label"].str.contains(r"\p{Han}").any()


def test_a_firm_off_the_watchlist_has_figures_and_no_score(db):
    view = firm_view(db, "990001")
    assert view.summary.select("dataset", "probability").row(0) == ("tej", None)
    assert view.reasons.is_empty()
    assert view.figures.select(pl.col("value").is_finite().all() & (pl.len() > 3)).item()


def test_an_unknown_or_ambiguous_firm_is_refused(db):
    with pytest.raises(FraudmlError, match="No firm of this warehouse has the code or name"):
        firm_view(db, "x' or true --")
    with pytest.raises(FraudmlError, match=r"610000 \(虚构.*\) in csmar, 610000 .* in panel"):
        firm_view(db, "610000")
    assert firm_view(db, "610000", dataset="panel").esg.is_empty()


def test_part_of_a_name_finds_the_firm_or_lists_the_choices(db, leader):
    assert firm_view(db, leader["firm_name"][2:]).summary["firm_id"].item() == leader["firm_id"]
    with pytest.raises(FraudmlError, match=r"could be \d{6} \(虚构电子.* more"):
        firm_view(db, "电子")


def test_a_firm_left_out_of_the_sample_is_told_why(db):
    broker = db.value("select min(firm_id) from intermediate.int_reports where is_financial")
    with pytest.raises(FraudmlError, match=r"left out of the sample \(financial firm\)"):
        firm_view(db, broker)
