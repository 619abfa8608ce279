"""One writer at a time: other fraudml commands, plain dbt and DuckDB clients alike."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse.reading import FileInUseError, cannot_open

# A process loses its lock on a file when it closes any handle on it, as copying or hashing the
# file does. So the lock is held by a process that does nothing else and ends when its parent does.
# Opening for writing first folds in the log that a crashed client left.
_KEEPER = """
import contextlib, os, sys, duckdb
path = sys.argv[1]
if os.path.exists(path + ".wal"):
    with contextlib.suppress(duckdb.Error):
        duckdb.connect(path).close()
try:
    connection = duckdb.connect(path, read_only=True)
except duckdb.Error as error:
    sys.exit(str(error))
print("held", flush=True)
sys.stdin.read()
"""


class WarehouseBusyError(FraudmlError):
    """Another fraudml command is writing."""


@contextmanager
def writer_lock(home: Home, holder: str, wait: float) -> Iterator[None]:
    """Keep other fraudml commands out. The system frees the lock if this process dies."""
    lock, name_tag = FileLock(home.folder / ".lock"), home.folder / ".lock-holder"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        try:
            with progress.step(f"Waiting for {_read_tag(name_tag)}"):
                lock.acquire(timeout=wait)
        except Timeout:
            raise WarehouseBusyError(
                f"{home.folder} is being written by {_read_tag(name_tag)}. "
                "Try again when it has finished."
            ) from None
    try:
        since = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        name_tag.write_text(f"`{holder}` (PID {os.getpid()}, since {since})", encoding="utf-8")
        yield
    finally:
        name_tag.unlink(missing_ok=True)
        lock.release()


def _read_tag(name_tag: Path) -> str:
    with suppress(FileNotFoundError):
        return name_tag.read_text(encoding="utf-8")
    return "another fraudml command"


@contextmanager
def other_writers_kept_out(database: Path, wait: float) -> Iterator[None]:
    """Hold DuckDB's shared lock on a file, which admits readers and refuses writers."""
    deadline = time.monotonic() + wait
    while True:
        with subprocess.Popen(
            [sys.executable, "-P", "-c", _KEEPER, database],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as keeper:
            assert keeper.stdout is not None
            said = ""
            for line in keeper.stdout:
                if line == "held\n":
                    yield
                    return
                said += line
        error = cannot_open(database, said)
        if not isinstance(error, FileInUseError) or time.monotonic() > deadline:
            raise error
        time.sleep(0.5)
