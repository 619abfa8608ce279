"""Turns cells into text, identifiers, years and flags."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

from fraudml.extracts.grids import as_text

MISSING = frozenset(
    {"", ".", "-", "--", "---", "—", "——", "–", "na", "n/a", "n.a.", "nan", "nat", "null", "none"}
    | {"<na>", "\\n", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
)
YES = frozenset({"true", "t", "yes", "y", "是"})
NO = frozenset({"false", "f", "no", "n", "否"})
GRADES = ("C", "CC", "CCC", "B", "BB", "BBB", "A", "AA", "AAA")
_INVISIBLE = "[\u200b-\u200f\u2060\ufeff\0]"


def clean(cells: pl.Series) -> pl.Series:
    """Cells as trimmed text, with null for every spelling of a missing value."""
    text = as_text(cells).str.replace_all(_INVISIBLE, "").str.normalize("NFC")
    text = text.str.replace_all("[\u00a0\u202f]", " ").str.strip_chars()
    is_missing = text.str.normalize("NFKC").str.to_lowercase().is_in(MISSING)
    return text.set(is_missing.fill_null(False), None)


def convert(cells: pl.Series, parse: Callable[[str], object], dtype: pl.DataType) -> pl.Series:
    """Apply `parse` once to each distinct cell, in its plain-width spelling."""
    distinct = cells.drop_nulls().unique()
    values = [
        None if text is None else parse(unicodedata.normalize("NFKC", text))
        for text in clean(distinct)
    ]
    if distinct.is_empty():
        return pl.Series(cells.name, dtype=dtype).extend_constant(None, len(cells))
    return cells.replace_strict(distinct, pl.Series(values, dtype=dtype), default=None)


def code(text: str) -> str:
    """An identifier without what spreadsheets add: ="007", '007, 7.0 or 6.9999999999."""
    if text.isdecimal():
        return text
    text = re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", text)
    if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+(\.0+)?", text):
        text = re.sub("[, ]", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text) and not text.endswith(".000"):
        return text.replace(".", "")
    # Beyond seven digits, Excel's scientific notation has lost some of them.
    if re.fullmatch(r"\d(\.\d+)?[eE]\+0?[0-6]", text):
        text = str(float(text))
    if re.fullmatch(r"\d+[.,]0+", text):
        return re.split("[.,]", text)[0]
    if re.fullmatch(r"\d+\.(0{6}|9{6})\d*", text):
        return str(round(float(text)))
    return text


def stock_code(text: str) -> str | None:
    """A mainland stock code, with its zeros and without its exchange."""
    found = re.fullmatch(r"(?:s[hz]|bj)?\.?(\d{1,6})(?:\.[a-z]{2,4})?", code(text).lower())
    return found[1].zfill(6) if found else None


def digits(text: str) -> str | None:
    """A code that is a whole number."""
    return str(int(code(text))) if code(text).isdecimal() else None


def tej_firm(text: str) -> tuple[str | None, str | None]:
    """The code and name in `2330 台積電` or `1201-味全`. An index, such as Y9999, has no code."""
    found = re.fullmatch(r"(\d+)(?:[\s-]+(.+)|([^\x00-\x7f].*))?", code(text))
    return (found[1], found[2] or found[3]) if found else (None, None)


def firm_id(dataset: str | None) -> Callable[[str], str | None]:
    """The reader of a dataset's firm identifiers."""
    readers: dict[str | None, Callable[[str], str | None]] = {
        "csmar": stock_code,
        "tej": lambda text: tej_firm(text)[0],
        "tipdm": digits,
    }
    return readers.get(dataset, code)


def flag(text: str) -> bool | None:
    word = code(text).lower().rstrip(".")
    return True if word in YES or word == "1" else False if word in NO or word == "0" else None


def grade(text: str) -> float | None:
    """C is 1 and AAA is 9."""
    letters = text.upper().rstrip(".")
    return GRADES.index(letters) + 1.0 if letters in GRADES else None


def report_type(text: str) -> str | None:
    """A for consolidated statements and B for the parent company's."""
    words = {"a": "A", "b": "B", "合并": "A", "母公": "B"}
    return words.get(text.lower()[:2])
