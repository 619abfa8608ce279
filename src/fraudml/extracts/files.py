"""Reads one file of the folder, with all that it holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import headers
from fraudml.extracts.archives import Member, damaged, unpack
from fraudml.extracts.delimited import decode, read_delimited
from fraudml.extracts.folder import INVENTED_MARKER, TABLE_SUFFIXES, check_size
from fraudml.extracts.grids import Grid, read_parquet, read_stata
from fraudml.extracts.layouts import recognise
from fraudml.extracts.parse import parse_grid
from fraudml.extracts.tables import FileRecord, Part
from fraudml.extracts.workbooks import read_workbook
from fraudml.settings import Settings

UNRECOGNISED = "unrecognised"
_DESCRIPTION = re.compile(r"^\ufeff?(\w+) \[(.*?)\] -[ \t]*(.*?)\s*?$", re.MULTILINE)
_LABELS_NAME = re.compile(r"(violation_main|违规信息总表)[^\[]*$|(\b|_)cases\.(csv|xlsx)$", re.I)
_UNFINISHED = {".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp"}


@dataclass
class Reading:
    """All that was found in one file."""

    records: list[FileRecord] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    audit: list[pl.DataFrame] = field(default_factory=list)
    descriptions: list[tuple[str, str, str]] = field(default_factory=list)
    """The code, label and explanation of each field in CSMAR's description files."""


def read_file(folder: Path, name: str, settings: Settings) -> Reading:
    reading, path, data = Reading(), folder / name, b""
    if path.suffix.lower() in TABLE_SUFFIXES:
        check_size(name, path.stat().st_size, settings.extracts)
        data = path.read_bytes()
    for member in unpack(Member(name, data), settings.extracts):
        for grid in _grids(member, reading, settings):
            layout = recognise(grid.header, settings) if grid.blocks else None
            if layout is None:
                reading.records.append(_unrecognised(grid))
            elif not layout.tables:
                reading.records.append(FileRecord(grid.name, layout.taken_for, note="Not needed."))
            else:
                parsed = parse_grid(grid, layout, settings.extracts)
                reading.records.append(parsed.record)
                reading.parts += parsed.parts
                reading.audit += parsed.audit
    return reading


def _grids(member: Member, reading: Reading, settings: Settings) -> Iterator[Grid]:
    def is_header(cells: Sequence[str]) -> bool:
        return recognise(cells, settings) is not None

    def skip(taken_for: str, note: str | None = None) -> None:
        reading.records.append(FileRecord(member.name, taken_for, note=note))

    if PurePath(member.name).name == INVENTED_MARKER:
        skip("mark of invented data")
    elif member.suffix in _UNFINISHED:
        skip("unfinished download", "It is read once it has its final name.")
    elif member.suffix in (".rar", ".7z", ".gz", ".tar"):
        skip(UNRECOGNISED, "Only zip archives are opened. Unpack it yourself.")
    elif member.suffix not in TABLE_SUFFIXES or "[stata]" in member.name.lower():
        skip("not a table")
    elif member.suffix == ".parquet":
        yield read_parquet(member)
    elif member.suffix == ".dta":
        yield read_stata(member)
    elif member.suffix.startswith(".xls"):
        yield from read_workbook(member, is_header)
    elif not member.data and member.suffix != ".txt":
        raise damaged(member.name, "it is empty")
    elif (text := decode(member)) is None:
        raise FraudmlError(
            f"{member.name} is not text in UTF-8, UTF-16, GB18030 or Big5, or is cut short. "
            "Save it as CSV UTF-8, or take it out of the folder."
        )
    elif _DESCRIPTION.match(text):
        reading.descriptions += _DESCRIPTION.findall(text)
        skip("CSMAR field descriptions")
    else:
        yield read_delimited(member, text, is_header)


def _unrecognised(grid: Grid) -> FileRecord:
    shown = ", ".join(repr(cell.strip()[:30]) for cell in grid.header[:6] if cell.strip())
    problem = f"No known table has the headers {shown}" if shown else "It is empty"
    note = (
        f"{problem}. A panel needs firm_id, fiscal_year and is_fraud; name other headers under "
        "[panel] or [extracts.headers]."
    )
    roles = headers.find_roles("cases", grid.header).keys()
    is_case_list = len(roles) > 1 and roles & {"dataset", "fraud_type"}
    if is_case_list or _LABELS_NAME.search(grid.name.rpartition("/")[2]):
        raise FraudmlError(
            f"{grid.name} looks like a file of labels, but cannot be read as one. {problem}. "
            "A case list needs dataset, firm_id and fiscal_year, and CSMAR's violations need "
            "Symbol, ViolationTypeID and ViolationYear. Mend it, or take it out of the folder."
        )
    return FileRecord(grid.name, UNRECOGNISED, note=note)
