"""Boards, owners, auditors, ESG raters and filing dates: noisy views of the hidden traits."""

import numpy as np
from scipy.special import expit

from fraudml.demo.accounts import Items
from fraudml.demo.design import Design, Grid
from fraudml.demo.firms import Firms, wander


def draw_oversight(
    design: Design, firms: Firms, fraud: Items, assets: Grid, rng: np.random.Generator
) -> Items:
    laxity, cheating = firms.laxity, np.sum(list(fraud.values()), axis=0)
    trouble = 0.5 * firms.distress + 0.3 * laxity + 0.6 * cheating

    def view(loading: float) -> Grid:
        """A slowly changing standard normal whose correlation with laxity is `loading`."""
        return loading * laxity + np.sqrt(1 - loading**2) * wander(rng, design.shape, 0.95)

    def happens(log_odds: Grid) -> Grid:
        return (rng.random(design.shape) < expit(log_odds)).astype(float)

    directors = np.clip(np.round(9 + 1.5 * view(-0.1)), 5, 15)
    largest = expit(-0.7 + 0.6 * view(-0.3))
    pillars = {
        f"esg_{pillar}": np.clip(mean + 8 * view(loading) - 1.5 * trouble, 0, 100)
        for pillar, mean, loading in (("e", 62, -0.1), ("s", 72, -0.25), ("g", 76, -0.7))
    }
    late = happens(-4.6 + trouble) * rng.integers(10, 120, design.shape)
    on_time = np.clip(np.round(98 + 4 * trouble + rng.normal(0, 15, design.shape)), 25, 120)
    return pillars | {
        "esg_total": np.mean(list(pillars.values()), axis=0),
        "esg_incident": happens(-3 + 0.5 * laxity + 0.5 * trouble),
        "directors": directors,
        "independent_directors": np.ceil(directors / 3) + (view(-0.3) > 1),
        "board_meetings": 4.0 + rng.poisson(5 * np.exp(0.15 * firms.ambition)),
        "chair_is_manager": (view(0.4) > 0.6).astype(float),
        "directors_holding": expit(-2.5 + view(-0.1)),
        "institutional_holding": expit(-0.6 + 0.8 * view(-0.5)),
        "largest_holding": largest,
        "top_ten_holding": largest + (1 - largest) * expit(-0.6 + 0.4 * view(0)),
        "control_deviation": largest * expit(-2 + view(0.55)),
        "modified_opinion": happens(-4 + 1.1 * trouble),
        "auditor": np.cumsum(happens(-2.4 + 0.5 * trouble), axis=0) + np.arange(design.firms),
        "audit_fee": np.round(300 * assets**0.37 * np.exp(0.3 * view(0.1) + 0.05 * trouble), -4),
        "days_to_file": np.where(late > 0, 121 + late, on_time),
    }
