"""Writes a market's ESG scores and events."""

from pathlib import Path

import polars as pl

from fraudml.demo.market import Market

SCORES = {"esg_e": "E得分", "esg_s": "S得分", "esg_g": "G得分", "esg_total": "综合得分"}
EVENTS = pl.DataFrame(
    {
        "pillar": ["E", "S", "G"],
        "item": ["Discharge above the permit", "Workplace accident", "Director resigned"],
    }
)


def write(market: Market, folder: Path) -> None:
    folder.mkdir()
    rated = market.reports.filter(pl.col("fiscal_year") >= pl.col("listed_year"))
    scores = rated.select("firm_id", "fiscal_year", *SCORES)
    scores.rename({"firm_id": "股票代码", "fiscal_year": "年份"} | SCORES).write_csv(
        folder / "esg_scores.csv", include_bom=True, float_precision=2
    )
    incidents = rated.filter(pl.col("esg_incident") == 1)
    pillars = incidents.select(list(SCORES)[:3])
    weakest = pillars.select(pl.all() - pl.all().mean()).to_numpy().argmin(axis=1)
    events = incidents.select("firm_id", "fiscal_year").hstack(EVENTS[weakest])
    events.with_columns(note=pl.lit("Invented event")).write_csv(
        folder / "esg_events.csv", include_bom=True
    )
