import os
from pathlib import Path

import pytest
from hypothesis import settings

# Idle numeric threads would spin on the cores that the other test workers need.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

# A group stays on one worker, so that its warehouse is built once. Any other file is its own group.
GROUPS = ("test_manual", "flows/", "dbt_project/marts/", "report/")
# The groups start first and then these, so that short tests come last and the workers end together.
SLOW = ("dbt_project/", "warehouse/", "studies/")

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and cases that sits beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared data folder is not beside the checkout")
    return folder


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail every test that skips")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def file_of(item):
        return item.nodeid.removeprefix("tests/").partition("::")[0]

    items.sort(key=lambda item: [not file_of(item).startswith(path) for path in GROUPS + SLOW])
    for item in items:
        group = next(filter(file_of(item).startswith, GROUPS), file_of(item))
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report
