"""The forest against scikit-learn's and scikit-learn-intelex's: fit and predict, with binning."""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from benchmarks.firms import invented_rows
from benchmarks.timing import print_table, timed, verdict
from fraudml.models import ForestClassifier

TARGETS = {"scikit-learn": 20, "scikit-learn-intelex": 2.5}
AUROC_TOLERANCE = 0.005


def forests() -> dict[str, Callable[..., Any]]:
    makers = {"fraudml": ForestClassifier, "scikit-learn": RandomForestClassifier}
    if find_spec("sklearnex"):
        from sklearnex.ensemble import RandomForestClassifier as IntelForest

        makers["scikit-learn-intelex"] = partial(IntelForest, max_bins=64)
    else:
        print("scikit-learn-intelex is not installed, and is left out.")
    return makers


def fit_and_score(forest: Any, X: np.ndarray, y: np.ndarray, n_train: int) -> np.ndarray:
    return forest.fit(X[:n_train], y[:n_train]).predict_proba(X[n_train:])[:, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--test-rows", type=int, default=6700)
    parser.add_argument("--features", type=int, default=241)
    parser.add_argument("--fraud-rate", type=float, default=0.12)
    parser.add_argument("--trees", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=10, help="each has its own data")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()

    makers = forests()
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in makers}
    for seed in range(args.seeds):
        X, y = invented_rows(args.rows + args.test_rows, args.features, args.fraud_rate, seed)
        for name, make in makers.items():
            fit_and_score(make(n_estimators=2), X, y, args.rows)  # compiles and loads
            forest = make(args.trees, max_depth=25, n_jobs=args.jobs, random_state=seed)
            timing = timed(partial(fit_and_score, forest, X, y, args.rows))
            runs[name].append(
                (timing.wall, timing.cpu, roc_auc_score(y[args.rows :], timing.result))
            )

    our_wall, our_cpu, _ = np.mean(runs["fraudml"], axis=0)
    rows = []
    for name, results in runs.items():
        wall, cpu, auroc = np.mean(results, axis=0)
        gain = verdict(wall / our_wall, TARGETS[name]) if name in TARGETS else ""
        rows.append((name, wall, cpu, gain, f"{cpu / our_cpu:.1f}x", auroc))
    print_table(
        f"{args.trees} trees, {args.rows} rows by {args.features}, {args.test_rows} predicted; "
        f"mean of {args.seeds} seeds",
        ["forest", "wall s", "CPU s", "wall over ours", "CPU over ours", "AUROC"],
        rows,
    )
    gaps = np.subtract(runs["fraudml"], runs["scikit-learn"])[:, 2]
    side = "above" if gaps.mean() > 0 else "BELOW"
    print(
        f"AUROC less scikit-learn's: {gaps.mean():+.4f}, from {gaps.min():+.4f} to "
        f"{gaps.max():+.4f} by seed "
        f"({'within' if abs(gaps.mean()) <= AUROC_TOLERANCE else side} ±{AUROC_TOLERANCE})"
    )


if __name__ == "__main__":
    main()
