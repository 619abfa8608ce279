"""The voting paper's tables and figures."""

import altair as alt
import polars as pl

from fraudml.evaluation.intervals import paired_difference
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.studies.charts import confusion_matrices, roc_curves
from fraudml.studies.comparison import Comparison, Trial
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab
from fraudml.studies.verdicts import at_one_half, timing_table, verdict_tables
from fraudml.studies.voting.models import TUNED, Contest, with_smote

_PAIRED = "On the same test rows. Intervals resample firms."


def as_the_paper_reads(counts: pl.DataFrame) -> pl.DataFrame:
    """From `model, tn, fp, fn, tp`, the figures that the paper reports, and the fraud recall."""
    tn, fp, fn, tp = (pl.col(cell) for cell in ("tn", "fp", "fn", "tp"))
    return counts.select(
        "model",
        accuracy=(tn + tp) / (tn + fp + fn + tp),
        clean_precision=tn / (tn + fn),
        clean_recall=tn / (tn + fp),
        fraud_recall=tp / (tp + fn),
    )


def smote_section(lab: Lab, holdout: Holdout, singles: Comparison) -> Section:
    frauds, test_frauds = int(holdout.train_labels.sum()), int(holdout.test_labels.sum())
    clean = len(holdout.train) - frauds
    sizes = pl.DataFrame(
        {
            "part": ["training", "training after SMOTE", "test"],
            "clean": [clean, max(clean, frauds), len(holdout.test) - test_frauds],
            "frauds": [frauds, max(clean, frauds), test_frauds],
        }
    )
    gains = _gains(lab, singles, [(with_smote(name), name) for name in TUNED])
    headings = {"auroc": "AUROC with SMOTE", "base_auroc": "AUROC without"}
    return Section(
        "With and without SMOTE",
        [
            Table("split", "The 70:30 split", sizes),
            Table("smote", "The gain from SMOTE", gains, _PAIRED, headings),
        ],
    )


def results_section(holdout: Holdout, contest: Contest) -> Section:
    results = at_one_half(contest.everyone)
    balanced = results.filter(~pl.col("model").is_in(TUNED))
    curves = [trial for trial in contest.singles.trials if trial.name in map(with_smote, TUNED)]
    return Section(
        "Single models and votes",
        [
            contest.singles.search_table(),
            *verdict_tables(contest.everyone),
            Figure("auroc", "AUROC on the test rows", _bars(results)),
            Figure("roc", "ROC curves of the tuned models", _curves(curves, holdout)),
            Figure("confusion", "Confusion matrices at one half", confusion_matrices(balanced)),
            Table(
                "as_in_the_paper",
                "The same results as the paper would report them",
                as_the_paper_reads(results),
                "The paper counts clean firms as positive, so a model that finds no fraud can "
                "score near 100% on all three of its measures.",
                {
                    "clean_precision": 'Its "recall": precision on clean firms',
                    "clean_recall": 'Its "precision": recall of clean firms',
                },
            ),
            timing_table(contest.everyone, len(holdout.test)),
        ],
    )


def pairs_section(lab: Lab, holdout: Holdout, contest: Contest) -> Section:
    pairs = contest.pairs.trials
    soft = [pair for pair in pairs if pair.spec.name == "soft_vote"]
    gains = _gains(lab, contest.everyone, [(pair.name, with_smote("XGBoost")) for pair in pairs])
    headings = {"base_auroc": "AUROC of XGBoost alone"}
    return Section(
        "What a partner adds to XGBoost",
        [
            "Both members train with SMOTE. A soft vote is their mean score. A hard vote says "
            "fraud only if both do, and ranks firms with as many votes by their mean score.",
            Table("pairs", "The gain from a vote", gains, _PAIRED, headings),
            Figure("roc_pairs", "ROC curves of the soft votes", _curves(soft, holdout)),
        ],
    )


def _gains(lab: Lab, comparison: Comparison, matches: list[tuple[str, str]]) -> pl.DataFrame:
    """For each (model, base) that was fitted, the model's AUROC less the base's."""
    holdout = comparison.trials[0].holdout
    areas = dict(comparison.metrics().select("model", "auroc").iter_rows())
    scores = lab.samples.keys[holdout.test].select(
        "firm_id",
        target_year=0,
        is_fraud=holdout.test_labels,
        **{trial.name: trial.scores for trial in comparison.trials},
    )
    rows = []
    for model, base in matches:
        if model in areas and base in areas:
            gain = paired_difference(scores, model, base)
            rows.append((model, areas[base], areas[model], gain.value, gain.low, gain.high))
    return pl.DataFrame(rows, ["model", "base_auroc", "auroc", "gain", "low", "high"], orient="row")


def _curves(trials: list[Trial], holdout: Holdout) -> Chart:
    return roc_curves({trial.name: trial.scores for trial in trials}, holdout.test_labels)


def _bars(results: pl.DataFrame) -> Chart:
    bars = alt.Chart(results.select("model", "auroc"), width=480, height=alt.Step(18)).encode(
        alt.X("auroc:Q", title="AUROC", scale=alt.Scale(domain=[0, 1])),
        alt.Y("model:N", title=None, sort=None),
    )
    figures = bars.mark_text(align="left", dx=4).encode(alt.Text("auroc:Q", format=".3f"))
    return bars.mark_bar() + figures
