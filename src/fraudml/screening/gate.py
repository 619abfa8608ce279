"""Decides whether a new model replaces the champion."""

from dataclasses import dataclass

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.evaluation.intervals import paired_difference
from fraudml.screening.backtest import Backtest, backtest
from fraudml.screening.grading import evaluated
from fraudml.screening.plan import Plan
from fraudml.screening.training import FRAUD
from fraudml.warehouse.history import Champion


@dataclass(frozen=True)
class Verdict:
    promoted: bool
    reason: str
    reason_zh: str


def judge(candidate: Backtest, champion: Champion | None) -> Verdict:
    """The data checks have passed by now: a failed dbt test stops the run before any fit."""
    if champion and champion.as_of > candidate.as_of:
        return Verdict(
            False,
            f"the champion is as of {champion.as_of}, later than this run",
            f"现任模型截至 {champion.as_of}，晚于本次运行",
        )
    if champion and champion.is_pinned:
        return Verdict(
            False,
            "the champion was promoted by hand and stays until it is released",
            "现任模型由人工指定，解除前不会被替换",
        )
    value, low = (
        candidate.metrics.filter(
            pl.col("target_year").is_null(),
            name=candidate.plan.model.name,
            target=FRAUD,
            slice="all",
            metric="auroc",
        )
        .select(pl.col("value", "low").fill_null(0.5))
        .row(0)
    )
    auroc = f"AUROC {value:.3f} (95% interval from {low:.3f})"
    auroc_zh = f"AUROC {value:.3f}（95% 区间下限 {low:.3f}）"
    if low <= 0.5:
        return Verdict(
            False, f"{auroc} is not clearly better than chance", f"{auroc_zh}未明显优于随机"
        )
    shortfall = _shortfall(candidate, champion) if champion else 0.0
    if shortfall > 0:
        return Verdict(
            False,
            f"its AUROC is {shortfall:.4f} below the champion's specification on the same years",
            f"在相同年度上，其 AUROC 比现任模型的设定低 {shortfall:.4f}",
        )
    return Verdict(True, f"{auroc} is clearly better than chance", f"{auroc_zh}明显优于随机")


def _shortfall(candidate: Backtest, champion: Champion) -> float:
    """How far the candidate trails the champion's method, refitted on today's data."""
    if champion.specification == candidate.plan.specification:
        return 0.0
    method = Plan.model_validate_json(champion.specification)
    years = {"backtest_years": candidate.plan.screening.backtest_years}
    plan = candidate.plan.model_copy(
        update={"model": method.model, "screening": method.screening.model_copy(update=years)}
    )
    try:
        rival = backtest(candidate.samples, plan, candidate.as_of)
    except FraudmlError:
        # A method that can no longer be fitted sets no bar.
        return 0.0
    both = evaluated(candidate.predictions).join(
        evaluated(rival.predictions).select("firm_id", "target_year", rival="probability"),
        on=["firm_id", "target_year"],
    )
    return paired_difference(both, "rival", "probability").value
