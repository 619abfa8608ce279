"""Exact SHAP values of a depth-25 forest, against the shap library on the same trees."""

import argparse

import numpy as np
import shap

from benchmarks.firms import invented_rows
from benchmarks.shap_trees import as_shap_model
from benchmarks.timing import print_table, timed, verdict
from fraudml.explain import shap_values
from fraudml.models import ForestClassifier

TARGET, TOLERANCE = 100, 1e-6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=11_000)
    parser.add_argument("--explained", type=int, default=1024)
    parser.add_argument("--features", type=int, default=241)
    parser.add_argument("--fraud-rate", type=float, default=0.12)
    parser.add_argument("--trees", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1, help="TreeExplainer has one thread")
    args = parser.parse_args()

    X, y = invented_rows(args.rows + args.explained, args.features, args.fraud_rate, seed=0)
    forest = ForestClassifier(args.trees, max_depth=25, n_jobs=args.jobs, random_state=0)
    forest.fit(X[: args.rows], y[: args.rows])
    explained = X[args.rows :]
    shap_values(forest, explained[:1])  # compiles or loads
    explainer = shap.TreeExplainer(as_shap_model(forest))

    ours = timed(lambda: shap_values(forest, explained).values, repeats=3)
    theirs = timed(lambda: explainer.shap_values(explained, check_additivity=False))
    print_table(
        f"{args.trees} trees on {args.rows} rows by {args.features}, {args.explained} explained",
        ["explainer", "wall s", "CPU s", "wall over ours", "CPU over ours"],
        [
            ("fraudml", ours.wall, ours.cpu, "", ""),
            (
                "shap TreeExplainer",
                theirs.wall,
                theirs.cpu,
                verdict(theirs.wall / ours.wall, TARGET),
                f"{theirs.cpu / ours.cpu:.1f}x",
            ),
        ],
    )
    gap = np.abs(ours.result - theirs.result).max()
    print(
        f"Largest difference: {gap:.1e} ({TOLERANCE:g}: {'met' if gap <= TOLERANCE else 'MISSED'})"
    )


if __name__ == "__main__":
    main()
