"""Which code and libraries are running, for the records and caches that depend on them."""

import hashlib
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

_LIBRARIES = (
    *("fraudml", "dbt-core", "duckdb", "polars", "numpy", "scipy", "numba", "scikit-learn"),
    *("imbalanced-learn", "shap", "skops", "xgboost", "xgboost-cpu", "keras"),
)


@cache
def library_versions() -> dict[str, str]:
    return {name: found.version for name in _LIBRARIES for found in distributions(name=name)}


@cache
def code_versions() -> dict[str, str]:
    """The same with a hash of the source, since installs from git share a version number."""
    source = hashlib.sha256()
    for module in sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix):
        # As text, so that a checkout's line endings do not count.
        source.update(module.read_text(encoding="utf-8").encode())
    return {"source": source.hexdigest()[:16]} | library_versions()
