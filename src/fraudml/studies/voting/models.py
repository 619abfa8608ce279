"""The voting study's models: five tuned ones, three rivals, and XGBoost's pairs."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from fraudml.arrays import Rows
from fraudml.evaluation.metrics import auroc
from fraudml.evaluation.thresholds import youden
from fraudml.models.vote import hard_vote, soft_vote
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import Comparison, Trial, compare
from fraudml.studies.fits import Fit, run_fit
from fraudml.studies.holdouts import Holdout, capped, firm_folds
from fraudml.studies.lab import Lab, succeeded
from fraudml.studies.search import Candidate, Search, Tuned
from fraudml.studies.voting.selection import RECIPE, Selection, select

TUNED = ("Logistic", "Forest", "XGBoost", "SVM", "Tree")
RIVALS = {"KNN": "knn", "MLP": "mlp", "Naive Bayes": "naive_bayes"}
_LEAD = "XGBoost"
_VOTES = {"soft": soft_vote, "hard": hard_vote}
_SPAN = (0.01, 0.05, 0.1, 0.5, 10, 50, 100)


@dataclass(frozen=True)
class Contest:
    """Everything fitted on one holdout."""

    selection: Selection
    singles: Comparison
    pairs: Comparison

    @property
    def everyone(self) -> Comparison:
        singles, pairs = self.singles, self.pairs
        return Comparison(
            singles.tuned | pairs.tuned, singles.trials + pairs.trials, singles.failed
        )


def with_smote(name: str) -> str:
    return f"{name}, SMOTE"


def hold_contest(lab: Lab, title: str, holdout: Holdout, search: Search) -> Contest:
    kept = capped(holdout.train_labels, search.max_rows, lab.seed)
    rows, labels = holdout.train[kept], holdout.train_labels[kept]
    folds = [
        Holdout(rows[train], labels[train], rows[test], labels[test])
        for train, test in firm_folds(lab.samples, rows, labels, search.folds, lab.seed)
    ]
    selection, *by_fold = select(lab, title, [holdout, *folds])
    compared = compare(lab, title, candidates(selection.kept), holdout, search)
    singles = _held_out_from_the_vote(lab, title, compared, folds, by_fold)
    return Contest(selection, singles, _pairs(singles))


def candidates(columns: Rows) -> list[Candidate]:
    """The grids of the paper's Table 1, around its choices in Table 6."""
    counts = range(1, max(len(columns), 2))
    # The paper leaves other parameters at the libraries' defaults, which the registry's are not.
    boosting = {"n_estimators": 100, "subsample": 1, "colsample_bytree": 1, "min_child_weight": 1}
    # A depth that no tree reaches, since `fraudml.toml` cannot hold "unlimited".
    grown = {"max_depth": 100, "min_samples_leaf": 1}
    splitting = {"criterion": ("gini", "entropy"), "max_features": counts}
    models: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        (
            "logistic",
            {"solver": "liblinear", "l1_ratio": 0, "C": 50, "tol": 0.001},
            {"l1_ratio": (0, 1), "C": _SPAN},
        ),
        (
            "forest",
            grown | {"criterion": "gini", "max_features": 1, "n_estimators": 50},
            splitting | {"n_estimators": (1, 10, 20, 50, 100)},
        ),
        (
            "xgboost",
            boosting | {"max_depth": 7, "learning_rate": 0.5, "gamma": 0.05},
            {"max_depth": counts, "learning_rate": (0.01, 0.1, 0.5, 1), "gamma": _SPAN},
        ),
        ("svm", {"C": 100, "gamma": 100}, {"C": _SPAN, "gamma": _SPAN}),
        (
            "tree",
            grown | {"criterion": "gini", "max_features": min(9, counts[-1])},
            splitting,
        ),
    ]
    found = []
    for title, (name, params, grid) in zip(TUNED, models, strict=True):
        plain = ModelSpec(name=name, recipe=RECIPE, params=params)
        balanced = plain.model_copy(update={"balance": "smote"})
        found.append(Candidate(title, plain, grid, columns))
        found.append(Candidate(with_smote(title), balanced, grid, columns))
    for title, name in RIVALS.items():
        rival = ModelSpec(name=name, recipe=RECIPE, balance="smote")
        found.append(Candidate(with_smote(title), rival, columns=columns))
    return found


def _held_out_from_the_vote(
    lab: Lab, title: str, compared: Comparison, folds: list[Holdout], selections: list[Selection]
) -> Comparison:
    """Score each fold again with features that were voted on without it.

    The search's own folds helped to choose the features. Their scores would make the thresholds
    and the calibration overconfident.
    """
    fits = [
        Fit(best.spec, lab.seed, fold.train, fold.train_labels, fold.test, selection.kept)
        for best in compared.tuned.values()
        for fold, selection in zip(folds, selections, strict=True)
    ]
    results = iter(succeeded(lab.map(f"{title}: thresholds", run_fit, fits)))
    rows = np.concatenate([fold.test for fold in folds])
    labels = np.concatenate([fold.test_labels for fold in folds])
    tuned, trials = {}, []
    for trial in compared.trials:
        scores = np.concatenate([result.scores for result in islice(results, len(folds))])
        spec = trial.spec.model_copy(update={"selector": "vote"})
        tried = compared.tuned[trial.name].settings_tried
        tuned[trial.name] = Tuned(spec, auroc(labels, scores), scores, rows, labels, tried)
        trials.append(_judged_by(tuned[trial.name], trial))
    return Comparison(tuned, trials, compared.failed)


def _pairs(singles: Comparison) -> Comparison:
    """A vote only combines its members' scores, so it needs no fit of its own."""
    by_name = {trial.name: trial for trial in singles.trials}
    tuned, trials = {}, []
    for kind, vote in _VOTES.items():
        for partner in TUNED:
            names = [with_smote(partner), with_smote(_LEAD)]
            if partner == _LEAD or not by_name.keys() >= set(names):
                continue
            name, members = f"{partner} + {_LEAD}, {kind}", [by_name[name] for name in names]
            voters = tuple(member.spec.model_copy(update={"selector": None}) for member in members)
            spec = ModelSpec(name=f"{kind}_vote", recipe=RECIPE, selector="vote", members=voters)
            folds = singles.tuned[names[0]]
            scores = vote([singles.tuned[name].scores for name in names])
            tuned[name] = Tuned(
                spec, auroc(folds.labels, scores), scores, folds.rows, folds.labels, 1
            )
            together = replace(
                members[0],
                name=name,
                scores=vote([member.scores for member in members]),
                fit_seconds=sum(member.fit_seconds for member in members),
                predict_seconds=sum(member.predict_seconds for member in members),
            )
            trials.append(_judged_by(tuned[name], together))
    return Comparison(tuned, trials, {})


def _judged_by(tuned: Tuned, trial: Trial) -> Trial:
    threshold = youden(tuned.labels, tuned.scores)
    return replace(trial, spec=tuned.spec, cv_auroc=tuned.cv_auroc, threshold=threshold)
