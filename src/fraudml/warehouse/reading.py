"""Reads the published file. Readers never block a run and are never blocked by one."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse.database import Database, connect, quoted
from fraudml.warehouse.migrations import format_of, is_up_to_date

if TYPE_CHECKING:
    import polars as pl

_HOLDER = re.compile(r"Conflicting lock is held in (.*?\(PID \d+\))")
# polars has no such types.
_SHOWN_AS_TEXT = {"interval", "union", "bit", "bignum", "time with time zone"}


class FileInUseError(FraudmlError):
    """Another program has the file open for writing."""


def cannot_open(path: Path, reason: str) -> FraudmlError:
    """DuckDB's reason for not opening a file, with the remedy."""
    if re.search("lock on file|already attached|another process", reason):
        holder = _HOLDER.search(reason)
        return FileInUseError(
            f"{path} is open for writing in {holder[1] if holder else 'another connection'}. "
            "Wait for it or close it. Clients that open the file read-only are never in the way."
        )
    return FraudmlError(
        f"{path} cannot be opened: {reason.strip()}\n"
        "Restore it from a backup, or move it away and run again to start a new history."
    )


def demo_home(home: Home) -> Home:
    """Where the demo goes when no warehouse is named."""
    return Home(home.folder / "demo")


def require_warehouse(home: Home) -> None:
    if not home.database.exists():
        demo = demo_home(home)
        hint = f" The demo's is {demo.folder}." if demo.database.exists() else ""
        raise FraudmlError(
            f"There is no warehouse in {home.folder}. Make one with `fraudml run FOLDER`, "
            "or name another with --warehouse." + hint
        )


@contextmanager
def published(home: Home) -> Iterator[Database]:
    """The warehouse as last published. It stays the same for the length of the block."""
    require_warehouse(home)
    with ExitStack() as stack:
        try:
            db = stack.enter_context(connect(home.database))
        except duckdb.Error as error:
            raise cannot_open(home.database, str(error)) from error
        format_of(db, home.database)
        yield db


@contextmanager
def published_results(home: Home) -> Iterator[Database]:
    """The same, for a reader that relies on today's result tables."""
    with published(home) as db:
        if not is_up_to_date(db, home.database):
            raise FraudmlError(
                f"{home.database} has no results in the current format. "
                "`fraudml run` makes them; `fraudml build` upgrades older ones."
            )
        yield db


def select(db: Database, query: str) -> "pl.DataFrame":
    """The rows of a user's query."""
    import polars as pl

    try:
        relation = db.connection.sql(query)
        if relation is None:
            raise FraudmlError("The query is empty. Try: select * from results.watchlist")
        names, kinds = relation.columns, [kind.id for kind in relation.types]
        if len(set(names)) == len(names) and _SHOWN_AS_TEXT.isdisjoint(kinds):
            # This way imports neither pyarrow nor numpy, which take longer than most queries.
            return pl.DataFrame(relation)
        columns = (
            f"#{n}{'::varchar' * (kind in _SHOWN_AS_TEXT)} as {quoted(name)}"
            for n, (name, kind) in enumerate(zip(names, kinds, strict=True), 1)
        )
        return relation.project(", ".join(columns)).pl()
    except (duckdb.Error, pl.exceptions.ComputeError) as error:
        remedy = "\nTo keep a table of your own in the file, use a DuckDB client."
        raise FraudmlError(f"{error}{remedy * ('read-only mode' in str(error))}") from error


def column_comments(db: Database, query: str) -> dict[str, str]:
    """The comments of the columns of the tables that a query names."""
    return dict(
        db.rows(
            """
            select column_name, min(comment) from duckdb_columns()
            where list_contains(?, lower(table_name)) and comment != ''
            group by column_name
            """,
            [re.findall(r"\w+", query.lower())],
        )
    )
