"""An invented table shaped like a firm-year panel, for the kernels' benchmarks."""

import numpy as np


def invented_rows(
    n_rows: int, n_features: int, fraud_rate: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns, some skewed, some counts and flags; fraud depends on a few, noisily."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n_rows, 12))
    X = factors @ rng.normal(0, 0.25, (12, n_features)) + rng.standard_normal((n_rows, n_features))
    risk = 0.5 * X[:, 0] - 0.4 * X[:, 1] + 0.3 * X[:, 2] * X[:, 3] + (X[:, 4] > 1.5)
    risk += 0.5 * factors[:, 0] + 1.5 * rng.standard_normal(n_rows)
    X[:, 1::3] = np.exp(X[:, 1::3])
    X[:, 5::10] = X[:, 5::10] > 1
    X[:, 6::10] = X[:, 6::10].round()
    return X.astype(np.float32), risk > np.quantile(risk, 1 - fraud_rate)
