"""All or nothing: changes are made on a copy of the file, which replaces it in one step."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse.database import Database, connect, literal
from fraudml.warehouse.locks import other_writers_kept_out, writer_lock
from fraudml.warehouse.migrations import migrate

WAIT_SECONDS = 10.0
_WINDOWS = os.name == "nt"

_Stamp = tuple[int, int, int] | None


@dataclass(frozen=True)
class Draft:
    """The working copy. Nobody sees it until it is published."""

    home: Home
    path: Path
    _original: _Stamp
    _keeper: ExitStack

    def open(self) -> AbstractContextManager[Database]:
        return connect(self.path, read_only=False)

    def compact(self) -> None:
        """Give back the space of deleted rows, which DuckDB otherwise keeps for later ones."""
        packed = self.path.with_name("packed.duckdb")
        try:
            with self.open() as db:
                db.rows(f"attach {literal(packed)} as packed; copy from database fraudml to packed")
        except (duckdb.CatalogException, duckdb.ConstraintException, duckdb.BinderException):
            # DuckDB cannot copy some users' objects, such as tables with circular foreign keys.
            progress.say("The freed space stays in the file, and later runs will reuse it.")
        else:
            packed.replace(self.path)

    def publish(self) -> None:
        with self.open() as db:
            db.rows("checkpoint")
        with self.path.open("r+b") as file:
            os.fsync(file.fileno())
        if self._original:
            shutil.copymode(self.home.database, self.path)
        if _WINDOWS:
            self._keeper.close()
        if not self._replace():
            progress.say(f"{self.home.database} is open elsewhere. Close it there to publish.")
            while not self._replace():
                time.sleep(1)
        self._keeper.close()

    def _replace(self) -> bool:
        """False while Windows refuses to replace an open file."""
        target = self.home.database
        if _stamp(target) != self._original:
            raise FraudmlError(
                f"Another program wrote {target} meanwhile. Its work is kept; run this again."
            )
        try:
            # The copy holds whatever the old file's log did, and DuckDB would replay it again.
            _log_of(target).unlink(missing_ok=True)
            self.path.replace(target)
        except PermissionError:
            if _WINDOWS:
                return False
            raise
        return True


@contextmanager
def draft(home: Home, holder: str, wait: float = WAIT_SECONDS) -> Iterator[Draft]:
    """Lock the warehouse and copy it, in the current format. An unpublished copy is discarded."""
    # DuckDB names the catalog after the file, and views may refer to it, so the name is kept.
    path = home.folder / ".draft" / home.database.name
    try:
        home.folder.mkdir(parents=True, exist_ok=True)
        with writer_lock(home, holder, wait), ExitStack() as keeper, _emptied(path.parent):
            if home.database.exists():
                keeper.enter_context(other_writers_kept_out(home.database, wait))
            work = Draft(home, path, _stamp(home.database), keeper)
            for source in (home.database, _log_of(home.database)):
                if work._original and source.exists():
                    shutil.copyfile(source, path.with_name(source.name))
            with work.open() as db:
                migrate(db, home.database)
            yield work
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as e:
        raise FraudmlError(
            f"Could not write in {home.folder}: {e}\n"
            "Check its free space and permissions. The published warehouse is whole."
        ) from e


@contextmanager
def transaction(home: Home, holder: str, wait: float = WAIT_SECONDS) -> Iterator[Database]:
    """A connection whose changes are published together if the block ends without an error."""
    with draft(home, holder, wait) as work:
        with work.open() as db:
            yield db
        work.publish()


@contextmanager
def _emptied(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _stamp(path: Path) -> _Stamp:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
