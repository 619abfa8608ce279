"""A warehouse built from everything, against one built from what was public on a day."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from fraudml.samples import last_due_year
from fraudml.settings import Settings
from fraudml.warehouse.database import connect
from fraudml.warehouse.marts import load_samples
from tests.dbt_project.marts.market import Market

# Between the 2015 reports that were 20 days late and those that were 90.
AS_OF = date(2016, 6, 15)


@pytest.fixture(scope="module")
def past_db(market, tmp_path_factory):
    past = market.known_by(AS_OF)
    shuffled = Market(past.reports.sample(fraction=1, shuffle=True, seed=0), past.cases.reverse())
    home = shuffled.build(tmp_path_factory.mktemp("past"), Settings(panel={"lag": 1}))
    with connect(home.database) as database:
        yield database


def test_the_later_data_would_matter_if_it_leaked(market):
    due = pl.col("fiscal_year") <= last_due_year(AS_OF)
    assert len(market.reports.filter(due, pl.col("filed_on") > AS_OF)) > 5
    assert len(market.cases.filter(due, pl.col("revealed_on") > AS_OF)) > 5


def test_no_feature_of_an_earlier_report_changes(db, past_db):
    past, whole = load_samples(past_db, "panel"), load_samples(db, "panel")
    whole = whole.take(whole.where(pl.col("known_on") <= AS_OF))
    shared = np.isin(whole.features, past.features)
    assert np.count_nonzero(shared) == len(past.features)
    np.testing.assert_array_equal(whole.X[:, shared], past.X)
    # What only later rows brought says nothing about the earlier ones.
    assert not shared.all()
    assert not np.nan_to_num(whole.X[:, ~shared]).any()


@pytest.mark.parametrize("lag", [0, 1, 2, 3])
@pytest.mark.parametrize("as_of", [date(2013, 4, 30), date(2015, 1, 1), AS_OF])
@pytest.mark.parametrize("fraud_types", [None, ["P2504"]])
def test_a_fit_sees_the_same_rows_and_labels(db, past_db, lag, as_of, fraud_types):
    def seen(database):
        samples = load_samples(database, "panel", lag=lag, fraud_types=fraud_types)
        keys = samples.keys.select(
            "firm_id",
            "feature_year",
            "observable_on",
            label=samples.revealed(as_of),
            earlier_fraud=(pl.col("earlier_fraud_on") <= as_of).fill_null(False),
        )
        return keys[samples.trainable(as_of, 9999)]

    assert seen(db).equals(seen(past_db))
    assert as_of < AS_OF or seen(db)["label"].any()
