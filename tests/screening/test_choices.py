import numpy as np
import polars as pl
import pytest

from fraudml.errors import TooFewFraudsError
from fraudml.samples import due_date
from fraudml.screening.choices import choose_first_year
from fraudml.screening.fitting import fit_as_of
from fraudml.screening.training import TrainingSet
from fraudml.screening.watchlist import make_watchlist
from tests.markets import FIRST_YEAR, LONG_AFTER, linear_risk, make_samples
from tests.screening.plans import small_plan


def own_models(fit):
    return {segment.name for segment in fit.segments if segment.has_own_model}


def test_the_window_drops_an_old_regime():
    def reversed_in_2012(X, year, industry):
        return np.where(year >= 2012, 1, -1) * linear_risk(X, year, industry)

    samples = make_samples(firms=1000, years=14, lag=0, risk=reversed_in_2012)
    assert 2011 <= fit_as_of(samples, small_plan(segments=False), LONG_AFTER).first_year <= 2015


def test_a_uniform_market_keeps_one_model():
    assert not own_models(fit_as_of(make_samples(firms=1000, lag=0), small_plan(), LONG_AFTER))


def test_most_uniform_markets_keep_every_year():
    kept = 0
    for seed in range(20):
        samples = make_samples(firms=1000, lag=0, seed=seed)
        data = TrainingSet.of(samples, samples.observed(LONG_AFTER), LONG_AFTER, with_amounts=False)
        kept += choose_first_year(data, seed) == FIRST_YEAR
    assert kept >= 18


def test_a_fixed_window_counts_back_from_the_latest_labelled_year():
    fit = fit_as_of(make_samples(), small_plan(window=3), LONG_AFTER)
    assert (fit.first_year, fit.last_year) == (FIRST_YEAR + 7, FIRST_YEAR + 9)


def retail_differs(X, year, industry):
    return np.where(industry == "F", -1.5, 1) * linear_risk(X, year, industry)


def test_segments_with_their_own_pattern_get_their_own_model():
    samples = make_samples(
        firms=1200, risk=retail_differs, type_of=lambda X: np.where(X[:, 5] > 0.5, "rare", "usual")
    )
    fit = fit_as_of(samples, small_plan(), LONG_AFTER)
    assert {"F", "rare"} <= own_models(fit)
    watchlist = make_watchlist(fit.screener, samples, LONG_AFTER)
    counts = watchlist.predictions.group_by("target").len()
    assert dict(counts.rows()) == {"fraud": 1200, "rare": 1200, "usual": 1200}

    scored = fit.screener.score(watchlist.firms)
    by_target = scored.pivot("target", index="row", values="probability")
    assert by_target.select(pl.col("rare", "usual") <= pl.col("fraud")).to_numpy().all()
    assert set(scored.filter(target="fraud")["scorer"]) >= {"industry-F", "rare"}


def test_a_firm_scored_by_two_models_gets_the_reasons_of_each_apart():
    samples = make_samples(firms=1200, risk=retail_differs)
    fit = fit_as_of(samples, small_plan(), LONG_AFTER)
    assert "F" in own_models(fit) and "P2501" not in own_models(fit)
    watchlist = make_watchlist(fit.screener, samples, LONG_AFTER)
    scores = fit.screener.score(watchlist.firms)["score"]
    assert watchlist.predictions["score"].to_numpy() == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_probabilities_allow_for_frauds_not_yet_announced(seed):
    samples = make_samples(firms=1200, years=12, median_delay=2.5, rate=0.08, seed=seed)
    today = due_date(FIRST_YEAR + 11)
    assert samples.revealed(today)[samples.observed(today)].mean() < 0.06
    screener = fit_as_of(samples, small_plan(segments=False), today).screener
    scored = make_watchlist(screener, samples, today).predictions.filter(target="fraud")
    assert scored["probability"].mean() == pytest.approx(0.08, rel=0.2)


def test_too_few_frauds_are_refused_with_their_count():
    with pytest.raises(TooFewFraudsError, match=r"panel has \d frauds known by"):
        fit_as_of(make_samples(firms=50, years=4, rate=0.01), small_plan(), LONG_AFTER)
