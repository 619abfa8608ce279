"""The stored models, and the choice of a champion by hand."""

from difflib import get_close_matches
from typing import TYPE_CHECKING

from fraudml.errors import FraudmlError
from fraudml.warehouse.database import Database

if TYPE_CHECKING:
    import polars as pl

    from fraudml.warehouse.runs import Run


def list_models(db: Database) -> "pl.DataFrame":
    """The models that can be made champion, newest first, with their backtests."""
    return db.query(
        """
        with verdicts as (
            select model_id, arg_max(reason, decided_at) as reason
            from results.promotions group by model_id
        ),
        backtests as (
            select run_id, dataset, name, value, low, high, n_fraud
            from results.metrics
            where target = 'fraud' and slice = 'all' and metric = 'auroc' and target_year is null
        )
        select
            model_id, dataset, name, models.as_of, is_champion, is_pinned,
            first_train_year, last_train_year, n_train, models.n_fraud as n_train_fraud,
            value as auroc, low, high, backtests.n_fraud as n_test_fraud, reason, run_id
        from results.models as models
        join results.runs as runs using (run_id)
        left join backtests using (run_id, dataset, name)
        left join verdicts using (model_id)
        where file is not null
        order by dataset, runs.started_at desc, model_id
        """
    )


def champions(db: Database) -> dict[str, str]:
    """Each dataset's champion."""
    return dict(db.rows("select dataset, model_id from results.champions order by dataset"))


def pin(db: Database, run: "Run", model_id: str) -> str:
    """Make a model the champion until it is released. Returns its dataset."""
    stored = dict(db.rows("select model_id, dataset from results.fits where file is not null"))
    if model_id not in stored:
        close = get_close_matches(model_id, stored, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`fraudml models` lists them."
        raise FraudmlError(f"There is no stored model '{model_id}'. {hint}")
    _decide(db, stored[model_id], model_id, "pinned", run.run_id)
    return stored[model_id]


def release(db: Database, dataset: str | None) -> None:
    """Let retrains replace pinned champions again."""
    pinned = db.rows(
        """
        select dataset, model_id from results.champions
        where is_pinned and dataset = coalesce(?, dataset)
        """,
        [dataset],
    )
    if not pinned:
        raise FraudmlError(
            f"No champion{f' of {dataset}' if dataset else ''} was promoted by hand, "
            "so there is none to release. `fraudml models` lists them."
        )
    for name, model_id in pinned:
        _decide(db, name, model_id, "released", None)


def _decide(db: Database, dataset: str, model_id: str, decision: str, run_id: str | None) -> None:
    db.rows(
        """
        insert into results.promotions (dataset, model_id, run_id, decided_at, decision, reason)
        values (?, ?, ?, make_timestamp(epoch_us(now())), ?, ?)
        """,
        [dataset, model_id, run_id, decision, "a choice made by hand"],
    )
