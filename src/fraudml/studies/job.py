"""A study from start to end. The warehouse is open only in the first step and the last."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

import polars as pl

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.notices import INVENTED_DATA
from fraudml.report.paper import tables_of
from fraudml.report.paper_files import write_paper
from fraudml.samples import Samples
from fraudml.studies.cache import FitCache
from fraudml.studies.evidence import headline
from fraudml.studies.executors import Executor
from fraudml.studies.lab import Lab
from fraudml.studies.request import Request
from fraudml.studies.storing import store
from fraudml.studies.study import Source, Study, find_study
from fraudml.studies.write_up import WriteUp, write_up
from fraudml.warehouse.database import Database
from fraudml.warehouse.marts import load_dataset, load_datasets, load_samples
from fraudml.warehouse.publishing import transaction
from fraudml.warehouse.reading import published
from fraudml.warehouse.refresh import stale_settings
from fraudml.warehouse.runs import Run

# A retrain may hold the warehouse for minutes, and a study has waited longer for its result.
_WAIT_SECONDS = 1800


@dataclass(frozen=True)
class Job:
    home: Home
    study: Study
    run: Run
    lab: Lab
    inputs: tuple[object, ...]
    label: str
    notices: list[str]


@dataclass(frozen=True)
class StudyResult:
    run_id: str
    dataset: str
    summary: list[str]
    """The findings, then the notices."""
    headline: pl.DataFrame
    tables: dict[str, pl.DataFrame]
    report: Path


def prepare(home: Home, request: Request) -> Job:
    """Read all that the study needs."""
    settings, study = home.settings(), find_study(request.name)
    for option in set(request.options.given()) - set(study.options):
        flag = {"firms": "firm"}.get(option, option).replace("_", "-")
        raise FraudmlError(f"The {study.name} study does not take --{flag}. Leave it out.")
    with progress.step("Reading the samples"), published(home) as db:
        if stale := stale_settings(db, home):
            raise FraudmlError(stale)
        info = load_dataset(db, request.dataset or _default_dataset(db, study))
        _require_types(db, info.dataset, request.fraud_types)

        @cache
        def samples_at(lag: int) -> Samples:
            types = request.fraud_types or study.fraud_types
            return load_samples(db, info.dataset, lag=lag, fraud_types=types)

        samples = samples_at(study.lag if request.lag is None else request.lag)
        source = Source(db, info.dataset, settings, samples, samples_at)
        inputs = (study.load(source),) if study.load else ()
        run = Run.begin(db, "study", settings, date.today(), study.name)
    lab = Lab(
        samples,
        request.effort,
        settings.seed,
        run.as_of,
        request.options,
        settings.report.language,
        cache=FitCache(home.cache / "studies" / f"{study.name}-{info.dataset}-{request.effort}"),
    )
    notices = [INVENTED_DATA["en"] if info.is_invented else None, info.label_assumption]
    return Job(home, study, run, lab, inputs, _label(samples), list(filter(None, notices)))


def compute(job: Job, executor: Executor) -> WriteUp:
    lab = replace(job.lab, executor=executor)
    findings = job.study.run(lab, *job.inputs)
    lags = ", ".join(map(str, sorted({model.lag for model in findings.scored})))
    facts = {"Label": job.label, "Lag in years": lags, "Run": job.run.run_id}
    return write_up(job.study, lab, findings, facts, job.notices)


def publish(job: Job, done: WriteUp) -> None:
    """Add the results to the warehouse as it is now, which a retrain may have replaced."""
    with transaction(job.home, f"fraudml study {job.study.name}", wait=_WAIT_SECONDS) as db:
        store(db, job.run, job.lab.samples.dataset, done)
    if job.lab.cache:
        job.lab.cache.drop_unused()


def report(job: Job, done: WriteUp) -> StudyResult:
    dataset = job.lab.samples.dataset
    with progress.step("Writing the report"):
        folder = job.home.reports / f"{job.study.name}-{dataset}-{job.run.run_id}"
        page = write_paper(done.paper, folder)
    return StudyResult(
        run_id=job.run.run_id,
        dataset=dataset,
        summary=[*done.paper.summary, *done.paper.notices],
        headline=headline(done.metrics),
        tables={table.name: table.frame for table in tables_of(done.paper.sections)},
        report=page,
    )


def _default_dataset(db: Database, study: Study) -> str:
    present = [info.dataset for info in load_datasets(db)]
    return present[0] if present and study.prefers not in present else study.prefers


def _require_types(db: Database, dataset: str, asked: tuple[str, ...]) -> None:
    query = "select distinct fraud_type from marts.violations where dataset = ? order by all"
    known = db.query(query, [dataset]).to_series().drop_nulls().to_list()
    if unknown := [code for code in asked if code.upper() not in map(str.upper, known)]:
        raise FraudmlError(
            f"--fraud-type {unknown[0]}: {dataset} has no violation of that type. "
            f"It has: {', '.join(known) or 'only a flag, so leave the option out'}."
        )


def _label(samples: Samples) -> str:
    types = samples.labels["fraud_type"].drop_nulls().unique().sort()
    return ", ".join(types) or "the dataset's own flag, since it has no fraud types"
