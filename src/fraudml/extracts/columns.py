"""Types the columns of one recognised table, and notes every cell that it cannot use."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts import cells, dates, numbers
from fraudml.extracts.grids import Grid, as_text
from fraudml.extracts.layouts import Layout
from fraudml.extracts.tables import (
    BOOL,
    DATE,
    ESG_GRADES,
    INT,
    NUMBER,
    TABLES,
    TEXT,
    set_aside,
    type_of,
)
from fraudml.settings.datasets import ExtractsSettings

_EXPECTED = {
    DATE: "a date such as 2024-12-31",
    INT: "one year such as 2024",
    BOOL: "1 or 0",
    NUMBER: "a number or grade",
    TEXT: "a code",
}
_CODES = ("case_id", "basis", "chair_manager_code", "equity_nature_id", "industry_detail")
_LABEL_COLUMNS = ("flag", "revealed_on", "declared_on", "is_violated")


@dataclass
class Columns:
    """A file's data rows, read column by column."""

    grid: Grid
    layout: Layout
    rows: pl.DataFrame
    settings: ExtractsSettings
    audit: list[pl.DataFrame] = field(default_factory=list)

    def note(self, rows: pl.DataFrame | None, reason: str, **more: str | pl.Expr | None) -> None:
        if rows is None or rows.height:
            where = {"raw_table": self.layout.tables[0], "file": self.grid.name}
            self.audit.append(set_aside(rows, reason=reason, **where, **more))

    def note_cells(self, at: int, positions: pl.Series, reason: str) -> None:
        if len(positions):
            found = self.rows.select("source_line", cell=str(at))[positions]
            self.note(found, reason, column_name=self.grid.header[at], value=pl.col("cell"))

    def refuse(self, at: int, position: int, problem: str) -> FraudmlError:
        cell = as_text(self.rows[str(at)].slice(position, 1))[0] or ""
        return FraudmlError(
            f"{self.grid.name}, line {self.rows['source_line'][position]}: {cell[:60]!r} under "
            f"{self.grid.header[at].strip()!r} {problem}"
        )

    def fixed(self, role: str, is_key: bool = False) -> pl.Series:
        """A fixed column, from the best header that has a value in each row."""
        columns = []
        for at in self.layout.roles[role]:
            values = self.read(at, role)
            # A row whose key cannot be read is set aside whole, by the caller.
            lost = pl.Series(dtype=pl.UInt32) if is_key else self.unread(at, values)
            if len(lost) and role in _LABEL_COLUMNS:
                raise self.unreadable(at, lost[0], role)
            self.note_cells(at, lost, f"not {_EXPECTED[type_of(role)]}")
            columns.append(values)
        return pl.select(pl.coalesce(columns)).to_series().alias(role)

    def unread(self, at: int, values: pl.Series) -> pl.Series:
        """The positions of the cells that hold something but gave no value."""
        empty = (values.is_null() & self.rows[str(at)].is_not_null()).arg_true()
        written = cells.clean(self.rows[str(at)].gather(empty))
        # CSMAR writes an unknown date as zeros.
        return empty.filter(~written.str.contains(r"^0+([-/]0+)+$"))

    def unreadable(self, at: int, position: int, role: str) -> FraudmlError:
        expected = _EXPECTED[type_of(role)]
        return self.refuse(
            at, position, f"is not {expected}. Labels are never guessed: correct the cell."
        )

    def read(self, at: int, role: str) -> pl.Series:
        column, dtype = self.rows[str(at)], type_of(role)
        if dtype == NUMBER and role not in ESG_GRADES:
            return numbers.parse_numbers(column, self.decimal_mark, role == "holder_stake")[0]
        parse = self._parser(at, role)
        if parse is None:
            distinct = column.drop_nulls().unique()
            return as_text(column).replace(as_text(distinct), cells.clean(distinct))
        return cells.convert(column, parse, dtype)

    def _parser(self, at: int, role: str) -> Callable[[str], object] | None:
        if type_of(role) == DATE:
            return partial(dates.parse_date, day_first=self._day_first(at))
        parsers: dict[str, Callable[[str], object]] = {
            "firm_id": cells.firm_id(TABLES[self.layout.tables[0]].dataset),
            "cross_code": _cross_code,
            "report_type": cells.report_type,
            "dataset": lambda text: text.lower().rstrip("."),
            "industry_code": lambda text: cells.code(text).upper(),
            "type_cell": str.upper,
            **dict.fromkeys(("fiscal_year", "holder_rank"), dates.parse_year),
            **dict.fromkeys(("flag", "is_violated"), cells.flag),
            **dict.fromkeys(ESG_GRADES, cells.grade),
            **dict.fromkeys(_CODES, cells.code),
        }
        return parsers.get(role)

    def _day_first(self, at: int) -> bool | None:
        shown = cells.convert(self.rows[str(at)], dates.order_shown, TEXT)
        orders = set(shown.drop_nulls().unique())
        telling = orders - {"ambiguous"}
        if "ambiguous" not in orders:
            return None
        if len(telling) != 1 and self.settings.date_order is None:
            raise self.refuse(
                at,
                (shown == "ambiguous").arg_true()[0],
                "may have its day or its month first. Write dates as 2024-12-31, or set "
                '`date_order` under [extracts] to "day_first" or "month_first".',
            )
        return (telling.pop() if len(telling) == 1 else self.settings.date_order) == "day_first"

    @cached_property
    def decimal_mark(self) -> str:
        roles = self.layout.roles.items()
        scores = [at for role, found in roles if type_of(role) == NUMBER for at in found]
        columns = self.rows.select(str(at) for at in (*self.layout.measures, *scores))
        mark = numbers.decimal_mark(columns) or self.settings.decimal_mark
        # Semicolons are what Excel writes where the comma is the decimal mark.
        if mark is None and self.grid.separator == ";":
            for column in columns:
                for position in column.str.contains(numbers.AMBIGUOUS).arg_true().head(1):
                    raise self.refuse(
                        int(column.name),
                        position,
                        'may hold decimals or thousands. Set `decimal_mark` under [extracts] to "."'
                        ' or ",".',
                    )
        return mark or "."


def _cross_code(text: str) -> str | None:
    """The mainland code in a cell that may also list a five-digit Hong Kong one."""
    listed = [code.strip() for code in text.replace(";", ",").split(",")]
    return cells.stock_code(max(listed, key=len))
