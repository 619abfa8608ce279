import duckdb
import pytest

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse import migrations
from fraudml.warehouse.publishing import transaction
from fraudml.warehouse.reading import published, published_results


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "warehouse")
    with transaction(home, "set-up") as db:
        db.rows("insert into results.notes (run_id, note) values ('r1', 'history')")
    return home


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    """Stands for a later fraudml, whose format needs one more script."""

    def release(sql):
        (tmp_path / "next.sql").write_text(sql)
        monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, tmp_path / "next.sql"])

    return release


def test_an_older_file_is_upgraded_once_with_its_history(home, next_format):
    next_format("alter table results.notes add column level integer default 3")
    with pytest.raises(FraudmlError, match="upgrades older"), published_results(home):
        pass
    for _ in range(2):
        with transaction(home, "test"):
            pass
    with published_results(home) as db:
        assert db.rows("select note, level from results.notes") == [("history", 3)]
        assert db.value("from results.format") == len(migrations.SCRIPTS)


def test_a_failed_upgrade_changes_nothing(home, next_format):
    next_format("drop table results.notes; select error('broken')")
    before = home.database.read_bytes()
    with pytest.raises(duckdb.Error), transaction(home, "test"):
        pass
    assert home.database.read_bytes() == before


@pytest.mark.parametrize("opening", [published, lambda home: transaction(home, "test")])
def test_a_newer_file_is_refused(home, opening):
    with transaction(home, "a later fraudml") as db:
        db.rows("update results.format set version = version + 1")
    before = home.database.read_bytes()
    with pytest.raises(FraudmlError, match="Upgrade fraudml"), opening(home):
        pass
    assert home.database.read_bytes() == before


def test_a_file_that_dbt_made_gains_results_with_every_comment(tmp_path):
    home = Home(tmp_path)
    duckdb.connect(home.database).execute(
        "create schema marts; create table marts.t (n int)"
    ).close()
    with transaction(home, "test"):
        pass
    with published_results(home) as db:
        assert db.has_table("marts.t") and db.has_table("results.watchlist")
        bare = "where schema_name = 'results' and comment is null"
        assert db.rows(f"select table_name, column_name from duckdb_columns() {bare}") == []
        assert db.rows(f"select table_name from duckdb_tables() {bare}") == []
        assert db.rows(f"select view_name from duckdb_views() {bare}") == []


def test_format_1_keeps_its_watchlist(tmp_path, monkeypatch):
    home = Home(tmp_path)
    with monkeypatch.context() as first:
        first.setattr(migrations, "SCRIPTS", migrations.SCRIPTS[:1])
        with transaction(home, "format 1") as db:
            db.rows("""
                insert into results.runs (run_id, kind, started_at, as_of)
                values ('r1', 'retrain', '2024-05-01', '2024-05-01');
                insert into results.predictions (run_id, model_id, dataset, target, kind, firm_id)
                values ('r1', 'm1', 'panel', 'fraud', 'live', '007')
            """)
    with transaction(home, "test"):
        pass
    with published_results(home) as db:
        assert db.rows("select firm_id from results.watchlist") == [("007",)]
        assert db.rows("from results.changes") == []
