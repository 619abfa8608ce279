"""The best way to explain each kind of model."""

from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array
from threadpoolctl import ThreadpoolController
from xgboost import DMatrix, XGBClassifier

from fraudml.explain.black_box import explain_black_box
from fraudml.explain.explanation import Explanation, Scale, close_gap
from fraudml.explain.forest import explain_forest
from fraudml.models.blend import Blend
from fraudml.models.calibrated import Calibrated
from fraudml.models.forest.classifier import ForestClassifier
from fraudml.models.pipeline import ModelPipeline
from fraudml.models.preprocessing import as_matrix
from fraudml.models.probit import BayesianProbit
from fraudml.models.svm import Svm
from fraudml.models.vote import Vote, hard_vote

_THREAD_POOLS = ThreadpoolController()


def shap_values(
    model: Any,
    X: ArrayLike,
    *,
    background: ArrayLike | None = None,
    seed: int = 0,
    as_probability: bool = False,
) -> Explanation:
    """What each column of `X` adds to a fitted model's output for each row.

    Trees measure from their training rows. Other models measure from `background`, which is `X`
    unless given. The output is the one that the model is additive in, such as log-odds, or with
    `as_probability` the fraud column of `predict_proba`. A `Calibrated` model is explained by the
    score that it ranks with, before calibration.
    """
    rows = check_array(X, dtype=np.float32, ensure_all_finite=False, input_name="X")
    usual = rows if background is None else np.asarray(background, dtype=np.float32)
    if usual.shape[1:] != rows.shape[1:] or not len(usual):
        raise ValueError(f"background must have rows, and the {rows.shape[1]} columns of X.")
    if isinstance(model, Calibrated):
        model = model.estimator_
    # BLAS splits its sums by thread, so more of them would change the last digits.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        return (_explain_probability if as_probability else explain_model)(model, rows, usual, seed)


@singledispatch
def explain_model(model: Any, X: np.ndarray, background: np.ndarray, seed: int) -> Explanation:
    """Register a class here to explain it better than as a black box."""
    return explain_black_box(lambda rows: model.predict_proba(rows)[:, 1], X, background, seed)


def _explain_probability(
    model: Any, X: np.ndarray, background: np.ndarray, seed: int
) -> Explanation:
    explanation = explain_model(model, X, background, seed)
    if explanation.scale == "probability":
        return explanation
    return explanation.as_probability(model.predict_proba(X)[:, 1])


@explain_model.register
def _pipeline(
    model: ModelPipeline, X: np.ndarray, background: np.ndarray, seed: int
) -> Explanation:
    inner = explain_model(model.estimator_, model.prepare(X), model.prepare(background), seed)
    values = np.zeros(X.shape)
    np.add.at(values.T, model.sources_, inner.values.T)
    return replace(inner, values=values)


@explain_model.register
def _vote(model: Vote, X: np.ndarray, background: np.ndarray, seed: int) -> Explanation:
    members = [_explain_probability(member, X, background, seed) for member in model.members_]
    values = np.mean([member.values for member in members], axis=0)
    bases = [np.array([member.base]) for member in members]
    base = float(hard_vote(bases)[0] if model.hard else np.mean(bases))
    output = model.fraud_score(X)
    return Explanation(close_gap(values, output - base), base, output, "probability")


@explain_model.register
def _blend(model: Blend, X: np.ndarray, background: np.ndarray, seed: int) -> Explanation:
    X, background = as_matrix(X), as_matrix(background)
    forest, booster, linear = members = (
        explain_model(model.forest_, X, background, seed),
        explain_model(model.booster_, model.narrow(X), model.narrow(background), seed),
        explain_model(model.linear_, model.squash(X), model.squash(background), seed),
    )
    values = model.weights_[0] * forest.values + model.weights_[2] * linear.values
    values[:, model.booster_columns_] += model.weights_[1] * booster.values
    base = float(model.weights_ @ [member.base for member in members]) + model.offset_
    return Explanation(values, base, model.decision_function(X), "log_odds")


@explain_model.register
def _forest(model: ForestClassifier, X: np.ndarray, *_: Any) -> Explanation:
    return explain_forest(model, X)


@explain_model.register
def _xgboost(model: XGBClassifier, X: np.ndarray, *_: Any) -> Explanation:
    parts = model.get_booster().predict(
        DMatrix(X, missing=model.missing),
        pred_contribs=True,
        validate_features=False,
        iteration_range=(0, getattr(model, "best_iteration", -1) + 1),
    )
    output = model.predict(X, output_margin=True, validate_features=False).astype(np.float64)
    return Explanation(parts[:, :-1].astype(np.float64), float(parts[0, -1]), output, "log_odds")


@explain_model.register(DecisionTreeClassifier)
@explain_model.register(GradientBoostingClassifier)
@explain_model.register(HistGradientBoostingClassifier)
def _library_trees(model: Any, X: np.ndarray, *_: Any) -> Explanation:
    import shap  # takes seconds, and most models never need it

    explainer = shap.TreeExplainer(model)
    values = explainer.shap_values(X, check_additivity=False)
    base = float(np.ravel(explainer.expected_value)[-1])
    if isinstance(model, DecisionTreeClassifier):
        return Explanation(values[..., 1], base, model.predict_proba(X)[:, 1], "probability")
    return Explanation(values, base, model.decision_function(X), "log_odds")


@explain_model.register
def _logistic(model: LogisticRegression, X: np.ndarray, usual: np.ndarray, _: int) -> Explanation:
    return _linear(model, X, usual, "log_odds")


@explain_model.register
def _probit(model: BayesianProbit, X: np.ndarray, usual: np.ndarray, _: int) -> Explanation:
    return _linear(model, X, usual, "probit")


@explain_model.register(Svm)
@explain_model.register(LinearSVC)
def _svm(model: Any, X: np.ndarray, background: np.ndarray, seed: int) -> Explanation:
    if isinstance(model, LinearSVC) or model.kernel == "linear":
        return _linear(model, X, background, "margin")
    return explain_black_box(model.fraud_score, X, background, seed)


def _linear(model: Any, X: np.ndarray, background: np.ndarray, scale: Scale) -> Explanation:
    mean = background.mean(axis=0, dtype=np.float64, keepdims=True)
    output = model.decision_function(X.astype(np.float64))
    base = float(model.decision_function(mean)[0])
    return Explanation((X - mean) * np.ravel(model.coef_), base, output, scale)
