"""The forest's trees in the shap library's format, so that both can explain the same model."""

from typing import Any

import numpy as np

from fraudml.models import ForestClassifier
from fraudml.models.forest.binning import MISSING
from fraudml.models.forest.trees import LEAF


def as_shap_model(forest: ForestClassifier) -> dict[str, Any]:
    trees = []
    for nodes in np.split(forest.nodes_, forest.roots_[1:]):
        is_leaf, index = nodes["feature"] == LEAF, np.arange(len(nodes))
        left = np.where(is_leaf, -1, index + 1)
        right = np.where(is_leaf, -1, index + nodes["right"])
        missing_left = (nodes["left_levels"] >> MISSING).astype(bool)
        last_left = np.bitwise_count(nodes["left_levels"]).astype(int) - missing_left - 1
        trees.append(
            {
                "children_left": left,
                "children_right": right,
                "children_default": np.where(missing_left, left, right),
                "features": nodes["feature"].copy(),
                "thresholds": forest.edges_[nodes["feature"], last_left].astype(np.float64),
                "values": nodes["value"][:, None] / len(forest.roots_),
                "node_sample_weight": nodes["weight"].copy(),
            }
        )
    return {"trees": trees, "input_dtype": np.float32}
