"""Runs whole pieces of work side by side, one thread each, so no number depends on the cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from fraudml import progress
from fraudml.models.compiled import thread_map

Task = TypeVar("Task")
Result = TypeVar("Result")


def side_by_side(
    title: str, work: Callable[[Task], Result], tasks: Sequence[Task], most_workers: int
) -> list[Result]:
    pools = ThreadpoolController()

    def on_one_thread(task: Task) -> Result:
        # OpenMP keeps its limit per thread.
        with pools.limit(limits=1, user_api="openmp"):
            result = work(task)
        step.advance()
        return result

    with progress.step(title, total=len(tasks)) as step, pools.limit(limits=1):
        return list(thread_map(on_one_thread, tasks, min(cpu_count(), most_workers)))
