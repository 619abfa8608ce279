"""The shared cases give exactly their expected files, by both routes.

Datasets are independent, so one build serves a CSMAR, a TEJ and an ESG case. All the builds of a
route go into one file, which shows that nothing is left over from the one before.
"""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.home import Home
from fraudml.warehouse.build import marts_are_current
from fraudml.warehouse.database import connect
from tests.dbt_project.building import fraudml_build, plain_build

CASES = [
    ("csmar-xlsx-zip", "tej-zip-utf16", "long_scores.csv", "listed"),
    ("csmar-txt-gb18030", "tej-xlsx", "wide_grades.xlsx", "listed"),
    ("csmar-excel-resaved", "tej-grid-big5", None, "listed"),
    ("csmar-csv-zip", None, None, "grouped"),
]


@pytest.fixture(scope="module", params=[fraudml_build, plain_build])
def route(request, tmp_path_factory):
    return request.param, Home(tmp_path_factory.mktemp("warehouse"))


def assert_matches(db, relation, path):
    expected = pl.read_csv(path, schema_overrides={"firm_id": pl.String}, try_parse_dates=True)
    expected = expected.drop("dataset", strict=False)
    actual = db.query(f"select {', '.join(expected.columns)} from {relation}")
    assert_frame_equal(
        actual, expected, check_row_order=False, check_dtypes=False, rel_tol=1e-12, abs_tol=1e-6
    )


@pytest.mark.parametrize(("csmar", "tej", "esg", "layout"), CASES)
def test_a_case_gives_its_expected_files(shared, tmp_path, route, csmar, tej, esg, layout):
    cases, expected = shared / "cases", shared / "cases" / "expected"
    for name in filter(None, (csmar, tej)):
        shutil.copytree(cases / name, tmp_path / name)
    if esg:
        shutil.copy2(cases / "esg" / esg, tmp_path)
    build, home = route

    build(home, tmp_path)

    with connect(home.database) as db:
        assert_matches(db, "marts.samples_csmar", expected / f"csmar_samples_{layout}.csv")
        labels = "marts.labels where dataset = 'csmar'"
        assert_matches(db, labels, expected / f"csmar_labels_{layout}.csv")
        if tej:
            years = "marts.firm_years where dataset = 'tej'"
            assert_matches(db, years, expected / "tej_firm_years.csv")
            labels = "marts.labels where dataset = 'tej'"
            assert_matches(db, labels, cases / tej / "fraud_cases.csv")
        else:
            assert db.value("select count(*) from marts.samples_tej") == 0
        features = db.query("select * from marts.features_csmar")
        assert features["esg_total"].count() > 200 if esg else "esg_total" not in features
        assert marts_are_current(db, home, tmp_path, home.settings())
