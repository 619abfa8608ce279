"""Every estimator, behind one registry."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fraudml.models.forest.binning import Binned
    from fraudml.models.forest.classifier import ForestClassifier

__all__ = ["Binned", "ForestClassifier"]

# Imported on first use: numba and scikit-learn take over a second to load.
_EXPORTS = {
    "Binned": "forest.binning",
    "ForestClassifier": "forest.classifier",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
