"""Brings ESG sheets to one shape: a row for each firm and year, scores apart from grades."""

from dataclasses import replace

import polars as pl

from fraudml.extracts import cells
from fraudml.extracts.grids import Grid, as_text
from fraudml.extracts.headers import key
from fraudml.extracts.layouts import WIDE_ESG, Layout
from fraudml.extracts.tables import ESG_GRADES, ESG_SCORES, NUMBER

_PILLARS = dict(zip(("e", "s", "g", "esg"), ESG_SCORES, strict=True))
_GRADE_OF = dict(zip(ESG_SCORES, ESG_GRADES, strict=True))


def lengthen(grid: Grid, layout: Layout, rows: pl.DataFrame) -> tuple[Grid, Layout, pl.DataFrame]:
    if "fiscal_year" not in layout.roles:
        grid, layout, rows = _unpivot(grid, layout, rows)
    roles: dict[str, list[int]] = {}
    for role, positions in layout.roles.items():
        for at in positions:
            is_graded = role in _GRADE_OF and _holds_grades(rows[str(at)])
            roles.setdefault(_GRADE_OF[role] if is_graded else role, []).append(at)
    return grid, replace(layout, roles=roles), rows


def _holds_grades(column: pl.Series) -> bool:
    return cells.convert(column, cells.grade, NUMBER).count() > cells.clean(column).count() / 2


def _unpivot(grid: Grid, layout: Layout, rows: pl.DataFrame) -> tuple[Grid, Layout, pl.DataFrame]:
    years: dict[str, dict[str, pl.Series]] = {}
    for at, cell in enumerate(grid.header):
        if found := WIDE_ESG.fullmatch(key(cell)):
            score = _PILLARS[found[1] or found[4]]
            years.setdefault(found[2] or found[3], {})[score] = as_text(rows[str(at)])
    firm_at = layout.roles["firm_id"][0]
    firms = rows.select("source_line", firm_id=str(firm_at))
    long = pl.concat(
        [firms.with_columns(fiscal_year=pl.lit(year), **s) for year, s in years.items()],
        how="diagonal",
    )
    scores = [name for name in ESG_SCORES if name in long]
    is_rated = pl.any_horizontal(cells.clean(long[name]).is_not_null() for name in scores)
    long = long.with_columns(is_rated=is_rated).with_columns(
        fiscal_year=pl.when("is_rated").then("fiscal_year")
    )
    is_rated = pl.col("is_rated")
    # A line with no rating at all keeps one row, so that it is accounted for.
    is_only = ~is_rated.any().over("source_line") & pl.col("source_line").is_first_distinct()
    names = ["firm_id", "fiscal_year", *scores]
    long = long.filter(is_rated | is_only).select(
        *(pl.col(name).alias(str(at)) for at, name in enumerate(names)), "source_line"
    )
    roles = {name: [at] for at, name in enumerate(names)}
    return (
        replace(grid, header=[grid.header[firm_at], *names[1:]]),
        replace(layout, roles=roles),
        long,
    )
