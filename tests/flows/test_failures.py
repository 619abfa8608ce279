"""Whatever goes wrong, the last warehouse stays whole and the next run needs no clean-up."""

import signal
import subprocess
import zipfile

import pytest

from fraudml import api
from fraudml.errors import FraudmlError
from fraudml.warehouse import guard
from tests.flows.panels import FIRMS, command, fraudml, rows, run_ids, write_years

pytestmark = pytest.mark.usefixtures("prefect")

KILL_ON = """
import os, signal, sys
def watch(event, arguments):
    if event == {event!r} and {text!r} in str(arguments[:2]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
"""
# dbt has the working copy open once it has a log of changes.
KILL_WHILE_DBT_WRITES = """
import os, signal, threading, time
def watch():
    while not os.path.exists({log!r}):
        time.sleep(0.005)
    os.kill(os.getpid(), signal.SIGKILL)
threading.Thread(target=watch, daemon=True).start()
"""
# Writes beyond the limit fail as they do on a full disk.
FILE_SIZE_LIMIT = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


def killed(home, before):
    return fraudml(home, "run", "--force", before=before).returncode == -signal.SIGKILL


def test_kills_at_each_stage(home):
    whole, report = home.database.read_bytes(), home.reports / "report.html"
    new_file = home.extracts() / "new.csv"

    assert killed(home, KILL_ON.format(event="shutil.copyfile", text="fraudml.duckdb"))
    write_years(new_file, [2020])
    log = str(home.folder / ".draft" / "fraudml.duckdb.wal")
    assert killed(home, KILL_WHILE_DBT_WRITES.format(log=log))
    new_file.unlink()
    assert killed(home, KILL_ON.format(event="os.rename", text=".skops"))
    assert killed(home, KILL_ON.format(event="os.rename", text="fraudml.duckdb"))
    assert home.database.read_bytes() == whole

    assert killed(home, KILL_ON.format(event="os.rename", text="report.html"))
    _, second = run_ids(home)
    assert rows(home, "select run_id, count(*) from results.watchlist group by 1") == [
        (second, FIRMS)
    ]
    assert second not in report.read_text(encoding="utf-8")
    assert api.run(warehouse=home.folder).is_repeat
    assert second in report.read_text(encoding="utf-8")


def test_a_full_disk(home):
    whole = home.database.read_bytes()
    done = fraudml(home, "run", "--force", before=FILE_SIZE_LIMIT.format(len(whole) // 2))
    assert done.returncode == 1
    assert "free space" in done.stderr and "Traceback" not in done.stderr
    assert home.database.read_bytes() == whole
    assert not api.run(force=True, warehouse=home.folder).is_repeat


def test_a_failing_dbt_test(home):
    whole, package = home.database.read_bytes(), home.folder / "dbt" / "mine"
    (package / "tests").mkdir(parents=True)
    (package / "dbt_project.yml").write_text("name: mine\n")
    (package / "tests" / "never_holds.sql").write_text("select 1 as offender")
    with pytest.raises(FraudmlError, match="never_holds"):
        api.run(warehouse=home.folder)
    assert home.database.read_bytes() == whole
    package.rename(home.folder / "mended")
    assert api.score(warehouse=home.folder).watchlist.height == FIRMS


def test_a_corrupt_input(home):
    whole, archive = home.database.read_bytes(), home.extracts() / "download.zip"
    with zipfile.ZipFile(archive, "w") as file:
        file.write(home.extracts() / "late.csv", "late.csv")
    archive.write_bytes(archive.read_bytes()[:2000])
    with pytest.raises(FraudmlError, match=r"download\.zip"):
        api.run(warehouse=home.folder)
    assert home.database.read_bytes() == whole
    archive.unlink()
    assert api.run(warehouse=home.folder).watchlist.height == FIRMS


def test_lost_inputs_stop_an_unattended_run(home):
    from fraudml.flows.retrain import scheduled_retrain

    assert scheduled_retrain(str(home.folder), return_state=True).name == "Unchanged"
    whole = home.database.read_bytes()
    (home.extracts() / "late.csv").unlink()
    state = scheduled_retrain(str(home.folder), return_state=True)
    assert state.is_failed()
    for loss in ("unreadable: late.csv", "panel fell from 960", "no longer labelled: panel"):
        assert loss in state.message
    assert home.database.read_bytes() == whole


def test_by_hand_a_loss_is_published_with_a_note(home, monkeypatch):
    monkeypatch.setattr(guard, "losses", lambda before, after: ["A file is gone."])
    assert "A file is gone." in api.score(warehouse=home.folder).notes["note"]


def test_two_runs_at_once_lose_nothing(home):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    runs = [subprocess.Popen(command(home, "run", "--force"), **pipes) for _ in range(2)]
    outputs = [run.communicate() for run in runs]
    published = run_ids(home)[1:]
    assert published
    for run, other, (out, err) in zip(runs, reversed(runs), outputs, strict=True):
        if run.returncode == 0:
            assert any(f"Run {run_id} ranked" in out for run_id in published)
        else:
            assert f"being written by `fraudml run` (PID {other.pid}" in err
    assert len(published) == [run.returncode for run in runs].count(0)
