"""The cnn-svm study's six models, each fitted once on every three-way split."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from sklearn.model_selection import train_test_split

from fraudml.arrays import Mask, Rows, Values
from fraudml.evaluation.metrics import auroc
from fraudml.evaluation.thresholds import youden
from fraudml.models.balancing import resample
from fraudml.models.keras_training import load_keras
from fraudml.models.registry import make_estimator
from fraudml.samples import Samples
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import Comparison, Trial
from fraudml.studies.fits import Fit, Scores, run_fit
from fraudml.studies.holdouts import Holdout, capped, firm_folds
from fraudml.studies.lab import Lab, succeeded
from fraudml.studies.search import Tuned

CNN_SVM, CNN_LR = "CNN-SVM", "CNN-LR"
TEST_SHARE = 0.2
_VALIDATION_FOLDS = 4


def _spec(name: str, **params: object) -> ModelSpec:
    return ModelSpec(name=name, balance="oversample", recipe="zscore", params=params)


# The paper gives no parameters for them, so these are the libraries' defaults.
PLAIN = {
    "SVM": _spec("svm", kernel="linear"),
    "Logistic": _spec("logistic", C=1.0, max_iter=100),
    "Forest": _spec("forest", n_estimators=100, min_samples_leaf=1),
    "XGBoost": _spec(
        "xgboost",
        n_estimators=100,
        learning_rate=0.3,
        max_depth=6,
        subsample=1,
        colsample_bytree=1,
        min_child_weight=1,
    ),
}


@dataclass(frozen=True)
class ThreeWay:
    """Training and test rows, and validation rows that stop the network and set thresholds."""

    holdout: Holdout
    validation: Rows
    validation_labels: Mask
    seed: int

    def fit(self, spec: ModelSpec) -> Fit:
        scored = np.concatenate([self.validation, self.holdout.test])
        return Fit(spec, self.seed, self.holdout.train, self.holdout.train_labels, scored)


def split_rows(lab: Lab, rows: Rows, labels: Mask, seed: int) -> ThreeWay:
    """The paper's stratified 60:20:20."""
    rest, test = train_test_split(
        np.arange(len(rows)), test_size=TEST_SHARE, stratify=labels, random_state=seed
    )
    parts = train_test_split(
        np.arange(len(rest)),
        test_size=1 / _VALIDATION_FOLDS,
        stratify=labels[rest],
        random_state=seed,
    )
    return _three_way(lab, Holdout(rows[rest], labels[rest], rows[test], labels[test]), parts, seed)


def split_firms(lab: Lab, holdout: Holdout) -> ThreeWay:
    """Validation on a quarter of a holdout's training firms."""
    folds = firm_folds(
        lab.samples, holdout.train, holdout.train_labels, _VALIDATION_FOLDS, lab.seed
    )
    return _three_way(lab, holdout, folds[0], lab.seed)


def split_after_oversampling(lab: Lab, rows: Rows, labels: Mask, seed: int) -> ThreeWay:
    """The leak in the paper's code: copies of a fraud land on both sides of the split."""
    positions = np.arange(len(rows), dtype=np.float32)[:, None]
    copies, copied_labels = resample(positions, labels.astype(np.int64), "oversample", seed)
    return split_rows(lab, rows[copies[:, 0].astype(np.intp)], copied_labels.astype(bool), seed)


def _three_way(lab: Lab, holdout: Holdout, parts: Sequence[Rows], seed: int) -> ThreeWay:
    rows, labels = holdout.train, holdout.train_labels
    train, validation = parts
    most = lab.pick(5000, 8000, None)
    train = train[capped(labels[train], most, seed)]
    validation = validation[capped(labels[validation], most and most // 3, seed)]
    smaller = replace(holdout, train=rows[train], train_labels=labels[train])
    return ThreeWay(smaller, rows[validation], labels[validation], seed)


@dataclass(frozen=True)
class NetworkJob:
    split: ThreeWay
    spec: ModelSpec


@dataclass(frozen=True)
class Network:
    """One trained network. The first three fields have a row for each head: SVM, then logistic."""

    scores: Values
    fit_seconds: Values
    predict_seconds: Values
    training_loss: Values
    validation_loss: Values

    def head(self, row: int) -> Scores:
        return Scores(self.scores[row], self.fit_seconds[row], self.predict_seconds[row])


def train_network(samples: Samples, job: NetworkJob) -> Network:
    split, fit = job.split, job.split.fit(job.spec)
    X, y, scored = samples.X[fit.train], fit.labels.astype(np.int64), samples.X[fit.test]
    model = make_estimator(fit.spec, fit.seed)
    # Importing TensorFlow is no part of the time that a fit takes.
    load_keras()
    started = time.perf_counter()
    model.fit(X, y, validation=(samples.X[split.validation], split.validation_labels))
    trained = time.perf_counter()
    network = model.estimator_
    activations = network.activations(model.prepare(scored))
    by_svm = network.head_score(activations)
    svm_scored = time.perf_counter()
    network.set_params(head="logistic")
    network.fit_head(*resample(model.prepare(X), y, "oversample", fit.seed))
    refitted = time.perf_counter()
    return Network(
        np.stack([by_svm, network.head_score(activations)]),
        # The logistic head's times include the SVM head's, a small part of the network's.
        np.array([trained - started, trained - started + refitted - svm_scored]),
        np.array([0, time.perf_counter() - refitted]) + svm_scored - trained,
        np.array(network.history_["loss"]),
        np.array(network.history_["val_loss"]),
    )


def network_spec(lab: Lab, name: str = "cnn_svm") -> ModelSpec:
    return _spec(name, epochs=lab.pick(6, 20, 20))


def train_networks(lab: Lab, title: str, splits: Sequence[ThreeWay]) -> list[Network]:
    jobs = [NetworkJob(split, network_spec(lab)) for split in splits]
    return succeeded(lab.map(f"{title}: networks", train_network, jobs))


def compare_on(
    lab: Lab, title: str, splits: Sequence[ThreeWay], networks: Sequence[Network]
) -> list[Comparison]:
    """For each split, its network's two heads beside the plain models."""
    fits = [split.fit(spec) for split in splits for spec in PLAIN.values()]
    plain = iter(succeeded(lab.map(f"{title}: plain models", run_fit, fits)))
    specs = {CNN_SVM: network_spec(lab), CNN_LR: network_spec(lab, "cnn_lr"), **PLAIN}
    return [
        _comparison(split, specs, [network.head(0), network.head(1), *islice(plain, len(PLAIN))])
        for split, network in zip(splits, networks, strict=True)
    ]


def _comparison(split: ThreeWay, specs: dict[str, ModelSpec], results: list[Scores]) -> Comparison:
    labels, tuned, trials = split.validation_labels, {}, []
    for (name, spec), result in zip(specs.items(), results, strict=True):
        validated, tested = np.split(result.scores, [len(labels)])
        area, threshold = auroc(labels, validated), youden(labels, validated)
        seconds = result.fit_seconds, result.predict_seconds
        tuned[name] = Tuned(spec, area, validated, split.validation, labels, settings_tried=1)
        trials.append(
            Trial(name, spec, split.seed, area, threshold, tested, *seconds, split.holdout)
        )
    return Comparison(tuned, trials, failed={})
