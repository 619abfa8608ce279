import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from fraudml.flows.session import prefect_session
from fraudml.home import Home
from tests.flows.panels import QUICK_SETTINGS, YEARS, fraudml, write_years

# Loaded by every Python process of a run. It only watches.
OBSERVER = """
import json, os, sys

def record(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        address = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments
    else:
        return
    if isinstance(address, tuple):
        host = address[0].decode() if isinstance(address[0], bytes) else address[0]
        with open(os.environ["OBSERVED"], "a") as log:
            print(json.dumps([event, host]), file=log)

sys.addaudithook(record)
"""


@dataclass(frozen=True)
class FirstRun:
    home: Home
    stdout: str
    stderr: str
    addresses: list
    user_folder: Path


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """One whole run as a user makes it. Its TipDM file has no labels."""
    folder = tmp_path_factory.mktemp("first-run")
    home = Home(folder / "warehouse")
    _write_inputs(home)
    (folder / "user").mkdir()
    (folder / "sitecustomize.py").write_text(OBSERVER)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    variables = {"HOME": str(folder / "user"), "OBSERVED": str(folder / "observed")}
    done = fraudml(home, "run", PYTHONPATH=path, PREFECT_API_URL="", **variables)
    assert done.returncode == 0, done.stderr
    addresses = [json.loads(line) for line in (folder / "observed").read_text().splitlines()]
    return FirstRun(home, done.stdout, done.stderr, addresses, folder / "user")


def _write_inputs(home):
    write_years(home.extracts() / "early.csv", YEARS[:-1])
    write_years(home.extracts() / "late.csv", YEARS[-1:])
    unlabelled = {"TICKER_SYMBOL": [1, 2], "END_DATE": 1, "T_ASSETS": [5.0, 6.0], "FLAG": None}
    pl.DataFrame(unlabelled).write_csv(home.extracts() / "tipdm.csv")
    home.settings_file.write_text(QUICK_SETTINGS)


@pytest.fixture(scope="session")
def copy_warehouse(first_run, tmp_path_factory):
    def copy():
        folder = tmp_path_factory.mktemp("copy") / "warehouse"
        return Home(Path(shutil.copytree(first_run.home.folder, folder)))

    return copy


@pytest.fixture
def home(copy_warehouse):
    """The first run's warehouse, moved elsewhere."""
    return copy_warehouse()


@pytest.fixture(scope="module")
def prefect(tmp_path_factory):
    """One server for a module's runs, in this process and in its children."""
    with (
        prefect_session(Home(tmp_path_factory.mktemp("prefect"))) as session,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PREFECT_API_URL", session.connect())
        yield
