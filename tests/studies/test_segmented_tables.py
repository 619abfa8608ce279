"""The study's rules, applied to the figures that the paper prints, give the paper's answers."""

import re

import polars as pl
import pytest

from fraudml.studies.segmented.candidates import CANDIDATES, METRICS
from fraudml.studies.segmented.forecasts import verdict
from fraudml.studies.segmented.importance import category_counts
from fraudml.studies.segmented.selection import rank_models
from fraudml.studies.segmented.split import GENERAL
from fraudml.studies.segmented.windows import choose_window


@pytest.fixture(scope="module")
def printed(shared):
    text = (shared / "papers" / "segmented.txt").read_text(encoding="utf-8")

    def rows(table, width):
        body = text.split(f"\nTable {table}. ")[1].split("\n\n")[1]
        cells = (line.split("\t") for line in body.splitlines())
        return [row for row in cells if len(row) == width and re.search(r"\d", row[1]) and row[0]]

    return rows


def test_table_a5_gives_the_plain_forest(printed):
    rows = [(row[0], *map(float, row[4:20:5])) for row in printed("A5", 22)]
    ranking = rank_models(pl.DataFrame(rows, schema=["model", *METRICS], orient="row"))
    assert ranking["model"].head(3).to_list() == ["RF-NO", "GB-CSL", "RF-CSL"]
    assert set(ranking["model"].str.replace("SVC", "SVM")) == {c.name for c in CANDIDATES}


def test_table_a6_gives_2012_to_2017(printed):
    rows = [
        (int(row[0][:4]), *(float(cell.split()[0]) for cell in row[1:9:2]))
        for row in printed("A6", 10)
    ]
    means = pl.DataFrame(rows, schema=["first_year", *METRICS], orient="row")
    assert len(means) == 17
    windows = choose_window(means.with_columns(standard_error=0.0052))
    assert (windows.best, windows.adopted) == (2012, 2010)


def test_table_a7_gives_the_verdicts_of_tables_5_and_6(printed):
    found = {
        row[0]: verdict(
            *(dict(zip(METRICS, map(float, row[at:10:2]), strict=True)) for at in (2, 3))
        )
        for row in printed("A7", 11)[1:]
    }
    assert len(found) == 21
    assert found == {row[0]: row[2] for row in printed("5", 3) + printed("6", 3)}


def test_table_7s_counts_give_its_distances(printed):
    rows = printed("7", 7)
    top = pl.DataFrame(
        {"segment": GENERAL if row[0] == "General model" else row[0], "category": category}
        for row in rows
        for category, count in zip("CPRSO", row[1:6], strict=True)
        for _ in range(int(count))
    )
    distances = category_counts(top, list("CPRSO"))["distance"].to_list()
    assert len(distances) == 22
    assert distances == [0, *(int(row[6]) for row in rows[1:])]
