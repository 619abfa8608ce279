"""The watchlist's mean probability against the true fraud rate, on invented markets.

    python -m benchmarks.calibration

The truth includes the frauds that have not been announced when the market ends.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.timing import print_table
from fraudml import api
from fraudml.demo import write_market
from fraudml.home import Home
from fraudml.screening.fitting import fit_as_of
from fraudml.screening.plan import Plan
from fraudml.screening.watchlist import reports_to_score
from fraudml.warehouse.marts import load_samples
from fraudml.warehouse.reading import published

MARKETS = [
    {"years": 16},
    {"years": 10},
    {"years": 14, "onset_rate": 0.015},
    {"years": 14, "signal": 0.5, "drift": 1.0},
]


def measure(firms: int, seed: int, design: dict[str, float]) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.locate(folder)
        market = write_market(Path(folder, "extracts"), firms=firms, seed=seed, tej=False, **design)
        api.build(warehouse=folder)
        with published(home) as db:
            samples = load_samples(db, "csmar")
    # The year before the last, so that the market holds the truth of its target year.
    as_of = market.design.end.replace(year=market.design.end.year - 1)
    scored = reports_to_score(samples, as_of)
    predicted = fit_as_of(samples, Plan(), as_of).screener.score(scored).filter(target="fraud")
    counted = market.frauds.filter(
        pl.col("fraud_type").is_in(samples.labels["fraud_type"].implode())
    )
    frauds = scored.keys.join(
        counted, left_on=["firm_id", "target_year"], right_on=["firm_id", "fiscal_year"], how="semi"
    )
    true_rate, mean = len(frauds) / len(scored.keys), predicted["probability"].to_numpy().mean()
    announced = samples.revealed(as_of)[samples.observed(as_of)].mean()
    return design, announced, true_rate, mean, f"{mean / true_rate - 1:+.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    print_table(
        f"{options.firms:,} firms; the target is within 20%",
        ["market", "announced rate", "true rate", "mean probability", "error"],
        [measure(options.firms, options.seed + i, design) for i, design in enumerate(MARKETS)],
    )


if __name__ == "__main__":
    main()
