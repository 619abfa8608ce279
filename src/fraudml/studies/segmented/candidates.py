"""The 17 candidates with the grids of the paper's Table A4, and what each effort spends."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from fraudml.settings import ModelSpec
from fraudml.settings.model import Balance
from fraudml.studies.search import Candidate, Search

METRICS = ("accuracy", "auroc", "f1", "auprc")
PAPERS_WINNER = "RF-NO"
CHEAP = ("LR-NO", "LR-CSL", "RF-NO", "RF-CSL", "BRF")
"""Those that can be fitted a thousand times within minutes."""
CHEAP_ROWS = 4
"""How many times as many rows they can afford as the others."""

_BALANCES: dict[str, Balance] = {"CSL": "weights", "SMOTE": "smote"}
# The libraries' defaults, which the paper left alone and the registry does not.
_UNTUNED: dict[str, dict[str, Any]] = {
    "forest": {"min_samples_leaf": 1},
    "xgboost": {"n_estimators": 100, "colsample_bytree": 1, "min_child_weight": 1},
}


def _candidate(name: str, estimator: str, **values: list[Any]) -> Candidate:
    """The first of a parameter's values is the one that the paper chose."""
    spec = ModelSpec(
        name=estimator,
        balance=_BALANCES.get(name.partition("-")[2], "none"),
        recipe="standard",
        params=_UNTUNED.get(estimator, {}) | {key: tried[0] for key, tried in values.items()},
    )
    return Candidate(name, spec, values)


def _inverses(*numbers: int) -> list[float]:
    return [1 / number for number in numbers]


_WEIGHTS = ["balanced", 1, 2, 3, 4]
_LR_C = [0.01, 0.0001, 0.001, 0.1, 1]
_KERNELS = ["rbf", "linear", "poly"]
_RF: dict[str, list[Any]] = {"n_estimators": [1000, 500, 2000], "max_features": [15, 10, 20]}
_GB: dict[str, list[Any]] = {"max_depth": [5, 3, 8, 10, 15], "learning_rate": [0.05, 0.01, 0.1]}
_NN: dict[str, list[Any]] = {"batch_size": [256, 64, 128, 512], "epochs": [10, 20, 30, 50, 100]}

# fmt: off
CANDIDATES = (
    _candidate("LR-NO", "logistic", C=_LR_C),
    _candidate("SVM-NO", "svm", kernel=_KERNELS, C=[2, 0.5, 1, 1.5, 3, 5],
               gamma=_inverses(50, 1000, 500, 200, 100, 20, 10)),
    _candidate("RF-NO", "forest", **_RF, max_depth=[25, 10, 15, 20, 30, 40]),
    _candidate("GB-NO", "xgboost", **_GB, gamma=[5, 0, 10], subsample=[0.6, 0.5, 0.7, 0.8, 1]),
    _candidate("NN-NO", "network", **_NN, units=[20, 10, 30, 50, 100]),
    _candidate("LR-CSL", "logistic", C=_LR_C, class_weight=_WEIGHTS),
    _candidate("SVM-CSL", "svm", kernel=_KERNELS, C=[3, 0.5, 1, 1.5, 2, 4, 5],
               gamma=_inverses(3000, 5000, 4000, 2000, 1000, 500), class_weight=_WEIGHTS),
    _candidate("RF-CSL", "forest", **_RF, max_depth=[20, 10, 15, 25, 30], class_weight=_WEIGHTS),
    _candidate("GB-CSL", "xgboost", **_GB, gamma=[10, 0, 5, 15], subsample=[0.5, 0.6, 0.7, 0.8, 1],
               class_weight=[2, 1, 3, 4, "balanced"]),
    _candidate("NN-CSL", "network", **_NN, units=[10, 20, 30, 50, 100], class_weight=_WEIGHTS),
    _candidate("LR-SMOTE", "logistic", C=[5, *_LR_C, 2, 3, 8, 10]),
    _candidate("SVM-SMOTE", "svm", kernel=_KERNELS, C=[8, 1, 2, 3, 4, 5, 6, 10, 12],
               gamma=_inverses(20, 1000, 500, 200, 100, 50, 10)),
    _candidate("RF-SMOTE", "forest", n_estimators=[2000, 500, 1000, 3000],
               max_depth=[20, 10, 15, 25, 30], max_features=[80, 10, 20, 30, 40, 50, 60, 100]),
    _candidate("GB-SMOTE", "xgboost", gamma=[0, 5, 10], max_depth=[30, 5, 10, 15, 20, 25, 40],
               subsample=[0.6, 0.5, 0.8, 1], learning_rate=[0.1, 0.01, 0.05, 0.2]),
    _candidate("NN-SMOTE", "network", batch_size=[64, 32, 128, 256, 512],
               epochs=[150, 20, 50, 100, 200], units=[400, 20, 50, 100, 200, 300, 500]),
    _candidate("RUSBoost", "rusboost", n_estimators=[50, 20, 100, 200, 500],
               learning_rate=[0.5, 0.6, 0.7, 0.8, 1]),
    _candidate("BRF", "balanced_forest", n_estimators=[3000, 500, 1000, 2000, 4000, 5000],
               max_depth=[10, 5, 15, 20], max_features=[20, 10, 15, 25, 30]),
)
# fmt: on


@dataclass(frozen=True)
class Budget:
    search: Search
    seeds: int
    max_rows: int | None
    """The most rows that a candidate trains on in stage 1."""
    ceilings: Mapping[str, Mapping[str, int]]
    """The largest value of a costly parameter, by estimator."""
    repeatable: tuple[str, ...]
    """The candidates that the window search and the learning curves can afford."""
    window_rows: int
    window_repeats: int
    repeated_trees: int | None
    """The most trees of a forest in the window search and the learning curves."""
    curve_repeats: int
    explained_rows: int
    later_years: int

    def candidates(self) -> list[Candidate]:
        return [self._cut(candidate) for candidate in CANDIDATES]

    def forecast_rows(self, name: str) -> int | None:
        """The most rows that a candidate trains on once it has won."""
        return self.max_rows and self.max_rows * (CHEAP_ROWS if name in CHEAP else 1)

    def _cut(self, candidate: Candidate) -> Candidate:
        ceilings = self.ceilings.get(candidate.spec.name, {})

        def cut(name: str, value: Any) -> Any:
            return min(value, ceilings[name]) if name in ceilings else value

        params = {name: cut(name, value) for name, value in candidate.spec.params.items()}
        grid = {
            name: list(dict.fromkeys(cut(name, value) for value in values))
            for name, values in candidate.grid.items()
        }
        spec = candidate.spec.model_copy(update={"params": params})
        return replace(candidate, spec=spec, grid=grid, max_rows=self.max_rows)


QUICK = Budget(
    search=Search(folds=2, points=1, max_rows=1500),
    seeds=1,
    max_rows=2000,
    ceilings={
        "forest": {"n_estimators": 100, "max_features": 20},
        "balanced_forest": {"n_estimators": 100},
        "xgboost": {"n_estimators": 50, "max_depth": 5},
        "network": {"epochs": 10, "units": 50},
        "rusboost": {"n_estimators": 20},
    },
    repeatable=CHEAP,
    window_rows=2000,
    window_repeats=2,
    repeated_trees=40,
    curve_repeats=1,
    explained_rows=128,
    later_years=1,
)
STANDARD = Budget(
    search=Search(folds=3, points=3, max_rows=3000),
    seeds=2,
    max_rows=10_000,
    ceilings={
        "forest": {"n_estimators": 300, "max_features": 30},
        "balanced_forest": {"n_estimators": 300},
        "xgboost": {"max_depth": 10},
        "network": {"epochs": 20, "units": 100},
        "rusboost": {"n_estimators": 50},
    },
    repeatable=CHEAP,
    window_rows=5000,
    window_repeats=5,
    repeated_trees=100,
    curve_repeats=3,
    explained_rows=512,
    later_years=2,
)
PAPER = Budget(
    search=Search(folds=5),
    seeds=3,
    max_rows=None,
    ceilings={},
    repeatable=tuple(candidate.name for candidate in CANDIDATES),
    window_rows=5000,
    window_repeats=100,
    repeated_trees=None,
    curve_repeats=20,
    explained_rows=8192,
    later_years=2,
)
