"""Tells cheaply whether anything that the raw tables depend on has changed."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from fraudml.errors import FraudmlError
from fraudml.extracts.folder import FileState, require_unchanged, settled_files
from fraudml.settings import DATASETS, Settings

_MART_SECTIONS = {"extracts", *DATASETS, "sample", "labels", "matching"}


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    """Of the files, the settings that shape the marts, and the reader itself."""
    files: dict[str, str]
    """Each file's SHA-256, by its path within the folder."""
    states: dict[str, FileState]


def fingerprint(folder: Path, settings: Settings) -> Fingerprint:
    states = settled_files(folder, settings.extracts)
    with ThreadPoolExecutor() as pool:
        hashes = dict(zip(states, pool.map(_sha256, (folder / n for n in states)), strict=True))
    require_unchanged(folder, states)
    return Fingerprint(digest(json.dumps(hashes), mart_settings(settings)), hashes, states)


def mart_settings(settings: Settings) -> str:
    """The settings that shape the marts, as JSON."""
    return settings.model_dump_json(include=_MART_SECTIONS)


def digest(*texts: str) -> str:
    """A hash of the texts that also changes with the reader's code and header maps."""
    return hashlib.sha256(json.dumps([_reader_version(), *texts]).encode()).hexdigest()


@cache
def _reader_version() -> list[str]:
    seeds = Path(str(files("fraudml.seeds")))
    sources = [*Path(__file__).parent.glob("*.py"), *seeds.glob("headers/*.csv")]
    return [_sha256(path) for path in (*sorted(sources), seeds / "items.csv")]


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FraudmlError(
            f"{path} cannot be read ({error.strerror}). Close any program that holds it, "
            "and check its permissions."
        ) from error
