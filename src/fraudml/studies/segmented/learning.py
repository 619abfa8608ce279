"""Fits the chosen model together with held-out scores of its training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fraudml.arrays import Mask, Values
from fraudml.evaluation.thresholds import youden
from fraudml.models.registry import ESTIMATORS
from fraudml.samples import Samples
from fraudml.settings import ModelSpec
from fraudml.studies.fits import Fit, run_fit
from fraudml.studies.holdouts import firm_folds

RARE = 0.01
_THRESHOLD_FOLDS = 2


@dataclass(frozen=True)
class Learned:
    model: Any
    held_out: Values
    """Out-of-bag or out-of-fold scores. NaN for a row that was in every bag."""
    threshold: float


def has_out_of_bag(spec: ModelSpec) -> bool:
    # After SMOTE a row's synthetic neighbours are in the bag even when it is not.
    return spec.name in ("forest", "balanced_forest") and spec.balance != "smote"


def with_params(spec: ModelSpec, **params: Any) -> ModelSpec:
    return spec.model_copy(update={"params": spec.params | params})


def with_fewer_trees(spec: ModelSpec, most: int | None) -> ModelSpec:
    if most is None or not has_out_of_bag(spec):
        return spec
    return with_params(spec, n_estimators=min(most, spec.params["n_estimators"]))


def weighted_if_rare(spec: ModelSpec, labels: Mask) -> ModelSpec:
    """Balanced weights where under 1% of the rows are frauds, unless the model already balances."""
    can_weigh = "weights" in ESTIMATORS[spec.name].balances and spec.balance != "smote"
    if labels.mean() >= RARE or not can_weigh:
        return spec
    return with_params(spec, class_weight="balanced").model_copy(update={"balance": "weights"})


def learn(samples: Samples, fit: Fit) -> Learned:
    if has_out_of_bag(fit.spec):
        model = replace(fit, spec=with_params(fit.spec, oob_score=True)).fitted(samples)
        held_out = model.estimator_.oob_decision_function_[:, 1]
    else:
        model, held_out = fit.fitted(samples), np.empty(len(fit.train))
        for train, test in firm_folds(samples, fit.train, fit.labels, _THRESHOLD_FOLDS, fit.seed):
            fold = Fit(fit.spec, fit.seed, fit.train[train], fit.labels[train], fit.train[test])
            held_out[test] = run_fit(samples, fold).scores
    scored = ~np.isnan(held_out)
    return Learned(model, held_out, youden(fit.labels[scored], held_out[scored]))
