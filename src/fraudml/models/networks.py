"""The Keras networks. Keras trains them; their weights are kept, and applied, in numpy."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import StrOptions

from fraudml.arrays import Matrix, Values
from fraudml.models.base import COUNT, POSITIVE, FraudClassifier, Labels, squash
from fraudml.models.keras_training import load_keras, train
from fraudml.models.svm import Svm

_FILTERS, _WIDTH, _POOL, _ACTIVATIONS = 32, 3, 2, 128
# Few enough rows for their feature maps to stay in the processor's cache.
_BATCH = 128
_TRAINING = {"epochs": COUNT, "batch_size": COUNT, "learning_rate": POSITIVE}


class DenseNetwork(FraudClassifier):
    """Two hidden layers of `units` rectifiers each."""

    _parameter_constraints: ClassVar = {"units": COUNT, **_TRAINING}

    def __init__(
        self,
        units: int = 20,
        epochs: int = 20,
        batch_size: int = 128,
        learning_rate: float = 0.001,
        random_state: int = 0,
    ) -> None:
        self.units = units
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def build(self, n_inputs: int, log_odds: float = 0.0) -> Any:
        """The untrained Keras model."""
        keras = load_keras()
        start = _initialiser(self.random_state)
        hidden = [keras.layers.Dense(self.units, "relu", kernel_initializer=start) for _ in "12"]
        return keras.Sequential([keras.Input((n_inputs,)), *hidden, _output(start, log_odds)])

    def fit(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.n_features_in_ = X.shape[1]
        model = self.build(X.shape[1], _log_odds(y, weights))
        self.history_ = train(model, (X, y, weights), **_schedule(self))
        self.weights_ = model.get_weights()
        return self

    def fraud_score(self, X: Matrix) -> Values:
        w1, b1, w2, b2, w3, b3 = self.weights_
        hidden = np.maximum(np.maximum(X @ w1 + b1, 0) @ w2 + b2, 0)
        return expit((hidden @ w3 + b3)[:, 0].astype(np.float64))


class ConvNetwork(FraudClassifier):
    """The network of Lu et al. (2026), whose 128 activations feed a linear `head`."""

    _parameter_constraints: ClassVar = {
        "head": [StrOptions({"svm", "logistic"})],
        "C": POSITIVE,
        "patience": COUNT,
        **_TRAINING,
    }

    def __init__(
        self,
        head: str = "svm",
        C: float = 1.0,
        epochs: int = 20,
        batch_size: int = 64,
        patience: int = 3,
        learning_rate: float = 0.001,
        random_state: int = 0,
    ) -> None:
        self.head = head
        self.C = C
        self.epochs = epochs
        self.batch_size = batch_size
        self.patience = patience
        self.learning_rate = learning_rate
        self.random_state = random_state

    def build(self, n_inputs: int, log_odds: float = 0.0) -> Any:
        """The untrained Keras model."""
        keras = load_keras()
        start = _initialiser(self.random_state)
        return keras.Sequential(
            [
                keras.Input((n_inputs,)),
                keras.layers.Reshape((n_inputs, 1)),
                keras.layers.Conv1D(_FILTERS, _WIDTH, activation="relu", kernel_initializer=start),
                keras.layers.MaxPooling1D(_POOL),
                keras.layers.Flatten(),
                keras.layers.Dense(_ACTIVATIONS, "relu", kernel_initializer=start),
                _output(start, log_odds),
            ]
        )

    def fit(
        self,
        X: Matrix,
        y: Labels,
        sample_weight: Values | None = None,
        validation: tuple[Matrix, Labels] | None = None,
    ) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.n_features_in_ = X.shape[1]
        held = None
        if validation is not None:
            X_held, y_held = validation
            # Weighted to the training mix, or always answering "clean" would look like progress.
            mix = np.bincount(y, weights) / len(y) * len(y_held) / np.bincount(y_held)
            held = _padded(X_held), y_held, mix[y_held]
        inputs = _padded(X)
        model = self.build(inputs.shape[1], _log_odds(y, weights))
        self.history_ = train(
            model, (inputs, y, weights), held, patience=self.patience, **_schedule(self)
        )
        self.weights_ = model.get_weights()
        return self.fit_head(X, y, sample_weight)

    def fit_head(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        """Fit `head` on the trained network, which lets two heads share one training."""
        logistic = LogisticRegression(C=self.C, max_iter=200)
        head = Svm("linear", C=self.C) if self.head == "svm" else logistic
        self.head_ = head.fit(self.activations(X), y, sample_weight)
        return self

    def activations(self, X: Matrix) -> Matrix:
        kernel, kernel_bias, dense, dense_bias = self.weights_[:4]
        inputs = _padded(X)
        span = (inputs.shape[1] - _WIDTH + 1) // _POOL * _POOL
        result = np.empty((len(X), _ACTIVATIONS), dtype=np.float32)
        for rows in gen_batches(len(X), _BATCH):
            windows = sliding_window_view(inputs[rows], _WIDTH, axis=1)
            even, odd = (
                windows[:, first:span:_POOL].reshape(-1, _WIDTH) @ kernel[:, 0] for first in (0, 1)
            )
            # Pooling before the bias and the rectifier gives the same for half the work.
            pooled = np.maximum(even, odd, out=even)
            pooled += kernel_bias
            maps = np.maximum(pooled, 0, out=pooled).reshape(len(windows), -1)
            result[rows] = np.maximum(maps @ dense + dense_bias, 0)
        return result

    def fraud_score(self, X: Matrix) -> Values:
        return self.head_score(self.activations(X))

    def head_score(self, activations: Matrix) -> Values:
        margin = self.head_.decision_function(activations).astype(np.float64)
        return squash(margin) if self.head == "svm" else expit(margin)


def _padded(X: Matrix) -> Matrix:
    """Zeros after the last input, where there are too few for one pooled window."""
    short = _WIDTH + _POOL - 1 - X.shape[1]
    return np.pad(X, ((0, 0), (0, short))) if short > 0 else X


def _initialiser(seed: int) -> Any:
    keras = load_keras()
    return keras.initializers.GlorotUniform(keras.random.SeedGenerator(seed))


def _output(start: Any, log_odds: float) -> Any:
    """Starts at the fraud rate, so that the first epochs are not spent learning it."""
    keras = load_keras()
    bias = keras.initializers.Constant(log_odds)
    return keras.layers.Dense(1, kernel_initializer=start, bias_initializer=bias)


def _log_odds(y: Labels, weights: Values) -> float:
    clean, fraud = np.bincount(y, weights)
    return float(np.log(fraud / clean))


def _schedule(network: DenseNetwork | ConvNetwork) -> dict[str, Any]:
    return {"seed": network.random_state, **{name: getattr(network, name) for name in _TRAINING}}
