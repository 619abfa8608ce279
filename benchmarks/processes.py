"""Time and peak memory of a command, with all the processes that it starts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

FRAUDML = (sys.executable, "-c", "from fraudml.cli import main; main()")
SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: int
    """The largest sampled sum of resident memory. Shared pages count once for each process."""


def measure(command: Sequence[object], until: str | None = None) -> Usage:
    """Run a command to its end or, for a server, until it prints `until`. A failure exits."""
    arguments, peak = [str(part) for part in command], 0
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch, "log")).open("w") as out:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdout=out, stderr=out)
        while process.returncode is None and not (until and until.encode() in log.read_bytes()):
            peak = max(peak, _resident(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{' '.join(arguments)} failed:\n{log.read_text(encoding='utf-8')}")
        process.terminate()
        process.wait()
    return Usage(seconds, round(peak / 1e6))


def _resident(pid: int) -> int:
    try:
        parent = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [parent, *parent.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0
