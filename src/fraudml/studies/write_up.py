"""Adds to a study's findings what every report must say."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import polars as pl

from fraudml.notices import NOT_AN_ACCUSATION
from fraudml.report.paper import Paper, Section, Table
from fraudml.studies.evidence import both_validations, measure
from fraudml.studies.lab import Lab
from fraudml.studies.study import Findings, Study

_EFFORTS = {
    "quick": "quick: the least search and the fewest repeats",
    "standard": "standard: a cheaper search and fewer repeats than the paper's",
    "paper": "paper: its grids and repeats",
}
_OTHER_DATA = (
    "This is the paper's method on other data. Its figures neither reproduce nor compete with the "
    "published ones."
)
_IMMATURE = (
    "Immature years: {years}. Under 80% of their frauds can be expected to have been announced, "
    "which bears on every metric that includes them."
)


@dataclass(frozen=True)
class WriteUp:
    findings: Findings
    metrics: pl.DataFrame
    paper: Paper


def write_up(
    study: Study, lab: Lab, findings: Findings, facts: Mapping[str, str], notices: Sequence[str]
) -> WriteUp:
    metrics = measure(lab, findings.scored)
    departures = Table(
        "departures",
        "Where this study differs from the paper",
        pl.DataFrame([asdict(departure) for departure in findings.departures]),
        headings={"paper": "The paper", "here": "This study"},
    )
    if young := lab.immature_years:
        notices = [*notices, _IMMATURE.format(years=", ".join(map(str, young)))]
    paper = Paper(
        name=study.name,
        title=study.title,
        citation=study.citation,
        facts={
            "Dataset": lab.samples.dataset,
            "Sample": f"{len(lab.rows):,} firm-years, {lab.y[lab.rows].sum():,} frauds",
            "Effort": _EFFORTS[lab.effort],
            **facts,
            "As of": f"{lab.as_of}, seed {lab.seed}",
        },
        notices=[*notices, f"{NOT_AN_ACCUSATION['en']} {_OTHER_DATA}"],
        summary=findings.summary,
        sections=[
            both_validations(metrics),
            *findings.sections,
            Section("Departures", [departures]),
        ],
    )
    return WriteUp(findings, metrics, paper)
