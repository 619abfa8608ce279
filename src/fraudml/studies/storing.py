"""Turns a finished study into rows of the warehouse."""

import json
from dataclasses import asdict

import polars as pl

from fraudml.report.paper import Table, tables_of
from fraudml.studies.scored import Scored
from fraudml.studies.study import Winner
from fraudml.studies.write_up import WriteUp
from fraudml.warehouse.database import Database
from fraudml.warehouse.runs import Run
from fraudml.warehouse.study_tables import append_study_table

_PREDICTED = (
    *("firm_id", "firm_name", "industry", "feature_year", "target_year", "as_of"),
    *("is_fraud", "score", "probability", "low", "high"),
)


def store(db: Database, run: Run, dataset: str, done: WriteUp) -> None:
    ids = {"run_id": pl.lit(run.run_id), "dataset": pl.lit(dataset)}
    run.record(db)
    for notice in done.paper.notices:
        run.note(db, dataset, notice)
    for position, model in enumerate(done.findings.scored):
        own = ids | {"model_id": pl.lit(f"{run.run_id}-{position + 1}")}
        kind = {"target": pl.lit(model.target), "kind": pl.lit("study")}
        db.append("results.fits", _fit(model).with_columns(**own, **kind))
        db.append("results.predictions", _predictions(model).with_columns(**own, **kind))
        metrics = done.metrics.filter(model=position).drop("model", "validation", "is_headline")
        db.append("results.metrics", metrics.with_columns(**own))

    prefix = str(run.study).replace("-", "_")
    tables = {f"{prefix}_{table.name}": table for table in tables_of(done.paper.sections)}
    if done.findings.winner:
        tables["winners"] = _winner(str(run.study), done.findings.winner)
    for name, table in tables.items():
        comments = {column: f"{table.heading(column)}." for column in table.frame.columns}
        comments |= {"run_id": "The run, in `results.runs`.", "dataset": "The dataset studied."}
        rows = table.frame.with_columns(**ids).select(*ids, pl.exclude(*ids))
        append_study_table(db, name, rows, f"{table.title}. {table.note}".strip(), comments)


def _fit(model: Scored) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "name": model.name,
            "as_of": model.predictions["as_of"].max(),
            "specification": json.dumps({"model": model.spec.model_dump(mode="json")}),
            "parameters": json.dumps(model.spec.params),
            "lag": model.lag,
            "validation": model.validation,
            **asdict(model.training),
        }
    )


def _predictions(model: Scored) -> pl.DataFrame:
    rank = pl.col("score").rank("max", descending=True).over("target_year")
    return model.predictions.select(
        *(column for column in _PREDICTED if column in model.predictions.columns), rank=rank
    )


def _winner(study: str, winner: Winner) -> Table:
    row = {
        "study": study,
        "specification": winner.spec.model_dump_json(exclude_defaults=True),
        "training_window": None if winner.window is None else str(winner.window),
    }
    return Table(
        "winners",
        "What each study run offers to the live retrain",
        pl.DataFrame([row], schema=dict.fromkeys(row, pl.String)),
        note="`fraudml adopt` writes the latest into the settings.",
        headings={
            "specification": "The model's settings, as JSON",
            "training_window": "The years to train on: a number, all, or null to leave it alone",
        },
    )
