"""The dbt-duckdb plugin that readies the warehouse for dbt and says which project is running."""

from typing import Any

import duckdb
import pyarrow as pa
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import SourceConfig
from dbt_common.exceptions import DbtRuntimeError

from fraudml.home import Home
from fraudml.warehouse.project import project_digest


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.home = Home.locate(plugin_config["warehouse"])
        # DuckDB makes the file, but not its folder.
        self.home.folder.mkdir(parents=True, exist_ok=True)

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        # dbt connects next, and would answer a file in use with a traceback.
        try:
            duckdb.connect(creds.path, config=config).close()
        except duckdb.IOException as error:
            raise DbtRuntimeError(
                f"Cannot write {creds.path}. If it is open elsewhere, close it there or use "
                f"`fraudml build`, which readers do not block. {error}"
            ) from None

    def load(self, source_config: SourceConfig) -> pa.Table:
        return pa.table({"digest": [project_digest(self.home)]})
