"""Figures that several studies draw."""

from collections.abc import Mapping
from functools import partial

import altair as alt
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from fraudml.report.paper import Chart

_CURVE_POINTS = 200
_CELLS = {
    "tn": ("clean", "clean"),
    "fp": ("clean", "fraud"),
    "fn": ("fraud", "clean"),
    "tp": ("fraud", "fraud"),
}


def roc_curves(scores: Mapping[str, NDArray[np.float64]], y: NDArray[np.bool_]) -> Chart:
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
    levels = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
    summary = frame.group_by([by, facet] if facet else by, maintain_order=True).agg(
        **{name: pl.col(value).quantile(level, "linear") for name, level in levels.items()}
    )
    base = alt.Chart(summary, width=250 if facet else 520, height=alt.Step(24)).encode(
        alt.Y(f"{by}:N", title=None, sort=_order(frame, by))
    )
    x = partial(alt.X, title=value.replace("_", " "), scale=alt.Scale(zero=False))
    boxes = alt.layer(
        base.mark_rule().encode(x("p5:Q"), alt.X2("p95")),
        base.mark_bar(size=14, opacity=0.75).encode(x("q1:Q"), alt.X2("q3")),
        base.mark_tick(color="black", size=14).encode(x("median:Q")),
    )
    if facet is None:
        return boxes
    panels = alt.Facet(f"{facet}:N", title=None, sort=_order(frame, facet))
    return boxes.facet(panels, columns=2).resolve_scale(x="independent")


def _order(frame: pl.DataFrame, column: str) -> list[str]:
    return frame[column].unique(maintain_order=True).to_list()
