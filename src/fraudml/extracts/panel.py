"""What is particular to a panel: categories become indicators."""

from dataclasses import replace

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import headers
from fraudml.extracts.merge import FIRST_ORIGIN, Merged
from fraudml.extracts.tables import TABLES, Part, set_aside
from fraudml.settings.datasets import PanelSettings

MAX_CATEGORIES = 50
"""A text column with more values than this is a name, an identifier or free text."""


def with_indicators(merged: Merged) -> Merged:
    rows, fields, audit = merged.rows, dict(merged.fields), list(merged.audit)
    for name, field in merged.fields.items():
        if rows[name].dtype != pl.String:
            if not field.is_known and rows[name].count() and rows[name].is_in([0.0, 1.0]).all():
                fields[name] = replace(field, kind="flag")
            continue
        written = rows[name]
        values = written.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
        rows = rows.drop(name)
        del fields[name]
        categories = values.drop_nulls().unique().sort()
        if len(categories) > MAX_CATEGORIES or len(categories) == values.count():
            file = rows.filter(values.is_not_null()).select(**FIRST_ORIGIN)["source_file"][0]
            reason = "text with too many different values to be a category"
            audit.append(
                set_aside(raw_table="panel", file=file, column_name=field.code, reason=reason)
            )
            continue
        for category in categories:
            feature = f"{name}_{headers.slug(category)}"
            if feature in rows or feature in merged.fields:
                feature += f"_{headers.short_hash(category)}"
            label = f"{field.code}: {written.filter(values == category).min()!s}"
            rows = rows.with_columns((values == category).cast(pl.Float64).alias(feature))
            fields[feature] = replace(
                field,
                feature=feature,
                kind="flag",
                label_en=label,
                label_zh=label,
                definition=f"1 if the panel's column {field.code} says {category}",
            )
    return Merged(rows, fields, audit)


def require_named_columns(parts: list[Part], settings: PanelSettings) -> None:
    """Refuse a setting that names a header which no panel has."""
    for setting in PanelSettings.model_fields.keys() & {*TABLES["panel"].columns, "is_fraud"}:
        header, column = getattr(settings, setting), "flag" if setting == "is_fraud" else setting
        if header and parts and not any(column in part.rows for part in parts):
            raise FraudmlError(
                f"{parts[0].file} has no column {header!r}, which `{setting}` under [panel] "
                "names. Correct the setting."
            )


def labels(panel: pl.DataFrame, cases: pl.DataFrame) -> pl.Series:
    """Whether each row is a fraud, by its flag or by a case list."""
    firm_year = pl.struct("firm_id", "fiscal_year")
    listed = cases.filter(dataset="panel").select(firm_year).to_series().implode()
    flag = pl.when("has_flag").then("flag").otherwise(False)
    return panel.select(flag | firm_year.is_in(listed)).to_series()


def with_panel_ids(cases: pl.DataFrame, panel: pl.DataFrame) -> pl.DataFrame:
    """Match cases to the panel's firms where a spreadsheet took leading zeros from either."""
    firm = pl.col("firm_id")
    bare = firm.str.strip_chars_start("0")
    firms = panel.select(firm.unique()).with_columns(bare=bare).filter(pl.col("bare").is_unique())
    matched = bare.replace_strict(firms["bare"], firms["firm_id"], default=firm)
    return cases.with_columns(
        firm_id=pl.when(dataset="panel").then(matched).otherwise(firm).cast(pl.String)
    )
