"""Turns an extracts folder into the raw tables."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path, PurePath

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import csmar, panel, tej
from fraudml.extracts.files import UNRECOGNISED, Reading
from fraudml.extracts.fingerprint import Fingerprint, mart_settings
from fraudml.extracts.folder import INVENTED_MARKER, require_unchanged
from fraudml.extracts.leaks import refuse_copies_of_label
from fraudml.extracts.merge import Merged, merge
from fraudml.extracts.tables import (
    BOOL,
    INT,
    NUMBER,
    REPORT_TABLES,
    SET_ASIDE,
    TABLES,
    TEXT,
    Field,
    FileRecord,
    Part,
)
from fraudml.settings import Settings

_MAX_THREADS = 4
"""Each thread holds a file in memory."""
_DATASET = (
    pl.col("raw_table")
    .replace_strict(
        {name: table.dataset for name, table in TABLES.items()}, default=None, return_dtype=TEXT
    )
    .alias("dataset")
)


def read_files(
    folder: Path, inputs: Fingerprint, read: Callable[[str], Reading]
) -> dict[str, Reading]:
    """Each file's reading. The largest start first, so that the threads end together."""
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        by_size = sorted(inputs.files, key=lambda name: -inputs.states[name].size)
        pending = {name: pool.submit(read, name) for name in by_size}
        try:
            return {name: pending[name].result() for name in inputs.files}
        finally:
            pool.shutdown(cancel_futures=True)
            require_unchanged(folder, inputs.states)


def require_reports(folder: Path, readings: dict[str, Reading]) -> None:
    """Refuse a folder from which no firm-year can be made, saying what each file was."""
    parts = [part for reading in readings.values() for part in reading.parts]
    if any(part.table in REPORT_TABLES and part.rows.height for part in parts):
        return
    found = [
        f"\n  {record.file}: {_outcome(record, reading)}"
        for reading in readings.values()
        for record in reading.records
    ]
    raise FraudmlError(
        f"{folder} holds no financial reports. Add CSMAR, TEJ or TipDM statements, or a "
        f"firm-year panel. Found:{''.join(found[:10])}{' ...' * (len(found) > 10)}"
    )


def _outcome(record: FileRecord, reading: Reading) -> str:
    if record.taken_for == UNRECOGNISED:
        return f"{UNRECOGNISED}. {record.note}"
    if record.raw_table not in REPORT_TABLES:
        return record.taken_for
    lost = pl.concat([SET_ASIDE.to_frame(), *reading.audit]).drop_nulls("line")
    why = "".join(
        f" (line {row['line']}: {row['reason']} in {row['value']!r})"
        for row in lost.head(1).iter_rows(named=True)
    )
    return f"{record.taken_for}, with no usable rows{why}"


def raw_tables(
    readings: dict[str, Reading], inputs: Fingerprint, settings: Settings
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The raw tables, one at a time. The readings give up their parts, to free the memory."""
    audit = [entry for reading in readings.values() for entry in reading.audit]
    descriptions = sorted(entry for reading in readings.values() for entry in reading.descriptions)
    described = {code.lower(): (label, text) for code, label, text in descriptions}
    fields: list[Field] = []
    earlier: dict[str, Merged] = {}
    # Shareholders are summed into governance, and cases are matched to the panel's firms.
    for name in sorted(TABLES, key=lambda name: name != "csmar_holders"):
        parts = _take_parts(readings, name)
        if name.startswith("csmar"):
            parts, dropped = csmar.with_descriptions(parts, described)
            audit += dropped
        merged = _merge(name, parts, earlier, settings)
        audit += merged.audit
        fields += merged.fields.values()
        if name in ("csmar_holders", "panel"):
            earlier[name] = merged
        yield name, merged.rows.select(pl.exclude("occurrence", "origins"), "origins")
    set_aside = pl.concat([SET_ASIDE.to_frame(), *audit]).sort(pl.all(), nulls_last=False)
    yield "set_aside", set_aside.select(_DATASET, pl.all())
    yield "fields", _fields(fields)
    yield "files", _files(readings, inputs, set_aside)
    yield (
        "settings",
        pl.DataFrame(
            {
                "settings": [mart_settings(settings)],
                "is_invented": [_is_invented(readings)],
                "fingerprint": [inputs.digest],
            }
        ),
    )


def _take_parts(readings: dict[str, Reading], table: str) -> list[Part]:
    parts = []
    for reading in readings.values():
        parts += [part for part in reading.parts if part.table == table]
        reading.parts = [part for part in reading.parts if part.table != table]
    return parts


def _merge(name: str, parts: list[Part], earlier: dict[str, Merged], settings: Settings) -> Merged:
    audit: list[pl.DataFrame] = []
    if name == "tej_reports":
        parts, audit = tej.to_year_to_date(parts, settings)
    elif name == "csmar_governance":
        parts, audit = csmar.one_row_a_period(parts)
        parts += csmar.concentration(earlier["csmar_holders"].rows, parts)
    elif name == "csmar_violations":
        csmar.require_label_columns(parts)
    elif name == "panel":
        panel.require_named_columns(parts, settings.panel)
    elif name == "cases":
        firms = earlier["panel"].rows
        parts = [replace(part, rows=panel.with_panel_ids(part.rows, firms)) for part in parts]
    merged = merge(name, parts, settings.extracts.prefer)
    merged = replace(merged, audit=[*audit, *merged.audit])
    if "has_flag" in merged.rows:
        merged = replace(merged, rows=merged.rows.with_columns(pl.col("has_flag").fill_null(False)))
    if name == "tej_reports":
        merged = tej.with_institutional_holding(merged)
    elif name == "tipdm_reports":
        refuse_copies_of_label(merged, merged.rows["flag"])
    elif name == "panel":
        merged = panel.with_indicators(merged)
    elif name == "cases":
        refuse_copies_of_label(earlier["panel"], panel.labels(earlier["panel"].rows, merged.rows))
    return merged


def _fields(fields: list[Field]) -> pl.DataFrame:
    rows = [
        replace(
            field,
            label_en=field.label_en or _code_and_label(field),
            label_zh=field.label_zh or field.code,
            definition=field.definition or f"{field.code} in the {TABLES[field.raw_table].title}",
        )
        for field in sorted(fields, key=lambda field: (field.raw_table, field.feature))
    ]
    schema = dict.fromkeys(Field.__annotations__, TEXT) | {"scale": NUMBER, "is_derived": BOOL}
    return pl.DataFrame(list(map(asdict, rows)), schema).select(_DATASET, pl.all())


def _code_and_label(field: Field) -> str:
    """For a field with no English name, since a bare code tells a reader nothing."""
    is_described = field.label_zh not in ("", field.code)
    return f"{field.code} ({field.label_zh})" if is_described else field.code


def _files(
    readings: dict[str, Reading], inputs: Fingerprint, set_aside: pl.DataFrame
) -> pl.DataFrame:
    records = pl.DataFrame(
        [
            asdict(record) | {"sha256": inputs.files[name]}
            for name, reading in readings.items()
            for record in reading.records
        ],
        dict.fromkeys([*FileRecord.__annotations__, "sha256"], TEXT) | {"rows_read": INT},
    )
    rows = set_aside.filter(pl.col("column_name").is_null(), pl.col("line").is_not_null())
    counts = rows.group_by("file").agg(rows_set_aside=pl.col("line").n_unique().cast(INT))
    lost = pl.col("rows_set_aside").fill_null(0)
    return records.join(counts, on="file", how="left", maintain_order="left").select(
        *("file", "sha256", _DATASET, "raw_table", "taken_for", "rows_read"),
        (pl.col("rows_read") - lost).alias("rows_used"),
        lost,
        "note",
    )


def _is_invented(readings: dict[str, Reading]) -> bool:
    files = [(PurePath(r.file), r) for reading in readings.values() for r in reading.records]
    invented = [path.parent for path, _ in files if path.name == INVENTED_MARKER]
    for path, record in files:
        if invented and record.raw_table and not any(map(path.is_relative_to, invented)):
            raise FraudmlError(
                f"{invented[0]} holds invented data, which must not mix with {path}. "
                "Move one of them out of the folder."
            )
    return bool(invented)
