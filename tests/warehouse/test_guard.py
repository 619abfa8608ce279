import duckdb
import pytest

from fraudml.warehouse.database import Database
from fraudml.warehouse.guard import losses

MARTS = """
create schema audit; create schema marts;
create table audit.files as from (
    values ('a.csv', 'aa', 'panel'), ('b.csv', 'bb', 'panel'), ('readme.pdf', 'cc', null)
) as t (file, sha256, raw_table);
create table marts.firm_years as select 'panel' as dataset, n from range(100) as t (n);
create table marts.labels as
select 'panel' as dataset, 'F' || n as firm_id, 2020 as fiscal_year from range(5) as t (n);
"""


def marts(change=""):
    return Database(duckdb.connect().execute(MARTS + change))


@pytest.mark.parametrize(
    "change",
    [
        "update audit.files set file = 'renamed.csv' where file = 'a.csv'",
        "update audit.files set sha256 = 'new download' where file = 'a.csv'",
        "delete from audit.files where raw_table is null",
        "delete from marts.firm_years where n < 10",
        "insert into marts.labels values ('panel', 'F9', 2021)",
    ],
)
def test_ordinary_changes_pass(change):
    assert losses(marts(), marts(change)) == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("delete from audit.files where file = 'a.csv'", "unreadable: a.csv."),
        ("update audit.files set raw_table = null where file = 'b.csv'", "unreadable: b.csv."),
        ("delete from marts.firm_years where n < 11", "panel fell from 100 firm-years to 89."),
        ("delete from marts.firm_years", "to 0."),
        ("update marts.labels set firm_id = 'F9' where firm_id = 'F2'", ": panel F2 in 2020."),
        ("delete from marts.labels", "and 2 more."),
    ],
)
def test_losses_are_named(change, said):
    (loss,) = losses(marts(), marts(change))
    assert loss.endswith(said)


def test_a_first_build_has_lost_nothing():
    assert losses(Database(duckdb.connect()), marts()) == []
