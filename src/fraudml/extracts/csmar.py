"""What is particular to CSMAR: shareholder lists, unknown tables and the violations' columns."""

from dataclasses import replace

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import headers
from fraudml.extracts.merge import FIRST_ORIGIN
from fraudml.extracts.tables import METADATA, Part, set_aside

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


def with_descriptions(
    parts: list[Part], described: dict[str, tuple[str, str]]
) -> tuple[list[Part], list[pl.DataFrame]]:
    """Label fields from the description files, which may show an unknown one to be a code."""
    labelled, audit = [], []
    for part in parts:
        fields, rows = [], part.rows
        for field in part.fields:
            label, text = described.get(field.code.lower(), ("", ""))
            label = field.label_zh or label
            if label and not field.is_known and headers.is_metadata(label):
                rows = rows.drop(field.feature)
                where = {"raw_table": part.table, "file": part.file, "column_name": field.code}
                audit.append(set_aside(None, reason=METADATA, **where))
            else:
                fields.append(replace(field, label_zh=label, definition=field.definition or text))
        labelled.append(replace(part, fields=tuple(fields), rows=rows))
    return labelled, audit


def one_row_a_period(parts: list[Part]) -> tuple[list[Part], list[pl.DataFrame]]:
    """Leave out unknown tables that list people or deals: no one row speaks for the firm."""
    kept, audit = [], []
    for part in parts:
        is_unknown = part.fields and not any(field.is_known for field in part.fields)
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
