"""The containers that vendors deliver: zips of CSV files or workbooks."""

import io
import shutil
from datetime import datetime
from pathlib import Path
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts.folder import INVENTED_MARKER
from fraudml.notices import INVENTED_DATA

FileFormat = Literal["csv", "xlsx"]

VENDORS = ("csmar", "esg", "tej")
SHEET = "xl/worksheets/sheet1.xml"


def prepare(folder: Path) -> None:
    """Mark the folder as invented, and clear out an earlier market. Real data is never touched."""
    if folder.exists() and not (folder / INVENTED_MARKER).exists() and any(folder.glob("[!.]*")):
        raise FraudmlError(
            f"{folder} holds other files, and invented data never mixes with real data. "
            "Choose an empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    notice = "".join(f"{line}\n" for line in INVENTED_DATA.values())
    (folder / INVENTED_MARKER).write_text(notice, encoding="utf-8")
    for vendor in VENDORS:
        if (folder / vendor).exists():
            shutil.rmtree(folder / vendor)


def new_zip(target: Path | IO[bytes]) -> ZipFile:
    return ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1)


def member(archive: ZipFile, name: str) -> IO[bytes]:
    """Opened by name it has a fixed time, so that the same market gives the same bytes."""
    return archive.open(name, "w", force_zip64=True)


def write_csv(rows: pl.DataFrame, stream: IO[bytes]) -> None:
    rows.write_csv(stream, include_bom=True, quote_style="always")


def write_xlsx(rows: pl.DataFrame, labels: list[str], stream: IO[bytes]) -> None:
    """A workbook under CSMAR's three header rows: codes, labels and units."""
    import xlsxwriter

    empty = io.BytesIO()
    with xlsxwriter.Workbook(empty) as workbook:
        workbook.set_properties({"created": datetime(2024, 1, 1)})
        sheet = workbook.add_worksheet()
        for number, header in enumerate([rows.columns, labels, ["没有单位"] * rows.width]):
            sheet.write_row(number, 0, header)
    # xlsxwriter takes minutes over tens of millions of cells, so polars formats the data rows.
    filled = io.BytesIO()
    with ZipFile(empty) as source, new_zip(filled) as target:
        for name in source.namelist():
            head, end, tail = source.read(name).partition(b"</sheetData>")
            with member(target, name) as part:
                part.write(head)
                if name == SHEET:
                    for chunk in rows.with_row_index("row", offset=4).iter_slices(20_000):
                        part.write(_sheet_rows(chunk))
                part.write(end + tail)
    stream.write(filled.getbuffer())


def _sheet_rows(chunk: pl.DataFrame) -> bytes:
    from xlsxwriter.utility import xl_col_to_name

    cells = []
    for position, (name, dtype) in enumerate(chunk.drop("row").schema.items()):
        start = f'<c r="{xl_col_to_name(position)}{{}}"'
        if dtype.is_numeric():
            cells.append(pl.format(start + "><v>{}</v></c>", "row", pl.col(name)))
        else:
            text = pl.col(name).cast(pl.String).str.replace_many({"&": "&amp;", "<": "&lt;"})
            cells.append(pl.format(start + ' t="inlineStr"><is><t>{}</t></is></c>', "row", text))
    row = pl.format('<row r="{}">{}</row>', "row", pl.concat_str(cells, ignore_nulls=True))
    return chunk.select(row.str.join()).item().encode()
