"""The Bayesian probit of Tseng and Nguyen (2021), with scikit-learn's interface."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from fraudml.models.base import COUNT
from fraudml.models.compiled import spans
from fraudml.models.gibbs import sample_probit
from fraudml.models.two_classes import encode_two_classes

_PRIOR_PRECISION = 3.0  # of each coefficient, per standard deviation of its column
_FEWEST_DRAWS = 8
# The limits of Vehtari et al. (2021), the second for one chain.
_HIGHEST_RHAT, _LOWEST_ESS = 1.01, 100
_DRAWS_TO_PREDICT = 4000
_CELLS_AT_ONCE = 2_000_000


class BayesianProbit(ClassifierMixin, BaseEstimator):
    """A probit model fitted by Gibbs sampling.

    The prior is N(0, A⁻¹) with A = 3 diag(column variances), and flat on the intercept, so
    separated classes and collinear columns still have a proper posterior. Of `n_sweeps` sweeps the
    first `burn_in` are discarded, and then every `thin`-th is kept. `draws_`, `rhat_` and `ess_`
    list the intercept first.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_sweeps": COUNT,
        "thin": COUNT,
        "burn_in": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_sweeps: int = 20_000,
        thin: int = 5,
        burn_in: int = 2_000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_sweeps = n_sweeps
        self.thin = thin
        self.burn_in = burn_in
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._validate_params()
        kept_sweeps = range(self.burn_in + self.thin - 1, self.n_sweeps, self.thin)
        if len(kept_sweeps) < _FEWEST_DRAWS:
            raise ValueError(
                f"n_sweeps={self.n_sweeps} keeps under {_FEWEST_DRAWS} draws after "
                f"burn_in={self.burn_in} with thin={self.thin}. Raise n_sweeps or lower those."
            )
        matrix, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_, is_fraud = encode_two_classes(labels)

        # A constant column only repeats the intercept, and keeps a coefficient of zero.
        varies = np.ptp(matrix, axis=0) > 0
        centre, spread = matrix[:, varies].mean(axis=0), matrix[:, varies].std(axis=0, ddof=1)
        design = np.column_stack([np.ones(len(matrix)), (matrix[:, varies] - centre) / spread])
        precision = np.r_[0.0, np.full(len(spread), _PRIOR_PRECISION)]
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        rng = np.random.Generator(np.random.SFC64(seed))  # the quickest of numpy's generators
        draws = sample_probit(design, is_fraud, precision, kept_sweeps, rng)
        draws[:, 1:] /= spread
        draws[:, 0] -= draws[:, 1:] @ centre

        sampled = np.r_[True, varies]
        self.draws_ = np.zeros((len(draws), len(sampled)))
        self.draws_[:, sampled] = draws
        mean = self.draws_.mean(axis=0)
        self.intercept_, self.coef_ = mean[:1], mean[None, 1:]
        self._diagnose(sampled)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The probit index at the posterior mean."""
        return self._rows(X) @ self.coef_[0] + self.intercept_[0]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The posterior mean of each class's probability."""
        fraud = self._summarise(X, lambda draws: draws.mean(axis=1))
        return np.column_stack([1 - fraud, fraud])

    def predict(self, X: ArrayLike) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def probability_draws(self, X: ArrayLike) -> np.ndarray:
        """Kept draws by rows: the probability of fraud under each draw."""
        return _probabilities(self._rows(X), self.draws_).T

    def credible_interval(self, X: ArrayLike, level: float = 0.95) -> np.ndarray:
        """Rows by (low, high): the central interval of each row's probability of fraud."""
        return self._summarise(X, lambda draws: _central_interval(draws, level))

    def coef_interval(self, level: float = 0.95) -> np.ndarray:
        """Terms by (low, high), the intercept first."""
        check_is_fitted(self)
        return _central_interval(self.draws_.T, level)

    def autocorrelation(self, max_lag: int) -> np.ndarray:
        """Lags 0 to `max_lag` of the kept draws, by terms. NaN for a constant column."""
        from arviz_stats.base import array_stats

        check_is_fitted(self)
        with np.errstate(invalid="ignore"):
            return np.column_stack([array_stats.autocorr(d)[: max_lag + 1] for d in self.draws_.T])

    def _diagnose(self, sampled: np.ndarray) -> None:
        from arviz_stats.base import array_stats  # slow to import, and scoring does not need it

        # The posterior is log-concave, so has one mode: the halves of one chain can be compared.
        even = self.draws_[len(self.draws_) % 2 :, sampled]
        halves = even.T.reshape(sampled.sum(), 2, -1)
        self.rhat_, self.ess_ = np.ones(len(sampled)), np.full(len(sampled), float(len(even)))
        self.rhat_[sampled] = array_stats.rhat(halves, method="split")
        self.ess_[sampled] = array_stats.ess(halves, method="mean")
        rhat, ess = self.rhat_.max(), self.ess_.min()
        self.converged_ = bool(rhat <= _HIGHEST_RHAT and ess >= _LOWEST_ESS)
        if not self.converged_:
            warnings.warn(
                f"The probit's chain has not converged: R-hat reaches {rhat:.3f} and the effective "
                f"sample size falls to {ess:.0f}. Raise n_sweeps from {self.n_sweeps}.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64)

    def _summarise(self, X: ArrayLike, summary: Any) -> np.ndarray:
        """Summarise each row's probabilities, over evenly spaced draws of a long chain."""
        rows = self._rows(X)
        draws = self.draws_[:: -(-len(self.draws_) // _DRAWS_TO_PREDICT)]
        batches = spans(len(rows), _CELLS_AT_ONCE // len(draws))
        return np.concatenate([summary(_probabilities(rows[span], draws)) for span in batches])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _probabilities(rows: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return ndtr(rows @ draws[:, 1:].T + draws[:, 0])


def _central_interval(draws: np.ndarray, level: float) -> np.ndarray:
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level}.")
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=1).T
