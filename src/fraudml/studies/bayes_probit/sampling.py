"""One chain on the training sets of one fold, beside the logistic fit of the same terms."""

import warnings
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from fraudml.arrays import Mask, Rows, Values
from fraudml.models.preprocessing import Preprocessor
from fraudml.models.probit import BayesianProbit
from fraudml.samples import Samples
from fraudml.studies.holdouts import Holdout

MEASURES = ("accuracy", "type_i_error", "type_ii_error")
MAX_LAG = 40
_DRAWS_KEPT = 2000


@dataclass(frozen=True)
class Chain:
    holdout: Holdout
    population: Rows
    """Every labelled row of the firms that this fold holds out, matched or not."""
    columns: Rows
    order: int
    sweeps: tuple[int, int, int]
    """In all, between kept draws, and discarded at the start."""
    seed: int


@dataclass(frozen=True)
class Posterior:
    by_draw: Values
    """`MEASURES` on the test rows, for evenly spaced draws."""
    logistic: Values
    """`MEASURES` of the logistic fit."""
    logistic_scores: Values
    scores: Values
    intervals: Values
    fraud_votes: Values
    """For each test row, the share of draws that say fraud."""
    population_index: Values
    coefficients: Values
    """The mean and 95% interval of the intercept and each first-order term."""
    autocorrelation: Values
    """By lag, of the term that mixes worst."""
    n_terms: int
    rhat: float
    ess: float
    converged: bool


def run_chain(samples: Samples, chain: Chain) -> Posterior:
    holdout, X = chain.holdout, samples.X[:, chain.columns]
    scaler = Preprocessor("symmetric").fit(X[holdout.train])
    train, test, population = (
        scaler.transform(X[rows]).astype(float)
        for rows in (holdout.train, holdout.test, chain.population)
    )
    pairs = second_order_pairs(train) if chain.order == 2 else np.empty((0, 2), dtype=int)
    train, test, population = (
        np.hstack([Z, Z[:, pairs[:, 0]] * Z[:, pairs[:, 1]]]) for Z in (train, test, population)
    )
    # The report says which chains fell short. Separated classes stop the logistic fit early.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        probit = BayesianProbit(*chain.sweeps, chain.seed).fit(train, holdout.train_labels)
        logistic = LogisticRegression(C=1e6, max_iter=500).fit(train, holdout.train_labels)

    says_fraud = probit.probability_draws(test) > 0.5
    estimates = np.column_stack([probit.draws_.mean(axis=0), probit.coef_interval()])
    coefficients = np.full((1 + X.shape[1], 3), np.nan)
    coefficients[np.r_[0, 1 + scaler.sources_]] = estimates[: 1 + len(scaler.sources_)]
    return Posterior(
        by_draw=_measures(says_fraud[:: -(-len(says_fraud) // _DRAWS_KEPT)], holdout.test_labels),
        logistic=_measures(logistic.predict(test)[None], holdout.test_labels)[0],
        logistic_scores=logistic.predict_proba(test)[:, 1],
        scores=probit.predict_proba(test)[:, 1],
        intervals=probit.credible_interval(test),
        fraud_votes=says_fraud.mean(axis=0),
        population_index=probit.decision_function(population),
        coefficients=coefficients,
        autocorrelation=probit.autocorrelation(MAX_LAG)[:, probit.ess_.argmin()],
        n_terms=1 + train.shape[1],
        rhat=float(probit.rhat_.max()),
        ess=float(probit.ess_.min()),
        converged=probit.converged_,
    )


def second_order_pairs(X: Values) -> NDArray[np.int64]:
    """The columns of every product and square, less the squares of dummies."""
    is_dummy = [len(np.unique(column)) <= 2 for column in X.T]
    pairs = combinations_with_replacement(range(X.shape[1]), 2)
    return np.array([(a, b) for a, b in pairs if a != b or not is_dummy[a]], int).reshape(-1, 2)


def _measures(says_fraud: Mask, y: Mask) -> Values:
    """A type I error flags a clean firm, and a type II error passes a fraud."""
    wrong = says_fraud != y
    return np.column_stack([1 - wrong.mean(1), wrong[:, ~y].mean(1), wrong[:, y].mean(1)])
