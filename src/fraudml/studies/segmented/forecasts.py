"""Stage 3: the general model against each segment's own, on the post-sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fraudml.arrays import Rows, Values
from fraudml.evaluation.intervals import auroc_gain
from fraudml.evaluation.metrics import auroc
from fraudml.samples import Samples
from fraudml.settings import ModelSpec
from fraudml.studies.comparison import calibrator, judge
from fraudml.studies.fits import Fit, Scores, fraud_scores, run_fit
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.scored import PAPER_SPLIT, Scored
from fraudml.studies.segmented.candidates import METRICS, Budget
from fraudml.studies.segmented.importance import Importance, explain
from fraudml.studies.segmented.learning import learn, with_fewer_trees
from fraudml.studies.segmented.split import Segment

CURVE_SHARES = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Forecast:
    scores: Values
    held_out: Values
    threshold: float


@dataclass(frozen=True)
class Explained(Forecast, Importance):
    """One fit serves both the forecast and its explanation."""


@dataclass(frozen=True)
class Explaining:
    fit: Fit
    rows: int


@dataclass(frozen=True)
class Model:
    """A segment's fit, and how it scored the segment's post-sample rows."""

    segment: Segment
    spec: ModelSpec
    holdout: Holdout
    result: Explained


def forecast(samples: Samples, fit: Fit) -> Forecast:
    learned = learn(samples, fit)
    scores = fraud_scores(learned.model, fit.inputs(samples, fit.test))
    return Forecast(scores, learned.held_out, learned.threshold)


def forecast_and_explain(samples: Samples, job: Explaining) -> Explained:
    learned = learn(samples, job.fit)
    return Explained(
        scores=fraud_scores(learned.model, job.fit.inputs(samples, job.fit.test)),
        held_out=learned.held_out,
        threshold=learned.threshold,
        **vars(explain(samples, learned.model, job.fit, job.rows)),
    )


def as_scored(
    lab: Lab,
    name: str,
    spec: ModelSpec,
    holdout: Holdout,
    result: Forecast,
    *,
    validation: str = PAPER_SPLIT,
    target: str = "fraud",
) -> Scored:
    calibrate = calibrator(lab, holdout.train, holdout.train_labels, result.held_out, holdout.as_of)
    return Scored.of(
        lab,
        name,
        spec,
        holdout,
        result.scores,
        validation=validation,
        target=target,
        probability=calibrate(result.scores),
        flagged=result.scores >= result.threshold,
    )


def verdict(general: Mapping[str, float], own: Mapping[str, float]) -> str:
    """GM or SM, whichever is ahead on more of the four metrics."""
    lead = sum(np.sign(own[metric] - general[metric]) for metric in METRICS)
    return "SM" if lead > 0 else "GM" if lead < 0 else "Tie"


def contests(lab: Lab, general: Model, models: Sequence[Model]) -> pl.DataFrame:
    """One row per segment: both models on its rows, each at its own threshold."""
    rows = []
    for model in models:
        test, labels = model.holdout.test, model.holdout.test_labels
        shared = general.result.scores[np.searchsorted(general.holdout.test, test)]
        gm = judge(labels, shared, general.result.threshold)
        sm = judge(labels, model.result.scores, model.result.threshold)
        gain = auroc_gain(labels, model.result.scores, shared, lab.samples.firm_codes[test])
        both = {"gm": gm, "sm": sm}
        rows.append(
            {
                "kind": model.segment.kind,
                "segment": model.segment.name,
                "n": len(labels),
                "n_fraud": int(labels.sum()),
                **{f"{metric}_{side}": both[side][metric] for metric in METRICS for side in both},
                "verdict": verdict(gm, sm),
                "gain_low": float(gain.low),
                "gain_high": float(gain.high),
            }
        )
    return pl.DataFrame(rows)


def learning_curves(
    lab: Lab, spec: ModelSpec, general: Model, industries: Sequence[Model], budget: Budget
) -> pl.DataFrame:
    """Each industry's AUROC when both models train on equally many rows."""
    spec = with_fewer_trees(spec, budget.repeated_trees)
    points = [
        (industry, side, _drawn(lab, spec, pool.holdout.train, industry, size, seed))
        for industry in industries
        for largest in [min(len(general.holdout.train), len(industry.holdout.train))]
        for size in (round(share * largest) for share in CURVE_SHARES)
        for side, pool in (("GM", general), ("SM", industry))
        for seed in range(lab.seed, lab.seed + budget.curve_repeats)
    ]
    results = lab.map("Stage 3: learning curves", run_fit, [fit for *_, fit in points])
    runs = pl.DataFrame(
        [
            (own.segment.name, len(fit.train), side, auroc(own.holdout.test_labels, result.scores))
            for (own, side, fit), result in zip(points, results, strict=True)
            if isinstance(result, Scores)
        ],
        schema={"segment": pl.String, "n_train": pl.Int64, "model": pl.String, "auroc": pl.Float64},
        orient="row",
    )
    return runs.group_by("segment", "n_train", "model", maintain_order=True).agg(
        pl.col("auroc").mean(), auroc_sd=pl.col("auroc").std(), repeats=pl.len()
    )


def _drawn(lab: Lab, spec: ModelSpec, pool: Rows, industry: Model, size: int, seed: int) -> Fit:
    train = np.sort(np.random.default_rng(seed).permutation(pool)[:size])
    return Fit(spec, seed, train, lab.y[train], industry.holdout.test)
