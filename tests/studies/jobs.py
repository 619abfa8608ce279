"""Small jobs for the runner's tests, in a module that worker processes can import."""

import os
import signal
from dataclasses import dataclass

import numpy as np

from fraudml.studies.executors import Inline


@dataclass(frozen=True)
class Total:
    column: int
    name: str
    values: np.ndarray


def total(samples, column) -> Total:
    return Total(column, f"列{column}", np.nansum(samples.X[:, column], keepdims=True))


def die(samples, job) -> Total:
    os.kill(os.getpid(), signal.SIGTERM)


class Counting(Inline):
    """Counts the jobs that it does, and is interrupted after `stop_after` of them."""

    def __init__(self, stop_after=None):
        self.done, self.stop_after = 0, stop_after

    def run(self, calls, samples, digest):
        for attempt in super().run(calls, samples, digest):
            if self.done == self.stop_after:
                raise KeyboardInterrupt
            self.done += 1
            yield attempt
