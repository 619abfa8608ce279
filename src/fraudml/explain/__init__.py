"""SHAP values and per-firm reasons."""

from typing import TYPE_CHECKING

from fraudml.models.lazy import lazy_exports

if TYPE_CHECKING:
    from fraudml.explain.dispatch import shap_values
    from fraudml.explain.explanation import Explanation

__all__ = ["Explanation", "shap_values"]
__getattr__ = lazy_exports(__name__, Explanation="explanation", shap_values="dispatch")
