"""The files of the dbt project, the user's own packages included."""

import hashlib
from importlib.resources import files
from pathlib import Path

from fraudml.home import Home

PROJECT = Path(str(files("fraudml.dbt_project")))
_SUFFIXES = {".sql", ".yml", ".yaml", ".csv", ".md", ".py"}
_WRITTEN_BY_DBT = {"target", "logs", ".user.yml"}


def project_digest(home: Home) -> str:
    """A hash that changes whenever a model, macro or seed does."""
    digest = hashlib.sha256()
    for root in (PROJECT, PROJECT.parent / "seeds", home.folder / "dbt"):
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root)
            if path.suffix in _SUFFIXES and _WRITTEN_BY_DBT.isdisjoint(name.parts):
                digest.update(name.as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()
