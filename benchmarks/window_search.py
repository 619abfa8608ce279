"""The segmented study's window search, with our forest and with scikit-learn's.

Both sides run the study's own jobs on one core, with the same draws, preprocessing, out-of-bag
threshold and metrics. Only the forest differs.
"""

import argparse
from dataclasses import replace
from unittest.mock import patch

from benchmarks.timing import print_table, timed, verdict
from fraudml.models.catalog import ESTIMATORS
from fraudml.studies.lab import Lab
from fraudml.studies.segmented.candidates import PAPER
from fraudml.studies.segmented.learning import with_params
from fraudml.studies.segmented.split import GENERAL, general, three_samples
from fraudml.studies.segmented.windows import Windows, search_windows
from tests.markets import make_samples

TARGET = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=3000)
    parser.add_argument("--windows", type=int, default=3, help="the paper has 17")
    parser.add_argument("--repeats", type=int, default=1, help="the paper has 100")
    parser.add_argument("--trees", type=int, default=1000)
    parser.add_argument("--features", type=int, default=241)
    sizes = parser.parse_args()

    # Beside the windows' first years: the last in-sample year, the post-sample and the lag.
    samples = make_samples(sizes.firms, sizes.windows + 4, sizes.features, rate=0.13)
    lab = Lab(samples)
    split, budget = three_samples(lab), replace(PAPER, window_repeats=sizes.repeats)
    forest = next(candidate.spec for candidate in PAPER.candidates() if candidate.name == "RF-NO")

    def search(trees: int) -> Windows:
        spec = with_params(forest, n_estimators=trees)
        return search_windows(lab, "Windows", split, [general(lab)], spec, budget)[GENERAL]

    theirs = replace(ESTIMATORS["forest"], path="sklearn.ensemble:RandomForestClassifier", fixed={})
    timings = {}
    for name, entry in (("fraudml", ESTIMATORS["forest"]), ("scikit-learn", theirs)):
        with patch.dict(ESTIMATORS, forest=entry):
            search(trees=5)  # Imports and compiled kernels load here.
            timings[name] = timed(lambda: search(sizes.trees))

    print_table(
        f"{sizes.windows} windows, {sizes.repeats} repeat(s), {sizes.trees} trees",
        ["forest", "seconds", "CPU seconds", "mean AUROC", "adopted first year"],
        [
            (name, run.wall, run.cpu, run.result.ranking["auroc"].mean(), run.result.adopted)
            for name, run in timings.items()
        ],
    )
    print("In CPU time:", verdict(timings["scikit-learn"].cpu / timings["fraudml"].cpu, TARGET))


if __name__ == "__main__":
    main()
