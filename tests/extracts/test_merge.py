from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.errors import FraudmlError
from tests.extracts import support
from tests.extracts.support import set_aside, workbook, zipped

HEADER = ["Stkcd", "Accper", "A001000000", "A001101000"]
AMOUNTS = st.none() | st.integers(1, 99)


def table(*rows, header=HEADER[:3]):
    return "".join(
        ",".join("" if c is None else str(c) for c in row) + "\n" for row in (header, *rows)
    )


@given(
    st.dictionaries(
        st.tuples(st.integers(1, 4), st.integers(2018, 2020)),
        st.tuples(AMOUNTS, AMOUNTS),
        min_size=1,
    ),
    st.randoms(use_true_random=False),
)
def test_splits_overlaps_order_and_names_change_nothing(tmp_path_factory, truth, random):
    downloads = {(column, copy): [] for column in (0, 1) for copy in (0, 1)}
    for (firm, year), values in truth.items():
        for column, value in enumerate(values):
            for copy in random.choice([[0], [1], [0, 1]]):
                downloads[column, copy].append((firm, f"{year}-12-31", value))
    names = random.sample(["a.csv", "b.txt", "x/c.csv", "FS_Comins.csv"], 4)
    files = {
        name: table(*random.sample(rows, len(rows)), header=[*HEADER[:2], HEADER[2 + column]])
        for name, ((column, _), rows) in zip(names, downloads.items(), strict=True)
    }
    tables = support.read(tmp_path_factory.mktemp("split"), files)
    merged = tables["csmar_statements"]
    found = merged["firm_id", "period_end", "total_assets", "cash"].rows()
    assert [((int(f), day.year), (a, c)) for f, day, a, c in found] == sorted(truth.items())
    assert merged["origins"].list.len().sum() == sum(map(len, downloads.values()))
    assert not set_aside(tables)


@pytest.mark.parametrize(("old", "new"), [("a", "b"), ("b", "a")])
def test_the_later_inner_timestamp_wins_and_the_loser_is_listed(read, old, new):
    files = {
        f"{new}.xlsx": workbook([HEADER[:3], [1, "2020-12-31", 5]], saved=datetime(2025, 1, 1)),
        f"{old}.zip": zipped({"t.csv": table((1, "2020-12-31", 9), (1, "2021-12-31", 9))}),
    }
    tables = read(files, extracts={"prefer": "stop"})
    assert tables["csmar_statements"]["total_assets"].to_list() == [5, 9]
    assert set_aside(tables, "file", "line", "value", "detail") == [
        (f"{old}.zip/t.csv", 2, "9.0", f"kept 5.0 from {new}.xlsx, line 2")
    ]


UNDATED = {
    "a.csv": table((1, "2020-12-31", 1)),
    "b.csv": table((1, "2020-12-31", 5), (1, "2021-12-31", 6)),
    "c.zip": zipped({"c.csv": table((1, "2020-12-31", 9))}),
}


@pytest.mark.parametrize(
    ("prefer", "kept"), [("latest_period", 5), ("larger_value", 9), ("smaller_value", 1)]
)
def test_the_setting_decides_where_timestamps_cannot(read, prefer, kept):
    tables = read(UNDATED, extracts={"prefer": prefer})
    assert tables["csmar_statements"]["total_assets"][0] == kept
    assert len(set_aside(tables)) == 2


def test_a_disagreement_can_stop_the_build(read):
    with pytest.raises(
        FraudmlError, match=r"a\.csv, line 2 gives total_assets as 1\.0, but c\.zip"
    ):
        read(UNDATED, extracts={"prefer": "stop"})
