"""`build_marts`, with the package of docs/extending.md in the warehouse folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.settings import Settings
from fraudml.warehouse.build import marts_are_current
from fraudml.warehouse.database import connect
from tests.dbt_project.building import dbt, fraudml_build, plain_build, rows, write_csv

GUIDE = Path(__file__).parents[2] / "docs" / "extending.md"
HEADER = "Stkcd Accper Typrep A001000000 A001101000 B001101000"


def write_guide_files(home):
    text = GUIDE.read_text(encoding="utf-8")
    for name, body in re.findall(r'```\w+ title="(.*?)"\n(.*?)```', text, re.DOTALL):
        (home.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (home.folder / name).write_text(body, encoding="utf-8")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("build") / "the analyst's 仓库")
    write_csv(home.extracts() / "a.csv", HEADER, [("009001", "2020-12-31", "A", 100, 20, 80)])
    write_guide_files(home)
    fraudml_build(home, home.extracts())
    return home, shutil.copytree(home.folder, home.folder.with_name("as built"))


@pytest.fixture
def home(original):
    """The built warehouse, restored in place so that dbt's parse cache still holds."""
    home, as_built = original
    shutil.rmtree(home.folder)
    shutil.copytree(as_built, home.folder)
    return home


def is_current(home, settings=None):
    with connect(home.database) as db:
        return marts_are_current(db, home, home.extracts(), settings or Settings())


def test_a_users_model_and_feature_are_built(home):
    assert rows(home, "select target_year from custom.frauds_by_industry") == [(2021,)]
    assert rows(home, "select custom_cash_to_sales from marts.samples_csmar") == [(0.25,)]
    sql = """
        select category, label_zh, definition from marts.feature_catalog
        where feature = 'custom_cash_to_sales'
    """
    assert rows(home, sql) == [("risk", "现金收入比", "Cash over the year's revenue.")]


def test_marts_are_current_until_a_setting_that_shapes_them_changes(home):
    assert is_current(home, Settings(seed=5))
    assert not is_current(home, Settings(csmar={"lag": 2}))


@pytest.mark.parametrize("name", ["extracts/a.csv", "dbt/custom/models/idle_cash.sql"])
def test_marts_are_not_current_after_a_file_changes(home, name):
    with (home.folder / name).open("a") as file:
        file.write("\n")
    assert not is_current(home)


@pytest.mark.parametrize("table", ["marts.labels", "audit.build"])
def test_marts_are_not_current_once_a_table_is_dropped(home, table):
    with connect(home.database, read_only=False) as db:
        db.rows(f"drop table {table}")
    assert not is_current(home)


def test_the_check_imports_neither_dbt_nor_polars():
    code = "import sys, fraudml.warehouse.build; sys.exit(bool({'dbt', 'polars'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_plain_dbt_drops_a_deleted_model_and_nothing_of_the_users(home):
    with connect(home.database, read_only=False) as db:
        db.rows("create table marts.mine as select 1; create schema results")
        db.rows("create table results.runs as select 2")
    (home.folder / "dbt/custom/models/frauds_by_industry.sql").unlink()

    plain_build(home, home.extracts())

    assert rows(home, "select table_name from duckdb_tables() where schema_name = 'custom'") == [
        ("idle_cash",)
    ]
    assert rows(home, "from marts.mine, results.runs") == [(1, 2)]
    assert rows(home, "select custom_cash_to_sales from marts.samples_csmar") == [(0.25,)]
    assert is_current(home)


def test_plain_dbt_fails_cleanly_while_the_file_is_open(home):
    with connect(home.database):
        run = dbt(home, "build")

    assert run.returncode != 0
    assert "open elsewhere" in run.stdout
    assert "Traceback" not in run.stdout + run.stderr
    assert is_current(home)


def test_dbt_deps_spares_the_users_package(home):
    assert dbt(home, "deps").returncode == 0
    assert (home.folder / "dbt/custom/models/idle_cash.sql").exists()


@pytest.mark.parametrize(
    ("name", "sql", "message"),
    [
        ("models/typo.sql", "select * from {{ ref('lables') }}", "typo.*'lables'"),
        ("models/typo.sql", "select no_such_column", "(?s)typo.sql.*no_such_column"),
        ("tests/never.sql", "select 1", r"1 row\(s\) fail never"),
        (
            "models/idle_cash.sql",
            "select '009001' as firm_id, 2020 as fiscal_year, unnest([1, 2]) as x",
            "^Your feature model idle_cash has several rows for firm 009001 in 2020",
        ),
    ],
)
def test_a_failure_is_one_message_that_names_its_cause(home, name, sql, message):
    path = home.folder / "dbt/custom" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(sql)

    with pytest.raises(FraudmlError, match=message) as raised:
        fraudml_build(home, home.extracts())

    assert "Traceback" not in str(raised.value)


def test_a_mistake_in_the_extracts_stops_the_build(home, tmp_path):
    with pytest.raises(FraudmlError, match=tmp_path.name):
        fraudml_build(home, tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="only POSIX systems watch the pipe")
def test_dbt_ends_when_its_parent_is_gone():
    command = [sys.executable, "-m", "fraudml.warehouse.dbt_process", "--help"]
    run = subprocess.run(command, input=b"", capture_output=True)
    assert (run.returncode, run.stdout) == (1, b"")
