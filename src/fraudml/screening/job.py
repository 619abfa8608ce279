"""The retrain and the rescore of one dataset, as rows to append to `results`."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.models import storage
from fraudml.samples import Samples
from fraudml.screening import monitoring, notes, records
from fraudml.screening.backtest import backtest
from fraudml.screening.gate import judge
from fraudml.screening.plan import Plan
from fraudml.screening.screener import Screener
from fraudml.screening.training import FRAUD
from fraudml.screening.watchlist import make_watchlist, reports_to_score, without_new_report
from fraudml.settings import Settings
from fraudml.warehouse import history
from fraudml.warehouse.database import Database
from fraudml.warehouse.marts import load_samples
from fraudml.warehouse.runs import now


@dataclass
class Outcome:
    run_id: str
    dataset: str
    _parts: defaultdict[str, list[pl.DataFrame]] = field(default_factory=lambda: defaultdict(list))

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The rows to append to each table."""
        return {name: pl.concat(rows, how="diagonal_relaxed") for name, rows in self._parts.items()}

    def add(self, table: str, rows: pl.DataFrame) -> None:
        if len(rows):
            rows = rows.with_columns(run_id=pl.lit(self.run_id), dataset=pl.lit(self.dataset))
            self._parts[table].append(rows)

    def say(self, *said: notes.Note) -> None:
        self.add("results.notes", pl.DataFrame(said, orient="row"))


def retrain(
    db: Database, home: Home, settings: Settings, dataset: str, *, run_id: str, as_of: date
) -> Outcome:
    """Backtest, fit, gate and score. A refused model is stored too, and can be promoted by hand."""
    samples, plan = load_samples(db, dataset), Plan.of(settings)
    reports_to_score(samples, as_of)  # Fails early where there is nothing to score.
    outcome, ids = Outcome(run_id, dataset), records.ModelIds(run_id, dataset)
    test = backtest(samples, plan, as_of, with_live=True)
    assert test.live is not None
    for table, rows in records.backtest_tables(test, ids).items():
        outcome.add(table, rows)
    outcome.say(*notes.on_backtest(test))

    file = f"{ids.live}.skops"
    home.models.mkdir(parents=True, exist_ok=True)
    stored = {"file": file, "sha256": storage.save(test.live.screener, home.models / file)}
    general = pl.when(pl.col("target") == FRAUD)
    outcome.add(
        "results.fits",
        records.fit_rows(test.live, plan, ids.live, "live").with_columns(
            general.then(pl.lit(value)).alias(column) for column, value in stored.items()
        ),
    )
    outcome.add("results.segments", records.segment_rows(test.live, ids.live))

    champion = history.load_champion(db, dataset)
    verdict = judge(test, champion)
    decision = {
        "model_id": ids.live,
        "decided_at": now(),
        "decision": "promoted" if verdict.promoted else "refused",
        "reason": verdict.reason,
    }
    outcome.add("results.promotions", pl.DataFrame(decision))

    # A champion from after `as_of` has seen that date's future, and may not score it.
    if champion and not verdict.promoted and champion.as_of <= as_of:
        try:
            _score_with_champion(outcome, db, home, champion, samples, as_of)
        except FraudmlError as error:
            outcome.say(notes.on_unusable_champion(champion.model_id, error))
        else:
            outcome.say(notes.on_refusal(verdict, champion.model_id))
            return outcome
    if not verdict.promoted:
        outcome.say(notes.on_refusal(verdict, None))
    _score(outcome, db, test.live.screener, ids.live, samples, as_of)
    return outcome


def rescore(
    db: Database, home: Home, settings: Settings, dataset: str, *, run_id: str, as_of: date
) -> Outcome:
    """Score the current reports with the champion."""
    champion = history.load_champion(db, dataset)
    if champion is None:
        raise FraudmlError(
            f"{dataset} has no champion. Train one with `fraudml run`, or choose one from "
            "`fraudml models` with `fraudml promote`."
        )
    if champion.as_of > as_of:
        raise FraudmlError(
            f"The champion of {dataset} knows the announcements up to {champion.as_of}, so it "
            f"cannot score {as_of}. Use `fraudml run --as-of {as_of}`."
        )
    outcome = Outcome(run_id, dataset)
    _score_with_champion(outcome, db, home, champion, load_samples(db, dataset), as_of)
    return outcome


def _score_with_champion(
    outcome: Outcome,
    db: Database,
    home: Home,
    champion: history.Champion,
    samples: Samples,
    as_of: date,
) -> None:
    screener: Screener = storage.load(home.models / champion.file, champion.sha256)
    if screener.lag != samples.lag:
        samples = load_samples(db, samples.dataset, lag=screener.lag)
    wanted = screener.routes[0].features
    lost = sorted(set(wanted) - set(samples.features))
    if len(lost) > len(wanted) / 2:
        raise FraudmlError(
            f"{len(lost)} of the {len(wanted)} features of the champion {champion.model_id}, such "
            f"as {lost[0]}, are no longer in the warehouse. Restore the files that held them, or "
            "promote a model that was trained without them."
        )
    if lost:
        outcome.say(notes.on_lost_features(lost))
    _score(outcome, db, screener, champion.model_id, samples, as_of)


def _score(
    outcome: Outcome,
    db: Database,
    screener: Screener,
    model_id: str,
    samples: Samples,
    as_of: date,
) -> None:
    """Add the watchlist and its monitoring."""
    watchlist = make_watchlist(screener, samples, as_of)
    if unranked := without_new_report(samples, watchlist.firms, as_of):
        outcome.say(notes.on_unranked(unranked, min(watchlist.firms.keys["feature_year"])))
    previous = history.load_previous_watchlist(db, samples.dataset, as_of, watchlist.predictions)
    before = previous.select(
        "target", "firm_id", previous_rank="rank", previous_probability="probability"
    )
    outcome.add(
        "results.predictions",
        watchlist.predictions.join(before, on=["target", "firm_id"], how="left")
        .with_columns(
            records.target_id(model_id),
            scored_by=records.target_id(model_id, "scorer"),
            kind=pl.lit("live"),
        )
        .drop("scorer"),
    )
    parts = watchlist.contributions.with_columns(records.target_id(model_id, "scorer"))
    outcome.add("results.contributions", parts.drop("scorer"))

    outcome.add("results.drift", monitoring.drift(samples, watchlist, previous))
    outcome.add("results.changes", monitoring.changes(watchlist.predictions, previous, model_id))
    outcome.add("results.movers", monitoring.movers(watchlist.predictions, previous))
    earlier = history.load_earlier_watchlists(db, samples.dataset, as_of)
    outcome.add("results.live_outcomes", monitoring.live_outcomes(earlier, samples, as_of))
