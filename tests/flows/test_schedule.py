"""One scheduled retrain on a real server, with a reader and plain dbt at work beside it."""

import os
import re
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import duckdb
import httpx
import pytest

from fraudml import api
from fraudml.errors import FraudmlError
from fraudml.warehouse.project import PROJECT
from tests.flows.panels import FIRMS, command, rows, run_ids, write_years

READER = """
import duckdb, select, sys
seen = set()
while True:
    is_last = select.select([sys.stdin], [], [], 0.3)[0]
    with duckdb.connect(sys.argv[1], read_only=True) as db:
        seen.add(db.sql('''select
            (select count(*) from results.runs),
            (select max(fiscal_year) from marts.firm_years),
            (select max(feature_year) from results.watchlist),
            (select count(distinct run_id) from results.metrics)''').fetchall()[0])
    if is_last:
        break
print(sorted(seen))
"""
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}


def read_until(process, pattern, lines):
    for line in process.stdout:
        lines.append(line)
        if found := re.search(pattern, line):
            return found
    pytest.fail("".join(lines))


def plain_dbt(home, scratch):
    paths = {"DBT_TARGET_PATH": str(scratch), "DBT_LOG_PATH": str(scratch)}
    return subprocess.run(
        [sys.executable, "-c", "from dbt.cli.main import cli; cli()", "build"],
        cwd=PROJECT,
        env=os.environ | paths | {"FRAUDML_WAREHOUSE": str(home.folder)},
        **PIPES,
    )


@pytest.fixture(scope="module")
def served(copy_warehouse, tmp_path_factory):
    home, lines = copy_warehouse(), []
    with duckdb.connect(home.database) as db:
        db.sql("create schema mine; create table mine.visits as select '000001' as firm_id")
        db.sql("create view mine.ranks as from results.watchlist join mine.visits using (firm_id)")
    write_years(home.extracts() / "new.csv", [2020])
    reader = subprocess.Popen(
        [sys.executable, "-c", READER, home.database], stdin=subprocess.PIPE, **PIPES
    )
    server = subprocess.Popen(
        # Prefect takes a sixth field, for seconds.
        command(home, "schedule", "--cron", "* * * * * */10", "--timezone", "Asia/Shanghai"),
        env=os.environ | {"PREFECT_API_URL": "", "PREFECT_RUNNER_POLL_FREQUENCY": "2"},
        **PIPES,
    )
    try:
        address = read_until(server, r"http://127\.0\.0\.1:(\d+)", lines)
        while not (home.folder / ".draft").exists() and server.poll() is None:
            time.sleep(0.1)
        dbt = plain_dbt(home, tmp_path_factory.mktemp("dbt"))
        assert read_until(server, r"(Completed|Failed|Crashed):", lines)[1] == "Completed", lines
        artifacts = httpx.post(f"{address[0]}/api/artifacts/filter", trust_env=False).json()
        dashboard = httpx.get(address[0], trust_env=False, follow_redirects=True)
    finally:
        server.terminate()
        lines += server.communicate(timeout=120)[0].splitlines()
        seen = reader.communicate(timeout=120)[0]
    port, code = int(address[1]), server.returncode
    return SimpleNamespace(**locals())


def test_the_new_file_is_picked_up_and_published(served):
    latest = rows(served.home, "select feature_year, count(*) from results.watchlist group by 1")
    assert latest == [(2020, FIRMS)]
    assert len(run_ids(served.home)) == 2


def test_the_summary_is_an_artifact_on_the_dashboard(served):
    (artifact,) = served.artifacts
    assert run_ids(served.home)[-1] in artifact["data"] and "AUROC" in artifact["data"]
    assert served.dashboard.status_code == 200


def test_a_reader_sees_the_old_run_or_the_new_and_never_fails(served):
    assert served.seen == "[(1, 2019, 2019, 1), (2, 2020, 2020, 2)]\n"


def test_plain_dbt_fails_cleanly_meanwhile(served):
    assert served.dbt.returncode != 0
    assert "lock" in served.dbt.stdout


def test_the_users_table_and_view_survive(served):
    assert rows(served.home, "select firm_id, feature_year from mine.ranks") == [("000001", 2020)]


def test_stopping_is_quiet_and_ends_the_server(served):
    assert served.code == 0
    assert not any("Traceback" in line for line in served.lines), served.lines
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", served.port)) != 0


@pytest.mark.parametrize(
    ("cron", "timezone", "message"),
    [("weekly", None, "not a cron expression"), ("0 6 * * 1", "Beijing", "Asia/Shanghai")],
)
def test_mistakes_are_refused(home, cron, timezone, message):
    with pytest.raises(FraudmlError, match=message):
        api.schedule(cron, timezone=timezone, warehouse=home.folder)
