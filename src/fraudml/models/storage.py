"""Fitted models on disk: checked against a hash, and loaded without running code from the file."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import skops.io
from pydantic import BaseModel, ValidationError
from sklearn.base import BaseEstimator

from fraudml.atomic import replacing
from fraudml.errors import FraudmlError
from fraudml.versions import library_versions

FORMAT = 1
_MANIFEST = "fraudml.json"
_REFIT = "Run `fraudml run` to fit it again."
_PROBE_ROWS = 16
# Beyond scikit-learn's estimators and the plain data that skops itself trusts.
_TRUSTED = frozenset(
    {
        "datetime.date",
        "datetime.datetime",
        "numpy.dtype",
        "sklearn._loss._loss.CyHalfBinomialLoss",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.tree._tree.Tree",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
    }
)


class StaleModelError(FraudmlError):
    """A stored model that the installed libraries cannot reproduce."""


class _Format(BaseModel):
    format: int


class _Manifest(_Format):
    versions: dict[str, str]
    probe_scores: list[float]


def save(obj: Any, path: Path) -> str:
    """Write estimators, or dataclasses, dicts and lists of them, and return the file's SHA-256."""
    data = skops.io.dumps(obj)
    if refused := [name for name in _named_types(data) if not _is_trusted(name)]:
        raise TypeError(f"A stored model cannot hold {', '.join(refused)}.")
    manifest = _Manifest(format=FORMAT, versions=library_versions(), probe_scores=_probe(obj))
    buffer = io.BytesIO(data)
    with ZipFile(buffer, "a") as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
    with replacing(path) as pending:
        pending.write_bytes(buffer.getbuffer())
    return hashlib.sha256(buffer.getbuffer()).hexdigest()


def load(path: Path, sha256: str) -> Any:
    """Read what `save` wrote, provided that it is unchanged and still gives the same scores."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FraudmlError(f"Cannot read the model {path}: {error.strerror}. {_REFIT}") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise FraudmlError(f"The model {path} has changed since it was stored. {_REFIT}")
    manifest = _read_manifest(path, data)
    try:
        with warnings.catch_warnings():
            # Libraries warn of any change of version; the probe tells whether it matters.
            warnings.simplefilter("ignore")
            obj = _construct(path, data)
            np.testing.assert_allclose(_probe(obj), manifest.probe_scores, rtol=1e-3, atol=1e-6)
    except FraudmlError:
        raise
    except Exception as error:
        # There is no telling how another version of a library fails on an old object.
        changed = sorted(manifest.versions.items() - library_versions().items())
        stored = ", ".join(map(" ".join, changed)) or "another build of fraudml"
        raise StaleModelError(
            f"The model {path} was stored with {stored}, and does not give the same scores with "
            f"what is installed now. {_REFIT}"
        ) from error
    return obj


def _read_manifest(path: Path, data: bytes) -> _Manifest:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            text = archive.read(_MANIFEST)
        if (found := _Format.model_validate_json(text).format) > FORMAT:
            raise FraudmlError(
                f"The model {path} is in format {found}, and this fraudml reads up to {FORMAT}. "
                "Upgrade fraudml."
            )
        return _Manifest.model_validate_json(text)
    except (BadZipFile, KeyError, ValidationError) as error:
        raise FraudmlError(f"{path} is not a model stored by fraudml. {_REFIT}") from error


def _construct(path: Path, data: bytes) -> Any:
    names = _named_types(data)
    if refused := [name for name in names if not _is_trusted(name)]:
        raise StaleModelError(
            f"The model {path} holds {', '.join(refused)}, which fraudml does not load. {_REFIT}"
        )
    return skops.io.loads(data, trusted=names)


def _named_types(data: bytes) -> list[str]:
    return skops.io.get_untrusted_types(data=data)


def _is_trusted(name: str) -> bool:
    """Listed above, or one of fraudml's own estimators and records. Never a function."""
    module, _, attribute = name.rpartition(".")
    if not module.startswith("fraudml.") or "__" in name:
        return name in _TRUSTED
    try:
        found = resolve_name(f"{module}:{attribute}")
    except (ImportError, AttributeError, ValueError):
        return False
    return (
        isinstance(found, type)
        and found.__module__ == module
        and (is_dataclass(found) or issubclass(found, BaseEstimator | BaseModel | tuple))
    )


def _probe(obj: Any) -> list[float]:
    """The scores that every fitted classifier inside an object gives to some fixed rows."""
    scores: list[float] = []
    for model in _classifiers(obj):
        cells = np.arange(_PROBE_ROWS * model.n_features_in_, dtype=np.float64)
        rows = np.sin(cells**2).astype(np.float32).reshape(_PROBE_ROWS, -1)
        scores.extend(model.predict_proba(rows)[:, 1].tolist())
    return scores


def _classifiers(obj: Any) -> Iterator[Any]:
    if hasattr(obj, "predict_proba") and hasattr(obj, "n_features_in_"):
        yield obj
    elif isinstance(obj, dict | list | tuple):
        for item in obj.values() if isinstance(obj, dict) else obj:
            yield from _classifiers(item)
    elif is_dataclass(type(obj)) or isinstance(obj, BaseEstimator):
        yield from _classifiers(obj.__getstate__())
