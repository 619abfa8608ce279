"""Features against the same figures worked out row by row."""

import math
import re
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from fraudml.samples import due_date
from fraudml.warehouse.marts import load_samples


class Report(dict):
    __getattr__ = dict.__getitem__


@pytest.fixture(scope="module")
def reports(market):
    rows = map(Report, market.reports.iter_rows(named=True))
    return {(row.firm_id, row.fiscal_year): row for row in rows}


@pytest.fixture(scope="module")
def features(db):
    rows = map(Report, db.query("from marts.features_panel").iter_rows(named=True))
    return {(row.firm_id, row.fiscal_year): row for row in rows}


def earlier(reports, now, years):
    report = reports.get((now.firm_id, now.fiscal_year - years))
    return report if report and report.filed_on <= now.filed_on else None


def beneish(now, last):
    def index(measure):
        return measure(now) / measure(last)

    def long_debt(r):
        return r.long_term_debt + (r.bonds_payable or 0)

    return (
        -4.84
        + 0.920 * index(lambda r: r.receivables / r.revenue)
        + 0.528 / index(lambda r: 1 - r.cost_of_sales / r.revenue)
        + 0.404 * index(lambda r: 1 - (r.current_assets + r.fixed_assets) / r.total_assets)
        + 0.892 * index(lambda r: r.revenue)
        + 0.115 / index(lambda r: r.depreciation / (r.depreciation + r.fixed_assets))
        - 0.172 * index(lambda r: (r.selling_expense + r.admin_expense) / r.revenue)
        + 4.679 * (now.net_income - now.operating_cash_flow) / now.total_assets
        - 0.327 * index(lambda r: (r.current_liabilities + long_debt(r)) / r.total_assets)
    )


def rsst_balances(r):
    """Working capital, non-current operating assets and financial assets, as Dechow lists them."""
    working = (
        r.current_assets
        - r.cash
        - r.short_term_investments
        - (r.current_liabilities - r.short_term_debt)
    )
    operating = (r.total_assets - r.current_assets - r.long_term_investments) - (
        r.total_liabilities - r.current_liabilities - r.long_term_debt
    )
    financial = (r.short_term_investments + r.long_term_investments) - (
        r.long_term_debt + r.short_term_debt
    )
    return working + operating + financial


def average_assets(now, last):
    return (now.total_assets + last.total_assets) / 2


def dechow(now, last, before):
    def cash_sales(r, previous):
        return r.revenue - (r.receivables - previous.receivables)

    assets = average_assets(now, last)
    has_inventory = None not in (now.inventory, last.inventory)
    logit = (
        -7.893
        + 0.790 * (rsst_balances(now) - rsst_balances(last)) / assets
        + 2.518 * (now.receivables - last.receivables) / assets
        + 1.191 * (now.inventory - last.inventory if has_inventory else 0) / assets
        + 1.979 * (1 - (now.fixed_assets + now.cash) / now.total_assets)
        + 0.171 * (cash_sales(now, last) / cash_sales(last, before) - 1)
        - 0.932 * (now.net_income / assets - last.net_income / average_assets(last, before))
        + 1.029 * (now.equity_issued > 0)
    )
    return math.exp(logit) / (1 + math.exp(logit)) / 0.0037


def close(expected):
    return None if expected is None else pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_classic_scores_match_the_published_formulas(reports, features):
    for key, now in reports.items():
        last, before = earlier(reports, now, 1), earlier(reports, now, 2)
        assert features[key].beneish_m == close(last and beneish(now, last))
        assert features[key].dechow_f == close(last and before and dechow(now, last, before))


def test_conservatism_is_minus_three_years_of_accruals(reports, features):
    chains = [[earlier(reports, now, k) for k in range(4)] for now in reports.values()]
    whole = [chain for chain in chains if all(chain)]
    assert len(whole) > 400
    for chain in whole:
        accruals = [
            (r.net_income + r.depreciation - r.operating_cash_flow) / average_assets(r, last)
            for r, last in pairwise(chain)
        ]
        row = features[chain[0].firm_id, chain[0].fiscal_year]
        assert row.conservatism == close(-np.mean(accruals))


def test_a_change_needs_the_year_before_to_have_been_filed(reports, features):
    filed_out_of_order = 0
    for key, now in reports.items():
        last = earlier(reports, now, 1)
        filed_out_of_order += last is None and (now.firm_id, now.fiscal_year - 1) in reports
        expected = last and now.cash / now.total_assets - last.cash / last.total_assets
        assert features[key].cash_to_assets_change == close(expected)
    assert filed_out_of_order > 10


def test_peers_are_those_filed_by_the_due_date_or_the_firms_own_filing(reports, features):
    levels = set()
    for key, now in reports.items():
        cutoff = max(now.filed_on, due_date(now.fiscal_year))
        filed = [
            other
            for other in reports.values()
            if other.fiscal_year == now.fiscal_year
            and other.filed_on <= cutoff
            and other.inventory is not None
        ]
        level = "industry_detail"
        if sum(other[level] == now[level] for other in filed) < 10:
            level = "industry"
        levels.add(level)
        values = [r.inventory / r.revenue for r in filed if r[level] == now[level]]
        expected = None
        if now.inventory is not None and len(values) > 1:
            expected = sum(v < now.inventory / now.revenue for v in values) / (len(values) - 1)
        assert features[key].inventory_to_revenue_peer == close(expected)
    assert len(levels) == 2


def test_history_is_what_had_been_announced_at_the_filing(market, reports, features):
    cases = [Report(case) for case in market.cases.iter_rows(named=True)]
    for key, now in reports.items():
        public = [c for c in cases if c.firm_id == now.firm_id and c.revealed_on <= now.filed_on]
        frauds = {c.revealed_on for c in public if c.fraud_type != "P2504"}
        others = {c.revealed_on for c in public if c.fraud_type == "P2504"}
        row = features[key]
        assert (row.sanctioned_before, row.sanctions) == (bool(frauds), len(frauds))
        assert row.other_violations == row.late_disclosures == len(others)
        since = (now.filed_on - max(frauds)).days / 365.25 if frauds else None
        assert row.years_since_sanction == close(since)


def test_division_by_zero_is_missing(db, reports, features):
    empty = [key for key, report in reports.items() if report.inventory == 0]
    assert {features[key].inventory_turnover for key in empty} == {None}
    assert not np.isinf(load_samples(db, "panel").X).any()


def test_a_feature_has_a_value_exactly_where_its_listed_inputs_do(patchy, patchy_db):
    last_year = (pl.col("fiscal_year") == 2014) & (pl.col("firm_id") != "F000")
    inputs = patchy.reports.filter(last_year).sort("firm_id")
    features = patchy_db.query("from marts.features_panel").filter(last_year).sort("firm_id")
    seed = patchy_db.query("from reference.derived_features where inputs is not null")
    checked = 0
    for feature, needs in seed.select("feature", "inputs").rows():
        choices = [[n for n in need.split("|") if n in inputs] for need in needs.split()]
        assert (feature in features) == all(choices), feature
        if feature in features:
            met = pl.all_horizontal(pl.coalesce(names).is_not_null() for names in choices)
            assert features[feature].is_not_null().equals(inputs.select(met).to_series()), feature
            checked += 1
    assert checked > 60


def test_undated_labels_give_no_history(patchy_db):
    assert "history" not in load_samples(patchy_db, "panel").catalog["kind"]


def test_a_column_named_like_a_formula_keeps_its_values(patchy_db):
    own = patchy_db.query("select quick_ratio from marts.features_panel where firm_id = 'F000'")
    assert own["quick_ratio"].to_list() == [7.0] * 5


def test_any_text_can_be_an_industry(patchy_db):
    samples = load_samples(patchy_db, "panel")
    sections = samples.catalog.with_row_index().filter(kind="industry")
    assert len(sections) == samples.keys["industry"].n_unique()
    for column, feature, label in sections.select("index", "feature", "label_en").rows():
        assert re.fullmatch(r"[a-z0-9_]+", feature)
        in_section = samples.keys["industry"] == label.removeprefix("Industry: ")
        assert in_section.any()
        np.testing.assert_array_equal(samples.X[:, column], in_section)


def test_the_catalogue_describes_every_feature_column(db):
    catalog = db.query("from marts.feature_catalog")
    assert db.query("from marts.features_panel").columns[2:] == sorted(catalog["feature"])
    words = catalog.select("kind", "category", "label_en", "label_zh", "definition")
    assert not words.null_count().sum_horizontal().item()


def test_every_mart_and_column_has_a_comment(db):
    bare = db.query(
        """
        select table_name, column_name from duckdb_columns()
        where schema_name = 'marts' and coalesce(comment, '') = ''
        union all
        select table_name, null from information_schema.tables
        where table_schema = 'marts' and coalesce(table_comment, '') = ''
        """
    )
    assert bare.rows() == []
