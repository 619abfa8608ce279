"""The two routes from a folder of extracts to marts."""

import csv
import os
import subprocess
import sys

from fraudml.warehouse.build import build_marts
from fraudml.warehouse.database import connect
from fraudml.warehouse.project import PROJECT

# The `dbt` command, with fewer garbage collections to save the suite's time.
_DBT = "import gc; gc.set_threshold(200_000); from dbt.cli.main import cli; cli()"


def fraudml_build(home, folder):
    home.folder.mkdir(exist_ok=True)
    build_marts(home, home.database, folder, home.settings())


def dbt(home, *arguments):
    """Run dbt as a user does, from the project's folder."""
    scratch = str(home.cache / "plain")
    variables = {
        "FRAUDML_WAREHOUSE": str(home.folder),
        "DBT_TARGET_PATH": scratch,
        "DBT_LOG_PATH": scratch,
    }
    return subprocess.run(
        [sys.executable, "-c", _DBT, *arguments],
        cwd=PROJECT,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )


def plain_build(home, folder, *, unit_tests=False):
    home.folder.mkdir(exist_ok=True)
    home.remember_extracts(folder)
    run = dbt(home, "build", *([] if unit_tests else ["--exclude-resource-type", "unit_test"]))
    assert run.returncode == 0, run.stdout
    return run.stdout


def rows(home, sql):
    with connect(home.database) as db:
        return db.rows(sql)


def write_csv(path, header, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *lines])
