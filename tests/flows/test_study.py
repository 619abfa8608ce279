import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

import polars.selectors as cs
import pytest
from polars.testing import assert_frame_equal

from fraudml import api
from fraudml.errors import FraudmlError
from fraudml.studies import job as steps
from fraudml.studies.cache import FitCache
from fraudml.studies.executors import Inline
from fraudml.studies.request import Options, Request
from fraudml.studies.segmented import candidates
from tests.flows.panels import rows, run_ids

QUICK = Request("segmented", "panel", "quick")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module", autouse=True)
def few_candidates():
    with pytest.MonkeyPatch.context() as patch:
        kept = [c for c in candidates.CANDIDATES if c.name in ("LR-NO", "RF-NO", "BRF")]
        patch.setattr(candidates, "CANDIDATES", kept)
        yield


@pytest.fixture(scope="module")
def local(copy_warehouse, prefect):
    """A study on the local cores, during which a retrain publishes."""
    home = copy_warehouse()
    job = steps.prepare(home, QUICK)

    def interrupted(*arguments):
        home.settings_file.write_text(f"seed = 1\n{home.settings_file.read_text()}")
        api.run(warehouse=home.folder)
        return job.study.run(*arguments)

    from fraudml.flows.study import study_flow

    return home, study_flow(replace(job, study=replace(job.study, run=interrupted)))


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each in a folder of its own."""
    with ExitStack() as stack:

        def start(name, *arguments):
            (tmp_path / name).mkdir()
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = subprocess.Popen(command, cwd=tmp_path / name, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        workers = [start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, workers


def test_a_study_and_a_retrain_made_meanwhile_both_survive(local):
    home, result = local
    kinds = rows(home, "select kind, seed from results.runs order by finished_at")
    assert kinds == [("retrain", 0), ("retrain", 1), ("study", 0)]
    assert rows(home, "select distinct run_id from results.watchlist") != [(result.run_id,)]
    assert result.report.is_file()


def test_the_tables_hold_what_the_report_shows(local):
    home, result = local
    stored = api.sql("select * from studies.segmented_candidates", warehouse=home.folder)
    assert_frame_equal(stored.drop("run_id", "dataset"), result.tables["candidates"])
    uncommented = """
        select table_name, column_name from duckdb_columns()
        where schema_name = 'studies' and comment is null
    """
    assert rows(home, uncommented) == []
    aurocs = """
        select value, n, (select count(*) from results.predictions where model_id = fits.model_id)
        from results.metrics inner join results.fits as fits using (model_id)
        where kind = 'study' and metric = 'auroc' and slice = 'all' and target_year is null
        order by validation desc
    """
    assert rows(home, aurocs) == result.headline.select("auroc", "n", size="n").rows()


def test_the_winner_is_adopted_in_one_step(local):
    home, result = local
    with pytest.raises(FraudmlError, match="fraudml study voting"):
        api.adopt("voting", warehouse=home.folder)
    api.adopt("segmented", warehouse=home.folder)
    best = result.tables["candidates"]["model"][0]
    winner = next(c for c in candidates.QUICK.candidates() if c.name == best)
    assert home.settings().model == winner.spec


def test_a_cluster_that_loses_a_worker_gives_the_local_numbers(local, home, cluster, monkeypatch):
    from fraudml.flows.study import study_flow

    address, workers = cluster
    write, finished = FitCache.write, count(1)

    def kill_midway(*arguments):
        write(*arguments)
        if next(finished) == 4:
            workers[0].kill()

    monkeypatch.setattr(FitCache, "write", kill_midway)
    result = study_flow(steps.prepare(home, QUICK), cluster=address)
    assert workers[0].poll() is not None
    assert result.tables.keys() == local[1].tables.keys()
    for name, table in local[1].tables.items():
        timed = cs.ends_with("_seconds")
        assert_frame_equal(result.tables[name].drop(timed), table.drop(timed), check_exact=True)


def test_a_rerun_fits_nothing(home, monkeypatch):
    first = steps.compute(steps.prepare(home, QUICK), Inline())
    monkeypatch.delattr(Inline, "run")
    again = steps.compute(steps.prepare(home, QUICK), Inline())
    assert again.metrics.equals(first.metrics)


def test_an_address_without_a_scheduler_is_explained(home, prefect, monkeypatch):
    from fraudml.flows import study

    monkeypatch.setattr(study, "_CONNECT_SECONDS", 0.2)
    before = run_ids(home)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(FraudmlError, match="No Dask scheduler answers"):
            study.study_flow(steps.prepare(home, QUICK), f"127.0.0.1:{unheard.getsockname()[1]}")
    assert run_ids(home) == before


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"dataset": "tej"}, "It has: panel, tipdm"),
        ({"options": Options(precision=0.3)}, "does not take --precision"),
        ({"fraud_types": ("P2501",)}, "no violation of that type"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(home, mistake, message):
    with pytest.raises(FraudmlError, match=message):
        steps.prepare(home, replace(QUICK, **mistake))
