"""The peer of the build benchmark: CSMAR samples from zipped workbooks, with pandas alone.

It makes the rows, labels, dates and vendor inputs. It leaves out the derived features, the matching
and the audit that `fraudml build` also makes, which favours it.
"""

import argparse
import fnmatch
import io
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

KEY = ["firm_id", "fiscal_year"]
KEY_HEADERS = {"Stkcd": "firm_id", "Symbol": "firm_id"} | dict.fromkeys(
    ["Accper", "Reptdt", "EndDate", "Enddate"], "period"
)
ROW_FILTERS = {"Typrep": "A", "StatisticalCaliber": 1, "Reptyp": 4}
FRAUD_TYPES = [f"P25{number:02}" for number in (1, 2, 3, 5, 7, 9, 10, 11, 12, 13, 14, 15)]


def read_tables(folder: Path, engine: str | None) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for path in sorted(folder.rglob("*.zip")):
        with ZipFile(path) as archive:
            table = next(name for name in archive.namelist() if "[DES]" in name).partition("[")[0]
            for name in fnmatch.filter(archive.namelist(), "*.xlsx"):
                sheet = pd.read_excel(
                    io.BytesIO(archive.read(name)),
                    engine=engine,
                    skiprows=[1, 2],
                    dtype={"Stkcd": str, "Symbol": str, "ViolationYear": str},
                )
                parts[table].append(sheet.rename(columns=KEY_HEADERS))
    return {table: pd.concat(sheets) for table, sheets in parts.items()}


def annual(table: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Consolidated year-end rows, with point-in-time ratios as the mean of the quarters."""
    for column in ROW_FILTERS.keys() & set(rows):
        rows = rows[rows[column] == ROW_FILTERS[column]].drop(columns=column)
    period = pd.to_datetime(rows["period"])
    rows = rows.assign(fiscal_year=period.dt.year, month=period.dt.month).drop(columns="period")
    year_end = rows[rows["month"] == 12].drop(columns="month").set_index(KEY)
    if table.startswith("FI_"):
        points = [code for code in year_end if code.endswith("A")]
        year_end[points] = rows.groupby(KEY)[points].mean()
    return year_end


def labels(violations: pd.DataFrame) -> tuple[pd.DataFrame, range]:
    """Each fraud year's first announcement, and the years that the source covers."""
    rows = violations.assign(
        fraud_type=violations["ViolationTypeID"].str.split(","),
        target_year=violations["ViolationYear"].str.split(","),
        revealed_on=pd.to_datetime(violations["DeclareDate"]),
    )
    rows = rows.explode("fraud_type").explode("target_year").astype({"target_year": int})
    company = (rows["IsViolated"] == "Y") | rows["fraud_type"].isin(FRAUD_TYPES[:2])
    counted = rows[company & rows["fraud_type"].isin(FRAUD_TYPES)]
    first = counted.groupby(["firm_id", "target_year"], as_index=False)["revealed_on"].min()
    return first, range(rows["target_year"].min(), rows["revealed_on"].max().year + 1)


def make_samples(folder: Path, engine: str | None) -> pd.DataFrame:
    tables = read_tables(folder, engine)
    frauds, covered = labels(tables.pop("STK_Violation_Main"))
    yearly = {table: annual(table, rows) for table, rows in tables.items()}
    reports = yearly.pop("FS_Combas").join(list(yearly.values())).copy().reset_index()
    listed = pd.to_datetime(reports["LISTINGDATE"]).dt.year <= reports["fiscal_year"]
    reports = reports[listed & ~reports["IndustryCode"].str.startswith("J")]
    samples = reports.assign(
        target_year=reports["fiscal_year"] + 1, known_on=pd.to_datetime(reports["Annodt"])
    ).merge(frauds, on=["firm_id", "target_year"], how="left")
    target = pd.MultiIndex.from_frame(samples[["firm_id", "target_year"]])
    is_fraud = samples["revealed_on"].notna()
    observable = (
        (is_fraud | target.isin(pd.MultiIndex.from_frame(reports[KEY])))
        & samples["target_year"].isin(covered)
        & (samples["target_year"] <= reports["fiscal_year"].max())
    )
    samples["is_fraud"] = is_fraud.astype("boolean").where(observable)
    return samples.rename(columns={"fiscal_year": "feature_year"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--engine")
    options = parser.parse_args()
    make_samples(options.folder, options.engine).to_parquet(options.out)
