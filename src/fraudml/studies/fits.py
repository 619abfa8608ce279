"""The commonest job: fit one specification on some rows and score others."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from fraudml.arrays import Mask, Matrix, Rows, Values, gather
from fraudml.models.keras_training import load_keras
from fraudml.models.registry import ESTIMATORS, make_estimator
from fraudml.samples import Samples
from fraudml.settings import ModelSpec


@dataclass(frozen=True)
class Fit:
    spec: ModelSpec
    seed: int
    train: Rows
    labels: Mask
    test: Rows
    columns: Rows | None = None

    def inputs(self, samples: Samples, rows: Rows) -> Matrix:
        return samples.X[rows] if self.columns is None else gather(samples.X, rows, self.columns)

    def fitted(self, samples: Samples) -> Any:
        estimator = make_estimator(self.spec, self.seed)
        return estimator.fit(self.inputs(samples, self.train), self.labels.astype(np.int64))


@dataclass(frozen=True)
class Scores:
    scores: Values
    fit_seconds: float
    predict_seconds: float


def run_fit(samples: Samples, fit: Fit) -> Scores:
    # Importing a library is no part of the time that a fit takes.
    make_estimator(fit.spec, fit.seed)
    if ESTIMATORS[fit.spec.name].keras:
        load_keras()
    started = time.perf_counter()
    model = fit.fitted(samples)
    fitted = time.perf_counter()
    scores = fraud_scores(model, fit.inputs(samples, fit.test))
    return Scores(scores, fitted - started, time.perf_counter() - fitted)


def fraud_scores(model: Any, X: Any) -> Values:
    scores = model.predict_proba(X)[:, 1].astype(np.float64)
    if not np.isfinite(scores).all():
        raise ValueError("the model gave scores that are not numbers")
    return scores
