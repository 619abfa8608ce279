"""What is particular to CSMAR: shareholder lists, unknown tables and the violations' columns."""

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import headers
from fraudml.extracts.merge import FIRST_ORIGIN
from fraudml.extracts.tables import Part, set_aside

_PERIOD = ("firm_id", "period_end")


def require_label_columns(parts: list[Part]) -> None:
    """Refuse violations that could give no label, since every firm would then look clean."""
    needs = {"ViolationYear": ("year_cell",), "ViolationTypeID": ("type_cell", "type_names")}
    for header, columns in needs.items():
        if parts and not any(column in part.rows for part in parts for column in columns):
            raise FraudmlError(
                f"{parts[0].file} has no column {header}, so its violations cannot become labels. "
                "Download STK_Violation_Main again with that field."
            )


def one_row_a_period(parts: list[Part]) -> tuple[list[Part], list[pl.DataFrame]]:
    """Leave out unknown tables that list people or deals: no one row speaks for the firm."""
    kept, audit = [], []
    for part in parts:
        is_unknown = part.fields and not any(field.label_en for field in part.fields)
        distinct = part.rows.drop("source_line").unique() if is_unknown else None
        if distinct is not None and distinct.select(_PERIOD).is_duplicated().sum() * 2 > len(
            distinct
        ):
            reason = "an unknown table with several rows for a firm and period"
            audit.append(set_aside(part.rows, raw_table=part.table, file=part.file, reason=reason))
        else:
            kept.append(part)
    return kept, audit


def concentration(holders: pl.DataFrame, governance: list[Part]) -> list[Part]:
    """The largest and the top ten stakes from shareholder lists, where no table gives them."""
    if holders.is_empty():
        return []
    stake, rank = pl.col("holder_stake"), pl.col("holder_rank")
    holders = holders.with_columns(**FIRST_ORIGIN)
    top = holders.filter(rank <= 10, stake.is_not_null()).group_by(_PERIOD, maintain_order=True)
    measures = {
        "largest_holding": stake.filter(rank == 1).first(),
        "top_ten_holding": pl.when(pl.len() == 10).then(stake.sum()),
    }
    parts = []
    for feature, measure in measures.items():
        rows = top.agg(measure.alias(feature), pl.first("source_file", "source_line"))
        for part in governance:
            if feature in part.rows:
                rows = rows.join(part.rows.drop_nulls(feature), on=_PERIOD, how="anti")
        known = next(k for k in headers.vendor_fields("csmar") if k.feature == feature)
        fields = (known.field("csmar_governance"),)
        parts += [
            Part("csmar_governance", str(file), None, fields, found.drop("source_file"))
            for (file,), found in rows.drop_nulls(feature).group_by("source_file")
        ]
    return sorted(parts, key=lambda part: part.file)
