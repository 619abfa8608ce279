"""All or nothing, on warehouses with no marts. Whole runs are in tests/flows."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse import publishing
from fraudml.warehouse.database import connect
from fraudml.warehouse.publishing import draft, transaction
from fraudml.warehouse.reading import published


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "it's a 仓库")
    with transaction(home, "set-up") as db:
        db.rows("create table mine as select 1 as n")
    return home


def numbers(home):
    with published(home) as db:
        return [n for (n,) in db.rows("select n from mine order by n")]


def add(home, n, **options):
    with transaction(home, f"add {n}", **options) as db:
        db.rows("insert into mine values (?)", [n])


@contextmanager
def client(home, statement="select 1", *, read_only):
    """Another process with the file open."""
    script = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={read_only})\n"
        "c.sql(sys.argv[2]); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", script, home.database, statement]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.opened = bool(process.stdout.readline())
        yield process


def test_an_error_publishes_nothing_and_leaves_no_copy(home):
    before = home.database.read_bytes()
    with pytest.raises(ZeroDivisionError), transaction(home, "test") as db:
        db.rows("insert into mine values (2)")
        raise ZeroDivisionError
    assert home.database.read_bytes() == before
    assert list(home.folder.rglob("*.duckdb")) == [home.database]


def test_a_failed_first_run_leaves_no_warehouse(tmp_path):
    with draft(Home(tmp_path), "test"):
        pass
    with pytest.raises(FraudmlError, match="no warehouse"), published(Home(tmp_path)):
        pass


def test_readers_neither_block_nor_are_blocked(home):
    with client(home, read_only=True), published(home) as early:
        with transaction(home, "test", wait=0) as db:
            db.rows("insert into mine values (2)")
            with client(home, read_only=True) as late:
                assert late.opened
            assert numbers(home) == [1]
        assert numbers(home) == [1, 2]
        assert early.value("select count(*) from mine") == 1


def test_a_second_writer_names_the_first(home):
    with (
        draft(home, "fraudml run"),
        pytest.raises(FraudmlError, match=rf"`fraudml run` \(PID {os.getpid()},"),
    ):
        add(home, 2, wait=0.1)


def test_writers_that_wait_lose_nothing(home):
    threads = [threading.Thread(target=add, args=[home, n], kwargs={"wait": 60}) for n in (2, 3, 4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert numbers(home) == [1, 2, 3, 4]


def test_a_client_that_is_writing_is_named_and_keeps_its_work(home):
    with client(home, "insert into mine values (2)", read_only=False) as writer:
        with pytest.raises(FraudmlError, match=rf"open for writing in .*PID {writer.pid}"):
            add(home, 3, wait=0)
        with pytest.raises(FraudmlError, match="open for writing"):
            numbers(home)
    assert numbers(home) == [1, 2]


def test_clients_cannot_write_meanwhile_even_after_the_file_was_read_here(home):
    with draft(home, "test"):
        home.database.read_bytes()
        with client(home, read_only=False) as writer:
            assert not writer.opened


def test_a_file_made_during_the_first_run_is_not_overwritten(tmp_path):
    home = Home(tmp_path)
    with pytest.raises(FraudmlError, match="Another program"), transaction(home, "test"):
        duckdb.connect(home.database).execute("create table mine as select 7 as n").close()
    assert numbers(home) == [7]


@pytest.mark.parametrize("with_reader", [False, True])
def test_work_in_the_log_of_a_crashed_client_is_kept_once(home, with_reader):
    with client(home, "insert into mine values (2)", read_only=False) as writer:
        writer.kill()
    log = Path(f"{home.database}.wal")
    assert log.exists()
    if with_reader:
        with client(home, read_only=True):
            add(home, 3)
    else:
        add(home, 3)
    assert numbers(home) == [1, 2, 3]
    assert not log.exists()


def test_windows_waits_for_an_open_client(home, monkeypatch):
    refusals, said, replace = [PermissionError()] * 2, [], Path.replace

    def refusing(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(publishing, "_WINDOWS", True)
    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(progress, "say", said.append)
    add(home, 2)
    assert numbers(home) == [1, 2]
    assert said == [f"{home.database} is open elsewhere. Close it there to publish."]


def test_a_damaged_file_is_left_alone(home):
    home.database.write_text("not a database")
    with pytest.raises(FraudmlError, match="cannot be opened"):
        add(home, 2)
    assert home.database.read_text() == "not a database"


def test_rebuilding_a_table_many_times_does_not_grow_the_file(home):
    sizes = []
    for _ in range(8):
        with transaction(home, "test") as db:
            db.rows("create or replace table big as select random() as x from range(300000)")
        sizes.append(home.database.stat().st_size)
    assert max(sizes[4:]) <= 1.1 * max(sizes[:4])


def test_compacting_frees_space_and_keeps_the_users_objects(home):
    with transaction(home, "test") as db:
        db.rows("""
            create table big as select random() as x from range(1000000);
            create table last as select 1 as n; create view doubled as select 2 * n as n from mine;
            create macro triple(n) as 3 * n; comment on column mine.n is 'kept';
        """)
    full = home.database.stat().st_size
    with draft(home, "test") as work:
        with work.open() as db:
            db.rows("delete from big")
        work.compact()
        work.publish()
    assert home.database.stat().st_size < full / 2
    with connect(home.database) as db:
        assert db.value("select triple(n) from doubled") == 6
        assert db.value("select comment from duckdb_columns() where table_name = 'mine'") == "kept"
        assert db.value("select comment from duckdb_views() where view_name = 'watchlist'")
