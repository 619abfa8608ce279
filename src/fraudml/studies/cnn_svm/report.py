"""The cnn-svm paper's tables and figures: one split, then the statistics over repeated ones."""

from dataclasses import asdict

import altair as alt
import numpy as np
import polars as pl

from fraudml.evaluation import comparisons
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.studies.charts import box_plots, confusion_matrices, roc_curves
from fraudml.studies.cnn_svm.models import CNN_SVM, TEST_SHARE, Network, ThreeWay
from fraudml.studies.comparison import Comparison
from fraudml.studies.verdicts import at_one_half, timing_table, verdict_tables

METRICS = ("auroc", "precision", "recall", "f1", "accuracy")
_TESTS = {
    "Levene": comparisons.levene,
    "ANOVA": comparisons.anova,
    "Kruskal–Wallis": comparisons.kruskal_wallis,
}
_HEADINGS = {"n": "Splits"}


def split_section(split: ThreeWay, network: Network, comparison: Comparison) -> Section:
    holdout = split.holdout
    parts = {
        "training, before oversampling": holdout.train_labels,
        "validation": split.validation_labels,
        "test": holdout.test_labels,
    }
    sizes = [(part, len(labels), int(labels.sum())) for part, labels in parts.items()]
    losses = pl.DataFrame(
        {
            "epoch": np.arange(len(network.training_loss)) + 1,
            "training": network.training_loss,
            "validation": network.validation_loss,
        }
    )
    scores = {trial.name: trial.scores for trial in comparison.trials}
    return Section(
        "The first split",
        [
            Table(
                "split",
                "The parts of the first split",
                pl.DataFrame(sizes, ["part", "n", "n_fraud"], orient="row"),
            ),
            Figure(
                "losses",
                "The network's loss by epoch",
                _loss_curves(losses),
                "Both heads read this one network, at its epoch of least validation loss. Both "
                "losses weigh the two classes equally.",
            ),
            Table("losses", "The network's loss by epoch", losses, shown=False),
            *verdict_tables(comparison),
            Figure("roc", "ROC curves", roc_curves(scores, holdout.test_labels)),
            Figure(
                "confusion",
                "Confusion matrices at one half",
                confusion_matrices(at_one_half(comparison)),
            ),
            timing_table(comparison, len(split.validation) + len(holdout.test)),
        ],
    )


def differences(runs: pl.DataFrame) -> pl.DataFrame:
    """CNN-SVM less each other model, on each metric."""
    # Validation rows shape each fit too, so they count as training.
    share = TEST_SHARE / (1 - TEST_SHARE)
    rows = []
    for metric in METRICS:
        others = _by_model(runs, metric)
        ours = others.pop(CNN_SVM)
        for model, theirs in others.items():
            difference = comparisons.corrected_t_test(ours, theirs, test_share=share)
            rows.append({"metric": metric, "model": model, **asdict(difference)})
    return pl.DataFrame(rows)


def repeats_section(runs: pl.DataFrame, seed: int) -> Section:
    described = pl.concat(
        comparisons.describe(_by_model(runs, metric), seed).select(
            pl.lit(metric).alias("metric"), pl.all()
        )
        for metric in METRICS
    )
    tests = pl.DataFrame(
        {"metric": metric, "test": name, **asdict(test(_by_model(runs, metric)))}
        for metric in METRICS
        for name, test in _TESTS.items()
    )
    values = runs.unpivot(METRICS, index="model", variable_name="metric")
    checks = ("low", "high", "shapiro_w", "shapiro_p")
    return Section(
        f"Over {runs['seed'].n_unique():,} repeated splits",
        [
            "The splits share most rows. The bootstrap, ANOVA and Kruskal–Wallis take them "
            "as independent, and so overstate the evidence more with every repeat. The corrected "
            "t-test allows for the overlap. Firms are flagged above one half.",
            Figure(
                "repeats",
                "The metrics over the splits",
                box_plots(values, "value", "model", "metric"),
            ),
            Table(
                "differences",
                "CNN-SVM less each other model, by the corrected resampled t-test",
                differences(runs),
                "The p-values are two-sided, and not adjusted for the number of comparisons.",
                _HEADINGS | {"mean": "Mean difference", "statistic": "t"},
            ),
            Table(
                "descriptives",
                "The metrics' distributions over the splits",
                described.drop(checks),
                "",
                _HEADINGS,
            ),
            Table(
                "intervals",
                "Bootstrap intervals of the means, and tests of normality",
                described.select("metric", "model", "mean", *checks),
                "A test is blank where nothing varied, and means little with few splits or ties.",
                _HEADINGS | {"shapiro_w": "Shapiro–Wilk W", "shapiro_p": "Shapiro–Wilk p"},
            ),
            Table("tests", "Whether the six models differ", tests, headings=_HEADINGS),
            Table("runs", "Every split", runs.select("model", "seed", *METRICS), shown=False),
        ],
    )


def _by_model(runs: pl.DataFrame, metric: str) -> dict[str, np.ndarray]:
    groups = runs.group_by("model", maintain_order=True)
    return {str(model): rows[metric].to_numpy() for (model,), rows in groups}


def _loss_curves(losses: pl.DataFrame) -> Chart:
    lines = alt.Chart(losses.unpivot(index="epoch"), width=420, height=240).mark_line(point=True)
    return lines.encode(
        alt.X("epoch:O", title="Epoch", axis=alt.Axis(labelAngle=0)),
        alt.Y("value:Q", title="Cross-entropy"),
        alt.Color("variable:N", title=None),
    )
