import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fraudml.warehouse.database import connect
from fraudml.warehouse.marts import (
    load_matched_balance,
    load_matched_pairs,
    load_samples,
    load_unmatched_cases,
)


def check_sets(db, *, controls, tolerance, fraud_types=None):
    """What defines the matching, checked by comparing every case with every firm."""
    pairs = load_matched_pairs(db, "panel", fraud_types=fraud_types)
    labels = load_samples(db, "panel", fraud_types=fraud_types).labels
    sanctioned = {*labels["firm_id"], *db.query("from marts.labels")["firm_id"]}
    firms = db.query("from marts.firm_years where total_assets > 0")
    first_years = labels.group_by("firm_id").agg(pl.col("fiscal_year").min())
    assert pairs["firm_id"].is_unique().all()
    assert pairs["pair_id"].n_unique() == pairs["is_fraud"].sum() > 5

    for case in firms.join(first_years, on=["firm_id", "fiscal_year"]).iter_rows(named=True):
        clean = firms.filter(~pl.col("firm_id").is_in(sanctioned), fiscal_year=case["fiscal_year"])
        pool = clean.filter(pl.col("industry_detail") == pl.lit(case["industry_detail"], pl.String))
        if len(pool) < controls:
            pool = clean.filter(industry=case["industry"])
        gaps = (pool["total_assets"] - case["total_assets"]).abs() / case["total_assets"]
        gap_of = dict(zip(pool["firm_id"], gaps, strict=True))
        unused = [gap for firm, gap in gap_of.items() if firm not in pairs["firm_id"]]
        members = pairs.join(pairs.filter(firm_id=case["firm_id"]), on="pair_id", how="semi")
        if members.is_empty():
            assert sum(gap <= tolerance for gap in unused) < controls
            continue
        assert members["is_fraud"].to_list() == [True] + [False] * controls
        assert set(members["event_year"]) == {case["fiscal_year"]}
        chosen = [gap_of[firm] for firm in members["firm_id"][1:]]
        assert members["asset_gap"].to_list() == pytest.approx([0, *chosen])
        assert max(chosen) <= min([tolerance, *unused]) + 1e-12


@pytest.mark.parametrize("fraud_types", [None, ["P2504"]])
def test_controls_are_the_nearest_clean_firms_of_the_industry(db, fraud_types):
    check_sets(db, controls=2, tolerance=0.4, fraud_types=fraud_types)


@pytest.fixture(scope="module")
def scratch_db(home, tmp_path_factory):
    with connect(
        shutil.copy(home.database, tmp_path_factory.mktemp("copy")), read_only=False
    ) as db:
        yield db


@settings(max_examples=8)
@given(sizes=st.lists(st.integers(60, 140), min_size=1, max_size=7))
def test_ties_and_rival_claims_keep_the_rules(scratch_db, sizes):
    for table in ("intermediate.int_dated_reports", "marts.firm_years"):
        scratch_db.query(
            f"update {table} set total_assets = $1[firm_id[2:]::integer % len($1) + 1]", [sizes]
        )
    check_sets(scratch_db, controls=2, tolerance=0.4, fraud_types=["P2501", "P2503"])


def test_the_ratio_and_tolerance_are_settings(patchy_db):
    check_sets(patchy_db, controls=3, tolerance=0.1)


def test_every_fraud_firm_is_matched_or_audited(patchy_db):
    matched = load_matched_pairs(patchy_db, "panel").filter("is_fraud")["firm_id"]
    unmatched = load_unmatched_cases(patchy_db, "panel")
    assert sorted([*matched, *unmatched["firm_id"]]) == [f"F{n:03}" for n in range(20)]
    assert "no total assets in the first fraud year" in unmatched["reason"]


def test_matched_features_are_those_of_the_three_years_before(db, market):
    rows = db.query("from marts.matched_features_panel")
    assert len(rows) == 3 * len(load_matched_pairs(db, "panel"))
    revenue = {
        row[:2]: row[2] for row in market.reports["firm_id", "fiscal_year", "revenue"].rows()
    }
    for firm_id, year, step, value in rows[
        "firm_id", "event_year", "years_before", "revenue"
    ].rows():
        assert value == revenue.get((firm_id, year - step))


def test_balance_compares_the_two_sides_in_the_event_year(db, market):
    members = load_matched_pairs(db, "panel").join(
        market.reports, left_on=["firm_id", "event_year"], right_on=["firm_id", "fiscal_year"]
    )
    fraud, control = (members.filter(is_fraud=side)["total_assets"].log() for side in (True, False))
    row = load_matched_balance(db, "panel").filter(feature="log_assets").row(0, named=True)
    assert (row["n_fraud"], row["n_control"]) == (len(fraud), len(control))
    expected = (fraud.mean() - control.mean()) / np.sqrt((fraud.var() + control.var()) / 2)
    assert row["standardized_difference"] == pytest.approx(expected, abs=1e-4)
