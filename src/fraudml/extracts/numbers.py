"""Reads columns of numbers as vendors, spreadsheets and people write them."""

import polars as pl
import polars.selectors as cs

from fraudml.extracts.cells import NO, YES, clean

_ONLY_WITH_DECIMAL = {
    ",": r"^[^.,]*(\d,(\d{1,2}|\d{4,})|\b0,\d+|\d{4},\d+)([eE][-+]?\d+)?\D*$|\d\.\d{3}[.,]\d",
    ".": r"^[^.,]*(\d\.(\d{1,2}|\d{4,})|\b0\.\d+|\d{4}\.\d+)([eE][-+]?\d+)?\D*$|\d,\d{3}[.,]\d",
}
AMBIGUOUS = r"^\s*-?[1-9]\d{0,2}[.,]\d{3}\s*$"
_SAMPLE = 200_000


def decimal_mark(columns: pl.DataFrame) -> str | None:
    """The decimal mark that most of a file's telling cells show, if any do."""
    text = columns.select(pl.col(pl.String))
    if text.is_empty():
        return None
    cells = text.gather_every(1 + text.height * text.width // _SAMPLE).unpivot()["value"]
    votes = {mark: cells.str.contains(only).sum() for mark, only in _ONLY_WITH_DECIMAL.items()}
    return max(".,", key=votes.__getitem__) if any(votes.values()) else None


def plain_numbers(columns: pl.DataFrame) -> pl.DataFrame:
    """Those of the columns that hold only bare numbers, as most do, all read in one step."""
    columns = columns.select(cs.string() | cs.numeric())
    if columns.is_empty():
        return pl.DataFrame()
    values = columns.cast(pl.Float64, strict=False)
    read = values.select(pl.all().is_finite().sum()).row(0, named=True)
    written = columns.select((cs.string() != "").sum(), cs.numeric().count()).row(0, named=True)
    return values.select(name for name, count in written.items() if read[name] == count)


def parse_numbers(
    cells: pl.Series, mark: str = ".", in_percent: bool = False
) -> tuple[pl.Series, pl.Series]:
    """The values, and the positions of the cells that hold something other than a number.

    `in_percent` says that the column counts in percent, so that 12% is 12 and not 0.12.
    """
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        values = cells.cast(pl.Float64)
        infinite = values.is_infinite().arg_true()
        return values.fill_nan(None).scatter(infinite, None), infinite
    text = cells.cast(pl.String)
    values = text.cast(pl.Float64, strict=False)
    is_plain = values.is_finite().fill_null(False)
    if mark == ",":
        is_plain &= ~text.str.contains(".", literal=True).fill_null(False)
    rest = (~is_plain & (text != "")).arg_true()
    if rest.is_empty():
        return values, rest
    written = clean(text.gather(rest))
    read = written.to_frame("cell").select(_formatted(mark, in_percent)).to_series()
    return values.scatter(rest, read), rest.filter(read.is_null() & written.is_not_null())


def _formatted(mark: str, in_percent: bool) -> pl.Expr:
    point, group = (r"\.", r"[,' ]") if mark == "." else (",", r"[.' ]")
    text = (
        pl.col("cell")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all("[−–]", "-")
        .str.replace_all(r"^'|(nt|us|hk)?[$¥€£]|rmb|cny|usd|元", "")
        .str.strip_chars()
        .str.replace(r"^\(\s*(.*?)\s*\)$|^(.*\d)-$", "-${1}${2}")
        .str.replace(r"^([-+]) +", "${1}")
    )
    body = text.str.strip_suffix("%").str.strip_chars()
    shape = rf"^[-+]?(\d{{1,3}}({group}\d{{2,3}})*{group}\d{{3}}|\d*)({point}\d*)?(e[-+]?\d+)?$"
    number = body.str.replace_all(group, "").str.replace(",", ".").cast(pl.Float64, strict=False)
    divisor = pl.when(text.str.ends_with("%") & (not in_percent)).then(100).otherwise(1)
    return (
        pl.when(body.str.contains(shape) & number.is_finite())
        .then(number / divisor)
        .when(text.is_in(YES - {"t"}))
        .then(1.0)
        .when(text.is_in(NO - {"f"}))
        .then(0.0)
    )
