"""Reads Excel workbooks.

calamine, behind fastexcel, holds about 70 bytes for each cell of a sheet while it reads. So a
large sheet is handed to it in runs of rows, each wrapped as a workbook of its own.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import IO
from xml.etree import ElementTree

import fastexcel
import polars as pl

from fraudml.extracts.archives import Member, damaged, open_zip
from fraudml.extracts.grids import HEAD_ROWS, Grid, IsHeader, as_text

RUN_BYTES = 4_000_000
_FIRST_RUN_BYTES = 1_000_000
_ROW_END = b"</row>"
_ROUNDED = r"^-?\d{1,7}\.\d{8,9}$"


def read_workbook(member: Member, is_header: IsHeader) -> Iterator[Grid]:
    """One grid for each sheet that holds anything."""
    try:
        if member.suffix == ".xls" and not member.data.startswith(b"PK"):
            names = fastexcel.read_excel(member.data).sheet_names
            sheets = {name: iter([(member.data, 0)]) for name in names}
            yield from _grids(member, sheets, member.stamp, is_header)
            return
        with open_zip(member) as archive:
            paths = _sheet_paths(archive)
            sheets = {name: _runs(archive, path) for name, path in paths.items()}
            yield from _grids(member, sheets, member.stamp or _saved_at(archive), is_header)
    except (fastexcel.FastExcelError, ElementTree.ParseError, KeyError) as error:
        raise damaged(member.name, error) from error


def _grids(
    member: Member,
    sheets: dict[str, Iterator[tuple[bytes, int]]],
    stamp: datetime | None,
    is_header: IsHeader,
) -> Iterator[Grid]:
    for sheet, runs in sheets.items():
        name = member.name if len(sheets) == 1 else f"{member.name} [{sheet}]"
        blocks = (_read_run(workbook, sheet, skipped) for workbook, skipped in runs)
        first = next(blocks)
        head = [
            (int(line), [cell or "" for cell in cells])
            for *cells, line in pl.DataFrame(map(as_text, first.head(HEAD_ROWS))).iter_rows()
            if any(cells)
        ]
        at = next((at for at, (_, cells) in enumerate(head) if is_header(cells)), None)
        if at is None:
            yield from (Grid(name, cells) for _, cells in head[:1])
            continue
        line, header = head[at]
        body = [first.filter(pl.col("source_line") > line), *blocks]
        width = max(block.width for block in body) - 1
        above = [" ".join(filter(None, cells)) for _, cells in head[:at]]
        header += [""] * (width - len(header))
        yield Grid(name, header, [_widen(block, width) for block in body], stamp, above=above)


def _widen(block: pl.DataFrame, width: int) -> pl.DataFrame:
    names = [str(at) for at in range(width)]
    blanks = (pl.lit(None, pl.String).alias(name) for name in names if name not in block)
    return block.with_columns(blanks).select(*names, "source_line")


def _read_run(workbook: bytes, name: str, skipped: int) -> pl.DataFrame:
    """A run's rows, with columns named by their position in the sheet."""
    reader = fastexcel.read_excel(workbook)
    sheet = reader.load_sheet(
        name,
        header_row=None,
        skip_rows=None if skipped else 0,
        schema_sample_rows=None,
        dtypes=None if skipped else "string",
    )
    if not sheet.width:
        return pl.DataFrame(schema={"source_line": pl.Int32})
    positions = [column.absolute_index for column in sheet.selected_columns]
    cells = sheet.to_polars()
    del sheet
    # fastexcel keeps nine decimals of a number in a column that also holds text.
    rounded = [c.name for c in cells if c.dtype == pl.String and c.str.contains(_ROUNDED).any()]
    if rounded:
        exact = reader.load_sheet(
            name, header_row=None, skip_rows=None if skipped else 0, dtypes="float"
        ).to_polars()
        cells = cells.with_columns(
            pl.when(pl.col(column).str.contains(r"^-?(0|\d+\.\d+)$"))
            .then(as_text(exact[column]).fill_null(cells[column]))
            .otherwise(column)
            .alias(column)
            for column in rounded
        )
    cells.columns = [str(position) for position in positions]
    lines = pl.int_range(pl.len(), dtype=pl.Int32) + (skipped + 1)
    return _widen(cells.with_columns(source_line=lines), positions[-1] + 1)


def _runs(archive: zipfile.ZipFile, path: str) -> Iterator[tuple[bytes, int]]:
    """Workbooks that each hold a run of a sheet's rows, and how many rows lie above the run."""
    shell = io.BytesIO()
    with zipfile.ZipFile(shell, "w") as parts:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")) and "worksheets/" not in name and name != path:
                parts.writestr(name, archive.read(name))
    with archive.open(path) as sheet:
        # Every run has the workbook's shared strings parsed again, so it should dwarf them.
        for xml, skipped in _cut(sheet, max(RUN_BYTES, 8 * shell.tell())):
            workbook = io.BytesIO(shell.getvalue())
            with zipfile.ZipFile(workbook, "a") as parts:
                parts.writestr(path, xml)
            yield workbook.getvalue(), skipped


def _cut(sheet: IO[bytes], run_bytes: int) -> Iterator[tuple[bytes, int]]:
    xml = sheet.read(_FIRST_RUN_BYTES)
    opening, tag, xml = xml.partition(b"<sheetData>")
    # Rows without numbers, or under a namespace prefix, cannot be placed once cut apart.
    if not tag or not re.match(rb'\s*<row r="', xml):
        yield opening + tag + xml + sheet.read(), 0
        return
    is_first = True
    for more in chain(iter(lambda: sheet.read(run_bytes), b""), [b""]):
        end = xml.rfind(_ROW_END)
        cut = end + len(_ROW_END) if more else len(xml)
        if more and (end < 0 or (is_first and xml.count(_ROW_END) < HEAD_ROWS)):
            xml += more
            continue
        run, xml = xml[:cut], xml[cut:] + more
        closing = b"</sheetData></worksheet>" if more else b""
        value = re.search(rb"<(v|is)>", run)
        if is_first or value:
            skipped = 0 if is_first or not value else _row_number(run, value.start()) - 1
            yield b"".join((opening, tag, run, closing)), skipped
        is_first = False


def _row_number(xml: bytes, offset: int) -> int:
    start = xml.rindex(b'<row r="', 0, offset) + len(b'<row r="')
    return int(xml[start : xml.index(b'"', start)])


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {
        link.get("Id"): link.attrib["Target"].removeprefix("/").removeprefix("xl/")
        for link in links
        if link.attrib["Type"].endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: f"xl/{targets[link]}"
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id") and link in targets
    }


def _saved_at(archive: zipfile.ZipFile) -> datetime | None:
    if "docProps/core.xml" not in archive.namelist():
        return None
    stamps = re.findall(rb">(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)", archive.read("docProps/core.xml"))
    return datetime.fromisoformat(max(stamps).decode()) if stamps else None
