"""The tables and figures of the cross-validated chains."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import polars as pl
from scipy.stats import ttest_1samp

from fraudml.evaluation.comparisons import corrected_t_test
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.report.theme import PALETTE
from fraudml.studies.bayes_probit.folds import N_FOLDS, CrossValidation
from fraudml.studies.bayes_probit.sampling import MEASURES
from fraudml.studies.charts import QUANTILES, boxes

Runs = Sequence[CrossValidation]

_TITLES = {
    "accuracy": "Accuracy",
    "type_i_error": "Type I error: clean firms flagged",
    "type_ii_error": "Type II error: frauds passed",
}


def comparison(runs: Runs) -> Table:
    rows = []
    for run in runs:
        probit = np.array([found.by_draw.mean(axis=0) for found in run.posteriors])
        logistic = np.array([found.logistic for found in run.posteriors])
        leads = np.mean([found.by_draw - found.logistic for found in run.posteriors], axis=0)
        always_clean = (1 - run.labels.mean(), 0.0, 1.0)
        for at, measure in enumerate(MEASURES):
            corrected = corrected_t_test(
                probit[:, at], logistic[:, at], test_share=1 / (N_FOLDS - 1)
            )
            varies = np.ptp(leads[:, at]) > 1e-9
            rows.append(
                run.keys
                | {
                    "measure": measure,
                    "probit": probit[:, at].mean(),
                    "logistic": logistic[:, at].mean(),
                    "always_clean": always_clean[at],
                    "p_over_draws": ttest_1samp(leads[:, at], 0).pvalue if varies else np.nan,
                    "p_corrected": corrected.p_value,
                }
            )
    return Table(
        "comparison",
        "The probit against logistic regression and against always answering clean",
        pl.DataFrame(rows).fill_nan(None),
        note="Means over the folds. The p over draws is the paper's test, and shrinks with the "
        "length of the chain whatever the evidence. Read the corrected one.",
        headings={"p_over_draws": "p over draws", "p_corrected": "p, corrected"},
    )


def by_fold(runs: Runs) -> Section:
    frame = pl.DataFrame(
        run.keys
        | {"fold": fold, "measure": measure, "logistic": found.logistic[at]}
        | {name: np.quantile(found.by_draw[:, at], level) for name, level in QUANTILES.items()}
        for run in runs
        for fold, found in enumerate(run.posteriors, start=1)
        for at, measure in enumerate(MEASURES)
    )
    note = "Boxes are quartiles over the draws, whiskers 5% to 95%. The dot is the logistic fit."
    figures = [
        Figure(measure, title, _boxes(frame.filter(measure=measure)), note)
        for measure, title in _TITLES.items()
    ]
    return Section("Fold by fold", [*figures, Table("folds", "Each fold", frame, shown=False)])


def firms(runs: Runs) -> Table:
    parts = [
        run.lab.samples.keys[chain.holdout.test].select(
            *(pl.lit(value).alias(name) for name, value in run.keys.items()),
            "firm_id",
            event_year="target_year",
            is_fraud=chain.holdout.test_labels,
            draws_saying_fraud=found.fraud_votes,
            score=found.scores,
            low=found.intervals[:, 0],
            high=found.intervals[:, 1],
            probability=probability,
        )
        for run in runs
        for chain, found, probability in zip(
            run.chains, run.posteriors, run.probabilities(), strict=True
        )
    ]
    order = ["lag", "model", pl.col("is_fraud").not_(), -pl.col("score")]
    return Table(
        "firms",
        "Each firm, scored by the fold that held it out",
        pl.concat(parts).sort(order),
        note="The score and its 95% credible interval are on the matched sample's scale. The "
        "probability is calibrated on held-out firms of the whole market.",
    )


def coefficients(runs: Runs, variables: Sequence[str]) -> Table:
    parts = [
        pl.DataFrame(
            np.mean([found.coefficients for found in run.posteriors], axis=0),
            schema=["mean", "low", "high"],
            orient="row",
        ).select(
            pl.lit(run.lag).alias("lag"), pl.Series("term", ["intercept", *variables]), pl.all()
        )
        for run in runs
        if run.order == 1
    ]
    return Table(
        "coefficients",
        "First-order coefficients with 95% credible intervals",
        pl.concat(parts).fill_nan(None),
        note="Means over the folds, for variables scaled to [-1, 1].",
    )


def convergence(runs: Runs) -> Section:
    frame = pl.DataFrame(
        run.keys
        | {
            "terms": max(found.n_terms for found in run.posteriors),
            "highest_rhat": max(found.rhat for found in run.posteriors),
            "lowest_ess": min(found.ess for found in run.posteriors),
            "chains_converged": sum(found.converged for found in run.posteriors),
        }
        for run in runs
    )
    worst = [min(run.posteriors, key=lambda found: found.ess).autocorrelation for run in runs]
    curves = pl.concat(
        pl.DataFrame(run.keys | {"draws_apart": np.arange(len(curve)), "correlation": curve})
        for run, curve in zip(runs, worst, strict=True)
    )
    chart = (
        alt.Chart(curves, width=520, height=220)
        .mark_line()
        .encode(
            alt.X("draws_apart:Q", title="Kept draws apart"),
            alt.Y("correlation:Q", title="Autocorrelation"),
            alt.Color("lag:N", title="Years before"),
            alt.StrokeDash("model:N", title=None),
        )
    )
    return Section(
        "Convergence",
        [
            Table(
                "convergence",
                "Diagnostics over the ten chains",
                frame,
                note="A chain has converged at an R-hat of 1.01 or less and 100 effective draws.",
                headings={"highest_rhat": "Highest R-hat"},
            ),
            Figure("autocorrelation", "Autocorrelation of the term that mixes worst", chart),
        ],
    )


def _boxes(frame: pl.DataFrame) -> Chart:
    base = alt.Chart(frame, width=300, height=120).encode(
        alt.X("fold:O", title="Fold", axis=alt.Axis(labelAngle=0))
    )
    dots = base.mark_circle(color=PALETTE[1], opacity=1, size=40).encode(alt.Y("logistic:Q"))
    return (boxes(base, upright=True, title=None) + dots).facet(
        row=alt.Row("lag:N", title="Years before"), column=alt.Column("model:N", title=None)
    )
