"""What oversampling before the split does to a test score. Nothing here is stored as a model."""

import numpy as np
import polars as pl

from fraudml.evaluation.metrics import auroc
from fraudml.report.paper import Section, Table
from fraudml.studies.cnn_svm.models import (
    Network,
    ThreeWay,
    split_after_oversampling,
    split_rows,
    train_networks,
)
from fraudml.studies.lab import Lab

_SOUND = "Split, then oversample"
_LEAK = "LEAK: oversample, then split"


def diagnose_leak(lab: Lab, sound: ThreeWay, network: Network) -> pl.DataFrame:
    """CNN-SVM's AUROC in both orders, on the real labels and on shuffled ones."""
    real = lab.y[lab.rows]
    shuffled = np.random.default_rng(lab.seed).permutation(real)
    others = [
        split_rows(lab, lab.rows, shuffled, lab.seed),
        split_after_oversampling(lab, lab.rows, real, lab.seed),
        split_after_oversampling(lab, lab.rows, shuffled, lab.seed),
    ]
    splits, networks = [sound, *others], [network, *train_networks(lab, "Leak diagnostic", others)]
    tests = [split.holdout for split in splits]
    return pl.DataFrame(
        {
            "steps": [_SOUND, _SOUND, _LEAK, _LEAK],
            "labels": ["real", "shuffled (control)"] * 2,
            "is_leak": [False, False, True, True],
            "n": [len(part.test) for part in tests],
            "n_fraud": [int(part.test_labels.sum()) for part in tests],
            "trained_on": [
                np.isin(part.test[part.test_labels], part.train).mean() for part in tests
            ],
            "auroc": [
                auroc(part.test_labels, fitted.head(0).scores[-len(part.test) :])
                for part, fitted in zip(tests, networks, strict=True)
            ],
        }
    )


def leak_sentence(diagnostic: pl.DataFrame) -> str:
    real, shuffled = diagnostic.filter("is_leak")["auroc"]
    return (
        f"Leak diagnostic, not a result: oversampling before the split, as the paper's code does, "
        f"gives AUROC {real:.3f}, and {shuffled:.3f} with the labels shuffled."
    )


def leak_section(diagnostic: pl.DataFrame) -> Section:
    return Section(
        "Leak diagnostic: not a result",
        [
            "The paper's text splits the rows and then oversamples the training part, as this "
            "study does. Its published code oversamples first, so the network is tested on copies "
            "of frauds that it was trained on. Shuffled labels hold nothing to learn: whatever "
            "they score above 0.5, beyond chance, is the leak.",
            Table(
                "leak_diagnostic",
                "CNN-SVM in both orders",
                diagnostic,
                "No prediction or model is stored from a leaking or a shuffled row.",
                {"is_leak": "Leaks", "trained_on": "Share of test frauds trained on"},
            ),
        ],
    )
