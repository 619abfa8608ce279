"""The estimators by name, with their defaults. A library is imported when its model is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fraudml.settings.model import BALANCES, Balance

_UNWEIGHTED: tuple[Balance, ...] = ("none", "smote", "oversample")
_AS_GIVEN: tuple[Balance, ...] = ("none",)
_FOREST = "fraudml.models.forest.classifier:ForestClassifier"
_CONVOLUTION = "fraudml.models.networks:ConvNetwork"
_VOTE = "fraudml.models.vote:Vote"


@dataclass(frozen=True)
class Entry:
    path: str
    """The class, as `module:name`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that the name stands for, which a user cannot set."""
    balances: tuple[Balance, ...] = BALANCES
    takes_gaps: bool = False
    keras: bool = False
    checks_in_fit: bool = False
    """The library finds some bad parameters only when it trains."""
    most_inputs: int | None = None
    """Without a selector, only this many columns are kept, by information value."""

    @property
    def is_vote(self) -> bool:
        return self.path == _VOTE


# Frauds are few and their labels noisy, so the defaults regularise more than the libraries' do.
ESTIMATORS: Mapping[str, Entry] = {
    "blend": Entry("fraudml.models.blend:Blend", balances=_AS_GIVEN, takes_gaps=True),
    "logistic": Entry(
        "sklearn.linear_model:LogisticRegression",
        {"C": 0.01, "max_iter": 300},
        checks_in_fit=True,
    ),
    "svm": Entry("fraudml.models.svm:Svm"),
    "tree": Entry(
        "sklearn.tree:DecisionTreeClassifier",
        {"criterion": "entropy", "max_depth": 6, "min_samples_leaf": 20},
        takes_gaps=True,
    ),
    "forest": Entry(
        _FOREST,
        {"n_estimators": 500, "max_depth": 25, "min_samples_leaf": 3},
        {"balanced": False},
        takes_gaps=True,
    ),
    "balanced_forest": Entry(
        _FOREST,
        {"n_estimators": 500, "max_depth": 25, "min_samples_leaf": 2},
        {"balanced": True},
        _AS_GIVEN,
        takes_gaps=True,
    ),
    "gbdt": Entry(
        "fraudml.models.adapted:BoostedTrees",
        {
            "max_iter": 200,
            "learning_rate": 0.05,
            "max_depth": 3,
            "max_features": 0.5,
            "max_bins": 63,
            "l2_regularization": 1.0,
            # Its own validation rows would be drawn after resampling.
            "early_stopping": False,
        },
        takes_gaps=True,
    ),
    "xgboost": Entry(
        "xgboost:XGBClassifier",
        {
            "n_estimators": 200,
            "learning_rate": 0.05,
            "max_depth": 3,
            "subsample": 0.8,
            "colsample_bytree": 0.5,
            "max_bin": 64,
            # The default of 1 is a sum of p(1 - p): a hundred rows a leaf at 1% fraud.
            "min_child_weight": 0.25,
            "verbosity": 0,
        },
        {"objective": "binary:logistic"},
        takes_gaps=True,
        checks_in_fit=True,
    ),
    "rusboost": Entry(
        "fraudml.models.rusboost:RusBoost",
        {"n_estimators": 300, "learning_rate": 0.1},
        balances=_AS_GIVEN,
    ),
    "knn": Entry(
        "fraudml.models.adapted:NearestNeighbours",
        {"n_neighbors": 100, "weights": "distance"},
        {"algorithm": "brute"},
        _UNWEIGHTED,
    ),
    # Without a floor, an input that is constant among a few frauds would outvote all others.
    "naive_bayes": Entry("fraudml.models.adapted:NaiveBayes", {"var_smoothing": 0.05}),
    "mlp": Entry(
        "sklearn.neural_network:MLPClassifier",
        {"hidden_layer_sizes": (32,), "alpha": 1.0, "learning_rate_init": 0.003, "max_iter": 50},
    ),
    "network": Entry("fraudml.models.networks:DenseNetwork", keras=True),
    "cnn_svm": Entry(_CONVOLUTION, fixed={"head": "svm"}, keras=True),
    "cnn_lr": Entry(_CONVOLUTION, fixed={"head": "logistic"}, keras=True),
    "bayes_probit": Entry(
        "fraudml.models.probit:BayesianProbit",
        # Copied or weighted rows would claim evidence that the posterior does not have.
        balances=_AS_GIVEN,
        checks_in_fit=True,
        # The paper's largest model. Every sweep reads every cell.
        most_inputs=105,
    ),
    "hard_vote": Entry(_VOTE, fixed={"hard": True, "members": ()}, takes_gaps=True),
    "soft_vote": Entry(_VOTE, fixed={"hard": False, "members": ()}, takes_gaps=True),
}

SELECTORS: Mapping[str, Entry] = {
    "vote": Entry("fraudml.models.selection:FeatureVote"),
    "information_value": Entry("fraudml.models.selection:InformationValue"),
}
