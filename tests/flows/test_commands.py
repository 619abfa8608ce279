"""The command line, on the first run's warehouse."""

import subprocess
import sys

import pandas as pd
import pytest

from fraudml import api
from fraudml.cli import main
from fraudml.notices import INVENTED_DATA, NOT_AN_ACCUSATION
from fraudml.warehouse.publishing import transaction
from tests.flows.panels import FIRMS, FORMULA_NAME, rows


@pytest.fixture
def cli(home, monkeypatch, capsys):
    """Returns the exit status or error message, and what was printed."""
    monkeypatch.setenv("PYTHONWARNINGS", "ignore")
    monkeypatch.setenv("FRAUDML_WAREHOUSE", str(home.folder))

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["fraudml", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"polars", "duckdb", "pydantic", "rich"}),
        (["sql", "from results.watchlist"], {"numpy", "pyarrow", "pandas", "rich"}),
    ],
)
def test_quick_commands_import_little(first_run, arguments, unwanted):
    python = [sys.executable, "-X", "importtime", "-m", "fraudml"]
    done = subprocess.run(
        [*python, "--warehouse", first_run.home.folder, *arguments],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unwanted


def test_explain(cli, home):
    ((rank,),) = rows(home, "select rank from results.watchlist where firm_id = '000001'")
    status, said = cli("explain", "1", "--dataset", "panel")
    assert status == 0
    for expected in (FORMULA_NAME, f"Rank {rank} of {FIRMS}", "Reasons", NOT_AN_ACCUSATION["en"]):
        assert expected in said


def test_sql_prints_every_row_and_says_what_scores_are(cli, home):
    with transaction(home, "test") as db:
        db.rows("update results.runs set is_invented = true")
    _, said = cli("sql", "select firm_id, probability from results.watchlist")
    assert said.splitlines()[FIRMS + 1 :] == [NOT_AN_ACCUSATION["en"], INVENTED_DATA["en"]]


def test_sql_exports_the_panel_for_stata(cli, tmp_path):
    assert cli("sql", "from marts.samples_panel", "--out", tmp_path / "panel.dta")[0] == 0
    assert pd.read_stata(tmp_path / "panel.dta")["firm_id"].min() == "000001"


def test_check_writes_nothing(cli, home, tmp_path):
    status, said = cli("check", home.extracts(), "--warehouse", tmp_path / "none")
    assert status == 0 and "early.csv" in said and "Still to download" in said
    assert not (tmp_path / "none").exists()


def test_models_report_and_prune(cli, home):
    (model_id,) = api.models(warehouse=home.folder)["model_id"]
    assert any(model_id in line and "champion" in line for line in cli("models")[1].splitlines())
    (home.reports / "report.html").unlink()
    assert cli("report")[0] == 0 and (home.reports / "report.html").exists()
    assert "Deleted 0 run(s)." in cli("prune", "--keep", "1")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "no-such-folder"], "no-such-folder does not exist"),
        (["run", "--as-of", "01/02/2024"], "--as-of '01/02/2024' is not a date"),
        (["run", "--as-of", "2999-01-01"], "in the future"),
        (["sql", "select 1", "--warehouse", "no-such-folder"], "There is no warehouse"),
        (["sql", "select 1", "--out", "a.xls"], ".xlsx"),
        (["explain", "nobody"], "nobody"),
        (["study", "votes"], "voting"),
        (["prune"], "--keep"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, message):
    error, said = cli(*arguments)
    assert error.startswith("Error: ") and message in error
    assert said == ""


@pytest.mark.parametrize(
    ("settings", "suggested"), [("sede = 1", "`seed`"), ("model.name = 'forrest'", "forest")]
)
def test_settings_are_checked_before_any_work(cli, home, settings, suggested):
    home.settings_file.write_text(settings + "\nextracts.settle_seconds = 0")
    error, said = cli("run")
    assert suggested in error and said == ""


def test_marts_that_lag_behind_the_settings_are_pointed_out(cli, home):
    query = "select count(*) from marts.samples_panel"
    assert "has changed" not in cli("sql", query)[1]
    with home.settings_file.open("a") as file:
        file.write("[panel]\nlag = 2\n")
    assert "has changed since the marts were built" in cli("sql", query)[1]
