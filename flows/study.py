"""The flow of `fraudml study`. Its thousands of small fits are jobs of an executor, not tasks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from fraudml.errors import FraudmlError
from fraudml.studies.executors import Executor, local_cores
from fraudml.studies.job import Job, StudyResult, compute, publish, report

Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def study_flow(job: Job, cluster: str | None = None) -> StudyResult:
    """Compute, publish and report, on the local cores or on the Dask scheduler at `cluster`."""

    @flow(name="fraudml-study", flow_run_name="{name}-{dataset}-{effort}", persist_result=False)
    def study(name: str, dataset: str, effort: str) -> StudyResult:
        with _executor(cluster) as executor:
            done = _as_task(compute, job, executor)
        _as_task(publish, job, done)
        return _as_task(report, job, done)

    return study(job.study.name, job.lab.samples.dataset, job.lab.effort)


def _as_task(step: Callable[..., Result], *arguments: object) -> Result:
    # A closure, since Prefect would walk through all the data in a task's arguments.
    @task(name=step.__name__, cache_policy=NO_CACHE, persist_result=False)
    def call() -> Result:
        return step(*arguments)

    return call()


@contextmanager
def _executor(address: str | None) -> Iterator[Executor]:
    if address is None:
        with local_cores() as executor:
            yield executor
        return

    from prefect_dask import DaskTaskRunner

    from fraudml.flows.cluster import on_cluster

    with DaskTaskRunner(address=address, client_kwargs={"timeout": _CONNECT_SECONDS}) as runner:
        try:
            client = runner.client
        except (OSError, ValueError) as error:
            raise FraudmlError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler "
                "--host 127.0.0.1` and give the address that it prints, or leave out --cluster."
            ) from error
        with on_cluster(client) as executor:
            yield executor
