"""Simulates a market, and keeps the truth that its files leave out."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fraudml.demo.accounts import Items, draw_accounts
from fraudml.demo.conduct import days_after, draw_conduct, draw_lapses
from fraudml.demo.design import Design
from fraudml.demo.firms import Firms, draw_firms
from fraudml.demo.oversight import draw_oversight

PROFILE = ("firm_id", "firm_name", "industry", "industry_detail", "listed_year", "state_owned")


@dataclass(frozen=True)
class Market:
    design: Design
    reports: pl.DataFrame
    """One row per annual report filed by the market's end, with every item by its neutral name."""
    frauds: pl.DataFrame
    """Every true `case_id, firm_id, fiscal_year, fraud_type`. `revealed_on` is null where the
    market ends before the announcement."""
    lapses: pl.DataFrame
    """The same, for violations that are no fraud."""


def simulate(design: Design) -> Market:
    rng = np.random.default_rng(design.seed)
    firms = draw_firms(design, rng)
    conduct = draw_conduct(design, firms, rng)
    items = draw_accounts(design, firms, conduct.strength, rng)
    items |= draw_oversight(design, firms, conduct.strength, items["total_assets"], rng)
    return Market(
        design,
        _reports(design, firms, items),
        _by_year_and_type(conduct.cases, design, firms),
        _by_year_and_type(draw_lapses(design, firms, rng), design, firms),
    )


def _reports(design: Design, firms: Firms, items: Items) -> pl.DataFrame:
    """Like a vendor's tables, they start with the year before a firm's listing."""
    year = design.calendar[:, None]
    first = np.maximum(firms.column("listed_year") - 1, design.first_year)
    firm, row = np.nonzero(((first <= year) & (year <= firms.column("final_year"))).T)
    days = items["days_to_file"][row, firm].astype(int)
    return (
        firms.table.select(PROFILE)[firm]
        .with_columns(
            fiscal_year=design.calendar[row],
            filed_on=days_after(design.calendar[row], days),
            **{name: values[row, firm] for name, values in items.items()},
        )
        .filter(pl.col("filed_on") <= design.end)
    )


def _by_year_and_type(cases: pl.DataFrame, design: Design, firms: Firms) -> pl.DataFrame:
    listed = firms.table.select("firm_id", "listed_year", "final_year")[cases["firm"]]
    return (
        cases.hstack(listed)
        .explode("fiscal_year")
        .explode("fraud_type")
        .filter(
            pl.col("fiscal_year").is_between(
                pl.col("listed_year").clip(design.first_year), pl.col("final_year")
            )
        )
        .select(
            "case_id",
            "firm_id",
            "fiscal_year",
            "fraud_type",
            pl.when(pl.col("revealed_on") <= design.end).then("revealed_on"),
        )
    )
