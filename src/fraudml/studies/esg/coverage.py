"""The regulator's and the investor's precision-coverage curves, and thresholds on them."""

from dataclasses import dataclass

import altair as alt
import polars as pl

from fraudml.evaluation import thresholds
from fraudml.evaluation.metrics import confusion
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.studies.comparison import Comparison, Trial
from fraudml.studies.lab import Lab

_CURVE_POINTS = 300
_POINT_SCHEMA = {
    "user": pl.String,
    "asked": pl.Float64,
    "threshold": pl.Float64,
    "firms": pl.Int64,
    "frauds": pl.Int64,
    "fraud_share": pl.Float64,
    "coverage": pl.Float64,
}


@dataclass(frozen=True)
class TradeOffs:
    sentences: list[str]
    section: Section


def trade_offs(lab: Lab, models: Comparison, name: str) -> TradeOffs:
    """Unless asked otherwise, a regulator wants three times the base rate and an investor half."""
    folds, trial = models.tuned[name], next(t for t in models.trials if t.name == name)
    rate, options = float(folds.labels.mean()), lab.options
    precision = min(3 * rate, 1) if options.precision is None else options.precision
    error_rate = rate / 2 if options.error_rate is None else options.error_rate
    flag_from = thresholds.threshold_for_precision(folds.labels, folds.scores, precision)
    pass_below = thresholds.threshold_for_error_rate(folds.labels, folds.scores, error_rate)
    points = pl.DataFrame(
        [
            ("regulator", precision, *_outcome(trial, flag_from, flagged=True)),
            ("investor", error_rate, *_outcome(trial, pass_below, flagged=False)),
        ],
        schema=_POINT_SCHEMA,
        orient="row",
    )

    y = trial.holdout.test_labels
    regulator, investor = (
        thresholds.thinned(curve, _CURVE_POINTS)
        for curve in (
            thresholds.regulator_curve(y, trial.scores),
            thresholds.investor_curve(y, trial.scores).reverse(),
        )
    )
    blocks: list[str | Table | Figure] = [
        Figure(
            "regulator_curve",
            f"The regulator's curve for {name}",
            _curve(regulator, "Share of all frauds that are flagged", "Frauds among the flagged"),
        ),
        Figure(
            "investor_curve",
            f"The investor's curve for {name}",
            _curve(investor, "Share of all clean firms in the pool", "Clean firms in the pool"),
        ),
        Table(
            "thresholds",
            "The thresholds asked for, and what they give on the test rows",
            points,
            note="Set them with --precision and --error-rate. A regulator takes the firms at or "
            "above the threshold and covers frauds; an investor takes those below and covers "
            "clean firms.",
            headings={"asked": "Fraud share asked for"},
        ),
        Table("regulator_curve", "The regulator's curve", regulator, shown=False),
        Table("investor_curve", "The investor's curve", investor, shown=False),
    ]
    sentences = [_sentence(**point) for point in points.iter_rows(named=True)]
    return TradeOffs(sentences, Section("Precision against coverage", blocks))


def _outcome(trial: Trial, threshold: float | None, flagged: bool) -> tuple[float | None, ...]:
    if threshold is None:
        return (None,) * 5
    tn, fp, fn, tp = confusion(trial.holdout.test_labels, trial.scores >= threshold)
    firms, frauds, coverage = (
        (tp + fp, tp, tp / (tp + fn)) if flagged else (tn + fn, fn, tn / (tn + fp))
    )
    return threshold, firms, frauds, frauds / firms if firms else None, coverage


def _sentence(
    user: str, asked: float, threshold: float | None, firms: int, frauds: int, **shares: float
) -> str:
    wish, taken, whole = {
        "regulator": (f"a precision of {asked:.1%}", "flags", "frauds"),
        "investor": (f"an error rate of {asked:.1%}", "passes", "clean firms"),
    }[user]
    if threshold is None:
        return f"No threshold reaches {wish} on the training folds."
    return (
        f"For {wish}, the threshold is {threshold:.4f}. It {taken} {firms:,} test rows, of which "
        f"{frauds:,} are frauds, and covers {shares['coverage']:.0%} of the {whole}."
    )


def _curve(curve: pl.DataFrame, coverage: str, precision: str) -> Chart:
    percent = alt.Axis(format=".1~%")
    return (
        alt.Chart(curve, width=520, height=260)
        .mark_line()
        .encode(
            alt.X("coverage:Q", title=coverage, axis=percent),
            alt.Y("precision:Q", title=precision, axis=percent, scale=alt.Scale(zero=False)),
            order="threshold:Q",
        )
    )
