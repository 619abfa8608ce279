"""The dbt-duckdb plugin that lets a plain `dbt build` record which project it ran."""

from typing import Any

import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import SourceConfig

from fraudml.home import Home
from fraudml.warehouse.project import project_digest


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.home = Home.locate(plugin_config["warehouse"])
        # DuckDB makes the file, but not its folder.
        self.home.folder.mkdir(parents=True, exist_ok=True)

    def load(self, source_config: SourceConfig) -> pa.Table:
        return pa.table({"digest": [project_digest(self.home)]})
