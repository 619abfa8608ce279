"""What single estimators do beyond the contract."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from fraudml.models.adapted import NaiveBayes
from fraudml.models.balancing import resample
from fraudml.models.base import FraudClassifier
from fraudml.models.networks import ConvNetwork, DenseNetwork
from fraudml.models.pipeline import ModelPipeline
from fraudml.models.preprocessing import Preprocessor
from fraudml.models.rusboost import RusBoost
from fraudml.models.svm import Svm
from fraudml.models.vote import hard_vote


def ring(n, seed=0, inputs=5):
    X = np.random.default_rng(seed).normal(size=(n, inputs)).astype(np.float32)
    return X, (np.hypot(X[:, 0], X[:, 1]) > 2).astype(int)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_exact_svm_is_libsvm(kernel):
    (X, y), (new, _) = ring(300), ring(100, seed=1)
    expected = SVC(kernel=kernel, C=2).fit(X, y).decision_function(new)
    np.testing.assert_allclose(
        Svm(kernel, C=2).fit(X, y).decision_function(new), expected, atol=0.01
    )


def test_the_approximate_svm_learns_a_curved_boundary():
    new, truth = ring(500, seed=1)
    model = Svm(exact_rows=100, random_state=0).fit(*ring(800))
    assert roc_auc_score(truth, model.fraud_score(new)) > 0.98


def test_naive_bayes_keeps_an_order_that_scikit_learn_rounds_away():
    X = np.random.default_rng(0).normal(size=(200, 500))
    y = np.arange(200) % 2
    X += y[:, None]
    assert len(set(GaussianNB().fit(X, y).predict_proba(X)[y == 1, 1])) == 1
    score = NaiveBayes().fit(X, y).predict_proba(X)[:, 1]
    assert len(set(score)) == 200
    np.testing.assert_array_equal(score > 0.5, y == 1)


@pytest.mark.parametrize("seed", range(3))
def test_rusboost_keeps_its_trees_on_weak_data(seed):
    X, _ = ring(400, seed)
    model = RusBoost(n_estimators=15, learning_rate=0.1, random_state=seed)
    assert model.fit(X, np.arange(400) < 12).n_trees_kept_ == len(model.estimators_) == 15


@given(arrays(float, st.tuples(st.integers(2, 5), st.just(6)), elements=st.floats(0, 1, width=16)))
def test_a_hard_vote_follows_the_majority(scores):
    combined = hard_vote(scores)
    np.testing.assert_array_equal(combined > 0.5, (scores > 0.5).mean(axis=0) > 0.5)
    assert ((combined >= 0) & (combined <= 1)).all()


@pytest.mark.parametrize("method", ["smote", "oversample"])
@pytest.mark.parametrize("frauds", [1, 2, 3, 9])
def test_resampling_evens_the_classes_within_the_span_of_the_frauds(method, frauds):
    X, _ = ring(50)
    more, labels = resample(X, (np.arange(50) < frauds).astype(int), method, seed=0)
    assert labels.mean() == 0.5
    np.testing.assert_array_equal(more[:50], X)
    assert (more[50:] >= X[:frauds].min(axis=0)).all()
    assert (more[50:] <= X[:frauds].max(axis=0)).all()


class Recorder(FraudClassifier):
    def fit(self, X, y, sample_weight=None, validation=None):
        self.trained_, self.weights_, self.validation_ = X, sample_weight, validation
        return self


def test_no_copy_of_a_validation_row_is_trained_on():
    X, y = ring(300)
    model = ModelPipeline(Preprocessor("raw"), Recorder(), "oversample")
    seen = model.fit(X, y, sample_weight=1 + y).estimator_
    held, labels = seen.validation_
    assert len(held) == 60
    assert labels.mean() == pytest.approx(y.mean(), abs=0.02)
    assert not set(held[:, 0]) & set(seen.trained_[:, 0])
    assert seen.weights_.mean() == 1.5


def keras_outputs(network, X, layer):
    model = network.build(X.shape[1])
    model.set_weights(network.weights_)
    for step in model.layers[:layer]:
        X = step(X)
    return X.numpy()


def test_numpy_applies_the_dense_network_as_keras_does():
    X, y = ring(200)
    network = DenseNetwork(epochs=2).fit(X, y)
    expected = expit(keras_outputs(network, X, None)[:, 0])
    np.testing.assert_allclose(network.fraud_score(X), expected, atol=1e-5)


@pytest.mark.parametrize("inputs", [8, 9])
def test_numpy_applies_the_convolution_as_keras_does(inputs):
    X, y = ring(200, inputs=inputs)
    network = ConvNetwork(epochs=2).fit(X, y)
    np.testing.assert_allclose(network.activations(X), keras_outputs(network, X, -1), atol=1e-5)


def test_training_stops_once_validation_stops_improving():
    X, y = ring(200)
    network = ConvNetwork(patience=2, learning_rate=0.01).fit(X, y, validation=(X, 1 - y))
    losses = network.history_["val_loss"]
    assert len(losses) == np.argmin(losses) + 3 < 20


def test_keras_trains_in_silence():
    code = (
        "import numpy as np; from fraudml.models.networks import DenseNetwork;"
        "DenseNetwork(epochs=1).fit(np.eye(4), np.arange(4) % 2)"
    )
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, env=clean)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
