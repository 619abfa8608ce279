"""The paper's Figures 2 to 8."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import polars as pl
from scipy.stats import rankdata

from fraudml.report.paper import Chart
from fraudml.report.theme import PALETTE
from fraudml.studies.segmented.candidates import METRICS
from fraudml.studies.segmented.importance import Importance

_NAMES = {"accuracy": "Accuracy", "auroc": "AUROC", "f1": "F1", "auprc": "AUPRC"}
_FREE = alt.Scale(zero=False)
_METRIC_PANELS = alt.Facet("metric:N", title=None, sort=list(_NAMES.values()))
_SIDES = alt.Color("model:N", title=None, scale=alt.Scale(domain=["GM", "SM"]))
_SWARM_ROWS = 200
_BLUE, _ORANGE, _, _, _RED, _GREY = PALETTE[:6]


def candidates(runs: pl.DataFrame, ranking: pl.DataFrame) -> Chart:
    long = runs.unpivot(METRICS, index="model", variable_name="metric")
    base = alt.Chart(long.with_columns(pl.col("metric").replace(_NAMES)), width=170)
    base = base.encode(alt.Y("model:N", title=None, sort=list(ranking["model"])))
    seeds = base.mark_circle(opacity=0.6).encode(alt.X("value:Q", title=None, scale=_FREE))
    means = base.mark_tick(color=_ORANGE, thickness=2).encode(x="mean(value):Q")
    return (seeds + means).facet(column=_METRIC_PANELS).resolve_scale(x="independent")


def candidate_ranks(ranking: pl.DataFrame) -> Chart:
    return (
        alt.Chart(ranking.select("model", "average_rank"), width=620, height=170)
        .mark_bar()
        .encode(
            alt.X("model:N", title=None, sort=None, axis=alt.Axis(labelAngle=-40)),
            alt.Y("average_rank:Q", title="Average rank (1 is best)"),
        )
    )


def window_metrics(ranking: pl.DataFrame) -> Chart:
    long = pl.concat(
        ranking.select(
            "first_year",
            metric=pl.lit(name),
            mean=metric,
            low=pl.col(metric) - pl.col(f"{metric}_sd").fill_null(0),
            high=pl.col(metric) + pl.col(f"{metric}_sd").fill_null(0),
        )
        for metric, name in _NAMES.items()
    )
    base = alt.Chart(long, width=340, height=140).encode(_first_year())
    band = base.mark_area(opacity=0.2).encode(alt.Y("low:Q", title=None, scale=_FREE), y2="high")
    line = base.mark_line(point=True).encode(y="mean:Q")
    return (band + line).facet(_METRIC_PANELS, columns=2).resolve_scale(y="independent")


def window_ranks(rankings: pl.DataFrame) -> Chart:
    base = alt.Chart(
        rankings.select("segment", "first_year", "average_rank", "choice"), width=240, height=110
    ).encode(
        _first_year(), alt.Y("average_rank:Q", title="Average rank", scale=alt.Scale(reverse=True))
    )
    choices = alt.Scale(domain=["best", "adopted", "best, adopted"])
    marks = base.mark_circle(size=90, opacity=1).transform_filter("datum.choice")
    marks = marks.encode(alt.Color("choice:N", title=None, scale=choices))
    return (base.mark_line(color=_GREY) + marks).facet(_segments(rankings), columns=3)


def contests(results: pl.DataFrame) -> Chart:
    long = pl.concat(
        results.select(
            "segment", metric=pl.lit(name), model=pl.lit(side.upper()), value=f"{metric}_{side}"
        )
        for metric, name in _NAMES.items()
        for side in ("gm", "sm")
    )
    base = alt.Chart(long, width=160).encode(
        alt.X("value:Q", title=None, scale=_FREE, axis=alt.Axis(tickCount=3)),
        alt.Y("segment:N", title=None, sort=list(results["segment"])),
    )
    pairs = base.mark_line(color="#c5ccd6").encode(detail="segment:N")
    pairs += base.mark_circle(size=70, opacity=1).encode(_SIDES)
    return pairs.facet(column=_METRIC_PANELS).resolve_scale(x="independent")


def learning_curves(curves: pl.DataFrame) -> Chart:
    lines = alt.Chart(curves, width=190, height=120).mark_line(point=True)
    rows = alt.X("n_train:Q", title="Training rows", scale=_FREE, axis=alt.Axis(tickCount=4))
    lines = lines.encode(rows, alt.Y("auroc:Q", title="AUROC", scale=_FREE), _SIDES)
    return lines.facet(_segments(curves), columns=4).resolve_scale(x="independent")


def beeswarms(models: Mapping[str, Importance], labels: list[str]) -> Chart:
    """`labels` has a distinct name for every feature of the samples."""
    shade = alt.Color(
        "level:Q",
        title="Feature value, low to high",
        scale=alt.Scale(domain=[0, 1], range=[_BLUE, "#c9b3d6", _RED], interpolate="rgb"),
        legend=alt.Legend(labelExpr="''", gradientLength=140, gradientThickness=8),
    )
    known = alt.when("isValid(datum.level)").then(shade).otherwise(alt.value("#b8bec8"))
    panels = [
        alt.Chart(_swarm(found, labels), title=name, width=220, height=230)
        .mark_circle(size=9, opacity=0.8, invalid=None, aria=False)
        .encode(
            alt.X("shap:Q", title="SHAP value", axis=alt.Axis(tickCount=4)),
            alt.Y("feature:N", title=None, sort=None, axis=alt.Axis(labelLimit=230)),
            alt.YOffset("offset:Q", scale=alt.Scale(domain=[-1, 1])),
            color=known,
        )
        for name, found in models.items()
        if len(found.top)
    ]
    return alt.concat(*panels, columns=2)


def dependence(curves: pl.DataFrame) -> Chart:
    centred = curves.with_columns(
        change=pl.col("score") - pl.col("score").mean().over("segment", "feature")
    )
    order = list(curves["label"].unique(maintain_order=True))
    return (
        alt.Chart(centred, width=190, height=110)
        .mark_line(strokeWidth=1.6)
        .encode(
            alt.X("value:Q", title=None, scale=_FREE, axis=alt.Axis(tickCount=3, format="~g")),
            alt.Y("change:Q", title=None, axis=alt.Axis(tickCount=4)),
            alt.Color("segment:N", title=None, sort=None, legend=alt.Legend(columns=4)),
        )
        .facet(
            alt.Facet("label:N", title=None, sort=order, header=alt.Header(labelLimit=200)),
            columns=4,
        )
        .resolve_scale(x="independent", y="independent")
    )


def _swarm(found: Importance, labels: list[str]) -> pl.DataFrame:
    """Points of about the same SHAP value are stacked to either side of their feature's line."""
    shap, values = found.shap[:_SWARM_ROWS], found.values[:_SWARM_ROWS]
    levels = rankdata(values, axis=0, nan_policy="omit") / np.isfinite(values).sum(axis=0).clip(1)
    points = pl.DataFrame(
        {
            "feature": [labels[column] for column in found.top for _ in shap],
            "shap": shap.T.ravel(),
            "level": pl.Series(levels.T.ravel(), nan_to_null=True),
        }
    )
    column = (pl.col("shap") / pl.col("shap").abs().max() * 40).round()
    stacked = pl.int_range(pl.len()).over("feature", column)
    height = (stacked + 1) // 2 * (1 - 2 * (stacked % 2))
    return points.with_columns(offset=height).with_columns(
        pl.col("offset") / pl.col("offset").abs().max().over("feature").clip(1)
    )


def _first_year() -> alt.X:
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=6)
    return alt.X("first_year:Q", title="First year", scale=alt.Scale(nice=False), axis=axis)


def _segments(frame: pl.DataFrame) -> alt.Facet:
    order = list(frame["segment"].unique(maintain_order=True))
    return alt.Facet("segment:N", title=None, sort=order, header=alt.Header(labelLimit=200))
