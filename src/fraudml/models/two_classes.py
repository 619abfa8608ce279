"""Labels for the estimators that tell two classes apart."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets


def encode_two_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The two classes in order, and whether each row is of the second: the fraud class."""
    labels = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) != 2:
        raise ValueError(
            f"Only binary classification is supported, and y holds {len(classes)} class(es)."
        )
    return classes, labels == classes[1]
