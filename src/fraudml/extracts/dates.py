"""Reads dates and years as vendors, Excel, Stata and people write them."""

import calendar
import re
from datetime import date, timedelta

from fraudml.extracts.cells import code

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"[t\s,]+\d{1,2}:\d\d.*$")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)")
_EXCEL_EPOCH = date(1899, 12, 30)
_MINGUO_EPOCH = 1911


def parse_date(text: str, day_first: bool | None = None) -> date | None:
    """The date, or None. An unknown month or day is the last one, so nothing is known early."""
    text = _without_time(text)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(int(float(text)))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        day_first = first > 12 if day_first is None else day_first
        return _date(_full_year(year), *((second, first) if day_first else (first, second)))
    if found := re.fullmatch(r"(\d{4})(\d\d)?(\d\d)?", text) or re.fullmatch(
        r"(\d{3,4})\s*[-/.年]\s*(?:(\d{1,2})\s*(?:[-/.月]\s*(?:(\d{1,2})\s*日?)?)?)?", text
    ):
        year, month, day = (int(part or 0) for part in found.groups())
        return _date(year + _MINGUO_EPOCH if year < 200 else year, month, day)
    if found := re.fullmatch(r"(\d{1,2})[-/.](\d{4})", text):
        return _date(int(found[2]), int(found[1]), 0)
    return _with_month_name(text)


def order_shown(text: str) -> str | None:
    """What a date with its year last shows: `day_first`, `month_first` or `ambiguous`."""
    found = _YEAR_LAST.fullmatch(_without_time(text))
    if not found or int(found[1]) == int(found[2]):
        return None
    if int(found[1]) > 12:
        return "day_first"
    return "month_first" if int(found[2]) > 12 else "ambiguous"


def parse_year(text: str) -> int | None:
    """A year, which may be masked as a small number, or the year of a date."""
    if found := re.fullmatch(r"(?:fy ?)?(\d{1,4})(?:年度?)?", code(text).lower()):
        return int(found[1]) if 0 < int(found[1]) < 2200 else None
    day = parse_date(text)
    return day.year if day else None


def _without_time(text: str) -> str:
    return _TIME.sub("", code(text).lower()).strip()


def _with_month_name(text: str) -> date | None:
    words, numbers = re.findall("[a-z]{3,}", text), re.findall(r"\d+", text)
    months = [_MONTHS.index(word[:3]) + 1 for word in words if word[:3] in _MONTHS]
    if len(months) != 1 or len(numbers) not in (1, 2):
        return None
    *day, year = map(int, reversed(numbers) if len(numbers[0]) == 4 else numbers)
    return _date(_full_year(year), months[0], day[0] if day else 0)


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 69 else 2000)


def _date(year: int, month: int, day: int) -> date | None:
    if not 1800 < year < 2200 or month > 12:
        return None
    last = calendar.monthrange(year, month or 12)[1]
    return date(year, month or 12, day or last) if day <= last else None
