"""The steps from extracts to a published watchlist. They need no Prefect, so it can start late."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, Self

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.extracts.fingerprint import fingerprint
from fraudml.home import Home
from fraudml.settings import ModelSpec, Settings
from fraudml.text import some
from fraudml.warehouse import champions, guard
from fraudml.warehouse.database import Database
from fraudml.warehouse.publishing import WAIT_SECONDS, Draft, draft
from fraudml.warehouse.reading import published
from fraudml.warehouse.refresh import needs_build, refresh_marts
from fraudml.warehouse.repeats import repeated_run
from fraudml.warehouse.runs import Run
from fraudml.warehouse.summary import RunResult, read_run


@dataclass(frozen=True)
class Order:
    """What to run on, checked before any work starts."""

    home: Home
    folder: Path
    settings: Settings
    as_of: date

    @classmethod
    def checked(cls, home: Home, folder: str | Path | None, as_of: date | None = None) -> Self:
        if as_of and as_of > date.today():
            raise FraudmlError(f"--as-of {as_of} is in the future. Give today or an earlier day.")
        order = cls(home, home.extracts(folder), home.settings(), as_of or date.today())
        fingerprint(order.folder, order.settings)
        return order

    def check_model(self) -> None:
        # The check imports scikit-learn, which the default can leave until the build is running.
        if self.settings.model != ModelSpec():
            from fraudml.models.registry import check_spec

            check_spec(self.settings.model)

    def repeat(self) -> RunResult | None:
        """The last retrain, if another would give the same."""
        if needs_build(self.home, self.folder, self.settings):
            return None
        with published(self.home) as db:
            run = Run.begin(db, "retrain", self.settings, self.as_of)
            run_id = repeated_run(db, self.home, run)
        if run_id is None:
            return None
        self.home.remember_extracts(self.folder)
        return conclude(self.home, self.settings, run_id, is_repeat=True)

    @contextmanager
    def started(self, holder: str, wait: float = WAIT_SECONDS) -> Iterator["Job"]:
        """Take the warehouse, and set the build going while the caller gets ready."""
        with draft(self.home, holder, wait) as work, ThreadPoolExecutor(1) as pool:
            yield Job(self, work, pool.submit(refresh_marts, work, self.folder, self.settings))


class Job:
    """An order under way, on a working copy."""

    def __init__(self, order: Order, work: Draft, building: Future[None]) -> None:
        self.order, self._work, self._building = order, work, building

    def finish_build(self) -> None:
        self._building.result()

    def begin(self, kind: Literal["retrain", "score"]) -> Run:
        with self._work.open() as db:
            return Run.begin(db, kind, self.order.settings, self.order.as_of)

    def datasets(self) -> list[str]:
        with self._work.open() as db:
            return [name for (name,) in db.rows("select dataset from marts.datasets order by all")]

    def guard(self, run: Run, unattended: bool) -> None:
        """Lost inputs stop a run that nobody is watching. Otherwise they are noted."""
        home = self.order.home
        if not home.database.exists():
            return
        with published(home) as before, self._work.open() as after:
            losses = guard.losses(before, after)
            if losses and unattended:
                raise FraudmlError(
                    f"Nothing was published. {' '.join(losses)} Restore the files in "
                    f"{self.order.folder}, or accept the change with `fraudml run`."
                )
            for loss in losses:
                run.note(after, None, loss)

    def screen(self, run: Run, dataset: str) -> str | None:
        """Add one dataset's results. If it can give no watchlist, returns why."""
        home, settings = self.order.home, self.order.settings
        with self._work.open() as db:
            # When no new model can be fitted, the champion still scores the new data.
            attempts = [True] * (run.kind == "retrain")
            attempts += [False] * (dataset in champions.champions(db))
            reasons = []
            for refit in attempts:
                try:
                    add_results(db, home, settings, run, dataset, refit=refit)
                except FraudmlError as error:
                    run.note(db, dataset, f"Not {'retrained' if refit else 'scored'}: {error}")
                    reasons.append(str(error))
                else:
                    return None
            if not attempts:
                reasons.append("It has no champion yet. `fraudml run` fits one.")
                run.note(db, dataset, f"Not scored. {reasons[0]}")
            return f"{dataset} ({_files_of(db, dataset)}): {' '.join(dict.fromkeys(reasons))}"

    def publish(self, run: Run, failures: list[str | None]) -> None:
        """Publish, provided that some dataset gave a watchlist."""
        if all(failures):
            raise FraudmlError(
                "\n".join(filter(None, failures))
                + f"\nNo dataset in {self.order.folder} gave a watchlist, so nothing was published."
                " `fraudml check` says what to download; `fraudml build` makes the marts alone."
            )
        with self._work.open() as db:
            run.record(db)
        self.publish_marts()

    def publish_marts(self) -> None:
        self.finish_build()
        self._work.publish()
        self.order.home.remember_extracts(self.order.folder)


def add_results(
    db: Database, home: Home, settings: Settings, run: Run, dataset: str, *, refit: bool
) -> None:
    from fraudml.screening.job import rescore, retrain

    screen = retrain if refit else rescore
    outcome = screen(db, home, settings, dataset, run_id=run.run_id, as_of=run.as_of)
    for table, rows in outcome.tables.items():
        if rows.height:
            db.append(table, rows)


def conclude(home: Home, settings: Settings, run_id: str, is_repeat: bool = False) -> RunResult:
    """Write the report, and read back what the run published."""
    report = home.report
    with published(home) as db:
        # The run being repeated may have been killed between publishing and reporting.
        if not is_repeat or not report.exists() or report.stat().st_mtime_ns <= _changed_at(home):
            with progress.step("Writing the report"):
                from fraudml.report import write_report

                write_report(db, report, settings.report.language)
        return read_run(db, run_id, report, is_repeat)


def _changed_at(home: Home) -> int:
    files = (home.database, home.settings_file)
    return max(file.stat().st_mtime_ns for file in files if file.exists())


def _files_of(db: Database, dataset: str) -> str:
    files = db.rows(
        "select distinct file from audit.files where dataset = ? order by all", [dataset]
    )
    return some([file for (file,) in files])
