"""The invented firms, and the hidden traits that drive their accounts and their conduct."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fraudml.demo.design import Design, Grid

# `stock` and `plant` are shares of revenue. `hides_in_stock` is the share of invented profit that
# the industry's frauds park in inventory rather than in receivables.
INDUSTRIES = pl.DataFrame(
    [
        ("C39", "电子", 0.20, 0.24, 0.20, 0.45, 0.2),
        ("C27", "医药", 0.14, 0.45, 0.18, 0.50, 0.2),
        ("C26", "化工", 0.13, 0.22, 0.14, 0.70, 0.5),
        ("C35", "装备", 0.12, 0.30, 0.30, 0.45, 0.4),
        ("I65", "软件", 0.11, 0.42, 0.10, 0.20, 0.0),
        ("F52", "商贸", 0.08, 0.18, 0.14, 0.20, 0.6),
        ("K70", "置业", 0.06, 0.30, 0.90, 0.15, 0.8),
        ("D44", "电力", 0.05, 0.24, 0.05, 1.60, 0.1),
        ("A01", "农业", 0.05, 0.20, 0.35, 0.60, 0.9),
        ("E48", "建设", 0.04, 0.16, 0.30, 0.20, 0.5),
        ("J67", "证券", 0.02, 0.45, 0.01, 0.15, 0.0),
    ],
    schema=["industry_detail", "trade", "weight", "margin", "stock", "plant", "hides_in_stock"],
    orient="row",
)


@dataclass(frozen=True)
class Firms:
    """`table` has a row per firm. Each trait is standard normal and changes slowly."""

    table: pl.DataFrame
    distress: Grid
    laxity: Grid
    ambition: Grid

    def column(self, name: str) -> Grid:
        return self.table[name].to_numpy()


def wander(rng: np.random.Generator, shape: tuple[int, int], memory: float) -> Grid:
    """Standard normal values whose correlation from one year to the next is `memory`."""
    values = rng.standard_normal(shape)
    for year in range(1, shape[0]):
        values[year] = memory * values[year - 1] + np.sqrt(1 - memory**2) * values[year]
    return values


def draw_firms(design: Design, rng: np.random.Generator) -> Firms:
    count = design.firms
    industry = rng.choice(len(INDUSTRIES), count, p=INDUSTRIES["weight"].to_numpy())
    newcomer = rng.random(count) < 0.3
    listed = design.first_year + np.where(
        newcomer, rng.integers(0, design.years, count), -rng.integers(1, 9, count)
    )
    leaves = np.where(rng.random(count) < 0.04, rng.integers(5, 25, count), 99)
    number = pl.int_range(1, count + 1)
    # No exchange issues share codes from 005000 or from 610000 upwards.
    code = number // 2 + pl.when(number % 2 == 0).then(5_000).otherwise(610_000)
    table = INDUSTRIES[industry].with_columns(
        firm_id=code.cast(pl.String).str.zfill(6),
        firm_name=pl.format("虚构{}{}", "trade", number.cast(pl.String).str.zfill(3)),
        industry=pl.col("industry_detail").str.head(1),
        listed_year=listed,
        final_year=np.maximum(listed, design.first_year) + leaves,
        state_owned=rng.random(count) < 0.3,
    )
    return Firms(table, *(wander(rng, design.shape, memory) for memory in (0.9, 0.96, 0.7)))
