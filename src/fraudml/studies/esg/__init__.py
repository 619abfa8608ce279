"""Fu (2025): XGBoost on indicators screened by information value, and what ESG adds to it."""

import numpy as np
import polars as pl

from fraudml.arrays import Rows, gather
from fraudml.errors import FraudmlError
from fraudml.models.selection import InformationValue
from fraudml.report.paper import Section, Table
from fraudml.studies.comparison import Comparison, compare
from fraudml.studies.esg import coverage, gain, method, peers
from fraudml.studies.holdouts import Holdout, random_holdout
from fraudml.studies.lab import Lab
from fraudml.studies.named_variables import NamedVariables
from fraudml.studies.out_of_time import out_of_time
from fraudml.studies.study import Findings, Study, Winner, on_fewer_rows


def run(lab: Lab, ratings: peers.Ratings) -> Findings:
    indicators = np.flatnonzero((lab.samples.catalog["category"] != "esg").to_numpy())
    if not len(indicators):
        raise FraudmlError(
            "The esg study needs financial indicators as well as ESG ratings. Download the balance "
            "sheet and the income statement; `fraudml check` lists the fields."
        )
    firms = peers.asked_firms(lab, ratings)
    named = NamedVariables.find(lab, method.INDICATORS)
    candidates = method.screened_candidates(lab, indicators)
    if named.present:
        candidates.append(method.xgboost_on(lab, "XGBoost, the paper's indicators", named.columns))
    search = method.search(lab)

    holdout = random_holdout(lab, method.TEST_SHARE, lab.seed)
    trained = holdout.capped(method.most_rows(lab), lab.seed)
    models = compare(lab, "Five models", candidates, holdout, search)
    later = out_of_time(lab, candidates, search, method.years_tested(lab))
    best = max(
        (candidate.name for candidate in candidates[:5] if candidate.name in models.tuned),
        key=lambda name: models.tuned[name].cv_auroc,
    )
    trade_offs = coverage.trade_offs(lab, models, "XGBoost" if "XGBoost" in models.tuned else best)
    from_esg = gain.measure(lab, named.columns if named.present else indicators)

    return Findings(
        summary=[
            named.sentence,
            f"{best} has the best AUROC over the training folds, "
            f"{models.tuned[best].cv_auroc:.3f}.",
            *trade_offs.sentences,
            from_esg.sentence,
        ],
        sections=[
            Section(
                "Sample and indicators",
                [_frauds_by_year(lab), named.table(lab), _screening(lab, trained, indicators)],
            ),
            Section("Five models", [_performance(models), models.search_table()]),
            trade_offs.section,
            from_esg.section,
            peers.section(ratings, firms, later or models.scored(lab)),
        ],
        departures=[
            *method.DEPARTURES,
            *on_fewer_rows(lab.effort, len(trained.train), len(holdout.train)),
        ],
        scored=[*models.scored(lab), *later, *from_esg.scored],
        winner=Winner(models.tuned[best].spec),
    )


def _frauds_by_year(lab: Lab) -> Table:
    rows = lab.samples.keys[lab.rows].with_columns(is_fraud=lab.y[lab.rows])
    counts = rows.group_by(year="target_year").agg(
        n=pl.len(), n_fraud=pl.col("is_fraud").sum(), fraud_share=pl.col("is_fraud").mean()
    )
    return Table("frauds_by_year", "Frauds by year", counts.sort("year"), headings={"n": "Firms"})


def _screening(lab: Lab, holdout: Holdout, indicators: Rows) -> Table:
    X = gather(lab.samples.X, holdout.train, indicators)
    screen = InformationValue().fit(X, holdout.train_labels.astype(int))
    frame = lab.samples.catalog[indicators].select(
        "feature", label=f"label_{lab.language}", information_value=screen.values_
    )
    return Table(
        "screening",
        "The indicators that pass the screen",
        frame[screen.sources_].sort("information_value", descending=True),
        note="On the training rows. Every fold and every year screens again on its own.",
    )


def _performance(models: Comparison) -> Table:
    return Table(
        "models",
        "Performance on the test rows",
        models.metrics().drop("seed", "specificity", "threshold"),
        note="Fraud is the positive class. Thresholds come from out-of-fold training scores.",
    )


STUDY = Study(
    name="esg",
    title="Fraud identification with XGBoost and ESG information",
    citation="Fu (2025), doi 10.2478/amns-2025-0058",
    run=run,
    lag=0,
    fraud_types=("P2501", "P2502", "P2503"),
    load=peers.load,
    options=("precision", "error_rate", "firms"),
)
