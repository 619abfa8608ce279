"""Puts the analyst's report together."""

import base64
import gzip
import hashlib
from dataclasses import fields

import polars as pl
import polars.selectors as cs
from markupsafe import Markup

from fraudml.notices import INVENTED_DATA, NOT_AN_ACCUSATION
from fraudml.report.chapter import Chapter
from fraudml.report.charts import backtest_figures
from fraudml.report.firm import FirmView
from fraudml.report.pages import environment
from fraudml.report.theme import asset, stylesheet
from fraudml.report.wording import Words

SCRIPTS = ("common.js", "firm.js", "watchlist.js", "page.js")


def render(chapters: list[Chapter], words: Words) -> str:
    language = words.language
    script = Markup().join(asset(name) for name in SCRIPTS)
    pages = environment()
    pages.filters |= {
        "rows": lambda frame: frame.fill_nan(None).to_dicts(),
        "packed": _packed,
        "count": lambda value: _formatted(value, ","),
        "percent": lambda value: _formatted(value, ".1%"),
        "in_100": _in_100,
        "decimal": lambda value: _formatted(value, ".2f"),
    }
    pages.globals |= {
        "t": words,
        "caution": NOT_AN_ACCUSATION[language],
        "backtest_figures": backtest_figures,
    }
    return pages.get_template("analyst.html").render(
        chapters=sorted(chapters, key=lambda chapter: chapter.listing is None),
        invented=INVENTED_DATA[language],
        style=stylesheet() + asset("analyst.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _formatted(value: float | None, specification: str) -> str:
    return "–" if value is None else format(value, specification)


def _in_100(rate: float | None) -> str:
    """A rate as firms in a hundred: whole ones, except where rounding would distort it."""
    return "–" if rate is None else format(100 * rate, ".0f" if rate >= 0.03 else ".1f")


def _packed(firms: FirmView) -> str:
    """The frames, column by column, as gzipped JSON: a tenth of the size, and never markup."""
    tables = [
        getattr(firms, table.name).select(
            pl.struct(
                cs.float().round_sig_figs(4).implode(),
                (~cs.float()).implode(),
            ).alias(table.name)
        )
        for table in fields(firms)
    ]
    text = pl.concat(tables, how="horizontal").write_ndjson()
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
