from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.errors import TooFewFraudsError
from fraudml.samples import due_date
from fraudml.screening import backtest as backtest_module
from fraudml.screening.backtest import backtest
from fraudml.screening.fitting import fit_across_firms, fit_as_of
from fraudml.screening.watchlist import make_watchlist, reports_to_score
from tests.markets import FIRST_YEAR, LONG_AFTER, make_samples
from tests.screening.plans import mean_auroc, small_plan


def predictions_as_of(samples, day):
    screener = fit_as_of(samples, small_plan(), day).screener
    return make_watchlist(screener, samples, day).predictions


def as_downloaded_on(samples, day):
    """The samples with every fact dated after a day deleted."""
    past = samples.take(samples.where(pl.col("known_on") <= day))
    dated = pl.col("observable_on", "revealed_on", "earlier_fraud_on")
    keys = past.keys.with_columns(pl.when(dated <= day).then(dated)).with_columns(
        is_fraud=pl.when(pl.col("observable_on") <= day).then(pl.col("revealed_on").is_not_null())
    )
    return replace(past, keys=keys, labels=past.labels.filter(pl.col("revealed_on") <= day))


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_nothing_dated_after_a_day_changes_its_predictions(lag):
    samples, day = make_samples(firms=500, lag=lag, rate=0.12), date(2013, 8, 15)
    later = samples.where(pl.col("known_on") > day)
    # A column that only later reports fill, sorted before the others.
    newcomer = np.full((len(samples.X), 1), np.nan, dtype=np.float32)
    newcomer[later, 0] = np.arange(len(later))
    catalog = pl.concat([samples.catalog[0].with_columns(feature=pl.lit("a")), samples.catalog])
    full = replace(samples, X=np.hstack([newcomer, samples.X]), catalog=catalog)
    past = as_downloaded_on(samples, day)
    assert_frame_equal(predictions_as_of(full, day), predictions_as_of(past, day), check_exact=True)


def test_an_announcement_before_the_day_does_change_them():
    samples, day = make_samples(), date(2013, 8, 15)
    fewer = as_downloaded_on(samples, date(2013, 5, 1))
    now, then = (predictions_as_of(s, day)["probability"] for s in (samples, fewer))
    assert not now.equals(then)


@pytest.mark.parametrize("lag", [0, 1])
def test_the_backtest_is_the_retrain_of_each_30_april(lag):
    samples = make_samples(lag=lag)
    test = backtest(samples, small_plan(backtest_years=2), LONG_AFTER)
    day = test.predictions["as_of"].min()
    columns = ["target", "firm_id", "target_year", "probability", "rank"]
    replayed = predictions_as_of(samples, day).select(columns)
    assert_frame_equal(test.predictions.filter(as_of=day).select(columns), replayed)
    assert test.fits[0].last_year < replayed["target_year"].min()


def test_pure_noise_scores_one_half():
    samples = make_samples(firms=1200, signal=0, rate=0.1)
    value, low, high = mean_auroc(backtest(samples, small_plan(backtest_years=4), LONG_AFTER))
    assert low < 0.5 < high
    assert value == pytest.approx(0.5, abs=0.04)


def test_a_label_that_was_already_public_is_neither_trained_on_nor_graded():
    samples = make_samples(lag=0)
    public = pl.col("is_fraud") & (pl.col("firm_id") < "900100")
    early = pl.when(public).then("known_on").otherwise("revealed_on")
    samples = replace(samples, keys=samples.keys.with_columns(revealed_on=early))
    assert not np.isin(samples.where(public), samples.trainable(LONG_AFTER, 9999)).any()
    test = backtest(samples, small_plan(backtest_years=1), LONG_AFTER)
    graded = test.predictions.join(samples.keys.filter(public), on=["firm_id", "target_year"])
    assert len(graded) and graded["is_fraud"].is_null().all()


def test_the_watchlist_takes_early_filers_and_drops_stale_reports():
    samples, day = make_samples(firms=3, years=3), date(FIRST_YEAR + 3, 3, 1)
    firm, year = pl.col("firm_id"), pl.col("feature_year") - FIRST_YEAR
    filed = pl.when(firm == "900000", year == 2).then(day).otherwise("known_on")
    samples = replace(
        samples,
        keys=samples.keys.with_columns(known_on=filed),
        catalog=samples.catalog.with_columns(kind=pl.lit("peer")),
    )
    firms = reports_to_score(samples.take(samples.where((firm != "900002") | (year == 0))), day)
    assert firms.keys.select(firm, year).rows() == [("900001", 1), ("900000", 2)]
    assert (firms.X[1] == 0.5).all(), "peers that file after the day must not be seen"
    assert not (firms.X[0] == 0.5).any()


def test_one_year_falls_back_to_folds_that_never_score_their_own_firms():
    samples = make_samples(firms=1500, years=1, lag=0, signal=0, features=30)
    memoriser = small_plan(name="forest", params={"n_estimators": 30})
    test = backtest(samples, memoriser, LONG_AFTER, with_live=True)
    assert test.validation == test.live.validation == "grouped_folds"
    assert mean_auroc(test)[0] == pytest.approx(0.5, abs=0.08)


def test_folds_score_a_firm_that_none_of_them_saw():
    samples = make_samples(firms=400, years=1, lag=0)
    fit = fit_across_firms(samples.take(np.arange(399)), small_plan(), LONG_AFTER)
    assert len(fit.screener.score(samples).filter(target="fraud")) == 400


def test_recent_years_are_marked_immature():
    samples = make_samples(firms=800, years=14, median_delay=2, lag=0)
    test = backtest(samples, small_plan(backtest_years=7), due_date(FIRST_YEAR + 13))
    marks = dict(test.metrics.drop_nulls("target_year").select("target_year", "is_immature").rows())
    # Four fifths of these delays are under 3.3 years.
    assert marks[FIRST_YEAR + 11] and not marks[FIRST_YEAR + 8]


def test_the_number_of_workers_changes_nothing(monkeypatch):
    samples, plan = make_samples(), small_plan(backtest_years=3)
    found = []
    for workers in (1, 3):
        monkeypatch.setattr(backtest_module, "MAX_WORKERS", workers)
        found.append(backtest(samples, plan, LONG_AFTER).predictions)
    assert_frame_equal(*found, check_exact=True)


def undated(samples, delay):
    def assumed(year):
        return pl.date(pl.col(year) + delay + 1, 4, 30)

    keys = samples.keys.with_columns(revealed_on=pl.when("is_fraud").then(assumed("target_year")))
    labels = samples.labels.with_columns(revealed_on=assumed("fiscal_year"))
    return replace(samples, keys=keys, labels=labels, labels_dated=False)


def test_undated_labels_with_no_delay_are_all_learned_from():
    samples = undated(make_samples(lag=0), delay=0)
    earlier = samples.keys.filter(pl.col("target_year") < FIRST_YEAR + 9)
    fit = fit_as_of(samples, small_plan(window="all"), LONG_AFTER)
    assert (fit.n_train, fit.n_fraud["fraud"]) == (len(earlier), earlier["is_fraud"].sum())


def test_a_fixed_window_does_not_count_years_too_young_to_have_labels():
    samples = undated(make_samples(lag=0), delay=2)
    fit = fit_as_of(samples, small_plan(window=1), due_date(FIRST_YEAR + 9))
    assert fit.first_year == FIRST_YEAR + 7


def test_a_window_too_short_for_every_past_year_is_refused_and_not_folded():
    samples = make_samples(median_delay=2.5)
    with pytest.raises(TooFewFraudsError, match="Lengthen the window"):
        backtest(samples, small_plan(window=1, backtest_years=2), LONG_AFTER)


def test_a_report_filed_a_year_ahead_is_graded_once_by_its_own_years_fit():
    samples = make_samples(lag=0)
    ahead = pl.when(pl.col("firm_id") < "900030").then(pl.date("feature_year", 4, 1))
    keys = samples.keys.with_columns(known_on=ahead.otherwise("known_on"))
    test = backtest(replace(samples, keys=keys), small_plan(backtest_years=2), LONG_AFTER)
    counts = test.predictions.filter(target="fraud").group_by("target_year", "as_of").len()
    assert counts["len"].to_list() == [300, 300]


def test_in_folds_the_sanction_baseline_has_no_hindsight():
    # Every announcement comes after the last of these reports.
    test = backtest(make_samples(years=2, lag=0, median_delay=20), small_plan(), LONG_AFTER)
    assert test.validation == "grouped_folds"
    assert not test.predictions["no_earlier_fraud"].all()
    assert not test.predictions["sanctioned_before"].any()
