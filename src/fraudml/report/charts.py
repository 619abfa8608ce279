"""The backtest's charts. Each fits a third of a desktop page, or the width of a phone."""

from dataclasses import dataclass, field
from typing import Any

import altair as alt
import polars as pl
from markupsafe import Markup

from fraudml.evaluation.thresholds import investor_curve, regulator_curve, thinned
from fraudml.report.evidence import Evidence
from fraudml.report.theme import MUTED, PALETTE, svg
from fraudml.report.wording import Words

CURVE_POINTS = 150
# A precision over fewer firms than this is noise, and would set the scale of the whole chart.
FEWEST_FIRMS = 10
PERCENT = alt.Axis(format="~%", tickCount=5)


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    drawing: Markup
    legend: dict[str, str] = field(default_factory=dict)


def backtest_figures(evidence: Evidence, words: Words) -> list[Figure]:
    def figure(key: str, chart: Any, **legend: str) -> Figure:
        drawing = svg(chart.properties(width=300, height=190))
        return Figure(words(key), words(f"{key}_caption"), drawing, legend)

    colours = dict(zip(evidence.names, PALETTE, strict=False))
    legend = {words.name(name): colour for name, colour in colours.items()}
    yearly = ("auroc", "precision_at_5", "recall_at_5") if len(evidence.years) > 1 else ()
    y, scores = evidence.outcomes["is_fraud"].to_numpy(), evidence.outcomes["probability"]
    flagged = regulator_curve(y, scores).rename({"flagged": "firms"})
    pool = investor_curve(y, scores).rename({"pool": "firms"})
    return [
        *(figure(m, _by_year(evidence, m, colours, words), **legend) for m in yearly),
        figure("calibration", _calibration(evidence.calibration(), words)),
        figure("regulator", _curve(flagged, y.mean(), "regulator", words)),
        figure("investor", _curve(pool, 1 - y.mean(), "investor", words)),
    ]


def _chart(rows: pl.DataFrame) -> alt.Chart:
    return alt.Chart(alt.InlineData(values=rows.fill_nan(None).to_dicts()))


def _by_year(evidence: Evidence, metric: str, colours: dict[str, str], words: Words) -> Any:
    star = pl.when(pl.col("target_year").is_in(evidence.immature_years)).then(pl.lit("*"))
    rows = evidence.metrics.filter(pl.col("target_year").is_not_null(), metric=metric, slice="all")
    rows = rows.select(
        "name",
        "value",
        "low",
        "high",
        "is_baseline",
        year=pl.concat_str("target_year", star, ignore_nulls=True),
    )
    x = alt.X(
        "year:O",
        title=words("target_year"),
        sort=None,
        axis=alt.Axis(labelAngle=0, labelOverlap=True),
        scale=alt.Scale(type="point", padding=0.3),
    )
    axis = alt.Axis(format=".1f", tickCount=5) if metric == "auroc" else PERCENT
    scale = alt.Scale(zero=metric != "auroc")
    palette = alt.Scale(domain=list(colours), range=list(colours.values()))
    own = _chart(rows.filter(is_baseline=False))
    band = own.mark_area(opacity=0.12).encode(x=x, y=alt.Y("low:Q", title=None), y2="high:Q")
    line = {
        "x": x,
        "y": alt.Y("value:Q", title=None, axis=axis, scale=scale),
        "color": alt.Color("name:N", scale=palette, legend=None),
    }
    baselines = _chart(rows.filter(is_baseline=True)).mark_line(strokeWidth=1.3)
    return (
        band + baselines.encode(**line) + own.mark_line(strokeWidth=2.5, point=True).encode(**line)
    )


def _calibration(bins: pl.DataFrame, words: Words) -> Any:
    x = alt.X("predicted:Q", title=words("predicted"), axis=PERCENT)
    y = alt.Y("observed:Q", title=words("observed"), axis=PERCENT)
    ends = [0.0, bins["predicted"][-1] * 1.15]
    ideal = _chart(pl.DataFrame({"predicted": ends, "observed": ends}))
    spans = _chart(bins.with_columns(observed="low"))
    return (
        ideal.mark_line(color=MUTED, strokeDash=[4, 4], strokeWidth=1).encode(x=x, y=y)
        + spans.mark_rule(opacity=0.45, strokeWidth=2).encode(x=x, y=y, y2="high:Q")
        + _chart(bins).mark_circle(size=55, opacity=1).encode(x=x, y=y)
    )


def _curve(curve: pl.DataFrame, chance: float, key: str, words: Words) -> Any:
    curve = curve.filter(pl.col("firms") >= pl.col("firms").max().clip(None, FEWEST_FIRMS))
    points = thinned(curve.sort("firms"), CURVE_POINTS)
    x = alt.X(
        "coverage:Q", title=words(f"{key}_coverage"), axis=PERCENT, scale=alt.Scale(domain=[0, 1])
    )
    y = alt.Y(
        "precision:Q",
        title=words(f"{key}_precision"),
        axis=PERCENT,
        scale=alt.Scale(zero=key == "regulator"),
    )
    level = _chart(pl.DataFrame({"precision": [chance]}))
    line = _chart(points).mark_line(strokeWidth=2).encode(x=x, y=y, order="firms:Q")
    return level.mark_rule(color=MUTED, strokeDash=[4, 4]).encode(y=y) + line
