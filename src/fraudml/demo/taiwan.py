"""Writes a second, smaller market as TEJ downloads, with a case list for its labels."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from fraudml.demo import files
from fraudml.demo.design import Design
from fraudml.demo.fields import FIELDS, formulas
from fraudml.demo.market import simulate

FIRMS = 250
SECTORS = {"C": "24", "I": "30", "F": "18", "K": "14", "E": "14", "D": "23", "A": "02", "J": "17"}


def write(design: Design, folder: Path) -> None:
    folder.mkdir()
    # Matching needs many firms that were never sanctioned, so fraud is rarer here.
    market = simulate(
        replace(
            design,
            firms=min(design.firms, FIRMS),
            seed=design.seed ^ 1,
            onset_rate=0.75 * design.onset_rate,
        )
    )
    codes = market.reports["firm_id"].unique(maintain_order=True)
    code = pl.col("firm_id").replace_strict(codes, range(990_001, 990_001 + len(codes)))
    reports = market.reports.filter(pl.col("fiscal_year") >= pl.col("listed_year"))
    keys = [
        pl.format("{} 虛構{}", code, code - 990_000).alias("證券代碼"),
        pl.format("{}12  ", "fiscal_year").alias("年月"),
    ]
    sector = pl.col("industry").replace_strict(SECTORS).alias("TSE 產業別")
    tables = [[sector, *formulas(FIELDS, "TEJ_statements")], formulas(FIELDS, "TEJ_governance")]
    for number, measures in enumerate(tables):
        stamp = f"2024010100000{number}"
        text = reports.select(*keys, *measures).write_csv(separator="\t", float_precision=2)
        with (
            files.new_zip(folder / f"TEJ{stamp}.zip") as archive,
            files.member(archive, f"{stamp}.csv") as stream,
        ):
            stream.write(text.encode("utf-16"))
    market.frauds.drop_nulls("revealed_on").unique(
        ["firm_id", "fiscal_year"], keep="first", maintain_order=True
    ).select(
        dataset=pl.lit("tej"),
        firm_id=code,
        fiscal_year="fiscal_year",
        revealed_on="revealed_on",
        case_id="case_id",
    ).write_csv(folder / "fraud_cases.csv")
