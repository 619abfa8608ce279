"""Runs a study's jobs on a Dask cluster, whose workers need fraudml and nothing else."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import cast
from uuid import uuid4

from distributed import Client, KilledWorker, Worker, WorkerPlugin, as_completed, get_worker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError
from threadpoolctl import threadpool_limits

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.samples import Samples
from fraudml.studies.executors import RESUME, Attempt, Call, Executor
from fraudml.versions import code_versions

_SCHEDULER_LOST = (CancelledError, CommClosedError, ClosedClientError)
# A larger submission would swamp the scheduler with the jobs' row numbers.
_QUEUED_PER_THREAD = 8


@dataclass
class _Held(WorkerPlugin):
    """The scheduler hands a plugin once to each worker, also to one that joins or restarts."""

    samples: Samples

    def setup(self, worker: Worker) -> None:
        # Jobs that overlap on a worker's threads would otherwise lift each other's limit.
        threadpool_limits(1)


@dataclass
class _Cluster:
    client: Client
    plugins: dict[str, str] = field(default_factory=dict)

    @property
    def workers(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def run(self, calls: Sequence[Call], samples: Samples, digest: str) -> Iterator[Attempt]:
        if digest not in self.plugins:
            self.plugins[digest] = self._hand_out(samples)
        submitted = (
            self.client.submit(_attempt, call, self.plugins[digest], code_versions(), pure=False)
            for call in calls
        )
        running = as_completed(loop=self.client.loop)
        for _, future in zip(range(self.workers * _QUEUED_PER_THREAD), submitted, strict=False):
            running.add(future)
        for finished in running:
            yield finished.result()
            if following := next(submitted, None):
                running.add(following)

    def _hand_out(self, samples: Samples) -> str:
        name = f"fraudml-{uuid4().hex}"
        try:
            self.client.register_plugin(_Held(samples), name=name)
        except ImportError as error:
            raise FraudmlError(
                f"The Dask workers cannot load fraudml ({error}). Start them from an environment "
                "in which it is installed."
            ) from error
        return name


@contextmanager
def on_cluster(client: Client) -> Iterator[Executor]:
    """Dask gives the jobs of a lost worker to the others."""
    # The client logs tracebacks for the failures that are explained below.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    cluster = _Cluster(client)
    if not client.nthreads():
        progress.say("The cluster has no worker yet. Waiting for one.")
        client.wait_for_workers(1)
    try:
        yield cluster
    except KilledWorker as error:
        raise FraudmlError(
            f"One fit killed several workers in turn, most often for lack of memory. {RESUME}"
        ) from error
    except _SCHEDULER_LOST as error:
        raise FraudmlError(f"The Dask scheduler went away. {RESUME}") from error
    finally:
        with suppress(*_SCHEDULER_LOST):
            for name in cluster.plugins.values():
                client.unregister_worker_plugin(name)


def _attempt(call: Call, plugin: str, code: dict[str, str]) -> Attempt:
    worker = get_worker()
    if code != code_versions():
        raise FraudmlError(
            f"The worker at {worker.address} has other versions of fraudml or its libraries, and "
            "would give other numbers. Install the same versions there and restart it."
        )
    return call.attempt(cast(_Held, worker.plugins[plugin]).samples)
