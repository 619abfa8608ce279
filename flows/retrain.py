"""The main job as a Prefect flow: build, guard, screen each dataset, publish, report."""

from prefect import State, flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from fraudml.errors import FraudmlError
from fraudml.flows.digest import digest, headline
from fraudml.flows.steps import Job, Order, conclude
from fraudml.home import Home
from fraudml.text import as_markdown
from fraudml.warehouse.runs import Run
from fraudml.warehouse.summary import RunResult

# Nobody is waiting at a terminal, so a run by hand or a study may finish first.
_UNATTENDED_WAIT_SECONDS = 1800

step = task(cache_policy=NO_CACHE, persist_result=False)


@step
def build(job: Job) -> Run:
    job.finish_build()
    return job.begin("retrain")


@step
def guard(job: Job, run: Run, unattended: bool) -> None:
    job.guard(run, unattended)


@step
def screen(job: Job, run: Run, dataset: str) -> str | None:
    return job.screen(run, dataset)


@step
def publish(job: Job, run: Run, failures: list[str | None]) -> None:
    job.publish(run, failures)


@step
def report(job: Job, run: Run) -> RunResult:
    return conclude(job.order.home, job.order.settings, run.run_id)


def _retrain(job: Job, unattended: bool) -> RunResult:
    run = build(job)
    guard(job, run, unattended)
    failures = [
        screen.with_options(task_run_name=f"screen-{dataset}")(job, run, dataset)
        for dataset in job.datasets()
    ]
    publish(job, run, failures)
    result = report(job, run)
    create_markdown_artifact(
        as_markdown(digest(result)), key="fraudml-summary", description=headline(result)
    )
    return result


def retrain(job: Job) -> RunResult:
    """A run by hand. Its build is already under way, as it need not wait for Prefect."""

    # The job holds locks and threads, which a flow's parameters cannot.
    @flow(name="fraudml-run", persist_result=False)
    def attended() -> RunResult:
        return _retrain(job, unattended=False)

    return attended()


@flow(name="fraudml-retrain", persist_result=False)
def scheduled_retrain(warehouse: str) -> State:
    """Retrain on the warehouse's extracts, unless nothing changed or inputs were lost."""
    try:
        order = Order.checked(Home.locate(warehouse), None)
        if last := order.repeat():
            return Completed(name="Unchanged", message=headline(last))
        order.check_model()
        with order.started("fraudml schedule", _UNATTENDED_WAIT_SECONDS) as job:
            return Completed(message=headline(_retrain(job, unattended=True)))
    except FraudmlError as error:
        return Failed(message=str(error))
