"""Stata files, with names that Stata accepts and labels that say what they are."""

import re
from collections.abc import Mapping
from pathlib import Path
from string import digits

import polars as pl
import polars.selectors as cs

from fraudml.exports.plain import distinct, representable

_FIRST_YEAR = 100
_NAME_LENGTH, _LABEL_LENGTH = 32, 80
_RESERVED = re.compile(
    r"_all|_b|_coef|_cons|_n|_N|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long"
    r"|str\d+|strL|using|with|\d.*|"
)


def write_dta(frame: pl.DataFrame, path: Path, descriptions: Mapping[str, str]) -> None:
    """A variable's label is its description, after the full name if Stata refuses that."""
    import pyreadstat

    names = distinct(map(_variable_name, frame.columns), _NAME_LENGTH)
    labels: list[str | None] = [
        ": ".join(filter(None, [full * (name != full), descriptions.get(full)]))[:_LABEL_LENGTH]
        or full
        for name, full in zip(names, frame.columns, strict=True)
    ]
    frame = representable(frame, _FIRST_YEAR).with_columns(cs.string().fill_null(""))
    frame.columns = names
    try:
        pyreadstat.write_dta(frame, path, column_labels=labels, version=14)
    except pyreadstat.ReadstatError as error:
        raise OSError(str(error)) from error


def _variable_name(name: str) -> str:
    """The longest words are cut first, so that an ending such as `_change` stays."""
    words = "".join(c if c.isalpha() or c in digits else "_" for c in name).split("_")
    while len("_".join(words)) > _NAME_LENGTH and len(longest := max(words, key=len)) > 1:
        words[words.index(longest)] = longest[:-1]
    name = "_".join(words)
    return f"v_{name}" if _RESERVED.fullmatch(name) else name
