"""Keeps the raw tables on disk for dbt, and each parsed file so that it is parsed once."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from fraudml.extracts.fingerprint import Fingerprint, digest, fingerprint
from fraudml.extracts.folder import state_of
from fraudml.home import Home
from fraudml.settings import Settings

_MART_ONLY = {"lag", "coverage", "label_delay_years"}


def prepare(home: Home, folder: Path, settings: Settings) -> Path:
    """The cache folder that holds `<table>.parquet` for the extracts as they now are.

    A caller that comes while another is reading waits, and then finds the work done.
    """
    inputs = fingerprint(folder, settings)
    cache = home.cache / "extracts"
    tables = cache / inputs.digest[:32]
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(home.cache / "extracts.lock"):
        if not tables.is_dir():
            _build(tables, folder, inputs, settings)
    return tables


def _build(tables: Path, folder: Path, inputs: Fingerprint, settings: Settings) -> None:
    # polars is imported only when there is something to read.
    from fraudml.extracts import read, saved
    from fraudml.extracts.files import Reading, read_file

    how = settings.model_dump_json(include={"extracts", "panel"}, exclude={"panel": _MART_ONLY})
    entries = {
        name: tables.parent / digest(name, sha256, how)[:32]
        for name, sha256 in inputs.files.items()
    }

    def read_once(name: str) -> Reading:
        if entries[name].is_dir():
            return saved.load(entries[name])
        reading = read_file(folder, name, settings)
        # A file that changed since it was hashed must not be kept under that hash.
        if state_of(folder / name) == inputs.states[name]:
            with _whole_or_absent(entries[name]) as pending:
                saved.save(reading, pending)
        return reading

    readings = read.read_files(folder, inputs, read_once)
    read.require_reports(folder, readings)
    with _whole_or_absent(tables) as pending:
        for name, rows in read.raw_tables(readings, inputs, settings):
            rows.write_parquet(pending / f"{name}.parquet", compression="lz4", statistics=False)
    for stale in set(tables.parent.iterdir()) - {tables, *entries.values()}:
        # Renamed first, so that a kill midway leaves nothing that looks whole.
        doomed = stale if stale.suffix else stale.rename(stale.with_suffix(".stale"))
        shutil.rmtree(doomed, ignore_errors=True)


@contextmanager
def _whole_or_absent(folder: Path) -> Iterator[Path]:
    pending = folder.with_suffix(".pending")
    shutil.rmtree(pending, ignore_errors=True)
    pending.mkdir()
    yield pending
    pending.rename(folder)
