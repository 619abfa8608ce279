import shutil
from datetime import date

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from fraudml.demo import write_market
from fraudml.flows.steps import Order
from fraudml.home import Home
from fraudml.warehouse.database import connect
from tests.report.reports import HOSTILE, written

SETTINGS = """
model = {name = "logistic"}
screening = {window = "all", segments = false, backtest_years = 5}
"""


def write_panel(path):
    """Two masked years, undated labels, and markup wherever a user's text can go."""
    rng = np.random.default_rng(0)
    firm, risk = np.repeat(np.arange(200), 2), rng.normal(size=400)
    risk[:2] = 9
    pl.DataFrame(
        {
            "firm_id": [f"P/{number}#" if number < 199 else "610000" for number in firm],
            "fiscal_year": np.tile([1, 2], 200),
            "firm_name": [HOSTILE if number == 0 else f"=cmd({number})" for number in firm],
            "industry": np.where(firm % 2, "<b>odd</b>", "even"),
            "is_fraud": (risk + rng.normal(size=400) > 1.5).astype(int),
            "<img src=x>": risk,
            "noise": rng.normal(size=400),
        }
    ).write_csv(path)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A warehouse run twice: CSMAR with ESG, a panel, and TEJ, which has no labels to fit on."""
    home = Home(tmp_path_factory.mktemp("report"))
    write_market(home.extracts(), firms=150, years=12, last_year=2024)
    (home.extracts() / "tej" / "fraud_cases.csv").unlink()
    write_panel(home.extracts() / "panel.csv")
    home.settings_file.write_text(SETTINGS)
    for as_of in (date(2022, 6, 30), date(2024, 6, 30)):
        with Order.checked(home, None, as_of).started("test") as job:
            job.finish_build()
            run = job.begin("retrain")
            job.publish(run, [job.screen(run, dataset) for dataset in job.datasets()])
    return home


@pytest.fixture(scope="session")
def db(home):
    with connect(home.database) as db:
        yield db


@pytest.fixture
def copy(home, tmp_path):
    """A copy of the warehouse that a test may change."""
    with connect(shutil.copy(home.database, tmp_path), read_only=False) as db:
        yield db


@pytest.fixture(scope="session")
def report(db, tmp_path_factory):
    return written(db, tmp_path_factory.mktemp("english"))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report with the network off. An error, a pop-up or a request fails the test."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(30_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    context.on("console", lambda line: line.type == "error" and faults.append(line.text))
    context.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))

    def visit(report, address="", size=(1440, 900)):
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(report.as_uri() + address)
        page.wait_for_selector("article:visible .watchlist tbody tr")
        return page

    yield visit
    context.close()
    assert faults == []
