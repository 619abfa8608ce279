"""Writes a market as CSMAR downloads: one zip per table."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import polars.selectors as cs

from fraudml.demo import files
from fraudml.demo.fields import csmar_fields, formulas
from fraudml.demo.market import Market

ROWS_PER_FILE = 1_000_000
QUARTERLY_TABLES = ("FI_T1", "FI_T3")
KEYS = {
    "CG_ManagerShareSalary": ("Symbol", "Enddate"),
    "CG_Ybasic": ("Stkcd", "Reptdt"),
    "CG_Agm": ("Stkcd", "Reptdt"),
    "CG_Capchg": ("Stkcd", "Reptdt"),
    "EN_EquityNatureAll": ("Symbol", "EndDate"),
    "STK_LISTEDCOINFOANL": ("Symbol", "EndDate"),
}
LABELS = {
    **dict.fromkeys(("Stkcd", "Symbol"), "证券代码"),
    **dict.fromkeys(("Accper", "Reptdt", "EndDate", "Enddate"), "统计截止日期"),
    "Typrep": "报表类型",
    "Reptyp": "报告类型",
    "StatisticalCaliber": "统计口径",
    "ViolationID": "违规事件ID",
    "DeclareDate": "公告日期",
    "ViolationTypeID": "违规类型编码",
    "ViolationYear": "违规年度",
    "IsViolated": "上市公司是否违规",
}


def write(market: Market, folder: Path, inputs: int, file_format: files.FileFormat) -> None:
    folder.mkdir()
    fields = csmar_fields(inputs)
    labels = LABELS | dict(fields.select("code", "label").iter_rows())
    rng = np.random.default_rng(market.design.seed)
    tables = [*fields["table"].unique(maintain_order=True), "STK_Violation_Main"]
    for number, table in enumerate(tables):
        if table == "STK_Violation_Main":
            rows = _violations(market)
        else:
            rows = _measures(market.reports, table, formulas(fields, table), rng)
        with files.new_zip(folder / f"虚构数据{100_000_000 + number}.zip") as archive:
            _deliver(archive, table, rows, [labels[code] for code in rows.columns], file_format)


def _measures(
    reports: pl.DataFrame, table: str, measures: list[pl.Expr], rng: np.random.Generator
) -> pl.DataFrame:
    firm, period = KEYS.get(table, ("Stkcd", "Accper"))
    keys = [pl.col("firm_id").alias(firm), pl.date("fiscal_year", 12, 31).alias(period)]
    if table.startswith(("FS_", "FI_")):
        keys.append(pl.lit("A").alias("Typrep"))
    elif table == "IAR_Rept":
        keys.append(pl.lit(4).alias("Reptyp"))
    elif table == "CG_ManagerShareSalary":
        keys.append(pl.lit(1).alias("StatisticalCaliber"))
    rows = reports.select(*keys, *measures)
    if table.startswith("FS_"):
        rows = _with_parent_and_opening_rows(rows)
    elif table in QUARTERLY_TABLES:
        rows = _with_quarters(rows, rng)
    decimals = 6 if table.startswith("FI_") else 2
    return rows.with_columns(cs.float().round(decimals)).sort(firm, period, maintain_order=True)


def _with_parent_and_opening_rows(annual: pl.DataFrame) -> pl.DataFrame:
    parent = annual.with_columns(cs.float() * 0.6, Typrep=pl.lit("B"))
    opening = annual.with_columns(pl.col("Accper").dt.offset_by("1d"))
    return pl.concat([annual, parent, opening])


def _with_quarters(annual: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Interim ratios scatter around the year end's. Those of flows, ending in B, accumulate."""
    interim = [
        annual.with_columns(
            pl.col("Accper").dt.offset_by(f"{3 * quarter - 12}mo"),
            cs.float() * rng.lognormal(0, 0.04, len(annual)),
        ).with_columns(cs.ends_with("B") * quarter / 4)
        for quarter in (1, 2, 3)
    ]
    return pl.concat([*interim, annual])


def _violations(market: Market) -> pl.DataFrame:
    def listed(column: str) -> pl.Expr:
        return pl.col(column).unique().sort().cast(pl.String).str.join(",")

    return (
        pl.concat([market.frauds, market.lapses])
        .drop_nulls("revealed_on")
        .group_by(ViolationID="case_id", Symbol="firm_id", DeclareDate="revealed_on")
        .agg(ViolationTypeID=listed("fraud_type"), ViolationYear=listed("fiscal_year"))
        .with_columns(IsViolated=pl.lit("Y"))
        .sort("ViolationID")
    )


def _deliver(
    archive: ZipFile,
    table: str,
    rows: pl.DataFrame,
    labels: list[str],
    file_format: files.FileFormat,
) -> None:
    for part, start in enumerate(range(0, max(len(rows), 1), ROWS_PER_FILE)):
        with files.member(archive, f"{table}{part or ''}.{file_format}") as stream:
            if file_format == "csv":
                files.write_csv(rows.slice(start, ROWS_PER_FILE), stream)
            else:
                files.write_xlsx(rows.slice(start, ROWS_PER_FILE), labels, stream)
    with files.member(archive, f"{table}[DES][{file_format}].txt") as stream:
        for code, label in zip(rows.columns, labels, strict=True):
            stream.write(f"{code} [{label}] - \n".encode())
