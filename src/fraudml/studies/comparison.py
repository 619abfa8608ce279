"""Candidates tuned on training rows, refitted with several seeds, and judged on test rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from fraudml.arrays import Mask, Rows, Values
from fraudml.errors import FraudmlError
from fraudml.evaluation.calibration import Calibrator
from fraudml.evaluation.maturity import Maturity
from fraudml.evaluation.metrics import confusion, decision_metrics, ranking_metrics
from fraudml.evaluation.thresholds import youden
from fraudml.report.paper import Table
from fraudml.settings import ModelSpec
from fraudml.studies.executors import Failure
from fraudml.studies.fits import Fit, run_fit
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.scored import Scored
from fraudml.studies.search import Candidate, Search, Tuned, tune


def judge(labels: Mask, scores: Values, threshold: float) -> dict[str, float]:
    """Every metric of the papers by name, with fraud as the positive class."""
    ranking = ranking_metrics(labels, scores)
    areas = {name: ranking[name] for name in ("auroc", "auprc")}
    return decision_metrics(labels, scores >= threshold) | areas


def calibrator(
    lab: Lab, rows: Rows, labels: Mask, held_out: Values, as_of: date | None
) -> Calibrator:
    """From held-out scores to probabilities, allowing for the frauds not announced by `as_of`."""
    maturity = Maturity.estimate(lab.samples, as_of or lab.as_of)
    return Calibrator.fit(held_out, labels, maturity.of_rows(lab.samples.keys[rows]))


@dataclass(frozen=True)
class Trial:
    """One candidate at its best setting, fitted with one seed."""

    name: str
    spec: ModelSpec
    seed: int
    cv_auroc: float
    threshold: float
    scores: Values
    fit_seconds: float
    predict_seconds: float
    holdout: Holdout


@dataclass(frozen=True)
class Comparison:
    tuned: dict[str, Tuned]
    trials: list[Trial]
    failed: dict[str, str]
    """The reason, by candidate. A failed candidate has no trials."""

    def metrics(self) -> pl.DataFrame:
        """One row per candidate and seed."""
        rows = []
        for trial in self.trials:
            labels = trial.holdout.test_labels
            counts = confusion(labels, trial.scores >= trial.threshold)
            rows.append(
                {
                    "model": trial.name,
                    "seed": trial.seed,
                    **judge(labels, trial.scores, trial.threshold),
                    **{cell: getattr(counts, cell) for cell in ("tn", "fp", "fn", "tp")},
                    "threshold": trial.threshold,
                    "fit_seconds": trial.fit_seconds,
                    "predict_seconds": trial.predict_seconds,
                }
            )
        return pl.DataFrame(rows)

    def scored(self, lab: Lab, validation: str = "paper_split") -> list[Scored]:
        """Each candidate's predictions with the first seed, calibrated on its out-of-fold ones."""
        scored = []
        for trial in (trial for trial in self.trials if trial.seed == lab.seed):
            tuned, scores = self.tuned[trial.name], trial.scores
            calibrate = calibrator(lab, tuned.rows, tuned.labels, tuned.scores, trial.holdout.as_of)
            scored.append(
                Scored.of(
                    lab,
                    trial.name,
                    trial.spec,
                    trial.holdout,
                    scores,
                    validation=validation,
                    probability=calibrate(scores),
                    flagged=scores >= trial.threshold,
                )
            )
        return scored

    def search_table(self, name: str = "search") -> Table:
        chosen = [
            (model, _in_words(best.spec), best.settings_tried, best.cv_auroc, "fitted")
            for model, best in self.tuned.items()
        ]
        failed = [(model, None, None, None, f"failed: {why}") for model, why in self.failed.items()]
        return Table(
            name,
            "The chosen parameters",
            pl.DataFrame(
                chosen + failed,
                schema=["model", "parameters", "settings_tried", "cv_auroc", "status"],
                orient="row",
            ),
            note="A candidate that failed is left out of every other table.",
            headings={"cv_auroc": "AUROC over folds"},
        )


def compare(
    lab: Lab,
    title: str,
    candidates: Sequence[Candidate],
    holdout: Holdout,
    search: Search,
    seeds: int = 1,
) -> Comparison:
    searched = tune(lab, f"{title}: search", candidates, holdout, search)
    tuned = {name: best for name, best in searched.items() if isinstance(best, Tuned)}
    failed = {name: best.reason for name, best in searched.items() if isinstance(best, Failure)}
    runs = [
        (candidate, holdout.capped(candidate.max_rows, lab.seed), seed)
        for candidate in candidates
        if candidate.name in tuned
        for seed in range(lab.seed, lab.seed + seeds)
    ]
    fits = [
        Fit(tuned[c.name].spec, seed, rows.train, rows.train_labels, rows.test, c.columns)
        for c, rows, seed in runs
    ]
    results = lab.map(f"{title}: test", run_fit, fits)
    trials = []
    for (candidate, rows, seed), result in zip(runs, results, strict=True):
        name, best = candidate.name, tuned[candidate.name]
        if isinstance(result, Failure):
            failed[name] = result.reason
            continue
        threshold = youden(best.labels, best.scores)
        trials.append(
            Trial(name, best.spec, seed, best.cv_auroc, threshold, **vars(result), holdout=rows)
        )
    if len(failed) == len(candidates):
        name, reason = next(iter(failed.items()))
        raise FraudmlError(f"{title}: every candidate failed. {name}: {reason}")
    return Comparison(
        {name: best for name, best in tuned.items() if name not in failed},
        [trial for trial in trials if trial.name not in failed],
        failed,
    )


def _in_words(spec: ModelSpec) -> str:
    if not spec.params:
        return "the defaults"
    return ", ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in spec.params.items()
    )
