import subprocess
import sys

import numpy as np
import pytest

from fraudml.errors import FraudmlError, TooFewFraudsError
from fraudml.models import keras_training
from fraudml.models.registry import check_spec, make_estimator
from fraudml.settings import ModelSpec
from tests.models.rows import messy_rows

TREE = {"name": "tree"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "xgbost"}, 'Did you mean "xgboost"'),
        ({"name": "lightgbm"}, "Choose from: balanced_forest, bayes_probit"),
        ({"name": "logistic", "params": {"c": 1}}, 'Did you mean "C"'),
        ({"name": "xgboost", "params": {"max_dept": 3}}, 'Did you mean "max_depth"'),
        ({"name": "xgboost", "params": {"subsample": 7}}, "subsample"),
        ({"name": "xgboost", "params": {"n_estimators": "many"}}, "model.params of xgboost"),
        ({"name": "logistic", "params": {"l1_ratio": 1}}, "lbfgs"),
        ({"name": "svm", "params": {"kernel": "cubic"}}, "'kernel' parameter"),
        ({"name": "forest", "params": {"n_estimators": 0}}, "n_estimators"),
        ({"name": "network", "params": {"epochs": -1}}, "'epochs' parameter"),
        ({"name": "bayes_probit", "params": {"n_sweeps": 10, "burn_in": 20}}, "burn_in"),
        ({"name": "cnn_svm", "params": {"head": "logistic"}}, '"head" is unknown'),
        ({**TREE, "params": {"random_state": 1}}, "setting `seed`"),
        ({**TREE, "recipe": "standart"}, 'Did you mean "standard"'),
        ({**TREE, "selector": "votes"}, 'Did you mean "vote"'),
        ({"name": "knn", "balance": "weights"}, "does not apply to knn"),
        ({"name": "rusboost", "balance": "smote"}, "does not apply to rusboost"),
        ({"name": "svm", "recipe": "raw"}, "svm cannot take"),
        ({**TREE, "recipe": "raw", "balance": "smote"}, "SMOTE cannot take"),
        ({**TREE, "params": {"class_weight": 3}}, 'needs model.balance = "weights"'),
        ({**TREE, "balance": "weights", "params": {"class_weight": "1:3"}}, "such as 3"),
        ({**TREE, "members": [TREE, TREE]}, "soft_vote"),
        ({"name": "soft_vote", "members": [TREE]}, "at least two"),
        ({"name": "soft_vote", "members": [TREE, {"name": "svn"}]}, 'Did you mean "svm"'),
        ({"name": "hard_vote", "members": [TREE, {**TREE, "params": {"max_depth": 0}}]}, "depth"),
    ],
)
def test_a_mistake_is_named_before_any_work(settings, message):
    with pytest.raises(FraudmlError, match=message):
        check_spec(ModelSpec(**settings))


def test_without_tensorflow_only_keras_models_are_refused(monkeypatch):
    monkeypatch.setattr(keras_training, "find_spec", lambda name: None)
    check_spec(ModelSpec(name="mlp"))
    with pytest.raises(FraudmlError, match=r"pip install .*\[keras\]"):
        check_spec(ModelSpec(name="cnn_lr"))


def test_the_registry_imports_no_model_library():
    code = "import sys, fraudml.models.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "fraudml.models.registry" in loaded
    assert not {"sklearn", "xgboost", "numba", "tensorflow"} & set(loaded.split())


def test_a_vote_passes_its_balance_and_recipe_to_members_without_their_own():
    members = [TREE, {"name": "logistic", "balance": "weights", "recipe": "zscore"}]
    spec = ModelSpec(name="soft_vote", balance="smote", recipe="voting", members=members)
    voters = make_estimator(spec, seed=0).estimator.members
    assert [(voter.balance, voter.preprocessor.recipe) for voter in voters] == [
        ("smote", "voting"),
        ("weights", "zscore"),
    ]


def test_a_class_weight_is_the_weight_of_a_fraud():
    spec = ModelSpec(name="logistic", balance="weights", params={"class_weight": 3})
    no_information = np.zeros((100, 1))
    model = make_estimator(spec, seed=0).fit(no_information, np.arange(100) < 10)
    assert model.predict_proba(no_information)[0, 1] == pytest.approx(30 / 120, abs=1e-3)


def test_a_weighted_forest_still_scores_every_fraud_out_of_bag():
    spec = ModelSpec(name="forest", balance="weights", params={"oob_score": True})
    forest = make_estimator(spec, seed=0).fit(*messy_rows(300)).estimator_
    assert np.isfinite(forest.oob_decision_function_).all()


def test_the_probit_screens_wide_inputs_and_warns_of_a_short_chain():
    X = np.random.default_rng(0).normal(size=(200, 150))
    spec = ModelSpec(name="bayes_probit", params={"n_sweeps": 200, "burn_in": 0})
    with pytest.warns(UserWarning, match="has not converged"):
        model = make_estimator(spec, seed=0).fit(X, X[:, 140] > 1)
    assert len(model.sources_) == 105
    assert 140 in model.sources_


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_is_refused(label):
    with pytest.raises(TooFewFraudsError, match="needs both"):
        make_estimator(ModelSpec(name="tree"), seed=0).fit(np.eye(9), [label] * 9)
