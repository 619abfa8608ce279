"""The raw tables that dbt reads, and the records that describe them."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

TEXT, INT, DATE, BOOL, NUMBER = pl.String(), pl.Int32(), pl.Date(), pl.Boolean(), pl.Float64()
ESG_SCORES = ("esg_e", "esg_s", "esg_g", "esg_total")
ESG_GRADES = ("esg_e_grade", "esg_s_grade", "esg_g_grade", "esg_grade")
_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(("fiscal_year", "month", "holder_rank", "occurrence"), INT),
    **dict.fromkeys(("period_end", "listed_on", "filed_on", "revealed_on"), DATE),
    **dict.fromkeys(("declared_on", "disposed_on"), DATE),
    **dict.fromkeys(("flag", "has_flag", "is_violated"), BOOL),
    **dict.fromkeys(("total_assets", "holder_stake", *ESG_SCORES, *ESG_GRADES), NUMBER),
}


def type_of(column: str) -> pl.DataType:
    return _TYPES.get(column, TEXT)


@dataclass(frozen=True)
class Table:
    """A raw table: its key and the columns that it has whatever was downloaded."""

    name: str
    dataset: str | None
    title: str
    key: tuple[str, ...]
    columns: tuple[str, ...]


def _table(name: str, dataset: str | None, title: str, key: str, columns: str = "") -> Table:
    return Table(name, dataset, title, tuple(key.split()), tuple(columns.split()))


_PERIOD, _YEAR = "firm_id period_end", "firm_id fiscal_year"
_REPORT = f"{_PERIOD} report_type"
_COMPANY = "firm_name industry_code industry_name listed_on"
_TABLES = (
    _table("csmar_statements", "csmar", "CSMAR statements", _REPORT, "firm_name total_assets"),
    _table("csmar_ratios", "csmar", "CSMAR ratios", _REPORT, "firm_name industry_code"),
    _table("csmar_audit", "csmar", "CSMAR audits", _PERIOD, "opinion auditor"),
    _table(
        "csmar_governance",
        "csmar",
        "CSMAR governance and other measures",
        _PERIOD,
        "firm_name chair_manager_code equity_nature_id equity_nature",
    ),
    _table(
        "csmar_company_years", "csmar", "CSMAR companies by year", _PERIOD, f"{_COMPANY} cross_code"
    ),
    _table("csmar_companies", "csmar", "CSMAR companies", "firm_id", f"{_COMPANY} cross_code"),
    _table("csmar_filings", "csmar", "CSMAR filing dates", _PERIOD, "filed_on"),
    _table(
        "csmar_holders", "csmar", "CSMAR shareholders", f"{_PERIOD} holder_rank", "holder_stake"
    ),
    _table(
        "csmar_violations",
        "csmar",
        "CSMAR violations",
        "case_id firm_id occurrence",
        "declared_on disposed_on type_cell type_names year_cell is_violated",
    ),
    _table(
        "tej_reports",
        "tej",
        "TEJ reports",
        f"{_YEAR} month",
        "firm_name industry_code industry_name total_assets",
    ),
    _table("tej_companies", "tej", "TEJ companies", "firm_id", _COMPANY),
    _table("tipdm_reports", "tipdm", "TipDM reports", _YEAR, "flag has_flag total_assets"),
    _table("tipdm_industries", "tipdm", "TipDM industries", "firm_id", "industry_name"),
    _table(
        "panel",
        "panel",
        "panel",
        _YEAR,
        "firm_name industry industry_detail filed_on flag has_flag revealed_on case_id"
        " total_assets",
    ),
    _table("cases", None, "case list", f"dataset {_YEAR} fraud_type revealed_on case_id"),
    _table("esg_scores", "csmar", "ESG ratings", _YEAR, " ".join(ESG_SCORES + ESG_GRADES)),
    _table("esg_events", "csmar", "ESG events", f"{_YEAR} pillar item note"),
)
TABLES = {table.name: table for table in _TABLES}
LABEL_TABLES = frozenset({"csmar_violations", "cases"})
REPORT_TABLES = ("csmar_statements", "csmar_ratios", "tej_reports", "tipdm_reports", "panel")


@dataclass(frozen=True)
class Field:
    """A measure: a row of the raw table `fields`."""

    raw_table: str
    feature: str
    code: str
    kind: str = "ratio"
    category: str = "other"
    timing: str = "point"
    scale: float = 1.0
    is_derived: bool = False
    label_en: str = ""
    label_zh: str = ""
    definition: str = ""

    @property
    def is_known(self) -> bool:
        """Whether a header map has it, since only the maps give English labels."""
        return bool(self.label_en)


@dataclass(frozen=True)
class FileRecord:
    """What became of one file, zip member or sheet: a row of the raw table `files`."""

    file: str
    taken_for: str
    raw_table: str | None = None
    rows_read: int = 0
    note: str | None = None


@dataclass(frozen=True)
class Part:
    """One file's typed rows for one raw table. `source_line` says where each came from."""

    table: str
    file: str
    stamp: datetime | None
    fields: tuple[Field, ...]
    rows: pl.DataFrame


METADATA = "an identifier, date or other metadata"
SET_ASIDE = pl.Schema(
    {
        "raw_table": TEXT,
        "file": TEXT,
        "line": INT,
        "column_name": TEXT,
        "value": TEXT,
        "reason": TEXT,
        "detail": TEXT,
    }
)


def set_aside(rows: pl.DataFrame | None = None, **columns: str | pl.Expr | None) -> pl.DataFrame:
    """Audit entries, one for each of `rows`, or a single one about a whole column."""
    given = {"line": None if rows is None else pl.col("source_line"), **columns}
    values = {name: given.get(name) for name in SET_ASIDE}
    return (pl.DataFrame({"row": [0]}) if rows is None else rows).with_columns(
        (value if isinstance(value, pl.Expr) else pl.lit(value)).cast(SET_ASIDE[name]).alias(name)
        for name, value in values.items()
    )[SET_ASIDE.names()]
