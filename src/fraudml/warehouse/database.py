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
        return self.connection.execute(sql, parameters).pl()

    def append(self, table: str, rows: "pl.DataFrame") -> None:
        """Insert rows by column name."""
        self.connection.execute(f"insert into {table} by name select * from rows")


@contextmanager
def connect(path: Path, *, read_only: bool = True) -> Iterator[Database]:
    with duckdb.connect(path, read_only=read_only, config=CONFIG) as connection:
        yield Database(connection)
