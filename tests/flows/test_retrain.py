"""A whole run, and what it leaves behind."""

import hashlib
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from fraudml import api
from fraudml.errors import FraudmlError
from fraudml.notices import NOT_AN_ACCUSATION
from fraudml.warehouse.publishing import transaction
from fraudml.warehouse.reading import published
from fraudml.warehouse.repeats import repeated_run
from fraudml.warehouse.runs import Run
from tests.flows.panels import FIRMS, fraudml, rows, run_ids

REPORT_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(sorted({"prefect", "sklearn", "dbt"} & set(sys.modules))))
"""


def test_the_summary_is_complete_and_nothing_else_is_printed(first_run):
    ((top,),) = rows(first_run.home, "select firm_id from results.watchlist where rank = 1")
    for expected in (top, "AUROC", "Tested on", "was promoted", NOT_AN_ACCUSATION["en"]):
        assert expected in first_run.stdout
    assert all(line.endswith(("...", "%")) for line in first_run.stderr.splitlines())


def test_a_dataset_without_labels_does_not_stop_the_others(first_run):
    counts = rows(first_run.home, "select dataset, count(*) from results.watchlist group by all")
    assert counts == [("panel", FIRMS)]
    assert "Note on tipdm: Not retrained" in first_run.stdout


def test_no_connection_goes_beyond_loopback(first_run):
    assert {event for event, _ in first_run.addresses} >= {"socket.bind", "socket.connect"}
    assert {host for _, host in first_run.addresses} <= {"127.0.0.1", "::1"}


def test_nothing_is_written_in_the_users_home(first_run):
    assert [path for path in first_run.user_folder.rglob("*") if path.is_file()] == []


def test_the_run_records_its_lineage(first_run):
    run = api.sql("from results.runs", warehouse=first_run.home.folder).row(named=True)
    files = {path.name: path.read_bytes() for path in first_run.home.extracts().iterdir()}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert json.loads(run["input_hashes"]) == hashes
    assert json.loads(run["settings"])["model"]["name"] == "logistic"
    assert json.loads(run["versions"])["polars"] == pl.__version__
    assert (run["kind"], run["seed"], run["is_invented"]) == ("retrain", 0, False)
    assert run["started_at"] < run["finished_at"]


@pytest.mark.parametrize("name", ["run", "build"])
def test_with_no_change_nothing_is_done_or_imported(home, name):
    before = home.database.read_bytes()
    done = fraudml(home, name, before=REPORT_IMPORTS)
    assert "Nothing has changed" in done.stdout
    assert done.stdout.endswith("[]\n")
    assert home.database.read_bytes() == before


def test_what_makes_a_run_more_than_a_repeat(home):
    with transaction(home, "test") as db:
        db.rows("update results.runs set as_of = '2020-06-01'")

    def repeats(as_of, **changes):
        with published(home) as db:
            run = Run.begin(db, "retrain", home.settings().model_copy(update=changes), as_of)
            return repeated_run(db, home, run) is not None

    assert repeats(date(2020, 6, 1)) and repeats(date(2021, 1, 14))
    assert not repeats(date(2021, 1, 15)), "frauds were announced"
    assert not repeats(date(2020, 5, 31)), "an earlier day"
    assert not repeats(date(2020, 6, 1), seed=1)
    next(home.models.iterdir()).unlink()
    assert not repeats(date(2020, 6, 1)), "the champion's file is gone"


def test_the_file_opens_in_duckdb_1_from_another_folder(first_run, tmp_path):
    client = Path(sys.prefix) / "duckdb1"
    if not client.is_dir():
        pytest.skip("DuckDB 1.x is not installed in duckdb1/ of the environment")
    (tmp_path / "renamed.duckdb").write_bytes(first_run.home.database.read_bytes())
    script = f"""
import sys; sys.path.insert(0, {str(client)!r})
import duckdb
db = duckdb.connect("renamed.duckdb", read_only=True)
names = db.sql("select table_schema, table_name from information_schema.tables").fetchall()
for schema, table in names:
    db.sql(f"select * from {{schema}}.{{table}}").fetchall()
print(duckdb.__version__[0], len(names), len(db.sql("from results.watchlist").fetchall()))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    ((n_tables,),) = rows(first_run.home, "select count(*) from information_schema.tables")
    assert done.stdout.split() == ["1", str(n_tables), str(FIRMS)], done.stderr


def test_the_demo_is_refused_a_real_warehouse(home):
    with pytest.raises(FraudmlError, match="holds real data"):
        api.demo(warehouse=home.folder)
    assert not (home.extracts() / "INVENTED.txt").exists()


def test_real_extracts_are_refused_an_invented_history(home):
    with transaction(home, "test") as db:
        db.rows("update results.runs set is_invented = true")
    with pytest.raises(FraudmlError, match="holds invented data"):
        api.score(warehouse=home.folder)


def test_promote_release_and_prune(home, prefect):
    here = {"warehouse": home.folder}

    def champion():
        return api.models(**here).filter("is_champion").select("model_id", "is_pinned").row()

    def scorer():
        return rows(home, "select distinct model_id from results.watchlist")[0][0]

    first, _ = champion()
    api.run(force=True, **here)
    second, _ = champion()
    assert scorer() == second != first

    api.promote(first, **here)
    assert champion() == (first, True) and scorer() == first
    refused = api.run(**here)
    assert refused.decisions["decision"].to_list() == ["refused"] and scorer() == first
    api.score(**here)
    assert api.models(**here).height == 3

    runs = run_ids(home)
    assert rows(home, "select count(distinct run_id) from results.watchlist_history") == [(5,)]
    with transaction(home, "test") as db:
        db.rows("create table results.mine as select run_id from results.runs")
    (home.models / "of-a-killed-run.skops").touch()
    assert api.prune(keep=1, before="2000/1/1", **here).is_empty()
    assert api.prune(keep=1, dry_run=True, **here).height == 2 and run_ids(home) == runs
    assert api.prune(keep=1, **here)["run_id"].to_list() == runs[1:3]
    assert rows(home, "from results.predictions anti join results.runs using (run_id)") == []
    assert rows(home, "select count(*) from results.mine") == [(5,)]
    assert {path.stem for path in home.models.iterdir()} == set(api.models(**here)["model_id"])
    assert champion() == (first, True) and second not in api.models(**here)["model_id"]

    api.release(**here)
    assert champion() == (first, False)
    with pytest.raises(FraudmlError, match="none to release"):
        api.release(**here)
    assert api.run(**here).decisions["decision"].to_list() == ["promoted"]


def test_an_altered_model_is_not_promoted(home):
    (model_id,) = api.models(warehouse=home.folder)["model_id"]
    with pytest.raises(FraudmlError, match=f"Did you mean {model_id}"):
        api.promote(model_id[:-1], warehouse=home.folder)
    next(home.models.iterdir()).write_bytes(b"altered")
    before = home.database.read_bytes()
    with pytest.raises(FraudmlError, match=model_id):
        api.promote(model_id, warehouse=home.folder)
    assert home.database.read_bytes() == before


def test_when_no_dataset_gives_a_watchlist_nothing_is_published(home, prefect):
    before = home.database.read_bytes()
    with pytest.raises(FraudmlError, match=r"(?s)panel \(early.csv, late.csv\).*nothing was pub"):
        api.run(as_of="2013-06-01", warehouse=home.folder)
    assert home.database.read_bytes() == before
