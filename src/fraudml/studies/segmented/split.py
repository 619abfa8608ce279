"""The in-sample, out-sample and post-sample (Granger and Huang 1997), and the segments."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fraudml.arrays import Mask, Rows
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.splits import MIN_FRAUD_FIRMS, MIN_FRAUDS, can_learn
from fraudml.studies.holdouts import firm_folds
from fraudml.studies.lab import Lab

GENERAL = "General"
MIN_INDUSTRY_ROWS = 300
MIN_TEST_FRAUDS = 3


@dataclass(frozen=True)
class Split:
    inside: Rows
    outside: Rows
    """Other firms than those inside, in the latest of the same years."""
    post: Rows


@dataclass(frozen=True)
class Segment:
    kind: str
    """general, fraud type or industry."""
    code: str
    name: str
    members: Mask
    y: Mask
    """Both have a value for every row of the samples."""

    def among(self, rows: Rows) -> Rows:
        return rows[self.members[rows]]


def target_years(lab: Lab) -> NDArray[np.int32]:
    return lab.samples.keys["target_year"].to_numpy()


def three_samples(lab: Lab) -> Split:
    """The two newest years with a known fraud are the post-sample, or one if frauds are few."""
    rows = lab.rows
    years = target_years(lab)[rows]
    labelled = np.unique(years[lab.y[rows]])
    for first in labelled[-2:]:
        post = rows[(years >= first) & (years <= labelled[-1])]
        if split := split_firms(lab, rows[years < first], post):
            return split
    raise TooFewFraudsError(
        f"The segmented study tests on later years than it trains on, and needs about a dozen "
        f"frauds before the newest labelled year. At lag {lab.samples.lag}, {lab.samples.dataset} "
        f"has {lab.y[rows].sum()} frauds in {len(labelled)} year(s). Add more years to the "
        "extracts, or run `fraudml study voting`, which needs only one."
    )


def split_firms(lab: Lab, earlier: Rows, post: Rows) -> Split | None:
    """Hold out a quarter of the firms in the last two years, or further back to find frauds."""
    firms = lab.samples.firm_codes
    if not can_learn(lab.y[earlier], firms[earlier]):
        return None
    kept, held = firm_folds(lab.samples, earlier, lab.y[earlier], 4, lab.seed)[-1]
    inside, others = earlier[kept], earlier[held]
    if not can_learn(lab.y[inside], firms[inside]):
        return None
    years = target_years(lab)[others]
    fraud_years = np.sort(years[lab.y[others]])
    first = min(np.unique(years)[-2:][0], fraud_years[-MIN_FRAUDS:][0])
    return Split(inside, others[years >= first], post)


def general(lab: Lab) -> Segment:
    return Segment("general", "fraud", GENERAL, np.ones(len(lab.y), dtype=bool), lab.y)


def segments(lab: Lab, names: Mapping[str, str]) -> list[Segment]:
    """Every fraud type, then every industry, each under a name of its own."""
    samples, everyone = lab.samples, general(lab).members
    types = samples.labels["fraud_type"].drop_nulls().unique().sort()
    industry = samples.keys["industry"]
    parts = [("fraud type", t, everyone, samples.of_type(t).revealed(lab.as_of)) for t in types]
    parts += [
        ("industry", code, industry.eq_missing(code).to_numpy(), lab.y)
        for code in industry.gather(lab.rows).drop_nulls().unique().sort()
    ]
    found: dict[str, Segment] = {}
    for kind, code, members, y in parts:
        name = f"{code} {names.get(code, '')}".strip()
        if name == GENERAL or name in found:
            name = f"{name} ({kind})"
        found[name] = Segment(kind, code, name, members, y)
    return list(found.values())


def why_skipped(lab: Lab, split: Split, segment: Segment) -> str | None:
    """The reason for which a segment gets no model, if there is one."""
    inside, post = segment.among(split.inside), segment.among(split.post)
    frauds, to_find = segment.y[inside].sum(), segment.y[post].sum()
    if len(inside) == len(split.inside) and (segment.y == lab.y)[inside].all():
        return "it is the whole sample, so its model would be the general one"
    if segment.kind == "industry" and len(inside) <= MIN_INDUSTRY_ROWS:
        return f"{len(inside)} training rows, and it needs over {MIN_INDUSTRY_ROWS}"
    if not can_learn(segment.y[inside], lab.samples.firm_codes[inside]):
        return f"{frauds} training frauds, and it needs {MIN_FRAUDS} at {MIN_FRAUD_FIRMS} firms"
    if not MIN_TEST_FRAUDS <= to_find < len(post):
        return f"{to_find} frauds in {len(post)} post-sample rows, and it needs {MIN_TEST_FRAUDS}"
    return None
