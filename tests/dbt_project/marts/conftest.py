import pytest

from fraudml.settings import Settings
from fraudml.warehouse.database import connect
from tests.dbt_project.marts.market import dated_market, patchy_market


@pytest.fixture(scope="session")
def market():
    return dated_market()


@pytest.fixture(scope="session")
def home(market, tmp_path_factory):
    return market.build(tmp_path_factory.mktemp("dated"), Settings(panel={"lag": 1}))


@pytest.fixture(scope="session")
def db(home):
    with connect(home.database) as database:
        yield database


@pytest.fixture(scope="session")
def patchy():
    return patchy_market()


@pytest.fixture(scope="session")
def patchy_db(patchy, tmp_path_factory):
    settings = Settings(
        panel={"coverage": (2011, 2020), "label_delay_years": 3},
        matching={"controls": 3, "asset_tolerance": 0.1},
    )
    home = patchy.build(tmp_path_factory.mktemp("patchy"), settings)
    with connect(home.database) as database:
        yield database
