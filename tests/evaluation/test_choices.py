"""Splits, thresholds, calibration and maturity."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import lognorm

from fraudml.errors import TooFewFraudsError
from fraudml.evaluation import thresholds
from fraudml.evaluation.calibration import Calibrator
from fraudml.evaluation.maturity import Maturity
from fraudml.evaluation.splits import grouped_folds, later_years
from fraudml.samples import due_date
from tests.markets import FIRST_YEAR, LONG_AFTER, make_samples


@given(st.integers(0, 10_000))
def test_folds_keep_firms_whole_and_each_holds_frauds(seed):
    rng = np.random.default_rng(seed)
    firms, y = rng.integers(40, size=200), rng.random(200) < 0.15
    folds = grouped_folds(firms, y, 5, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(200))
    for train, test in folds:
        assert not set(firms[train]) & set(firms[test])
        assert y[test].any()


def test_too_few_fraud_firms_cannot_be_folded():
    with pytest.raises(TooFewFraudsError):
        grouped_folds([1, 1, 2, 3], [1, 1, 0, 0], 2, 0)


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_a_split_trains_on_what_its_date_knew(lag):
    samples = make_samples(lag=lag)
    splits = later_years(samples, LONG_AFTER, 3)
    assert [s.feature_year + lag for s in splits] == [FIRST_YEAR + k for k in (7, 8, 9)]
    for split in splits:
        train = samples.keys[split.train]
        assert train["target_year"].max() == split.feature_year - (lag == 0)
        assert train.filter(split.train_labels)["revealed_on"].max() <= split.as_of
        assert split.train_labels.sum() < train["is_fraud"].sum()


def test_thresholds_on_a_worked_example():
    y, s = [1, 1, 0, 1, 0, 0, 0, 0], [8, 7, 6, 5, 4, 3, 2, 1]
    assert thresholds.youden(y, s) == thresholds.best_f1(y, s) == 5
    assert thresholds.threshold_for_precision(y, s, 0.9) == 7
    assert thresholds.threshold_for_error_rate(y, s, 0) == 5
    assert thresholds.threshold_for_error_rate(y, s, 0.2) == 7
    assert thresholds.threshold_for_precision([0, 1], [2, 1], 0.9) is None


def test_calibration_recovers_frauds_not_yet_announced():
    rng = np.random.default_rng(0)
    z, maturity = rng.normal(size=40_000), rng.choice([0.2, 0.5, 0.9], 40_000)
    truth = expit(z - 2.5)
    calibrator = Calibrator.fit(np.exp(z), rng.random(40_000) < truth * maturity, maturity)
    assert np.abs(calibrator(np.exp(z)) - truth).mean() < 0.01


@given(st.integers(0, 10_000))
def test_calibration_keeps_the_order_even_of_noise(seed):
    rng = np.random.default_rng(seed)
    calibrator = Calibrator.fit(rng.normal(size=200), np.arange(200) < 20)
    assert (np.diff(calibrator(np.linspace(-9, 9, 50))) > 0).all()


@pytest.mark.parametrize("years", [7, 15])
def test_maturity_allows_for_delays_not_yet_seen(years):
    samples = make_samples(firms=3000, years=years, features=3, lag=0, median_delay=2.5)
    last = FIRST_YEAR + years - 1
    ages = np.array([1, 2, 3, 5])
    estimate = Maturity.estimate(samples, due_date(last)).of_years(last - ages)
    assert estimate == pytest.approx(lognorm(0.6, scale=2.5).cdf(ages), abs=0.08)


def test_an_old_download_does_not_mature_on_the_shelf():
    samples = make_samples(firms=1000, years=14, features=3, lag=0, median_delay=2)
    downloaded = due_date(FIRST_YEAR + 13)
    stale = replace(samples, labels=samples.labels.filter(pl.col("revealed_on") <= downloaded))
    ages = np.array([1, 2, 3, 5])
    estimate = Maturity.estimate(stale, LONG_AFTER).of_years(FIRST_YEAR + 13 - ages)
    assert estimate == pytest.approx(lognorm(0.6, scale=2).cdf(ages), abs=0.08)


def test_calibration_keeps_the_rate_where_no_fraud_was_held_out():
    scores, rows = np.random.default_rng(0).normal(size=9000), np.arange(9000)
    calibrator = Calibrator.fit(np.where(rows < 6000, np.nan, scores), rows < 10)
    assert calibrator(scores).sum() == pytest.approx(10, rel=0.05)
