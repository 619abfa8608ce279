"""Turns one recognised grid into typed rows, accounting for each that it leaves out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import cells, esg, tej
from fraudml.extracts.columns import Columns
from fraudml.extracts.delimited import is_note
from fraudml.extracts.grids import Grid, as_text, stack
from fraudml.extracts.layouts import Layout
from fraudml.extracts.measures import read_measures
from fraudml.extracts.tables import LABEL_TABLES, METADATA, TABLES, TEXT, FileRecord, Part
from fraudml.settings import DATASETS
from fraudml.settings.datasets import ExtractsSettings

_KEYS = ("dataset", "firm_id", "period_end", "fiscal_year", "report_type", "holder_rank")
_NO_UNIT = "没有单位"
_LABEL_ROWS = 3
_KEY_VALUE = re.compile(rf"\d|^({'|'.join(DATASETS)})$", re.IGNORECASE)
_ROW = pl.col("row")


@dataclass(frozen=True)
class Parsed:
    record: FileRecord
    parts: list[Part]
    audit: list[pl.DataFrame]


def parse_grid(grid: Grid, layout: Layout, settings: ExtractsSettings) -> Parsed:
    table = layout.tables[0]
    rows, captions = _data_rows(grid, layout)
    labels = next((row for row in captions if _NO_UNIT not in row.values()), {})
    units = next((row for row in captions if row is not labels), {})
    rows_read = rows.height + len(grid.broken)
    if table == "esg_scores":
        grid, layout, rows = esg.lengthen(grid, layout, rows)
    columns = Columns(grid, layout, rows, settings)
    _account_for_broken_rows(columns)
    typed = _read_keys(columns)
    wanted = {name for t in layout.tables for name in (*TABLES[t].key, *TABLES[t].columns)}
    roles = [role for role in layout.roles if role in wanted and role not in typed]
    measures = read_measures(columns, labels, units)
    typed = typed.hstack([*map(columns.fixed, roles), *measures.values()])
    _note_unused_columns(columns, used={*wanted, *_KEYS, "basis"})
    typed = _complete(typed, columns)
    parts = []
    for name in layout.tables:
        fields = tuple(field for field in measures if field.raw_table == name)
        own = _own_rows(typed, name, [field.feature for field in fields], columns)
        parts.append(Part(name, grid.name, grid.stamp, fields, own))
    is_usual = any(_NO_UNIT in row.values() for row in captions)
    around = [*grid.above, *(" ".join(list(row.values())[:3]) for row in captions if not is_usual)]
    note = f"Taken as part of the header: {' / '.join(around)[:200]}" if around else None
    record = FileRecord(grid.name, layout.taken_for, table, rows_read, note)
    return Parsed(record, parts, columns.audit)


def _data_rows(grid: Grid, layout: Layout) -> tuple[pl.DataFrame, list[dict[int, str]]]:
    """The rows that hold anything, and apart from them the labels and units under the header."""
    first, *rest = map(_without_blanks, grid.blocks)
    keys = [at for role in _KEYS for at in layout.roles.get(role, [])]
    captions = []
    for row in first.drop("source_line").head(_LABEL_ROWS).iter_rows():
        words = {at: str(cell).strip() for at, cell in enumerate(row) if cell not in (None, "")}
        has_number = any(re.match(r"[-(]?\d", word) for word in words.values())
        if has_number or any(_KEY_VALUE.search(words.get(at, "")) for at in keys):
            break
        captions.append(words)
    return stack([first.slice(len(captions)), *rest]), captions


def _without_blanks(block: pl.DataFrame) -> pl.DataFrame:
    """Drop the empty rows. Most rows show in their first cell that they are not."""
    suspects = block.filter(_is_blank(pl.first()))
    if suspects.is_empty():
        return block
    blank = suspects.filter(pl.all_horizontal(_is_blank(pl.exclude("source_line"))))
    return block.filter(~pl.col("source_line").is_in(blank["source_line"].implode()))


def _is_blank(cell: pl.Expr) -> pl.Expr:
    return cell.cast(TEXT).fill_null("").str.strip_chars() == ""


def _account_for_broken_rows(columns: Columns) -> None:
    grid = columns.grid
    if not grid.broken:
        return
    damage = [row for row in grid.broken if not is_note(row.text)]
    if damage and (columns.layout.tables[0] in LABEL_TABLES or len(damage) > columns.rows.height):
        raise FraudmlError(
            f"{grid.name}, line {damage[0].source_line} does not divide into the header's "
            f"{len(grid.header)} columns: {damage[0].text[:80]!r}. Look for a stray quote or "
            "separator there, or download the file again."
        )
    broken = pl.DataFrame(grid.broken)
    is_damage = pl.col("source_line").is_in([row.source_line for row in damage])
    text = pl.col("text").str.head(200)
    columns.note(broken.filter(~is_damage), "not a data row", value=text)
    columns.note(
        broken.filter(is_damage), "a broken quote or the wrong number of cells", value=text
    )


def _read_keys(columns: Columns) -> pl.DataFrame:
    """The key columns. Rows without a usable key leave `columns.rows`."""
    layout, table = columns.layout, TABLES[columns.layout.tables[0]]
    roles = [role for role in _KEYS if role in layout.roles]
    roles = [role for role in roles if role in table.key or table.name == "tej_reports"]
    for role in {"dataset", "firm_id"}.intersection(table.key).difference(roles):
        raise FraudmlError(
            f"{columns.grid.name}, read as {table.title}, has no column for "
            f"{'the stock code (Symbol)' if role == 'firm_id' else '`dataset`'}. Add it."
        )
    if "report_type" in layout.roles and "report_type" not in roles:
        roles.append("report_type")
    keys = pl.DataFrame([columns.fixed(role, is_key=True) for role in roles])
    if table.name == "cases":
        keys = _with_firms_by_dataset(keys)
    keep = pl.repeat(True, keys.height, eager=True)
    for lacking, reason in _faults(columns, keys):
        if (lacking & keep).any():
            columns.note(_with_text(columns.rows.filter(lacking & keep)), reason, value=_ROW)
            keep &= ~lacking
    keys = keys.with_columns(columns.rows["source_line"])
    if not keep.all():
        columns.rows, keys = columns.rows.filter(keep), keys.filter(keep)
    return keys


def _faults(columns: Columns, keys: pl.DataFrame) -> Iterator[tuple[pl.Series, str]]:
    """Rows to leave out, and why. In a labels file, a row that cannot be read stops the build."""
    table = TABLES[columns.layout.tables[0]]
    lacking = keys.select(pl.any_horizontal(pl.all().is_null())).to_series()
    remarks = lacking.clone()
    if len(suspects := lacking.arg_true()):
        remarks.scatter(suspects, _is_remark(columns.rows[suspects]))
    if table.name in LABEL_TABLES:
        remarks &= keys.select(pl.all_horizontal(pl.all().is_null())).to_series()
    yield remarks, "not a data row"
    for role in keys.columns:
        at, is_null = columns.layout.roles[role][0], keys[role].is_null() & ~remarks
        if table.name in LABEL_TABLES:
            is_blank = cells.clean(columns.rows[str(at)]).is_null() & (role == "fiscal_year")
            for position in (is_null & ~is_blank).arg_true().head(1):
                if role == "dataset":
                    raise columns.refuse(at, position, f"is none of {', '.join(DATASETS)}.")
                raise columns.unreadable(at, position, role)
        what = {"firm_id": "firm's code", "fiscal_year": "year", "period_end": "date"}
        yield is_null, f"no {what.get(role, role.replace('_', ' '))}"
    if "basis" in columns.layout.roles:
        basis = columns.fixed("basis")
        yield (basis != "1").fill_null(False), "not on the consolidated, year-end basis"
    if "report_type" in keys and "report_type" not in table.key:
        yield (keys["report_type"] == "B").fill_null(False), "the parent company's row"


def _with_text(rows: pl.DataFrame) -> pl.DataFrame:
    text = pl.DataFrame(map(as_text, rows.drop("source_line")[:, :8]))
    joined = text.select(row=pl.concat_str(pl.all(), separator=" | ", ignore_nulls=True))
    return joined.with_columns(_ROW.str.head(200), rows["source_line"])


def _is_remark(rows: pl.DataFrame) -> pl.Series:
    """Rows such as a source line, a total or a repeated header."""
    text = _with_text(rows)["row"]
    is_total = text.str.contains(r"(?i)^(total|sum|合计|总计|合計|總計)\b")
    return is_total | ~text.str.contains(r"(^|\| )\s*\d")


def _with_firms_by_dataset(keys: pl.DataFrame) -> pl.DataFrame:
    dataset = pl.col("dataset")
    firms = (
        pl.when(dataset == name).then(cells.convert(keys["firm_id"], cells.firm_id(name), TEXT))
        for name in DATASETS
    )
    return keys.with_columns(
        pl.when(dataset.is_in(DATASETS)).then(dataset), firm_id=pl.coalesce(firms)
    )


def _note_unused_columns(columns: Columns, used: set[str]) -> None:
    layout = columns.layout
    read = {at for role, found in layout.roles.items() if role in used for at in found}
    for at, header in enumerate(columns.grid.header):
        if at in read or at in layout.measures:
            continue
        if header.strip():
            columns.note(None, METADATA, column_name=header.strip())
        elif cells.clean(columns.rows[str(at)]).count():
            columns.note(None, "no header", column_name=f"column {at + 1}")


def _complete(typed: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Add the columns that a table has but the file only implies."""
    table = TABLES[columns.layout.tables[0]]
    if table.dataset == "tej":
        return tej.complete(typed, columns.rows[str(columns.layout.roles["firm_id"][0])])
    if "has_flag" in table.columns:
        return typed.with_columns(has_flag=pl.lit(True if "flag" in typed else None, pl.Boolean))
    if table.name == "csmar_violations":
        content = pl.concat_str(pl.exclude("source_line").cast(TEXT).fill_null(""), separator=":")
        given = pl.col("case_id") if "case_id" in typed else pl.lit(None, TEXT)
        typed = typed.with_columns(case_id=given.fill_null(content), content=content)
        # Should one id have several different rows in a file, each stands on its own.
        occurrence = pl.col("content").rank("dense").over("case_id", "firm_id").cast(pl.Int32)
        return typed.with_columns(occurrence=occurrence)
    if "report_type" not in typed:
        return typed.with_columns(report_type=pl.lit("A"))
    return typed


def _own_rows(
    typed: pl.DataFrame, name: str, features: list[str], columns: Columns
) -> pl.DataFrame:
    table = TABLES[name]
    absent = (pl.lit(None, TEXT).alias(column) for column in table.key if column not in typed)
    values = list(dict.fromkeys(c for c in (*table.columns, *features) if c in typed))
    rows = typed.with_columns(absent)
    if name != columns.layout.tables[0]:
        # A merged download has rows for every period of its main table.
        facts = [column for column in values if column != "firm_name"] or ["firm_id"]
        rows = rows.filter(pl.any_horizontal(pl.col(facts).is_not_null()))
        rows = rows.unique([*table.key, *values], keep="first", maintain_order=True)
    return rows.select(*table.key, *values, "source_line")
