"""A support vector machine whose cost stays linear in the rows."""

from typing import ClassVar, Self

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import StrOptions

from fraudml.arrays import Matrix, Values
from fraudml.models.base import COUNT, POSITIVE, FraudClassifier, Labels, squash

_LANDMARKS = 500
_BATCH = 2048
# libsvm has no limit of its own, and a large C on overlapping classes can take hours.
_MOST_ITERATIONS = 1_000_000


class Svm(FraudClassifier):
    """Exact up to `exact_rows` training rows, and on a Nyström approximation beyond.

    The linear kernel and the approximation minimise the squared hinge loss.
    """

    _parameter_constraints: ClassVar = {
        "kernel": [StrOptions({"linear", "poly", "rbf"})],
        "C": POSITIVE,
        "gamma": [StrOptions({"scale"}), *POSITIVE],
        "degree": COUNT,
        "exact_rows": COUNT,
    }

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        exact_rows: int = 5000,
        random_state: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.exact_rows = exact_rows
        self.random_state = random_state

    def fit(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        self.n_features_in_ = X.shape[1]
        scale = 1 / (X.shape[1] * (float(X.var()) or 1))
        self.gamma_ = scale if self.gamma == "scale" else self.gamma
        machine = LinearSVC(C=self.C, dual=False, tol=1e-3, max_iter=100, random_state=0)
        if self.kernel == "linear":
            self.coef_ = machine.fit(X, y, sample_weight).coef_[0]
        elif len(X) <= self.exact_rows:
            # BLAS fills the kernel matrix far faster than libsvm's own loops.
            machine = SVC(C=self.C, kernel="precomputed", max_iter=_MOST_ITERATIONS, random_state=0)
            machine.fit(self._similarity(X, X), y, sample_weight)
            self.landmarks_, self.coef_ = X[machine.support_], machine.dual_coef_[0]
        else:
            basis = Nystroem(
                self.kernel,
                gamma=self.gamma_,
                degree=self.degree,
                coef0=0,
                n_components=min(_LANDMARKS, len(X)),
                random_state=self.random_state,
            )
            machine.fit(basis.fit_transform(X), y, sample_weight)
            self.landmarks_ = basis.components_
            self.coef_ = basis.normalization_.T @ machine.coef_[0]
        self.intercept_ = float(machine.intercept_[0])
        return self

    def decision_function(self, X: Matrix) -> Values:
        if self.kernel == "linear":
            return X @ self.coef_ + self.intercept_
        batches = gen_batches(len(X), _BATCH)
        margins = [self._similarity(X[rows], self.landmarks_) @ self.coef_ for rows in batches]
        return np.concatenate(margins) + self.intercept_

    def fraud_score(self, X: Matrix) -> Values:
        return squash(self.decision_function(X))

    def _similarity(self, X: Matrix, landmarks: Matrix) -> Values:
        return pairwise_kernels(
            X.astype(np.float64),
            landmarks.astype(np.float64),
            metric=self.kernel,
            filter_params=True,
            gamma=self.gamma_,
            degree=self.degree,
            coef0=0,
        )
