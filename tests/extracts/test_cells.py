from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.extracts import cells, headers
from fraudml.extracts.dates import parse_date, parse_year
from fraudml.extracts.numbers import decimal_mark, parse_numbers


@pytest.mark.parametrize(
    "text", ["009001", "9001", "9001.0", "9,001", "009001.SZ", "sz009001", '="009001"', "9.001E+03"]
)
def test_stock_codes_survive_spreadsheets(text):
    assert cells.stock_code(text) == "009001"


@pytest.mark.parametrize("text", ["40307.00000000001", "40306.99999999999", "40307"])
def test_float_ids_are_rounded(text):
    assert cells.digits(text) == "40307"


def test_an_id_that_lost_digits_is_not_made_whole():
    assert cells.code("1.23457E+11") == "1.23457E+11"


@pytest.mark.parametrize(
    ("text", "firm"),
    [
        ("9901 範例", ("9901", "範例")),
        ("9901-範例", ("9901", "範例")),
        ("Y9999 指數", (None, None)),
    ],
)
def test_tej_cells_hold_a_code_and_a_name(text, firm):
    assert cells.tej_firm(text) == firm


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y%m%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y-%m-%dT08:00:00+08:00"),
            *("%d%b%Y", "%B %d, %Y", "%d-%b-%y", "%d/%m/%Y", "%Y/%m/%d 0:00"),
        ]
    ),
)
def test_dates_in_any_spelling(day, spelling):
    assert parse_date(day.strftime(spelling), day_first=True) == day
    assert parse_year(day.strftime(spelling)) == day.year


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2020-02-00", date(2020, 2, 29)),
        ("2020-00-00", date(2020, 12, 31)),
        ("202312", date(2023, 12, 31)),
        ("112/12", date(2023, 12, 31)),
        ("Dec-23", date(2023, 12, 31)),
        ("44196", date(2020, 12, 31)),
        ("2021-02-30", None),
        ("soon", None),
    ],
)
def test_partial_and_wrong_dates(text, day):
    assert parse_date(text) == day


@given(
    st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]),
    st.sampled_from(["-{}", "({})", "{}-", "−{}"]),
)
def test_numbers_in_any_locale(cents, marks, negative):
    def spell(amount):
        text = f"{abs(amount) / 100:,.2f}".translate(dict(zip(map(ord, ",."), marks, strict=True)))
        return negative.format(text) if amount < 0 else text

    column = pl.Series("x", map(spell, cents))
    values, unread = parse_numbers(column, decimal_mark(column.to_frame()))
    assert values.to_list() == [amount / 100 for amount in cents]
    assert unread.is_empty()


def test_missing_values_differ_from_text():
    written = ["1e3", "-", "N/A", " ", None, "about 5", "inf", "12%", "１２", "1,2,3"]
    values, unread = parse_numbers(pl.Series(written))
    assert values.to_list() == [1000, None, None, None, None, None, None, 0.12, 12, None]
    assert unread.to_list() == [5, 6, 9]


@given(st.text(min_size=1))
def test_feature_names_are_safe_in_sql(header):
    name = headers.feature_name(header)
    assert name.isascii()
    assert name.isidentifier()
    assert name == name.lower()


@pytest.mark.parametrize("vendor", ["csmar", "tej", "tipdm", "compustat"])
def test_every_mapped_field_is_described(vendor):
    for known in headers.vendor_fields(vendor):
        field = known.field("any")
        assert field.kind in {"amount", "ratio", "count", "flag"}
        assert field.label_en
