"""What is particular to TEJ: names inside codes, and flows that may be for a single quarter."""

import re
from dataclasses import replace

import polars as pl

from fraudml.extracts import cells, headers
from fraudml.extracts.merge import FIRST_ORIGIN, Merged, merge
from fraudml.extracts.tables import TEXT, Part, set_aside
from fraudml.settings import Settings

_FIRM_YEAR = ("firm_id", "fiscal_year")
_KEY = (*_FIRM_YEAR, "month")
_MIN_COMPARISONS = 3


def complete(typed: pl.DataFrame, firm_cells: pl.Series) -> pl.DataFrame:
    """Split the cells that hold a code and a name, and the period into year and month."""
    names = {"firm_name": cells.convert(firm_cells, lambda text: cells.tej_firm(text)[1], TEXT)}
    if "industry_code" in typed:
        written = typed["industry_code"]
        names["industry_name"] = written.str.extract(r"([^\x00-\x7f].*)")
        typed = typed.with_columns(cells.convert(written, _industry_code, TEXT))
    typed = typed.with_columns(
        (typed[column].fill_null(name) if column in typed else name).alias(column)
        for column, name in names.items()
    )
    if "period_end" not in typed:
        return typed
    period = pl.col("period_end").dt
    return typed.with_columns(fiscal_year=period.year(), month=period.month().cast(pl.Int32))


def _industry_code(text: str) -> str | None:
    """24 from `24`, `24 半導體` or the index `M2324`; 17 from `M1700`."""
    found = re.match(r"M23(2[4-9]|3[01])|M?(\d{1,2})", text)
    return (found[1] or found[2]).zfill(2) if found else None


def to_year_to_date(parts: list[Part], settings: Settings) -> tuple[list[Part], list[pl.DataFrame]]:
    """The parts, with the flows of any single-quarter tables summed over the year so far."""
    verdicts = [_is_single_quarter([part]) for part in parts]
    single: list[Part] = []
    kept: list[Part] = []
    for part, verdict in zip(parts, verdicts, strict=True):
        if verdict is None and _flows(part):
            # A table may come as one file for each quarter.
            alike = [p for p, v in zip(parts, verdicts, strict=True) if v is None]
            verdict = _is_single_quarter([p for p in alike if _flows(p) == _flows(part)])
            verdict = settings.tej.flows == "single_quarter" if verdict is None else verdict
        (single if verdict else kept).append(part)
    if not single:
        return parts, []
    quarters = merge("tej_reports", single, settings.extracts.prefer)
    flows = sorted({flow for part in single for flow in _flows(part)})
    rows = quarters.rows.with_columns(**FIRST_ORIGIN)
    summed = rows.with_columns(
        pl.when(pl.col(flow).cum_count() * 3 == pl.col("month"))
        .then(pl.col(flow).cum_sum())
        .over(_FIRM_YEAR)
        for flow in flows
    )
    audit = [
        set_aside(
            rows.filter(rows[flow].is_not_null() & summed[flow].is_null()),
            raw_table="tej_reports",
            file=pl.col("source_file"),
            column_name=flow,
            value=pl.col(flow),
            reason="a single quarter's flow, without all the year's earlier quarters",
        )
        for flow in flows
    ]
    for part in single:
        own = part.rows.select(*_KEY, "source_line")
        values = summed.select(part.rows.drop("source_line").columns)
        kept.append(replace(part, rows=own.join(values, on=_KEY, maintain_order="left")))
    return kept, [*quarters.audit, *audit]


def _flows(part: Part) -> list[str]:
    return sorted(field.feature for field in part.fields if field.timing == "year_to_date")


def _is_single_quarter(parts: list[Part]) -> bool | None:
    """Year to date, December's flow is about 12/m times that of month m; else about the same."""
    flows = _flows(parts[0])
    if not flows:
        return None
    size = pl.sum_horizontal(pl.col(["revenue"] if "revenue" in flows else flows).abs())
    sizes = pl.concat([part.rows.select(*_FIRM_YEAR, "month", size=size) for part in parts])
    sizes = sizes.filter(pl.col("size") > 0)
    pairs = sizes.filter(pl.col("month") < 12).join(sizes.filter(month=12), on=_FIRM_YEAR)
    if pairs.height < _MIN_COMPARISONS:
        return None
    growth = (pl.col("size_right") / pl.col("size")).log() / (12 / pl.col("month")).log()
    return pairs.select(growth.median()).item() < 0.5


def with_institutional_holding(merged: Merged) -> Merged:
    """Where the total was not downloaded, the sum of the kinds of institution."""
    known = headers.vendor_fields("tej")
    kinds = [k.feature for k in known if k.vendor_table == "institutions"]
    if not any(kind in merged.rows for kind in kinds):
        return merged
    held = pl.col([kind for kind in kinds if kind in merged.rows])
    total = pl.when(pl.any_horizontal(held.is_not_null())).then(pl.sum_horizontal(held))
    field = next(k for k in known if k.feature == "institutional_holding").field("tej_reports")
    return merged.filled(field, merged.rows.select(total).to_series())
