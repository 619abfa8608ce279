"""Seeded, silent Keras training. TensorFlow is optional and slow to import, so it loads here."""

import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from fraudml.arrays import Matrix, Values
from fraudml.errors import FraudmlError
from fraudml.models.base import Labels

_STEPS_PER_CALL = 64


def require_tensorflow() -> None:
    if find_spec("tensorflow") is None:
        raise FraudmlError(
            "This model is trained with TensorFlow, which is not installed. In the fraudml folder, "
            'run: pip install ".[keras]". Or choose a model that does not need it, such as "mlp".'
        )


@cache
def load_keras() -> Any:
    require_tensorflow()
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # oneDNN announces itself on the terminal and reorders sums.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    import keras
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    # One thread gives the same weights on any number of cores. A caller that has already used
    # TensorFlow keeps its own setting.
    with suppress(RuntimeError):
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    return keras


def train(
    model: Any,
    rows: tuple[Matrix, Labels, Values],
    validation: tuple[Matrix, Labels, Values] | None = None,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    patience: int = 0,
) -> dict[str, list[float]]:
    """Fit a model that outputs log-odds by Adam, and return its losses by epoch.

    With `validation`, training stops after `patience` epochs without gain and keeps the best.
    """
    keras = load_keras()
    model.compile(
        keras.optimizers.Adam(learning_rate),
        keras.losses.BinaryCrossentropy(from_logits=True),
        steps_per_execution=_STEPS_PER_CALL,
        jit_compile=False,
    )
    stop = keras.callbacks.EarlyStopping(patience=patience, restore_best_weights=True)
    return model.fit(
        _batches(rows, batch_size, seed),
        validation_data=validation and _batches(validation, len(validation[1]), seed),
        callbacks=[stop] if validation else [],
        epochs=epochs,
        shuffle=False,
        verbose=0,
    ).history


def _batches(rows: tuple[Matrix, Labels, Values], size: int, seed: int) -> Any:
    """Batches shuffled by their own seed: Keras would use, and disturb, the global ones."""
    import tensorflow as tf

    tensors = [tf.constant(np.asarray(part, dtype=np.float32)) for part in rows]
    count = len(rows[1])
    order = tf.data.Dataset.range(count).shuffle(count, seed=seed).batch(size)
    gather = tf.autograph.experimental.do_not_convert(
        lambda batch: tuple(tf.gather(tensor, batch) for tensor in tensors)
    )
    return order.map(gather)
