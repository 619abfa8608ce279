"""Ways for the training rows to make up for frauds being rare."""

import numpy as np

from fraudml.arrays import Matrix, Values
from fraudml.models.base import Labels

_SMOTE_NEIGHBOURS = 5


def class_weights(y: Labels, fraud_weight: float | str) -> Values:
    """Each row's weight: both classes equal in total if "balanced", else 1 to `fraud_weight`."""
    if fraud_weight == "balanced":
        return (len(y) / (2 * np.bincount(y)))[y]
    return np.where(y == 1, float(fraud_weight), 1.0)


def resample(X: Matrix, y: Labels, method: str, seed: int) -> tuple[Matrix, Labels]:
    """The rows as given, followed by enough new ones of the rarer class to even the classes."""
    from imblearn.over_sampling import SMOTE, RandomOverSampler

    neighbours = min(_SMOTE_NEIGHBOURS, int(np.bincount(y).min()) - 1)
    # A lone fraud has no neighbour to move towards, so SMOTE can only copy it.
    if method == "smote" and neighbours:
        return SMOTE(k_neighbors=neighbours, random_state=seed).fit_resample(X, y)
    rows = np.arange(len(y))[:, None]
    drawn, labels = RandomOverSampler(random_state=seed).fit_resample(rows, y)
    return X[drawn[:, 0]], labels
