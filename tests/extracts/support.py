"""Small folders of extracts, written as users would have them."""

import io
import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import xlsxwriter

from fraudml.extracts.store import prepare
from fraudml.home import Home
from fraudml.settings import Settings

PANEL = "firm_id,fiscal_year,is_fraud,size\n001,2020,0,1.5\n002,2020,1,2.5\n"
BALANCE = "Stkcd,Accper,Typrep,A001000000\n000001,2020-12-31,A,100\n"
VIOLATIONS = "ViolationID,Symbol,DeclareDate,ViolationTypeID,ViolationYear,Activity,IsViolated\n"
CASES = "dataset,firm_id,fiscal_year,fraud_type,revealed_on\n"


def quick(**sections):
    """Settings that do not wait for the folder to be still."""
    extracts = {"settle_seconds": 0} | sections.pop("extracts", {})
    return Settings.model_validate({"extracts": extracts, **sections})


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(folder, files, **sections):
    return read_folder(write(folder, files), quick(**sections))


def zipped(members, stamp=(2024, 1, 1, 0, 0, 0)):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name, stamp), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def workbook(*sheets, saved=datetime(2024, 1, 1)):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"created": saved})
        for rows in sheets:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return data.getvalue()


def set_aside(tables, *columns):
    """The rows and cells that were left out, without the notes on whole columns."""
    return tables["set_aside"].drop_nulls("line").select(columns or ("line", "reason")).rows()


def read_folder(folder, settings):
    """The raw tables that dbt would be given, read with an empty cache."""
    with TemporaryDirectory() as scratch:
        tables = prepare(Home(Path(scratch)), folder, settings)
        return {file.stem: pl.read_parquet(file.read_bytes()) for file in tables.iterdir()}
