"""The dbt-duckdb source plugin, through which plain `dbt build` reads the extracts folder."""

import os
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow.dataset as ds
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import SourceConfig
from dbt_common.exceptions import DbtRuntimeError

from fraudml.errors import FraudmlError
from fraudml.extracts.store import prepare
from fraudml.home import Home
from fraudml.settings import Settings


class Plugin(BasePlugin):
    """Serves each raw table by its name, from one reading of the folder."""

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self._lock = Lock()
        self._outcome: Path | FraudmlError | None = None

    def load(self, source_config: SourceConfig) -> ds.Dataset:
        with self._lock:
            self._outcome = self._outcome or _read_extracts()
        if isinstance(self._outcome, FraudmlError):
            raise DbtRuntimeError(str(self._outcome))
        return ds.dataset(self._outcome / f"{source_config.identifier}.parquet")


def _read_extracts() -> Path | FraudmlError:
    # dbt runs in dbt_project/, beside the default warehouse.
    home = Home.locate(os.environ.get("FRAUDML_WAREHOUSE") or "../warehouse")
    try:
        folder = home.extracts(os.environ.get("FRAUDML_EXTRACTS") or None)
        given = os.environ.get("FRAUDML_SETTINGS")
        settings = Settings.model_validate_json(given) if given else home.settings()
        return prepare(home, folder, settings)
    except FraudmlError as error:
        return error
