"""Where a study's jobs run: in this process or on the local cores. A cluster is the third place."""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import joblib
from joblib.externals.loky import process_executor
from threadpoolctl import threadpool_limits

from fraudml.errors import FraudmlError
from fraudml.samples import Samples

RESUME = "Finished fits are kept, so the same command resumes the study."
_WORKER_GROWTH_BYTES = 1_500_000_000


@dataclass(frozen=True)
class Failure:
    reason: str


@dataclass(frozen=True)
class Attempt:
    position: int
    result: Any
    seconds: float


@dataclass(frozen=True)
class Call:
    """A job, the function that does it, and its position among its step's jobs."""

    position: int
    work: Callable[[Samples, Any], Any]
    job: Any

    def attempt(self, samples: Samples) -> Attempt:
        started = time.perf_counter()
        # One thread a job: sums are then taken in the same order on any number of cores.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            try:
                result = self.work(samples, self.job)
            except FraudmlError as error:
                result = Failure(str(error))
            except Exception as error:
                first_line = str(error).strip().partition("\n")[0]
                result = Failure(f"{type(error).__name__}: {first_line}")
        return Attempt(self.position, result, time.perf_counter() - started)


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    def run(self, calls: Sequence[Call], samples: Samples, digest: str) -> Iterator[Attempt]:
        """Yield attempts as they finish. `digest` names the samples, so that they travel once."""


class Inline:
    workers = 1

    def run(self, calls: Sequence[Call], samples: Samples, digest: str) -> Iterator[Attempt]:
        return (call.attempt(samples) for call in calls)


@dataclass(frozen=True)
class Processes:
    """Fresh processes, which map one copy of the samples from `folder` into memory."""

    workers: int
    folder: Path

    def run(self, calls: Sequence[Call], samples: Samples, digest: str) -> Iterator[Attempt]:
        path = self.folder / digest
        if not path.exists():
            joblib.dump(samples, path)
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            pool = joblib.Parallel(
                self.workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
        try:
            yield from pool(joblib.delayed(_attempt)(call, path) for call in calls)
        except BrokenExecutor as error:
            raise FraudmlError(
                f"A worker process was killed, most often for lack of memory. {RESUME}"
            ) from error


@contextmanager
def local_cores(workers: int | None = None) -> Iterator[Executor]:
    """All the cores that this process may use, unless told how many."""
    with (
        # Windows cannot delete a file that an idle worker still maps.
        tempfile.TemporaryDirectory(prefix="fraudml-", ignore_cleanup_errors=True) as folder,
        warnings.catch_warnings(),
    ):
        # It warns whenever it replaces a worker, and of the jobs that Ctrl-C leaves undone.
        warnings.filterwarnings("ignore", module="joblib")
        yield Processes(workers or joblib.cpu_count(), Path(folder))


def _attempt(call: Call, path: Path) -> Attempt:
    # A worker that grows by 300 MB is replaced as leaking, and importing TensorFlow takes more.
    process_executor._MAX_MEMORY_LEAK_SIZE = _WORKER_GROWTH_BYTES
    return call.attempt(_mapped(path))


@lru_cache(maxsize=4)
def _mapped(path: Path) -> Samples:
    return joblib.load(path, mmap_mode="c")
