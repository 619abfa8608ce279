"""Tables of what models said about the test rows, for papers that cut every score at one half."""

from dataclasses import replace

import numpy as np
import polars as pl

from fraudml.report.paper import Table
from fraudml.studies.comparison import Comparison

_ABOVE_ONE_HALF = float(np.nextafter(0.5, 1))
_RATES = ("accuracy", "precision", "recall", "f1", "auroc", "auprc")
_COUNTS = {
    "tn": "Clean, said clean",
    "fp": "Clean, said fraud",
    "fn": "Fraud, said clean",
    "tp": "Fraud, said fraud",
}


def at_one_half(comparison: Comparison) -> pl.DataFrame:
    """The metrics of a comparison, with a firm flagged when its score is above one half."""
    trials = [replace(trial, threshold=_ABOVE_ONE_HALF) for trial in comparison.trials]
    return replace(comparison, trials=trials).metrics()


def verdict_tables(comparison: Comparison) -> list[Table]:
    """The results at the paper's threshold, and at one chosen on held-out training rows."""
    return [
        Table(
            "results",
            "Test results at the paper's threshold of one half",
            at_one_half(comparison).select("model", *_RATES, *_COUNTS),
            "Fraud is the positive class, and the test rows are not resampled.",
            _COUNTS,
        ),
        Table(
            "results_youden",
            "Test results at each model's own threshold",
            comparison.metrics().select("model", "threshold", *_RATES[:4], *_COUNTS),
            "The threshold has the best Youden index on rows held out from training.",
            _COUNTS,
        ),
    ]


def timing_table(comparison: Comparison, rows_scored: int) -> Table:
    times = comparison.metrics().select(
        "model", "fit_seconds", milliseconds_a_firm=1000 * pl.col("predict_seconds") / rows_scored
    )
    return Table(
        "timings",
        "Time to fit and to score",
        times,
        f"One thread, on the machine that ran the fit, scoring {rows_scored:,} rows at once.",
        {"fit_seconds": "Seconds to fit", "milliseconds_a_firm": "Milliseconds a firm"},
    )


def against_always_clean(comparison: Comparison) -> str:
    labels = comparison.trials[0].holdout.test_labels
    return (
        f"The paper's split tests on {len(labels):,} firm-years with {labels.sum():,} frauds. "
        f'Always answering "clean" is {1 - labels.mean():.1%} accurate there and finds none, so '
        "judge by AUROC and recall."
    )
