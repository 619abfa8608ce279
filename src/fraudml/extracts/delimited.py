"""Reads CSV, TSV and TXT so that a bad line neither shifts nor swallows its neighbours.

Lines that plainly hold one row go to polars. The few others, such as cells with line breaks or
stray quotes, are read one by one, and every row keeps the number of the line it starts on.
"""

import csv
import io
import re
from collections.abc import Iterator

import polars as pl
from charset_normalizer import from_bytes

from fraudml.extracts.archives import Member, damaged
from fraudml.extracts.grids import HEAD_ROWS, BrokenRow, Grid, IsHeader

_SEPARATORS = "\t,;|"
_BLOCK_LINES = 20_000
_MAX_LINES_IN_ROW = 2_000
csv.field_size_limit(2**24)


def decode(member: Member) -> str | None:
    """The file's text, or None if it is in no encoding that the vendors or Excel use."""
    encodings = ["utf_8", "utf_16", "gb18030", "cp950"]
    # The defaults suit prose: they sample too little of a wide table to meet its names, and take
    # the rare characters of names for damage.
    found = from_bytes(member.data, steps=32, chunk_size=4096, threshold=1, cp_isolation=encodings)
    # The best reading comes first, but other text is almost never valid UTF-8 by chance.
    match = min(found, key=lambda reading: reading.encoding != "utf_8", default=None)
    return None if match is None else str(match)


def read_delimited(member: Member, text: str, is_header: IsHeader) -> Grid:
    lines = _lines(text)
    head = lines.head(HEAD_ROWS).to_list()
    found = _find_header(head, is_header)
    if found is None:
        first = next((line for line in head if line.strip()), "")
        return Grid(member.name, _split([first], max(_SEPARATORS, key=first.count))[0])
    at, length, separator, header = found
    body = lines.slice(at + length).to_frame("text")
    body = body.with_columns(source_line=pl.int_range(pl.len(), dtype=pl.Int32) + (at + length + 1))
    blocks, broken = _read_rows(body, separator, len(header))
    if broken and broken[-1].source_line == len(lines) and not is_note(broken[-1].text):
        raise damaged(member.name, f"it ends in the middle of line {len(lines)}")
    above = [line for line in head[:at] if line.strip(f' "{separator}')]
    return Grid(member.name, header, blocks, member.stamp, broken, separator, above)


def _lines(text: str) -> pl.Series:
    # TEJ writes NUL for a missing value.
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    return pl.Series(text.split("\n"))


def is_note(line: str) -> bool:
    """Whether a line is a remark or a rule, such as a source line, rather than part of a row."""
    return not re.search(r'^\W?\d|[\t,;|]\S|"', line.strip('"\t,;| '))


def _split(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The first row in the lines, and how many of them it takes."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return next(reader, []), reader.line_num


def _find_header(head: list[str], is_header: IsHeader) -> tuple[int, int, str, list[str]] | None:
    for at, line in enumerate(head):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells, length = _split(head[at:], separator)
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) > 1 and is_header(cells):
                return at, length, separator, cells
    return None


def _read_rows(
    body: pl.DataFrame, separator: str, width: int
) -> tuple[list[pl.DataFrame], list[BrokenRow]]:
    mark = f"\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    plain = body["text"].str.contains(f"^(?:{cell}{mark}){{{width - 1}}}{cell}$")
    schema = {str(at): pl.String() for at in range(width)}
    rows, broken, taken = [], [], list[int]()
    for at in (~plain & body["text"].str.contains(r"\S")).arg_true():
        if taken and at <= taken[-1]:
            continue
        text, line = body.row(at)
        cells, length = _read_row(body["text"], at, separator, width)
        if cells is None:
            broken.append(BrokenRow(line, text))
        else:
            rows.append((*cells, line))
            taken.extend(range(at, at + length))
    plain.scatter(taken, False)
    blocks = [
        pl.read_csv(
            io.BytesIO(block["text"].str.join("\n").item().encode() + b"\n"),
            has_header=False,
            separator=separator,
            schema=schema,
        ).with_columns(block["source_line"])
        for block in body.filter(plain).iter_slices(_BLOCK_LINES)
    ]
    odd = pl.DataFrame(rows, {**schema, "source_line": pl.Int32()}, orient="row")
    whole = pl.concat([*blocks, odd])
    return [whole.sort("source_line") if rows else whole], broken


def _read_row(lines: pl.Series, at: int, separator: str, width: int) -> tuple[list | None, int]:
    """The cells of the row that starts on a line, if there is one, and the lines it takes."""
    for cells, length in _readings(lines, at, separator, width):
        if len(cells) >= width and not "".join(cells[width:]).strip():
            return cells[:width], length
    return None, 1


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines that two stray quotes wrap into one cell are each a row, and begin alike."""
    starts = {re.sub(r"\d+", "0", line.partition(separator)[0]) for line in lines}
    return len(starts) == 1 and all(line.count(separator) == width - 1 for line in lines)


def _readings(
    lines: pl.Series, at: int, separator: str, width: int
) -> Iterator[tuple[list[str], int]]:
    following = range(at, min(at + _MAX_LINES_IN_ROW, len(lines)))
    reader = csv.reader(
        (lines[i].rstrip(" ") + "\n" for i in following),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    try:
        cells = next(reader)
    except csv.Error:
        pass
    else:
        spanned = lines.slice(at, reader.line_num)
        if len(spanned) == 1 or not _are_rows(spanned.to_list(), separator, width):
            yield cells, len(spanned)
    first = lines[at]
    if separator == "\t" and not first.startswith('"'):
        yield first.split(separator), 1
    elif first.startswith('"'):
        # CSMAR quotes every field but may leave the quotes inside free text unescaped.
        between, text = f'"{separator}"', ""
        for i in following:
            if i > at and re.match(rf'"[\d-]+{re.escape(between)}', lines[i]):
                return
            text += lines[i]
            if text.count(between) >= width - 1 and text.endswith('"'):
                yield text[1:-1].split(between), i - at + 1
                return
            text += "\n"
