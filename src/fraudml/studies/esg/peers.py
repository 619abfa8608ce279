"""A firm's E, S and G against its industry, with its ESG events."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt
import polars as pl

from fraudml.errors import FraudmlError
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.studies.lab import Lab
from fraudml.studies.scored import Scored
from fraudml.studies.study import Source
from fraudml.warehouse.marts import load_esg_events, load_esg_peers

_TITLE = "Firms against their industries"
_LINES = {"score": "the firm", "mean": "industry mean", "best": "best", "worst": "worst"}


@dataclass(frozen=True)
class Ratings:
    peers: pl.DataFrame
    events: pl.DataFrame


def load(source: Source) -> Ratings:
    """Ratings belong to CSMAR firms, and another dataset's ids may happen to look the same."""
    frames = load_esg_peers(source.db), load_esg_events(source.db)
    return Ratings(*(f if source.dataset == "csmar" else f.clear() for f in frames))


def asked_firms(lab: Lab, ratings: Ratings) -> list[str]:
    firms = [firm.strip().split(".")[0].zfill(6) for firm in lab.options.firms]
    for firm in sorted(set(firms) - set(ratings.peers["firm_id"])):
        raise FraudmlError(
            f"--firm {firm} has no ESG rating in {lab.samples.dataset}. The rated firms are in "
            "marts.esg_peers."
        )
    return list(dict.fromkeys(firms))


def section(ratings: Ratings, firms: list[str], scored: Sequence[Scored]) -> Section:
    """The firms asked for, else the rated firm that the first model scored highest."""
    if ratings.peers.is_empty():
        return Section(_TITLE, ["There are no ESG ratings to set a firm against its industry."])
    if not firms:
        rated = scored[0].predictions.join(ratings.peers, on="firm_id", how="semi")
        firms = rated.top_k(1, by=["target_year", "score"])["firm_id"].to_list()
    chosen = pl.col("firm_id").is_in(firms)
    peers = ratings.peers.filter(chosen).sort("firm_id", "pillar", "fiscal_year")
    standing = peers.with_columns(rank=pl.format("{}/{}", "rank", "n_peers")).drop("n_peers")
    return Section(
        _TITLE,
        [
            "Choose firms with --firm. Without it, this is the rated firm with the highest score "
            "in the latest tested year.",
            *(
                Figure(f"firm_{firm}", f"Firm {firm}", _chart(peers.filter(firm_id=firm)))
                for firm in firms
            ),
            Table("peers", "Scores by pillar and year", standing),
            Table("events", "ESG events", ratings.events.filter(chosen)),
        ],
    )


def _chart(peers: pl.DataFrame) -> Chart:
    lines = peers.rename(_LINES).unpivot(
        list(_LINES.values()), index=["fiscal_year", "pillar"], variable_name="line"
    )
    return (
        alt.Chart(lines, width=300, height=150)
        .mark_line(point=True)
        .encode(
            alt.X("fiscal_year:O", title=None),
            alt.Y("value:Q", title="Score", scale=alt.Scale(zero=False)),
            alt.Color("line:N", title=None, sort=list(_LINES.values())),
        )
        .facet(alt.Facet("pillar:N", title=None, sort=["E", "S", "G"]), columns=2)
    )
