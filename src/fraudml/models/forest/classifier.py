"""The forest, with scikit-learn's interface."""

from math import ceil, log2, sqrt
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import Tags, check_consistent_length, check_random_state, compute_class_weight
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from fraudml.models.compiled import spans, thread_map
from fraudml.models.forest.bagging import fill_urn
from fraudml.models.forest.binning import Binned
from fraudml.models.forest.growing import Rules, grow
from fraudml.models.forest.trees import FULL_VOTE, importances, sum_votes
from fraudml.models.two_classes import encode_two_classes

# Enough work to hide the cost of starting a task, and little enough to stop soon on Ctrl-C.
_DRAWS_PER_TASK = 250_000


class ForestClassifier(ClassifierMixin, BaseEstimator):
    """A random forest for two classes, grown on columns binned to 64 levels. NaN is allowed.

    The parameters are those of scikit-learn's `RandomForestClassifier`, and one more: with
    `balanced`, each tree draws as many rows from each class as the rarer class has, or
    `max_samples` of that. `sample_weight` sets a row's chance of being drawn. `class_weight` is
    a cost in the impurity and the leaves, so a heavily weighted class still has out-of-bag rows.
    `X` may be `Binned`, to share the binning among many fits.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **RandomForestClassifier._parameter_constraints,
        "criterion": [StrOptions({"gini", "entropy"})],
        "class_weight": [StrOptions({"balanced", "balanced_subsample"}), dict, None],
        "balanced": ["boolean"],
        "oob_score": ["boolean"],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: str | float | None = "sqrt",
        bootstrap: bool = True,
        max_samples: float | None = None,
        class_weight: str | dict[Any, float] | None = None,
        balanced: bool = False,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.class_weight = class_weight
        self.balanced = balanced
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: ArrayLike | Binned, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        self._validate_params()
        if not self.bootstrap and (self.oob_score or self.balanced or self.max_samples):
            raise ValueError("oob_score, balanced and max_samples need bootstrap=True.")
        workers = effective_n_jobs(self.n_jobs)
        binned = X if isinstance(X, Binned) else Binned.learn(X, workers)
        validate_data(self, X, y, skip_check_array=True)
        self.classes_, is_fraud = encode_two_classes(y)
        check_consistent_length(binned, is_fraud)
        weights = _check_sample_weight(
            sample_weight, is_fraud, dtype=np.float64, ensure_non_negative=True
        )
        if not (weights[is_fraud].any() and weights[~is_fraud].any()):
            raise ValueError("sample_weight is zero for every row of one class.")

        urn = fill_urn(
            is_fraud,
            weights,
            balanced=self.balanced,
            bootstrap=self.bootstrap,
            max_samples=self.max_samples,
        )
        rules = self._rules(*binned.shape, self._fraud_cost(is_fraud, weights))
        random = check_random_state(self.random_state)
        seeds = random.randint(2**64, size=self.n_estimators, dtype=np.uint64)
        tasks = spans(self.n_estimators, _DRAWS_PER_TASK // urn.n_draws, workers)
        # A read-only array, as a cluster may deliver, would be compiled for a second time.
        codes = np.require(binned.codes, requirements=("C", "W"))

        nodes, sizes, depths = [], [], []
        times_in_bag, votes_in_bag = np.zeros((2, len(binned)), np.int64)
        for grove in thread_map(
            lambda span: grow(codes, is_fraud, urn, rules, seeds[span]), tasks, workers
        ):
            nodes.append(grove.nodes)
            sizes.append(grove.sizes)
            depths.append(grove.depths)
            times_in_bag += grove.times_in_bag
            votes_in_bag += grove.votes_in_bag
        self.edges_, self.nodes_ = binned.edges, np.concatenate(nodes)
        self.roots_ = np.r_[0, np.concatenate(sizes).cumsum()[:-1]]
        self.depths_ = np.concatenate(depths)

        if self.oob_score:
            with np.errstate(invalid="ignore"):
                votes = self._votes(binned) - votes_in_bag
                fraud = votes / (FULL_VOTE * (self.n_estimators - times_in_bag))
                right = ((fraud > 0.5) == is_fraud)[~np.isnan(fraud)]
                self.oob_score_ = float(right.sum() / np.float64(len(right)))
            self.oob_decision_function_ = np.column_stack([1 - fraud, fraud])
        return self

    def predict_proba(self, X: ArrayLike | Binned) -> np.ndarray:
        fraud = self._votes(self.bin(X)) / (FULL_VOTE * len(self.roots_))
        return np.column_stack([1 - fraud, fraud])

    def predict(self, X: ArrayLike | Binned) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def bin(self, X: ArrayLike | Binned) -> Binned:
        """`X` in the bins that this forest was grown on."""
        check_is_fitted(self)
        if not isinstance(X, Binned):
            rows = validate_data(self, X, reset=False, dtype=np.float32, ensure_all_finite=False)
            return Binned.at_edges(rows, self.edges_, effective_n_jobs(self.n_jobs))
        if not np.array_equal(X.edges, self.edges_):
            raise ValueError("X is in other bins than the training rows: use their `like(X)`.")
        return X

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return importances(self.nodes_, self.roots_, len(self.edges_), self.criterion == "entropy")

    def _votes(self, binned: Binned) -> np.ndarray:
        workers = effective_n_jobs(self.n_jobs)
        return sum_votes(self.nodes_, self.roots_, self.depths_.max(), binned.codes, workers)

    def _fraud_cost(self, is_fraud: np.ndarray, weights: np.ndarray) -> float:
        if self.class_weight is None:
            return 1.0
        if self.class_weight == "balanced_subsample" or (
            self.class_weight == "balanced" and self.balanced
        ):
            return 0.0
        clean, fraud = compute_class_weight(
            self.class_weight,
            classes=self.classes_,
            y=self.classes_[is_fraud.astype(int)],
            sample_weight=weights,
        )
        if not (0 < clean < np.inf and 0 < fraud < np.inf):
            raise ValueError(f"class_weight must be positive, not {self.class_weight}.")
        return float(fraud / clean)

    def _rules(self, n_rows: int, n_features: int, fraud_cost: float) -> Rules:
        def rows(size: float) -> int:
            return int(size) if isinstance(size, Integral) else ceil(size * n_rows)

        match self.max_features:
            case None:
                tried = float(n_features)
            case str(name):
                tried = sqrt(n_features) if name == "sqrt" else log2(n_features)
            case size:
                tried = size if isinstance(size, Integral) else size * n_features
        return Rules(
            max_depth=int(self.max_depth or n_rows),
            min_samples_split=max(rows(self.min_samples_split), 2 * rows(self.min_samples_leaf)),
            min_samples_leaf=rows(self.min_samples_leaf),
            max_features=max(1, int(tried)),
            entropy=self.criterion == "entropy",
            fraud_cost=fraud_cost,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
