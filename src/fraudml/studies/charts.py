"""Figures that several studies draw."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import polars as pl
from sklearn.metrics import roc_curve

from fraudml.arrays import Mask, Values
from fraudml.report.paper import Chart

QUANTILES = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
"""What a box and its whiskers show."""
_CURVE_POINTS = 200
_CELLS = {
    "tn": ("clean", "clean"),
    "fp": ("clean", "fraud"),
    "fn": ("fraud", "clean"),
    "tp": ("fraud", "fraud"),
}


def roc_curves(scores: Mapping[str, Values], y: Mask) -> Chart:
    curves = []
    for model, values in scores.items():
        false, true, _ = roc_curve(y, values)
        kept = np.unique(np.linspace(0, len(false) - 1, _CURVE_POINTS).astype(int))
        curves.append(
            pl.DataFrame({"model": model, "fpr": false[kept], "tpr": true[kept], "step": kept})
        )
    axes = (alt.X("fpr:Q", title="Clean firms flagged"), alt.Y("tpr:Q", title="Frauds flagged"))
    chance = alt.Chart(pl.DataFrame({"fpr": [0, 1], "tpr": [0, 1]})).mark_line(
        color="#9aa3af", strokeDash=[4, 4], strokeWidth=1
    )
    lines = alt.Chart(pl.concat(curves)).mark_line(strokeWidth=1.6)
    return (
        chance.encode(*axes)
        + lines.encode(*axes, alt.Color("model:N", title=None, sort=list(scores)), order="step:Q")
    ).properties(width=380, height=340)


def confusion_matrices(counts: pl.DataFrame) -> Chart:
    """From one row per `model` with `tn, fp, fn, tp`. Shading is the share of the true class."""
    cells = pl.concat(
        counts.select("model", actual=pl.lit(actual), said=pl.lit(said), firms=cell)
        for cell, (actual, said) in _CELLS.items()
    ).with_columns(share=pl.col("firms") / pl.col("firms").sum().over("model", "actual"))
    base = alt.Chart(cells, width=110, height=90).encode(
        alt.X("said:N", title="Predicted", axis=alt.Axis(labelAngle=0)),
        alt.Y("actual:N", title="Actual"),
    )
    shade = alt.Color("share:Q", scale=alt.Scale(scheme="blues", domain=[0, 1]), legend=None)
    ink = alt.when(alt.datum.share > 0.5).then(alt.value("white")).otherwise(alt.value("black"))
    matrix = base.mark_rect().encode(shade) + base.mark_text().encode(text="firms:Q", color=ink)
    return matrix.facet(alt.Facet("model:N", title=None, sort=_order(counts, "model")), columns=5)


def box_plots(frame: pl.DataFrame, value: str, by: str, facet: str | None = None) -> Chart:
    """Quartiles with whiskers at the 5th and 95th percentiles, whatever the number of rows."""
    summary = frame.group_by([by, facet] if facet else by, maintain_order=True).agg(
        **{name: pl.col(value).quantile(level, "linear") for name, level in QUANTILES.items()}
    )
    base = alt.Chart(summary, width=250 if facet else 520, height=alt.Step(24)).encode(
        alt.Y(f"{by}:N", title=None, sort=_order(frame, by))
    )
    drawn = boxes(
        base, title=value.replace("_", " "), scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5)
    )
    if facet is None:
        return drawn
    panels = alt.Facet(f"{facet}:N", title=None, sort=_order(frame, facet))
    return drawn.facet(panels, columns=2).resolve_scale(x="independent")


def boxes(
    base: Chart, *colour: alt.Color, upright: bool = False, size: int = 14, **axis: Any
) -> Chart:
    """Boxes and whiskers for a chart of `QUANTILES` that has its categories on the other axis."""
    channels: tuple[Any, Any] = (alt.Y, alt.Y2) if upright else (alt.X, alt.X2)
    start, end = partial(channels[0], **axis), channels[1]
    return alt.layer(
        base.mark_rule().encode(start("p5:Q"), end("p95"), *colour),
        base.mark_bar(size=size, opacity=0.75).encode(start("q1:Q"), end("q3"), *colour),
        base.mark_tick(color="black", size=size).encode(start("median:Q")),
    )


def _order(frame: pl.DataFrame, column: str) -> list[str]:
    return frame[column].unique(maintain_order=True).to_list()
