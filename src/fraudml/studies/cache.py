"""Finished jobs on disk, each named by everything that its result depends on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_type_hints
from zipfile import BadZipFile

import joblib
import numpy as np

from fraudml.atomic import replacing
from fraudml.samples import Samples
from fraudml.versions import code_versions


def samples_digest(samples: Samples) -> str:
    frames = (samples.keys, samples.catalog, samples.labels.sort(samples.labels.columns))
    return joblib.hash((samples.X, samples.lag, [frame.hash_rows().to_numpy() for frame in frames]))


@dataclass
class FitCache:
    """Results are flat dataclasses, kept as plain arrays so that loading one runs no code."""

    folder: Path
    _used: set[Path] = field(default_factory=set)

    def path(self, work: Callable[..., Any], job: object, digest: str) -> Path:
        key = joblib.hash((code_versions(), digest, work.__module__, work.__qualname__, job))
        path = self.folder / f"{key}.npz"
        self._used.add(path)
        return path

    def read(self, path: Path, work: Callable[..., Any]) -> Any | None:
        """The result, or None where the job has not been done or a power cut tore its file."""
        try:
            with path.open("rb") as file, np.load(file) as stored:
                values = {name: a if a.ndim else a.item() for name, a in stored.items()}
        except (FileNotFoundError, BadZipFile, EOFError, ValueError):
            return None
        return get_type_hints(work)["return"](**values)

    def write(self, path: Path, result: object) -> None:
        with replacing(path) as pending, pending.open("wb") as file:
            np.savez(file, allow_pickle=False, **vars(result))

    def drop_unused(self) -> None:
        """Delete the results of other data, settings or code."""
        for path in set(self.folder.glob("*.npz")) - self._used:
            path.unlink(missing_ok=True)
