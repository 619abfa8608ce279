import pytest

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse.publishing import transaction
from fraudml.warehouse.reading import published, select


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("warehouse"))
    with transaction(home, "set-up"):
        pass
    with published(home) as db:
        yield db


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("select 1, 1;", [(1, 1)]),
        ("select n, interval 2 day from range(3) t(n) order by n desc limit 1", [(2, "2 days")]),
        ("select '?' || '$1' -- a comment", [("?$1",)]),
        ("from results.watchlist", []),
        ("pivot (select 'a' as k, 5 as v) on k using max(v)", [(5,)]),
    ],
)
def test_queries(db, query, rows):
    assert select(db, query).rows() == rows


def test_statements_that_describe(db):
    assert "rank" in select(db, "describe results.watchlist")["column_name"]
    assert select(db, "explain select 1").height


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("delete from results.runs", "read-only"),
        ("create table t as select 1", "use a DuckDB client"),
        ("from results.watchlst", "Did you mean"),
        ("selec 1", "syntax error"),
        ("select ('x' || n)::int from range(2) t(n)", "Could not convert"),
        ("select if(n < 900000, n, error('late')) from range(1000000) t(n)", "late"),
        (" ", "empty"),
    ],
)
def test_mistakes(db, query, message):
    with pytest.raises(FraudmlError, match=message):
        select(db, query)
