"""A study's bench: its samples, its effort, and the means to run many fits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from fraudml import progress
from fraudml.arrays import Mask, Rows
from fraudml.errors import FraudmlError
from fraudml.evaluation.maturity import Maturity
from fraudml.samples import Samples
from fraudml.studies.cache import FitCache, samples_digest
from fraudml.studies.executors import Attempt, Call, Executor, Failure, Inline
from fraudml.studies.request import EFFORTS, Effort, Options

Job = TypeVar("Job")
Result = TypeVar("Result")

_LONG_SECONDS = 20


@dataclass(frozen=True)
class Lab:
    samples: Samples
    effort: Effort = "quick"
    seed: int = 0
    as_of: date = field(default_factory=date.today)
    options: Options = field(default_factory=Options)
    language: str = "en"
    """The language of the features' labels."""
    executor: Executor = field(default_factory=Inline)
    cache: FitCache | None = None

    @cached_property
    def y(self) -> Mask:
        """Every row's label as it stands on `as_of`."""
        return self.samples.revealed(self.as_of)

    @cached_property
    def rows(self) -> Rows:
        """The rows whose outcome can be judged on `as_of`."""
        return self.samples.observed(self.as_of)

    @cached_property
    def immature_years(self) -> list[int]:
        years = self.samples.keys["target_year"].gather(self.rows)
        return Maturity.estimate(self.samples, self.as_of).immature(years)

    @cached_property
    def _digest(self) -> str:
        return samples_digest(self.samples)

    def pick(self, quick: Result, standard: Result, paper: Result) -> Result:
        """The value for this lab's effort."""
        return (quick, standard, paper)[EFFORTS.index(self.effort)]

    def on(self, samples: Samples) -> Self:
        return replace(self, samples=samples)

    def columns(self, features: Sequence[str]) -> Rows:
        known = self.samples.features
        return np.array([known.index(feature) for feature in features], dtype=np.intp)

    def announce(self, title: str, fits: int, seconds: float) -> None:
        """Say how long `fits` will take, given their seconds on one core."""
        workers = self.executor.workers
        wait = _duration(seconds / workers)
        progress.say(f"{title}: {fits:,} fits, about {wait} on {workers} worker(s).")

    def map(
        self, title: str, work: Callable[[Samples, Job], Result], jobs: Sequence[Job]
    ) -> list[Result | Failure]:
        """`work(samples, job)` for every job, in order. Failures are tried again on a rerun."""
        cache = self.cache
        paths = [cache.path(work, job, self._digest) for job in jobs] if cache else []
        results: list[Any] = [cache.read(p, work) for p in paths] if cache else [None] * len(jobs)
        # Shuffled, so that the first jobs to finish tell how long the rest will take.
        order = np.random.default_rng(0).permutation(len(jobs)).tolist()
        calls = [Call(at, work, jobs[at]) for at in order if results[at] is None]
        if len(calls) < len(jobs):
            progress.say(
                f"{title}: {len(jobs) - len(calls):,} of {len(jobs):,} fits are already done."
            )
        for attempt in self._attempts(title, calls) if calls else ():
            results[attempt.position] = attempt.result
            if cache and not isinstance(attempt.result, Failure):
                cache.write(paths[attempt.position], attempt.result)
        return results

    def _attempts(self, title: str, calls: Sequence[Call]) -> Iterator[Attempt]:
        # Each worker's first job also pays for imports, so it is left out of the estimate.
        warm_up = self.executor.workers
        enough = warm_up + int(np.clip(len(calls) // 10, 2, 20))
        seconds: list[float] = []
        with progress.step(f"{title} ({len(calls):,} fits)", total=len(calls)) as step:
            for attempt in self.executor.run(calls, self.samples, self._digest):
                yield attempt
                step.advance()
                seconds.append(attempt.seconds)
                if len(seconds) == enough:
                    left = len(calls) - enough
                    estimate = left * float(np.mean(seconds[warm_up:]))
                    if estimate > _LONG_SECONDS * self.executor.workers:
                        self.announce(f"{title}, still to do", left, estimate)


def succeeded(results: Sequence[Result | Failure]) -> list[Result]:
    """The results of jobs that a study cannot do without."""
    for result in results:
        if isinstance(result, Failure):
            raise FraudmlError(f"A fit that the study needs failed. {result.reason}")
    return [result for result in results if not isinstance(result, Failure)]


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(10, round(seconds, -1)):.0f} seconds"
