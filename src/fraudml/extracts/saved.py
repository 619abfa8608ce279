"""Writes a file's reading to a folder and reads it back, with no pickles."""

from datetime import datetime
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from fraudml.extracts.files import Reading
from fraudml.extracts.tables import SET_ASIDE, Field, FileRecord, Part


class _Contents(BaseModel):
    records: list[FileRecord]
    parts: list[tuple[str, str, datetime | None, tuple[Field, ...]]]
    descriptions: list[tuple[str, str, str]]


def save(reading: Reading, folder: Path) -> None:
    parts = [(part.table, part.file, part.stamp, part.fields) for part in reading.parts]
    contents = _Contents(records=reading.records, parts=parts, descriptions=reading.descriptions)
    (folder / "contents.json").write_text(contents.model_dump_json(), encoding="utf-8")
    audit = pl.concat([SET_ASIDE.to_frame(), *reading.audit])
    for at, rows in enumerate([audit, *(part.rows for part in reading.parts)]):
        rows.write_ipc(folder / f"{at}.arrow", compression="lz4")


def load(folder: Path) -> Reading:
    contents = _Contents.model_validate_json((folder / "contents.json").read_bytes())
    audit, *frames = (
        pl.read_ipc((folder / f"{at}.arrow").read_bytes()) for at in range(len(contents.parts) + 1)
    )
    parts = [Part(*about, rows) for about, rows in zip(contents.parts, frames, strict=True)]
    return Reading(contents.records, parts, [audit], contents.descriptions)
