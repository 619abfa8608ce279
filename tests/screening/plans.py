import polars as pl

from fraudml.screening.plan import Plan
from fraudml.settings import ModelSpec
from fraudml.settings.screening import ScreeningSettings

SMALL_BLEND = {"n_trees": 30, "n_rounds": 20}


def small_plan(name="blend", params=SMALL_BLEND, **screening):
    return Plan(model=ModelSpec(name=name, params=params), screening=ScreeningSettings(**screening))


def mean_auroc(test):
    wanted = {"name": test.plan.model.name, "target": "fraud", "slice": "all", "metric": "auroc"}
    row = test.metrics.filter(pl.col("target_year").is_null(), **wanted)
    return row.select("value", "low", "high").row(0)
