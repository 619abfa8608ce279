"""Lists the files of an extracts folder, once nothing is writing to them."""

import os
import time
from pathlib import Path, PurePath
from typing import NamedTuple

from fraudml.errors import FraudmlError
from fraudml.settings.datasets import ExtractsSettings

INVENTED_MARKER = "INVENTED.txt"
TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet", ".dta", ".zip"}
)
_PATIENCE_SECONDS = 5
_WAREHOUSE_FILES = ("fraudml.", "extracts_folder.")


class FileState(NamedTuple):
    size: int
    changed: float


def is_clutter(name: str) -> bool:
    """Whether a path is one that systems and editors leave beside the user's files."""
    return any(
        part.startswith((".", "~$")) or part.lower() in {"__macosx", "thumbs.db", "desktop.ini"}
        for part in PurePath(name).parts
    )


def check_size(name: str, size: int, settings: ExtractsSettings) -> None:
    if size > settings.max_file_gb * 1e9:
        raise FraudmlError(
            f"{name} holds {size / 1e9:.3g} GB, over the limit of {settings.max_file_gb:g} GB. "
            "Download it in parts, or raise `max_file_gb` under [extracts]."
        )


def state_of(path: Path) -> FileState:
    stat = path.stat()
    return FileState(stat.st_size, max(stat.st_mtime, stat.st_ctime))


def snapshot(folder: Path) -> dict[str, FileState]:
    """Each file's state, by its path within the folder."""
    states, visited = {}, set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        # A warehouse inside the folder holds outputs, and a link may lead back to a parent.
        if here.resolve() in visited or (here != folder and _is_warehouse(here)):
            folders.clear()
            continue
        visited.add(here.resolve())
        if here == folder and _is_warehouse(here):
            folders[:] = set(folders) - {"cache", "models", "reports"}
            names = [name for name in names if not name.startswith(_WAREHOUSE_FILES)]
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for path in (here / name for name in names if not is_clutter(name)):
            if path.is_file():
                states[path.relative_to(folder).as_posix()] = state_of(path)
    return dict(sorted(states.items()))


def _is_warehouse(folder: Path) -> bool:
    marks = ("fraudml.duckdb", "fraudml.toml", ".lock", "cache/extracts")
    return any((folder / mark).exists() for mark in marks)


def settled_files(folder: Path, settings: ExtractsSettings) -> dict[str, FileState]:
    """The folder's files, after waiting a little for any that are being written."""
    if not folder.is_dir():
        problem = "is a file, not a folder" if folder.exists() else "does not exist"
        raise FraudmlError(f"{folder} {problem}. Name the folder that holds your downloads.")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    files = snapshot(folder)
    if not files:
        raise FraudmlError(
            f"{folder} is empty. Put CSMAR, TEJ or TipDM downloads or a firm-year panel in it, "
            "or try `fraudml demo`."
        )
    while True:
        age = time.time() - max((state.changed for state in files.values()), default=0)
        if age >= settings.settle_seconds:
            return files
        time.sleep(settings.settle_seconds - max(age, 0))
        if time.monotonic() > deadline:
            require_unchanged(folder, files)
        earlier, files = files, snapshot(folder)
        if files == earlier:
            return files


def require_unchanged(folder: Path, files: dict[str, FileState]) -> None:
    changed = sorted(name for name, _ in snapshot(folder).items() ^ files.items())
    if changed:
        raise FraudmlError(
            f"{changed[0]} in {folder} is still being written. Run again once the copy has ended."
        )
