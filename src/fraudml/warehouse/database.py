"""A connection to a warehouse file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import polars as pl

CONFIG: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",
    "autoinstall_known_extensions": False,
}


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> "pl.DataFrame":
        return self.connection.sql(sql, params=parameters).pl()

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        """Run any statement, without the cost of importing polars."""
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first cell of the result, or None if it has no rows."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def has_table(self, name: str) -> bool:
        """Whether a table or view exists, given as `schema.table`."""
        return self.value(
            """
            select count(*) > 0 from information_schema.tables
            where table_catalog = current_database() and table_schema || '.' || table_name = ?
            """,
            [name],
        )

    def append(self, table: str, rows: "pl.DataFrame") -> None:
        """Insert rows by column name."""
        self.connection.execute(f"insert into {table} by name select * from rows")


def literal(text: object) -> str:
    """Text as a SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def connect(path: Path, *, read_only: bool = True) -> Iterator[Database]:
    with duckdb.connect(":memory:" if read_only else path, config=CONFIG) as connection:
        connection.execute("set enable_progress_bar = false")
        if read_only:
            # DuckDB shares connections by path, so connecting directly would show the old file
            # for as long as anything in this process held it open.
            connection.execute(f"attach {literal(path)} as fraudml (read_only); use fraudml")
        yield Database(connection)
