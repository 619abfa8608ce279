"""A small invented panel as files, and ways to run and inspect a warehouse made from it."""

import os
import subprocess
import sys
from datetime import date

import numpy as np
import polars as pl

from fraudml import api

FIRMS, YEARS = 120, range(2012, 2020)
FORMULA_NAME = "=cmd()|[bold]x"
QUICK_SETTINGS = """
[extracts]
settle_seconds = 0
[model]
name = "logistic"
[screening]
backtest_years = 2
window = "all"
segments = false
"""


def write_years(path, years):
    """Frauds follow `accruals`, and are announced two years later."""
    frames = []
    for year in years:
        rng = np.random.default_rng(year)
        accruals = rng.normal(size=FIRMS)
        is_fraud = accruals + rng.normal(size=FIRMS) > 1.6
        columns = {
            "firm_id": [f"{n:06}" for n in range(1, FIRMS + 1)],
            "firm_name": [FORMULA_NAME, *(f"虚构{n}" for n in range(1, FIRMS))],
            "fiscal_year": year,
            "is_fraud": is_fraud.astype(int),
            "revealed_on": [date(year + 2, 1, 15) if fraud else None for fraud in is_fraud],
            "accruals": accruals.round(4),
            "noise": rng.normal(size=FIRMS).round(4),
        }
        frames.append(pl.DataFrame(columns))
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.concat(frames).write_csv(path)


def command(home, *arguments, before=""):
    """The command line, after some Python has run in its process."""
    script = f"{before}\nfrom fraudml.cli import main\nmain()"
    return [sys.executable, "-c", script, *map(str, arguments), "--warehouse", str(home.folder)]


def fraudml(home, *arguments, before="", **variables):
    return subprocess.run(
        command(home, *arguments, before=before),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | variables,
        timeout=900,
    )


def rows(home, query):
    return api.sql(query, warehouse=home.folder).rows()


def run_ids(home):
    return [
        run_id for (run_id,) in rows(home, "select run_id from results.runs order by started_at")
    ]
