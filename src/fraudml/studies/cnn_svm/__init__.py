"""A convolutional network whose activations feed a linear SVM (Lu et al. 2026)."""

import polars as pl

from fraudml.models.registry import check_spec
from fraudml.studies.cnn_svm.features import features_section
from fraudml.studies.cnn_svm.leak import diagnose_leak, leak_section, leak_sentence
from fraudml.studies.cnn_svm.models import (
    CNN_SVM,
    PLAIN,
    compare_on,
    network_spec,
    split_firms,
    split_rows,
    train_networks,
)
from fraudml.studies.cnn_svm.report import differences, repeats_section, split_section
from fraudml.studies.comparison import Comparison
from fraudml.studies.holdouts import Holdout, require_frauds
from fraudml.studies.lab import Lab
from fraudml.studies.out_of_time import across_time
from fraudml.studies.study import Departure, Findings, Study, Winner, on_fewer_rows
from fraudml.studies.verdicts import against_always_clean, at_one_half

DEPARTURES = (
    Departure(
        "Its code oversamples before it splits.",
        "Splits first, as its text says. The other order is only a labelled diagnostic.",
        "Copies of test frauds are otherwise trained on, and even shuffled labels score high.",
    ),
    Departure(
        "Compares 1,000 overlapping splits as if they were independent.",
        "Adds the corrected resampled t-test.",
        "With enough repeats, any difference on one sample looks significant.",
    ),
    Departure(
        "Its code stops early on oversampled validation rows.",
        "Leaves the validation rows as they are, and weighs their two classes equally.",
        'Unweighted, always answering "clean" would look like progress.',
    ),
    Departure(
        "Standardises after oversampling.",
        "Fills gaps with the mean and standardises first, on the training rows.",
        "The scale then does not depend on which frauds were copied.",
    ),
    Departure(
        "Trains one network for each head, and a linear SVM on the hinge loss.",
        "Gives both heads the same network, and the SVM the squared hinge loss.",
        "The heads then differ in nothing else, and the SVM's time is linear in the rows.",
    ),
    Departure(
        "Uses 87 indicators in four categories.",
        "Uses every feature of the dataset, in the catalogue's categories and order.",
        "The study runs on any dataset, through its feature table.",
    ),
)


def run(lab: Lab) -> Findings:
    check_spec(network_spec(lab))
    require_frauds(lab, lab.rows)
    seeds = range(lab.seed, lab.seed + lab.pick(3, 10, 1000))
    splits = [split_rows(lab, lab.rows, lab.y[lab.rows], seed) for seed in seeds]
    networks = train_networks(lab, "Repeated splits", splits)
    compared = compare_on(lab, "Repeated splits", splits, networks)
    runs = pl.concat(map(at_one_half, compared))
    leak = diagnose_leak(lab, splits[0], networks[0])
    later = across_time(lab, lambda title, holdout: _on_holdout(lab, title, holdout))

    means = dict(runs.group_by("model", maintain_order=True).agg(pl.mean("auroc")).iter_rows())
    best = max(means, key=means.__getitem__)
    first = splits[0]
    available = len(lab.rows) - len(first.validation) - len(first.holdout.test)
    return Findings(
        summary=[_verdict(runs, means), leak_sentence(leak), against_always_clean(compared[0])],
        sections=[
            split_section(splits[0], networks[0], compared[0]),
            repeats_section(runs, lab.seed),
            leak_section(leak),
            features_section(lab, splits[0].holdout),
        ],
        departures=[*DEPARTURES, *on_fewer_rows(lab.effort, len(first.holdout.train), available)],
        scored=[*compared[0].scored(lab), *later],
        winner=Winner(compared[0].tuned[best].spec),
    )


def _on_holdout(lab: Lab, title: str, holdout: Holdout) -> Comparison:
    splits = [split_firms(lab, holdout)]
    return compare_on(lab, title, splits, train_networks(lab, title, splits))[0]


def _verdict(runs: pl.DataFrame, means: dict[str, float]) -> str:
    rival = max(PLAIN, key=means.__getitem__)
    gap = differences(runs).filter(metric="auroc", model=rival).row(0, named=True)
    return (
        f"Over {runs['seed'].n_unique():,} of the paper's splits, CNN-SVM has a mean AUROC of "
        f"{means[CNN_SVM]:.3f}, and the best plain model, {rival}, {means[rival]:.3f}: a gap "
        f"of {gap['mean']:+.3f} (95% interval {gap['low']:+.3f} to {gap['high']:+.3f})."
    )


STUDY = Study(
    name="cnn-svm",
    title="A convolutional network with a support vector machine",
    citation="Lu et al. (2026), PLoS One 21(5), e0348569",
    run=run,
    lag=0,
    fraud_types=("P2501", "P2502", "P2503", "P2505", "P2506"),
)
