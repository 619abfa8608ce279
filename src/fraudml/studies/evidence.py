"""Metrics of a study's predictions, and the section that sets the two validations side by side."""

from collections.abc import Sequence
from itertools import product

import altair as alt
import polars as pl

from fraudml.evaluation.intervals import metric_table
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.samples import no_earlier_fraud
from fraudml.screening.workers import side_by_side
from fraudml.studies.lab import Lab
from fraudml.studies.scored import PAPER_SPLIT, Scored

_MAX_WORKERS = 4
VALIDATIONS = {
    PAPER_SPLIT: "paper's split",
    "later_years": "out of time",
    "grouped_folds": "held-out firms",
}
_OUT_OF_TIME = (
    "Out of time, each year is scored by a model fitted on the day that its reports were due, on "
    "the frauds announced by then, with parameters, threshold and calibration chosen inside that "
    "fit. The years are the latest mature ones, where there are such, and the figure is the mean "
    "over them. This is the one to expect in use."
)
_GROUPED = (
    "There are too few labelled years to test on later ones, so the comparison is with folds that "
    "keep each firm whole. That says less about next year than an out-of-time result would."
)


def measure(lab: Lab, scored: Sequence[Scored]) -> pl.DataFrame:
    """The rows of `results.metrics`, with the position in `scored` as `model`."""
    immature_years = lab.immature_years
    slices = {"all": pl.lit(True), "no_earlier_fraud": no_earlier_fraud(lab.as_of)}

    def measured(task: tuple[int, str]) -> pl.DataFrame:
        position, slice_name = task
        model, young = scored[position], pl.col("target_year").is_in(immature_years)
        rows = model.predictions.filter(slices[slice_name])
        if rows.is_empty():
            return pl.DataFrame()
        return _metrics(rows, by_year=model.validation == "later_years").with_columns(
            model=position,
            name=pl.lit(model.name),
            target=pl.lit(model.target),
            validation=pl.lit(model.validation),
            slice=pl.lit(slice_name),
            is_immature=young.fill_null(model.predictions.select(young.any()).item()),
            is_headline=model.is_headline,
        )

    tasks = list(product(range(len(scored)), slices))
    return pl.concat(side_by_side("Measuring", measured, tasks, _MAX_WORKERS), how="diagonal")


def _metrics(rows: pl.DataFrame, by_year: bool) -> pl.DataFrame:
    if by_year:
        return metric_table(rows)
    pooled = metric_table(rows.with_columns(target_year=0))
    return pooled.filter(pl.col("target_year").is_null())


def headline(metrics: pl.DataFrame, slice_name: str = "all") -> pl.DataFrame:
    """One row per headline model and validation."""
    overall = metrics.filter(pl.col("target_year").is_null(), "is_headline", slice=slice_name)
    return (
        overall.filter(metric="auroc")
        .join(
            overall.filter(metric="auprc").select("model", auprc="value"),
            on="model",
            maintain_order="left",
        )
        .sort(pl.col("model").min().over("name"), pl.col("validation") != PAPER_SPLIT)
        .select(
            pl.col("name").alias("model"),
            pl.col("validation").replace(VALIDATIONS),
            pl.col("value").alias("auroc"),
            *("low", "high", "auprc", "n", "n_fraud", "is_immature"),
        )
    )


def both_validations(metrics: pl.DataFrame) -> Section:
    note = (
        "Intervals resample firms. Immature: a tested year has had under 80% of its frauds "
        "announced, so some firms that count as clean are not."
    )
    everyone = headline(metrics)
    return Section(
        "The paper's split beside the time rules",
        [
            "The paper's split trains on every label known today, including frauds that were "
            "announced only after the tested reports came out.",
            _GROUPED if "grouped_folds" in metrics["validation"] else _OUT_OF_TIME,
            Figure("validations", "AUROC with its 95% interval", _intervals(everyone)),
            Table("validations", "AUROC under both validations", everyone, note),
            Table(
                "validations_first_frauds",
                "AUROC under both validations, for firms with no earlier fraud year",
                headline(metrics, "no_earlier_fraud"),
                note,
            ),
        ],
    )


def _intervals(rows: pl.DataFrame) -> Chart:
    order = list(rows["validation"].unique(maintain_order=True))
    base = alt.Chart(rows.drop_nulls("auroc"), width=520, height=alt.Step(14)).encode(
        alt.Y("model:N", title=None, sort=None, axis=alt.Axis(labelLimit=260)),
        alt.YOffset("validation:N", sort=order),
        alt.Color("validation:N", title=None, sort=order),
    )
    scale = alt.Scale(zero=False)
    spans = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", scale=scale), alt.X2("high"))
    points = base.mark_circle(size=70, opacity=1).encode(
        alt.X("auroc:Q", title="AUROC", axis=alt.Axis(tickCount=8))
    )
    chance = alt.Chart(pl.DataFrame({"auroc": [0.5]})).mark_rule(color="#9aa3af", strokeDash=[4, 4])
    return spans + points + chance.encode(x="auroc:Q")
