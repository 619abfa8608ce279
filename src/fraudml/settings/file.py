"""Reads `fraudml.toml`."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from fraudml.errors import FraudmlError
from fraudml.settings import Settings


def load_settings(path: Path) -> Settings:
    """The validated settings, or the defaults where there is no file."""
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise FraudmlError(f"{path}: {error}") from error
