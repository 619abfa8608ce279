import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import log_ndtr, ndtr, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from fraudml.models import BayesianProbit


def firms(kind):
    rng = np.random.default_rng(0)
    X = rng.normal([0, 50, 0], [1, 20, 0.01], (60, 3))
    risk = X[:, 0] - X[:, 2] * 50 + rng.normal(size=len(X))
    if kind == "collinear":
        X[:, 2] = 2 * X[:, 0] - X[:, 1]
    if kind == "separated":
        return X, X[:, 0] > 0.3
    return X, risk > np.quantile(risk, 0.95 if kind == "rare" else 2 / 3)


def importance_sample(X, y, n=100_000):
    """The posterior by another road: Student's t draws around the mode, reweighted."""
    spread = np.r_[1, X.std(axis=0, ddof=1)]
    signed = np.column_stack([np.ones(len(X)), X]) / spread * np.where(y, 1, -1)[:, None]

    def log_posterior(b):
        return log_ndtr(b @ signed.T).sum(axis=-1) - 1.5 * (b[..., 1:] ** 2).sum(axis=-1)

    mode = optimize.minimize(lambda b: -log_posterior(b), np.zeros(len(spread)))
    proposal = stats.multivariate_t(mode.x, 1.5 * mode.hess_inv, df=5, seed=0)
    draws = proposal.rvs(n)
    return draws / spread, softmax(log_posterior(draws) - proposal.logpdf(draws))


@pytest.fixture(scope="module")
def model():
    return BayesianProbit(random_state=0).fit(*firms("plain"))


@pytest.mark.parametrize("kind", ["plain", "rare", "separated", "collinear"])
def test_the_posterior_agrees_with_an_independent_sampler(kind):
    X, y = firms(kind)
    model = BayesianProbit(200_000, 5, 1000, random_state=0).fit(X, y)
    assert model.converged_
    draws, weights = importance_sample(X, y)
    mean = weights @ draws
    spread = np.sqrt(weights @ (draws - mean) ** 2)
    error = spread * np.sqrt(1 / model.ess_ + weights @ weights)
    assert (error < 0.02 * spread).all()
    assert (np.abs(model.draws_.mean(axis=0) - mean) < 4 * error).all()
    assert (np.abs(model.draws_.std(axis=0) - spread) < 4 * error).all()
    expected = weights @ ndtr(draws[:, :1] + draws[:, 1:] @ X[:5].T)
    assert model.predict_proba(X[:5])[:, 1] == pytest.approx(expected, abs=0.01)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_estimator_checks():
    check_estimator(BayesianProbit(300, 1, 50, random_state=0), on_skip=None)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(st.integers(1, 7), st.integers(0, 100))
def test_thinning_and_burn_in_select_from_one_chain(thin, burn_in):
    whole = BayesianProbit(200, 1, 0, random_state=0).fit(*firms("plain")).draws_
    kept = BayesianProbit(200, thin, burn_in, random_state=0).fit(*firms("plain")).draws_
    assert len(kept) == (200 - burn_in) // thin
    assert kept == pytest.approx(whole[burn_in:][thin - 1 :: thin])


def test_constant_columns_and_units_change_no_probability(model):
    X, y = firms("plain")
    other = np.column_stack([X * 1e6 + 1e9, np.full(len(X), 0.1)])
    refitted = BayesianProbit(random_state=0).fit(other, y)
    assert refitted.converged_
    assert not refitted.draws_[:, -1].any()
    assert refitted.predict_proba(other) == pytest.approx(model.predict_proba(X), abs=1e-6)


def test_more_terms_than_rows():
    X = np.random.default_rng(0).normal(size=(12, 40))
    y = np.arange(12) < 4
    assert np.array_equal(BayesianProbit(60_000, random_state=0).fit(X, y).predict(X), y)


def test_intervals_hold_their_share_of_the_draws(model):
    X, _ = firms("plain")
    draws, (low, high) = model.probability_draws(X), model.credible_interval(X, 0.9).T
    assert ((low <= draws) & (draws <= high)).mean(axis=0) == pytest.approx(0.9, abs=0.002)
    low, high = model.coef_interval().T
    inside = (low <= model.draws_) & (model.draws_ <= high)
    assert inside.mean(axis=0) == pytest.approx(0.95, abs=0.002)
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.credible_interval(X, 95)


def test_autocorrelation():
    model = BayesianProbit(thin=1, random_state=0).fit(*firms("plain"))
    lag_two = [np.corrcoef(term[2:], term[:-2])[0, 1] for term in model.draws_.T]
    assert model.autocorrelation(5).shape == (6, 4)
    assert model.autocorrelation(5)[2] == pytest.approx(lag_two, abs=0.002)


def test_a_short_chain_warns_and_an_empty_one_is_refused():
    with pytest.warns(ConvergenceWarning, match="Raise n_sweeps"):
        assert not BayesianProbit(60, 1, 0, random_state=0).fit(*firms("rare")).converged_
    with pytest.raises(ValueError, match="burn_in=2000"):
        BayesianProbit(1000).fit(*firms("plain"))
