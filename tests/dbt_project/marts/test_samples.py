import os
import shutil
import subprocess
import sys
from datetime import date

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.errors import FraudmlError
from fraudml.settings import Settings
from fraudml.warehouse import marts
from fraudml.warehouse.marts import load_dataset, load_sample_construction, load_samples
from fraudml.warehouse.project import PROJECT
from tests.dbt_project.marts.market import Market


def test_load_samples_gives_the_samples_mart(db, monkeypatch):
    monkeypatch.setattr(marts, "_BATCH_ROWS", 100)
    samples = load_samples(db, "panel")
    mart = db.query("from marts.samples_panel order by feature_year, firm_id")
    assert_frame_equal(samples.keys, mart[samples.keys.columns])
    assert samples.X.dtype == np.float32
    np.testing.assert_array_equal(samples.X, mart[samples.features].cast(pl.Float32).to_numpy())


@pytest.mark.parametrize("lag", [0, 1, 3])
def test_any_lag_and_types_pair_as_the_time_rules_say(db, market, lag):
    types = ["P2501", "P2504"]
    frauds = market.cases.filter(pl.col("fraud_type").is_in(types))
    revealed = {row[:2]: row[2] for row in frauds["firm_id", "fiscal_year", "revealed_on"].rows()}
    reported = set(market.reports["firm_id", "fiscal_year"].rows())
    covered = range(market.cases["fiscal_year"].min(), market.reports["fiscal_year"].max() + 1)
    keys = load_samples(db, "panel", lag=lag, fraud_types=types).keys
    assert len(keys) == len(reported)
    for row in keys.iter_rows(named=True):
        target = (row["firm_id"], row["feature_year"] + lag)
        observed = target[1] in covered and (target in reported or target in revealed)
        earlier = [
            on for (firm, year), on in revealed.items() if firm == target[0] and year < target[1]
        ]
        assert row["is_fraud"] == (target in revealed if observed else None)
        assert (row["observable_on"] is not None) == observed
        assert row["revealed_on"] == revealed.get(target)
        assert row["earlier_fraud_on"] == min(earlier, default=None)


def test_flags_are_labels_whatever_types_are_asked_for(patchy_db):
    samples = load_samples(patchy_db, "panel", fraud_types=["P2501"])
    firm = samples.keys.filter(firm_id="F000")
    # 2010 is outside the coverage setting and 2014 is blank.
    assert firm["is_fraud"].to_list() == [None, True, True, False, None]
    assert set(firm["revealed_on"].drop_nulls()) == {date(2016, 4, 30)}
    assert not samples.labels_dated


def test_datasets_say_what_the_labels_support(db, patchy_db, market):
    dated, undated = load_dataset(db, "panel"), load_dataset(patchy_db, "panel")
    assert (dated.labels_dated, dated.has_fraud_types, dated.label_assumption) == (True, True, None)
    assert (dated.coverage_first, dated.coverage_last) == (
        2011,
        market.cases["revealed_on"].max().year,
    )
    assert (undated.coverage_first, undated.coverage_last) == (2011, 2020)
    assert "3 years after the last year of its case" in undated.label_assumption


def test_sample_construction_ends_at_the_rows_that_are_evaluated(db, market):
    steps, samples = load_sample_construction(db, "panel"), load_samples(db, "panel")
    evaluated = samples.keys[samples.observed(date.max)]
    assert (steps["rows_left"] + steps["rows_removed"].cum_sum() == len(market.reports)).all()
    assert steps["rows_left", "firms_left", "frauds_left"].row(-1) == (
        len(evaluated),
        evaluated["firm_id"].n_unique(),
        evaluated["is_fraud"].sum(),
    )


def test_an_absent_dataset_is_refused_with_those_present(db):
    with pytest.raises(FraudmlError, match=r"no dataset 'tej'. It has: panel"):
        load_samples(db, "tej")


def test_a_fraud_type_that_no_case_has_stops_the_build(market, tmp_path):
    named = Market(market.reports.head(30), market.cases.with_columns(fraud_type=pl.lit("bribery")))
    with pytest.raises(FraudmlError, match=r"has 'bribary', which no case has.*names: bribery"):
        named.build(tmp_path, Settings(labels={"fraud_types": ["P2501", "bribary"]}))


def test_the_views_work_in_a_renamed_and_attached_copy(db, home, tmp_path):
    copy = shutil.copy(home.database, tmp_path / "renamed.duckdb")
    with duckdb.connect() as connection:
        connection.execute(f"attach '{copy}' as other (read_only)")
        for view in ("marts.samples_panel", "marts.matched_features_panel"):
            assert len(connection.sql(f"from other.{view}").pl()) == len(db.query(f"from {view}"))


def test_dbt_unit_tests_pass(home, tmp_path):
    environment = os.environ | {
        "FRAUDML_WAREHOUSE": str(home.folder),
        "FRAUDML_DATABASE": str(shutil.copy(home.database, tmp_path)),
        "DBT_TARGET_PATH": str(tmp_path),
        "DBT_LOG_PATH": str(tmp_path),
    }
    command = [sys.executable, "-m", "dbt.cli.main", "test", "-s", "marts,test_type:unit"]
    run = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert run.stdout.count(" PASS ") >= 8


def test_a_function_takes_any_letter_case_and_refuses_what_it_does_not_know(db):
    def outcomes(dataset, code):
        return db.query("from marts.outcomes_of(?, 1, [?]) order by all", [dataset, code])

    assert outcomes("PANEL", "p2501").equals(outcomes("panel", "P2501"))
    assert not outcomes("panel", "P2501").equals(
        db.query("from marts.outcomes_of('panel', 1, null)")
    )
    for dataset, code in [("panel", "P9999"), ("panel", "2501"), ("pannel", "P2501")]:
        with pytest.raises(duckdb.Error, match="There is no"):
            outcomes(dataset, code)
