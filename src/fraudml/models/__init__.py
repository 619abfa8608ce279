"""Every estimator, behind one registry."""

from typing import TYPE_CHECKING

from fraudml.models.lazy import lazy_exports

if TYPE_CHECKING:
    from fraudml.models.forest.binning import Binned
    from fraudml.models.forest.classifier import ForestClassifier
    from fraudml.models.probit import BayesianProbit

__all__ = ["BayesianProbit", "Binned", "ForestClassifier"]
__getattr__ = lazy_exports(
    __name__,
    BayesianProbit="probit",
    Binned="forest.binning",
    ForestClassifier="forest.classifier",
)
