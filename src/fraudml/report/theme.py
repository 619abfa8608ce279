"""The look that every report shares: its stylesheet, colours and chart style."""

from pathlib import Path
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

STATIC = Path(__file__).with_name("static")
FONT = "Helvetica, Arial, Liberation Sans, PingFang SC, Microsoft YaHei, Noto Sans CJK SC"
INK, MUTED, LINE = "#16202e", "#5b6778", "#e3e7ed"
PALETTE = ["#1f5fbf", "#d9822b", "#1b9a8a", "#8a63c9", "#c2372f", "#7a8699", "#b59a1f", "#d36ba6"]

CHART_STYLE: dict[str, Any] = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None},
    "range": {"category": PALETTE},
    "mark": {"color": PALETTE[0]},
    "title": {"color": INK, "fontSize": 13, "anchor": "start"},
    "axis": {
        "domainColor": LINE,
        "gridColor": "#eef1f5",
        "tickColor": LINE,
        "labelColor": MUTED,
        "labelFontSize": 11,
        "titleColor": MUTED,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "legend": {"orient": "top", "labelColor": INK, "labelFontSize": 11, "titleColor": MUTED},
}


def stylesheet() -> Markup:
    """The rules for text, cards, tables and figures, to go inside `<style>`."""
    return asset("base.css")


def asset(name: str) -> Markup:
    return Markup((STATIC / name).read_text(encoding="utf-8"))


def themed(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """The chart's Vega-Lite specification, in the shared style."""
    # Validating against the schema takes longer than drawing.
    specification = chart.to_dict(validate=False)
    return specification | {"config": specification.get("config", {}) | CHART_STYLE}


def svg(chart: alt.TopLevelMixin) -> Markup:
    """The chart drawn for a page. Vega escapes the text in it."""
    return Markup(vl_convert.vegalite_to_svg(themed(chart), allowed_base_urls=[]))
