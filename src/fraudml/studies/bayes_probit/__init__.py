"""Tseng and Nguyen (2021): a Bayesian probit on matched firms, one to three years before fraud."""

from dataclasses import dataclass

import polars as pl

from fraudml.errors import FraudmlError, TooFewFraudsError
from fraudml.report.paper import Section, Table
from fraudml.samples import Samples
from fraudml.studies.bayes_probit import folds, tables
from fraudml.studies.lab import Lab
from fraudml.studies.named_variables import NamedVariables
from fraudml.studies.out_of_time import out_of_time
from fraudml.studies.scored import Scored
from fraudml.studies.search import Candidate, Search
from fraudml.studies.study import Departure, Findings, Source, Study
from fraudml.warehouse.marts import load_matched_balance, load_matched_pairs, load_unmatched_cases

VARIABLES = (
    "net_income_growth",
    "liquidity_index",
    "profitability_index",
    "utilization_index",
    "structure_index",
    "directors",
    "independent_director_share",
    "chair_is_manager",
    "directors_holding",
    "institutional_holding",
    "control_deviation",
    "conservatism",
    "log_assets",
)

DEPARTURES = (
    Departure(
        "Calls growth in net income revenue growth, and swaps two labels in its first table",
        "Names each variable for what it computes, and divides growth by the absolute prior value",
        "A loss that shrinks would otherwise look like a decline.",
    ),
    Departure(
        "Does not say which rows set the scale of a variable",
        "Each fold scales and imputes on its training sets, and keeps each matched set whole",
        "Test firms must not shape the fit.",
    ),
    Departure(
        "Compares the models by a t-test over the draws",
        "Adds a corrected resampled t-test over the folds",
        "Draws are autocorrelated and are not new firms, so that test overstates the evidence.",
    ),
    Departure(
        "Reports accuracy alone",
        "Shows beside it the accuracy of always answering clean",
        "With two controls for each fraud that answer is right two times in three.",
    ),
    Departure(
        "Reads the fitted value as a probability",
        "Calls it a score, and calibrates a probability on held-out firms of the whole market",
        "Matching sets the share of frauds.",
    ),
    Departure(
        "Tests on matched sets only",
        "The out-of-time result fits the first-order model on the market as then known",
        "Controls that are never sanctioned can be picked only with hindsight.",
    ),
)


@dataclass(frozen=True)
class Matching:
    pairs: pl.DataFrame
    balance: pl.DataFrame
    unmatched: pl.DataFrame
    samples: list[Samples]
    """At each lag."""


def load(source: Source) -> Matching:
    lags = (1, 2, 3) if source.samples.lag == 1 else (source.samples.lag,)
    loaders = (load_matched_pairs, load_matched_balance, load_unmatched_cases)
    pairs, balance, unmatched = (loader(source.db, source.dataset) for loader in loaders)
    return Matching(pairs, balance, unmatched, [source.samples_at(lag) for lag in lags])


def run(lab: Lab, matching: Matching) -> Findings:
    variables = NamedVariables.find(lab, VARIABLES)
    if not variables.present:
        raise FraudmlError(
            f"{lab.samples.dataset} has none of the study's variables. Download the balance sheet, "
            "the income statement and the board table; `fraudml check` lists the fields."
        )
    runs: list[folds.CrossValidation] = []
    scored: list[Scored] = []
    skipped = []
    for samples in matching.samples:
        at_lag = lab.on(samples)
        try:
            both_orders = folds.cross_validate(at_lag, matching.pairs, variables.columns)
        except TooFewFraudsError as error:
            skipped.append(str(error))
            continue
        runs += both_orders
        scored += [model for run in both_orders for model in run.scored()]
        scored += _out_of_time(at_lag, variables)
    if not runs:
        raise TooFewFraudsError(
            f"{skipped[0]} Add more fraud cases, or statements for the years before them, with "
            "total assets and the industry of every firm."
        )

    comparison = tables.comparison(runs)
    return Findings(
        summary=[
            variables.sentence,
            f"{matching.pairs['pair_id'].n_unique():,} fraud firms were matched and "
            f"{len(matching.unmatched):,} were not. {_sets_used(runs)}",
            *skipped,
            *_accuracies(comparison.frame),
            *_unconverged(runs),
        ],
        sections=[
            _sample(lab, matching, variables),
            Section("Accuracy and errors", [comparison]),
            tables.by_fold(runs),
            Section("Coefficients", [tables.coefficients(runs, variables.present)]),
            tables.convergence(runs),
            Section("Firms", [tables.firms(runs)]),
        ],
        departures=DEPARTURES,
        scored=scored,
    )


def _out_of_time(lab: Lab, variables: NamedVariables) -> list[Scored]:
    candidate = Candidate(
        folds.model_name("Probit", 1, lab.samples.lag),
        folds.probit_spec(*lab.pick((3_000, 2, 500), (20_000, 5, 2_000), (100_000, 10, 20_000))),
        columns=variables.columns,
        max_rows=lab.pick(1500, 5000, 10_000),
    )
    return out_of_time(lab, [candidate], Search(folds=3), years=lab.pick(2, 3, 5))


def _sample(lab: Lab, matching: Matching, variables: NamedVariables) -> Section:
    industries = lab.samples.keys.select("firm_id", "industry", event_year="feature_year")
    cases = (
        matching.pairs.filter("is_fraud")
        .join(industries, on=["firm_id", "event_year"], how="left")
        .group_by("industry", "event_year")
        .len("fraud_firms")
        .sort("industry", "event_year")
    )
    return Section(
        "The matched sample",
        [
            variables.table(lab),
            Table("balance", "Fraud firms against their controls", matching.balance),
            Table("cases", "Matched fraud firms by industry and first fraud year", cases),
            Table("unmatched", "Fraud firms without a match", matching.unmatched, shown=False),
        ],
    )


def _sets_used(runs: list[folds.CrossValidation]) -> str:
    counts = ", ".join(f"{run.labels.sum():,} at T-{run.lag}" for run in runs if run.order == 1)
    return f"The sets with reports to fit on are {counts}."


def _accuracies(comparison: pl.DataFrame) -> list[str]:
    rows = comparison.filter(measure="accuracy", model=folds.ORDERS[1]).iter_rows(named=True)
    return [
        f"At T-{row['lag']} the first-order probit is {row['probit']:.1%} accurate, logistic "
        f"regression {row['logistic']:.1%}, and always answering clean {row['always_clean']:.1%}."
        for row in rows
    ]


def _unconverged(runs: list[folds.CrossValidation]) -> list[str]:
    converged = [found.converged for run in runs for found in run.posteriors]
    if all(converged):
        return []
    return [
        f"Warning: {converged.count(False)} of {len(converged)} chains have not converged. A "
        "higher --effort runs them longer."
    ]


STUDY = Study(
    name="bayes-probit",
    title="A Bayesian probit on matched firms",
    citation="Tseng and Nguyen (2021), Axioms 10(3), 178",
    run=run,
    lag=1,
    load=load,
    prefers="tej",
)
