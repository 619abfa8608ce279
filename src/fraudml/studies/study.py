"""What a study declares, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

import polars as pl

from fraudml.report.paper import Section, tables_of
from fraudml.samples import Samples
from fraudml.settings import ModelSpec, Settings
from fraudml.studies.scored import Scored
from fraudml.warehouse.database import Database


@dataclass(frozen=True)
class Departure:
    """One way in which a study differs from its paper."""

    paper: str
    here: str
    reason: str


def on_fewer_rows(effort: str, used: int, available: int) -> list[Departure]:
    """The departure of an effort that cannot afford every training row, if it is one."""
    drawn = f"Trains on {used:,} of them, drawn at the same fraud rate."
    departure = Departure("Trains on every training row.", drawn, f"The effort is {effort}.")
    return [departure] if used < available else []


@dataclass(frozen=True)
class Winner:
    """What a study offers to the live retrain. Without a window, the retrain keeps its own."""

    spec: ModelSpec
    window: int | Literal["all"] | None = None


@dataclass(frozen=True)
class Findings:
    summary: Sequence[str]
    sections: Sequence[Section]
    departures: Sequence[Departure]
    scored: Sequence[Scored]
    winner: Winner | None = None

    def table(self, name: str) -> pl.DataFrame:
        return {table.name: table.frame for table in tables_of(self.sections)}[name]


@dataclass(frozen=True)
class Source:
    """The warehouse, open only while a study loads."""

    db: Database
    dataset: str
    settings: Settings
    samples: Samples
    samples_at: Callable[[int], Samples]
    """The samples under the study's label at another lag."""


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    citation: str
    run: Callable[..., Findings]
    """Takes a `Lab`, and after it whatever `load` returned."""
    lag: int
    fraud_types: tuple[str, ...] | None = None
    """The violation types that count as fraud. None is the dataset's own label."""
    load: Callable[[Source], object] | None = None
    options: tuple[str, ...] = ()
    """The fields of `Options` that it answers."""
    prefers: str = "csmar"
    """The dataset to use where there are several and the user names none."""


def find_study(name: str) -> Study:
    return import_module(f"fraudml.studies.{name.replace('-', '_')}").STUDY
