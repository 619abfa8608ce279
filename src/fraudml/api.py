"""Every command as a function. `warehouse` is the warehouse folder, as with `--warehouse`.

Imports are made inside each function, so that a command pays only for what it uses.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.home import Home

if TYPE_CHECKING:
    import polars as pl

    from fraudml.extracts.check import FolderCheck
    from fraudml.report.firm import FirmView
    from fraudml.settings.report import Language
    from fraudml.studies.job import StudyResult
    from fraudml.studies.request import Effort
    from fraudml.warehouse.summary import BuildResult, RunResult

Folder = str | Path | None


def run(
    folder: Folder = None,
    *,
    as_of: date | str | None = None,
    force: bool = False,
    warehouse: Folder = None,
) -> RunResult:
    """Build, backtest, fit, score, explain, publish and report, unless nothing has changed."""
    from fraudml.flows.session import prefect_session
    from fraudml.flows.steps import Order

    order = Order.checked(Home.locate(warehouse), folder, _day(as_of, "--as-of"))
    if not force and (last := order.repeat()):
        return last
    order.check_model()
    with prefect_session(order.home) as session, order.started("fraudml run") as job:
        # Imported now, while dbt and the server are busy in their own processes.
        import_module("fraudml.screening.job")
        session.connect()
        from fraudml.flows.retrain import retrain

        return retrain(job)


def demo(
    *, firms: int = 400, years: int = 14, seed: int = 0, warehouse: Folder = None
) -> RunResult:
    """Write an invented market and run on it: in `warehouse/demo`, unless another is named."""
    from fraudml.demo import write_market
    from fraudml.warehouse.invented import holds_invented_data, refuse_mixing
    from fraudml.warehouse.reading import demo_home, published

    home = Home.locate(warehouse)
    if not (warehouse or os.environ.get("FRAUDML_WAREHOUSE")):
        home = demo_home(home)
    if home.database.exists():
        with published(home) as db:
            refuse_mixing(holds_invented_data(db), new_is_invented=True)
    with progress.step("Inventing a market"):
        write_market(home.folder / "extracts", firms=firms, years=years, seed=seed)
    return run(home.folder / "extracts", warehouse=home.folder)


def build(folder: Folder = None, *, warehouse: Folder = None) -> BuildResult:
    """Turn the extracts into marts, unless nothing has changed."""
    from fraudml.flows.steps import Order
    from fraudml.warehouse.reading import published
    from fraudml.warehouse.refresh import needs_build
    from fraudml.warehouse.summary import read_build

    order = Order.checked(Home.locate(warehouse), folder)
    is_needed = needs_build(order.home, order.folder, order.settings)
    if is_needed:
        with order.started("fraudml build") as job:
            job.publish_marts()
    else:
        order.home.remember_extracts(order.folder)
    with published(order.home) as db:
        if not is_needed:
            return read_build(db, is_repeat=True, cautions=[])
        from fraudml.screening.cautions import on_immature_years

        return read_build(db, is_repeat=False, cautions=[*on_immature_years(db)])


def check(folder: Folder = None, *, warehouse: Folder = None) -> FolderCheck:
    """What each file was taken for, and what is still to download. Writes nothing."""
    from fraudml.extracts.check import check_folder
    from fraudml.flows.steps import Order

    order = Order.checked(Home.locate(warehouse), folder)
    order.check_model()
    return check_folder(order.folder, order.settings)


def score(*, warehouse: Folder = None) -> RunResult:
    """Read new filings and score them with the champions, without refitting."""
    from fraudml.flows.steps import Order, conclude

    order = Order.checked(_existing(warehouse), None)
    with order.started("fraudml score") as job:
        job.finish_build()
        scoring = job.begin("score")
        job.guard(scoring, unattended=False)
        job.publish(scoring, [job.screen(scoring, dataset) for dataset in job.datasets()])
        return conclude(order.home, order.settings, scoring.run_id)


def study(
    name: str,
    *,
    dataset: str | None = None,
    effort: Effort = "standard",
    cluster: str | None = None,
    lag: int | None = None,
    fraud_types: Sequence[str] = (),
    precision: float | None = None,
    error_rate: float | None = None,
    firms: Sequence[str] = (),
    warehouse: Folder = None,
) -> StudyResult:
    """Run a published method on the marts."""
    from fraudml.flows.session import prefect_session
    from fraudml.studies.request import Options, Request

    options = Options(precision, error_rate, tuple(firms))
    request = Request(
        _study(name),
        _key(dataset),
        effort,
        options=options,
        lag=lag,
        fraud_types=tuple(fraud_types),
    )
    home = _existing(warehouse)
    with prefect_session(home) as session:
        from fraudml.studies.job import prepare

        job = prepare(home, request)
        session.connect()
        from fraudml.flows.study import study_flow

        return study_flow(job, cluster=cluster)


def adopt(name: str, *, dataset: str | None = None, warehouse: Folder = None) -> str:
    """Put a study's winner in `fraudml.toml`, for the next retrain. Returns what was set."""
    from fraudml.studies import adoption

    return adoption.adopt(Home.locate(warehouse), _study(name), _key(dataset))


def schedule(
    cron: str,
    folder: Folder = None,
    *,
    timezone: str | None = None,
    port: int = 0,
    warehouse: Folder = None,
) -> None:
    """Serve the retrain until interrupted. Call it under `if __name__ == "__main__":`."""
    from fraudml.flows.session import prefect_session
    from fraudml.flows.steps import Order

    order = Order.checked(Home.locate(warehouse), folder)
    order.check_model()
    with prefect_session(order.home, port) as session:
        from fraudml.flows.schedule import cron_schedule, serve

        times = cron_schedule(cron, timezone)
        with progress.step("Starting Prefect"):
            address = session.connect().removesuffix("/api")
        order.home.remember_extracts(order.folder)
        progress.say(f"Retraining on {order.folder} at '{cron}', {times.timezone} time.")
        progress.say(f"Each run rewrites {order.home.report}.")
        progress.say(f"Prefect is at {address}. Ctrl-C stops the schedule.")
        serve(order.home, times)


def models(*, warehouse: Folder = None) -> pl.DataFrame:
    """The stored models, newest first."""
    from fraudml.warehouse.champions import list_models
    from fraudml.warehouse.reading import published_results

    with published_results(Home.locate(warehouse)) as db:
        return list_models(db)


def promote(model_id: str, *, warehouse: Folder = None) -> RunResult:
    """Make a model the champion until it is released, and score with it."""
    from fraudml.flows.steps import add_results, conclude
    from fraudml.warehouse.champions import pin
    from fraudml.warehouse.publishing import transaction
    from fraudml.warehouse.runs import Run

    home = _existing(warehouse)
    settings = home.settings()
    with transaction(home, "fraudml promote") as db:
        scoring = Run.begin(db, "score", settings, date.today())
        add_results(db, home, settings, scoring, pin(db, scoring, model_id), refit=False)
        scoring.record(db)
    return conclude(home, settings, scoring.run_id)


def release(dataset: str | None = None, *, warehouse: Folder = None) -> pl.DataFrame:
    """Let retrains replace champions that were promoted by hand. Returns the models."""
    from fraudml.warehouse import champions
    from fraudml.warehouse.publishing import transaction

    with transaction(_existing(warehouse), "fraudml release") as db:
        champions.release(db, _key(dataset))
        return champions.list_models(db)


def explain(
    firm_id: str,
    *,
    dataset: str | None = None,
    language: str | None = None,
    warehouse: Folder = None,
) -> FirmView:
    """One firm's score, history and reasons."""
    from fraudml.report.firm import firm_view
    from fraudml.warehouse.reading import published_results

    home = Home.locate(warehouse)
    with published_results(home) as db:
        return firm_view(
            db, str(firm_id), dataset=_key(dataset), language=_language(home, language)
        )


def sql(query: str, out: str | Path | None = None, *, warehouse: Folder = None) -> pl.DataFrame:
    """The rows of a read-only query, also written to `out`: .csv, .xlsx, .parquet, .dta or .tex."""
    from fraudml.exports import check_format, write_frame
    from fraudml.warehouse.reading import column_comments, published, select

    path = Path(out).expanduser() if out else None
    if path:
        check_format(path)
    with published(Home.locate(warehouse)) as db:
        rows = select(db, query)
        if path:
            write_frame(rows, path, column_comments(db, query))
    return rows


def cautions(*, labels: bool = True, warehouse: Folder = None) -> list[str]:
    """Whether the marts lag behind the settings and, with `labels`, which years are immature."""
    from fraudml.warehouse.reading import published
    from fraudml.warehouse.refresh import stale_settings

    home = Home.locate(warehouse)
    with published(home) as db:
        said = [stale] if (stale := stale_settings(db, home)) else []
        if labels and db.has_table("marts.outcomes"):
            from fraudml.screening.cautions import on_immature_years

            said += [f"Note on {dataset}: {note}" for dataset, note in on_immature_years(db)]
    return said


def report(
    out: str | Path | None = None, *, language: str | None = None, warehouse: Folder = None
) -> Path:
    """Write the report again from the tables. As `out`, .html is the page and .xlsx the lists."""
    from fraudml.report import write_report
    from fraudml.warehouse.reading import published_results

    home = Home.locate(warehouse)
    path = Path(out).expanduser() if out else home.report
    with published_results(home) as db:
        return write_report(db, path, _language(home, language))


def prune(
    *,
    keep: int | None = None,
    before: date | str | None = None,
    dry_run: bool = False,
    warehouse: Folder = None,
) -> pl.DataFrame:
    """Delete old runs and their models, never a champion or a current watchlist. Returns them."""
    from fraudml.warehouse import pruning

    if (keep is None and before is None) or (keep is not None and keep < 1):
        raise FraudmlError("Say what to prune: --keep N (at least 1), --before DATE, or both.")
    return pruning.prune(_existing(warehouse), keep or 1, _day(before, "--before"), dry_run)


def is_invented(*, warehouse: Folder = None) -> bool:
    """Whether the warehouse holds the demo's invented data."""
    from fraudml.warehouse.invented import holds_invented_data
    from fraudml.warehouse.reading import published

    with published(Home.locate(warehouse)) as db:
        return bool(holds_invented_data(db))


def _existing(warehouse: Folder) -> Home:
    from fraudml.warehouse.reading import require_warehouse

    home = Home.locate(warehouse)
    require_warehouse(home)
    return home


def _key(dataset: str | None) -> str | None:
    return dataset and dataset.strip().lower()


def _study(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _language(home: Home, asked: str | None) -> Language:
    from fraudml.report.wording import language_of

    return language_of(asked) if asked else home.settings().report.language


def _day(value: date | str | None, option: str) -> date | None:
    if value is None or isinstance(value, date):
        return value and date(value.year, value.month, value.day)
    parts = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", value.strip())
    try:
        if parts:
            return date(*map(int, parts.groups()))
        return date.fromisoformat(value.strip())
    except ValueError:
        raise FraudmlError(f"{option} '{value}' is not a date. Write it as 2024-04-30.") from None
