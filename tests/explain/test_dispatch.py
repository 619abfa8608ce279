import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from fraudml.explain import shap_values
from fraudml.models.calibrated import Calibrated, ranking_score
from fraudml.models.registry import ESTIMATORS, make_estimator
from fraudml.settings.model import ModelSpec

SIGNAL, GAPPY, EMPTY = 3, 5, 0
FOR_FEW_ROWS = {"rusboost": {"n_estimators": 10}, "knn": {"n_neighbors": 15, "weights": "uniform"}}
SPECS = [
    *(
        ModelSpec(name=name, params=FOR_FEW_ROWS.get(name, {}))
        for name, entry in ESTIMATORS.items()
        if not entry.keras
    ),
    ModelSpec(name="svm", params={"kernel": "linear"}),
    ModelSpec(name="xgboost", balance="smote", selector="information_value"),
]


@pytest.fixture(scope="module")
def rows():
    """Fraud follows one column's value and another's being missing."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 7)).astype(np.float32)
    missing = rng.random(len(X)) < 0.3
    X[missing, GAPPY], X[:, EMPTY] = np.nan, np.nan
    return X, (X[:, SIGNAL] + 1.5 * missing + rng.normal(0, 0.6, len(X)) > 1.3).astype(int)


def total(explanation):
    return explanation.base + explanation.values.sum(axis=1)


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_contributions_add_up_and_reach_the_right_columns(rows, spec):
    X, y = rows
    model = make_estimator(spec, seed=0).fit(X, y)
    native = shap_values(model, X[:40], background=X)
    assert total(native) == pytest.approx(native.output, abs=2e-5)
    assert set(np.argsort(-np.abs(native.values).mean(axis=0))[:2]) == {SIGNAL, GAPPY}
    assert np.corrcoef(X[:40, SIGNAL], native.values[:, SIGNAL])[0, 1] > 0.5
    assert native.values[:, EMPTY] == pytest.approx(0, abs=1e-7)

    probability = shap_values(model, X[:40], background=X, as_probability=True)
    assert total(probability) == pytest.approx(model.predict_proba(X[:40])[:, 1], abs=1e-6)
    assert (probability.values * native.values >= 0).all()


def test_a_linear_model_is_measured_from_the_background():
    X, y = np.array([[0.0, 1], [1, 0], [2, 2], [5, 1]]), [0, 0, 1, 1]
    model = LogisticRegression().fit(X, y)
    explanation = shap_values(model, X[3:], background=X)
    assert explanation.scale == "log_odds"
    assert explanation.values[0] == pytest.approx([3 * model.coef_[0, 0], 0])


def test_xgboost_is_explained_up_to_its_best_round(rows):
    X, y = rows
    model = XGBClassifier(n_estimators=60, early_stopping_rounds=5, n_jobs=1)
    model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    assert model.best_iteration < 50
    assert total(shap_values(model, X)) == pytest.approx(
        model.predict(X, output_margin=True), abs=1e-5
    )


def test_a_calibrated_model_is_explained_by_its_ranking_score(rows):
    X, y = rows
    model = Calibrated(make_estimator(ModelSpec(name="logistic"), seed=0)).fit(X, y)
    explanation = shap_values(model, X, as_probability=True)
    assert total(explanation) == pytest.approx(ranking_score(model.estimator_, X))


def test_any_other_classifier_is_a_black_box(rows):
    X, y = rows[0][:, 1:], rows[1]
    model = make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression()).fit(X, y)
    explanation = shap_values(model, X[:1], background=X)
    assert total(explanation) == pytest.approx(model.predict_proba(X[:1])[:, 1], abs=1e-6)
    with pytest.raises(ValueError, match="6 columns of X"):
        shap_values(model, X, background=X[:, 1:])
