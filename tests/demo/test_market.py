import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fraudml.demo.design import Design
from fraudml.demo.market import simulate
from fraudml.errors import FraudmlError

c = pl.col
designs = st.builds(
    Design,
    firms=st.integers(20, 60),
    years=st.integers(3, 35),
    seed=st.integers(0, 2**31 - 1),
    last_year=st.just(2024),
    drift=st.floats(0, 1),
)


@pytest.fixture(scope="module")
def market():
    return simulate(Design(firms=3000, years=16, last_year=2024, drift=1))


def labelled(market, lag=0, fraud_type=None):
    frauds = market.frauds.filter(c("fraud_type") == fraud_type) if fraud_type else market.frauds
    years = frauds.select("firm_id", c("fiscal_year") - lag, is_fraud=True).unique()
    rows = market.reports.join(years, on=["firm_id", "fiscal_year"], how="left")
    return rows.with_columns(c("is_fraud").fill_null(False))


@given(designs)
def test_statements_add_up(design):
    def change(item):
        return c(item).diff().over("firm_id", order_by="fiscal_year")

    flows = c("operating_cash_flow") + c("investing_cash_flow") + c("financing_cash_flow")
    costs = pl.sum_horizontal(
        "cost_of_sales", "^(selling|admin|finance)_expense$", "impairment_loss"
    )
    gaps = simulate(design).reports.select(
        (gap / c("total_assets")).abs().max().alias(str(number))
        for number, gap in enumerate(
            [
                c("total_assets") - c("total_liabilities") - c("equity"),
                c("equity") - c("share_capital") - c("capital_reserve") - c("retained_earnings"),
                c("revenue") + c("investment_income") - costs - c("operating_income"),
                c("pretax_income") - c("income_tax") - c("net_income"),
                flows - c("net_change_in_cash"),
                flows - change("cash"),
            ]
        )
    )
    assert max(gaps.row(0)) < 1e-9


@given(designs)
def test_nothing_is_dated_after_the_end_or_within_its_own_year(design):
    market = simulate(design)
    for rows, day in [(market.reports, "filed_on"), (market.frauds, "revealed_on")]:
        assert rows.filter(
            (c(day) > design.end) | (c(day).dt.year() <= c("fiscal_year"))
        ).is_empty()
        assert rows["fiscal_year"].is_between(design.first_year, design.last_year).all()


def test_the_seed_decides_the_market():
    first, again, other = (simulate(Design(firms=30, seed=seed)) for seed in (1, 1, 2))
    assert_frame_equal(first.reports, again.reports)
    assert_frame_equal(first.frauds, again.frauds)
    assert first.reports["revenue"][0] != other.reports["revenue"][0]


def test_frauds_last_for_years_and_are_announced_late(market):
    years = market.frauds.unique(["firm_id", "fiscal_year"])
    early = years.filter(c("fiscal_year") < 2015)
    delay = early["revealed_on"].dt.year() - early["fiscal_year"]
    assert delay.median() == 3
    assert delay.max() >= 10
    assert (years["case_id"].value_counts()["count"] > 1).mean() > 0.6
    assert years.filter(fiscal_year=2024)["revealed_on"].is_null().mean() > 0.9


def test_a_few_firms_file_late(market):
    assert 0.005 < (market.reports["filed_on"].dt.month() > 4).mean() < 0.05


def test_patterns_differ_by_type_industry_and_period(market):
    def shows_in(item, fraud_type, where):
        rows = labelled(market, fraud_type=fraud_type).filter(where)
        return roc_auc_score(rows["is_fraud"], rows[item] / rows["revenue"])

    early, late = c("fiscal_year") < 2015, c("fiscal_year") > 2021
    tunnelling = shows_in("other_receivables", "P2510", early)
    assert tunnelling > shows_in("other_receivables", "P2501", early) + 0.15
    assert tunnelling > shows_in("other_receivables", "P2510", late) + 0.1
    software, farming = (early & (c("industry") == section) for section in "IA")
    assert shows_in("receivables", "P2501", software) > shows_in("receivables", "P2501", farming)


@pytest.mark.parametrize(("signal", "low", "high"), [(1, 0.7, 0.82), (0, 0.45, 0.55)])
def test_next_years_fraud_is_hard_to_foresee(signal, low, high):
    rows = labelled(simulate(Design(firms=2000, last_year=2024, signal=signal)), lag=1)
    items = ["net_income", "other_receivables", "prepayments", "receivables", "impairment_loss"]
    X = rows.select(c(items) / c("revenue"), "esg_g", "modified_opinion", "days_to_file").to_numpy()
    y, year = rows["is_fraud"].to_numpy(), rows["fiscal_year"].to_numpy()
    train, test = year < 2018, np.isin(year, range(2019, 2024))
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[train], y[train])
    assert low < roc_auc_score(y[test], model.decision_function(X[test])) < high


def test_an_impossible_size_is_refused():
    with pytest.raises(FraudmlError, match="firms from 20 to 100,000, not 0"):
        Design(firms=0)
