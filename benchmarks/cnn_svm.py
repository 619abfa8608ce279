"""Time for CNN-SVM to score a batch, beside Keras with scikit-learn's linear SVC as in the paper.

python -m benchmarks.cnn_svm [--inputs 87 240 500] [--rows 2708]
"""

import argparse

import numpy as np
from sklearn.svm import SVC

from benchmarks.timing import print_table, timed
from fraudml.models.keras_training import load_keras
from fraudml.models.registry import make_estimator
from fraudml.settings import ModelSpec

TARGET_MS = 0.1
_TRAINING_ROWS = 2000


def compare(inputs: int, rows: int) -> tuple[object, ...]:
    generator = np.random.default_rng(0)
    X = generator.standard_normal((_TRAINING_ROWS + rows, inputs), dtype=np.float32)
    y = X[:, 0] + X[:, 1] + generator.standard_normal(len(X)) > 2
    X[generator.random(X.shape) < 0.05] = np.nan
    train, labels, batch = X[:_TRAINING_ROWS], y[:_TRAINING_ROWS], X[_TRAINING_ROWS:]
    spec = ModelSpec(name="cnn_svm", balance="oversample", recipe="zscore", params={"epochs": 2})
    model = make_estimator(spec, seed=0).fit(train, labels)

    network = model.estimator_
    whole = network.build(inputs)
    whole.set_weights(network.weights_)
    extractor = load_keras().Model(whole.inputs[0], whole.layers[-2].output)
    machine = SVC(kernel="linear").fit(network.activations(model.prepare(train)), labels)

    def by_keras() -> np.ndarray:
        activations = extractor.predict(model.prepare(batch), batch_size=256, verbose=0)
        return machine.decision_function(activations)

    ours = 1000 * timed(lambda: model.predict_proba(batch), repeats=10).wall / rows
    theirs = 1000 * timed(by_keras, repeats=5).wall / rows
    return inputs, ours, theirs, f"{theirs / ours:.1f}x", "met" if ours < TARGET_MS else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, nargs="+", default=[87, 240, 500])
    parser.add_argument("--rows", type=int, default=2708)
    options = parser.parse_args()
    print_table(
        f"Milliseconds a firm for {options.rows:,} firms, preprocessing included, on one thread",
        ["inputs", "fraudml", "Keras and SVC", "ratio", f"under {TARGET_MS} ms"],
        [compare(inputs, options.rows) for inputs in options.inputs],
    )


if __name__ == "__main__":
    main()
