"""Who breaks which rule in which years, and when it is announced."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fraudml.demo.design import Design, Grid
from fraudml.demo.firms import Firms


@dataclass(frozen=True)
class Scheme:
    """A way to cheat. `motives` weigh distress, laxity and ambition in the chance to start it."""

    share: float
    motives: tuple[float, float, float]
    types: dict[str, float]
    """Each violation type that the regulator may cite, with its chance."""


SCHEMES = {
    "profit": Scheme(0.32, (0.9, 0.9, 0.6), {"P2501": 1, "P2503": 0.7, "P2515": 0.3}),
    "assets": Scheme(0.14, (0.9, 1.0, 0.2), {"P2502": 1, "P2503": 0.7}),
    "tunnelling": Scheme(0.26, (0.8, 1.2, 0.0), {"P2510": 1, "P2505": 0.6, "P2514": 0.4}),
    "concealment": Scheme(0.28, (1.2, 0.9, 0.0), {"P2505": 1, "P2503": 0.4, "P2512": 0.15}),
}


@dataclass(frozen=True)
class Conduct:
    cases: pl.DataFrame
    """`firm` (its position), `case_id, fraud_type` and `fiscal_year` (lists), `revealed_on`."""
    strength: dict[str, Grid]
    """By scheme, how hard each firm is at it: 0 when it is not, and about 1 when it is."""


def draw_conduct(design: Design, firms: Firms, rng: np.random.Generator) -> Conduct:
    chance = np.cumsum([_onset_chance(design, firms, s) for s in SCHEMES.values()], axis=0)
    strength = np.zeros(chance.shape)
    free_from = firms.column("listed_year").copy()
    spells = []
    for row, year in enumerate(design.calendar):
        scheme = (rng.random(design.firms) > chance[:, row]).sum(axis=0)
        able = (free_from <= year) & (year <= firms.column("final_year"))
        firm = np.flatnonzero(able & (scheme < len(SCHEMES)))
        last = np.minimum(year + rng.poisson(1.5, len(firm)), firms.column("final_year")[firm])
        free_from[firm] = last + 2
        boldness = design.signal * rng.gamma(4, 0.25, len(firm))
        running = design.calendar[row:, None] <= last
        strength[scheme[firm], row:, firm] += (running * boldness).T
        spells.append(
            pl.DataFrame({"firm": firm, "scheme": scheme[firm], "last": last}).with_columns(
                first=pl.lit(year)
            )
        )
    cases = _announce(pl.concat(spells), design, rng)
    return Conduct(cases, dict(zip(SCHEMES, strength, strict=True)))


def draw_lapses(design: Design, firms: Firms, rng: np.random.Generator) -> pl.DataFrame:
    """Late disclosures, shaped like `Conduct.cases`. They are sanctioned, but are no fraud."""
    row, firm = np.nonzero(rng.random(design.shape) < 0.015 * np.exp(0.7 * firms.laxity))
    year = design.calendar[row]
    return pl.DataFrame({"firm": firm, "year": year}).select(
        "firm",
        case_id=pl.int_range(5_000_000, 5_000_000 + len(firm)).cast(pl.String),
        fraud_type=pl.lit(["P2504"]),
        fiscal_year=pl.concat_list("year"),
        revealed_on=days_after(year, rng.integers(130, 500, len(firm))),
    )


def days_after(years: NDArray[np.int64], days: NDArray[np.int64]) -> pl.Series:
    """Dates counted from the end of each fiscal year."""
    new_year = (years + 1 - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    return pl.Series(new_year + days - 1)


def _onset_chance(design: Design, firms: Firms, scheme: Scheme) -> Grid:
    weights = design.signal * np.array(scheme.motives)
    motive = np.tensordot(weights, [firms.distress, firms.laxity, firms.ambition], axes=1)
    # Subtracting half the variance keeps the mean chance at the onset rate.
    return design.onset_rate * scheme.share * np.exp(motive - weights @ weights / 2)


def _announce(spells: pl.DataFrame, design: Design, rng: np.random.Generator) -> pl.DataFrame:
    """A case comes out after its last year: at the median, three years after a year of it."""
    schemes = list(SCHEMES.values())
    days = 60 + np.minimum(rng.lognormal(np.log(520), 0.75, len(spells)), 4500).astype(int)
    types = [
        [code for code, chance in schemes[scheme].types.items() if rng.random() < chance]
        for scheme in spells["scheme"]
    ]
    return spells.select(
        "firm",
        case_id=pl.int_range(4_000_000, 4_000_000 + len(spells)).cast(pl.String),
        fraud_type=pl.Series(types, dtype=pl.List(pl.String)),
        fiscal_year=pl.int_ranges(
            pl.col("first").clip(design.first_year), pl.col("last").clip(None, design.last_year) + 1
        ),
        revealed_on=days_after(spells["last"].to_numpy(), days),
    ).filter(pl.col("fiscal_year").list.len() > 0)
