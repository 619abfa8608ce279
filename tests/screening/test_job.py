"""Retrains against real result tables, with the samples made in memory."""

from dataclasses import replace
from datetime import date, datetime
from itertools import count

import duckdb
import numpy as np
import polars as pl
import pytest

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.screening import job
from fraudml.screening.monitoring import stability_index
from fraudml.settings import ModelSpec, Settings
from fraudml.settings.screening import ScreeningSettings
from fraudml.warehouse.database import Database
from fraudml.warehouse.migrations import migrate
from tests.markets import make_samples
from tests.screening.plans import SMALL_BLEND

SETTINGS = Settings(
    model=ModelSpec(params=SMALL_BLEND), screening=ScreeningSettings(backtest_years=2)
)
MARKET = make_samples(firms=400, rate=0.1)
EARLY, LATE = date(2012, 6, 1), date(2016, 6, 1)


class Desk:
    def __init__(self, folder, monkeypatch):
        self.db, self.home, self.monkeypatch = Database(duckdb.connect()), Home(folder), monkeypatch
        self.numbers = count(1)
        migrate(self.db, self.home.database)

    def run(self, as_of=LATE, samples=MARKET, settings=SETTINGS, work=job.retrain):
        self.monkeypatch.setattr(job, "load_samples", lambda *_: samples)
        run = {"run_id": f"r{next(self.numbers)}", "as_of": as_of}
        for table, rows in work(self.db, self.home, settings, "panel", **run).tables.items():
            self.db.append(table, rows)
        self.db.append(
            "results.runs", pl.DataFrame(run | {"kind": "retrain", "started_at": datetime.now()})
        )

    def one(self, sql):
        return self.db.query(sql).item()

    @property
    def champion(self):
        return self.one("select max(model_id) from results.models where is_champion")

    @property
    def refusal(self):
        return self.one("select reason from results.promotions where decision = 'refused'")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path, monkeypatch)


def test_a_retrain_fills_the_tables_and_its_reasons_add_up(desk):
    desk.run()
    watchlist = desk.db.query("from results.watchlist")
    assert watchlist["rank"].to_list() == list(range(1, 401))
    assert "x00" in watchlist["top_reasons"][0] and "of its industry" in watchlist["top_reasons"][0]
    assert desk.champion == "panel-r1"
    for table in ("predictions", "metrics"):
        orphans = f"from results.{table} anti join results.models using (model_id, target)"
        assert desk.db.query(orphans).is_empty()

    screener = job.storage.load(
        desk.home.models / "panel-r1.skops", desk.one("select max(sha256) from results.models")
    )
    totals = desk.db.query(
        "select sum(contribution) as total from results.reasons where target = 'P2501' "
        "group by firm_id order by firm_id"
    )
    scores = screener.score(job.reports_to_score(MARKET, LATE)).filter(target="P2501")["score"]
    assert totals["total"].to_numpy() == pytest.approx(scores.to_numpy(), abs=1e-4)


def test_peer_percentiles_count_the_industry(desk):
    desk.run()
    reason = desk.db.query(
        "from results.reasons where feature = 'x000' and value is not null order by firm_id limit 1"
    ).row(0, named=True)
    firms = job.reports_to_score(MARKET, LATE)
    industry = firms.keys.filter(firm_id=reason["firm_id"])["industry"].item()
    peers = firms.X[firms.where(pl.col("industry") == industry), 0]
    expected = (peers < reason["value"]).sum() / ((~np.isnan(peers)).sum() - 1)
    assert reason["peer_percentile"] == pytest.approx(expected, abs=1e-6)


def test_scrambled_labels_are_refused_and_the_champion_scores(desk):
    desk.run()
    desk.run(samples=replace(MARKET, X=np.random.default_rng(0).permutation(MARKET.X)))
    assert desk.champion == "panel-r1"
    assert "not clearly better than chance" in desk.refusal
    scored = desk.db.query("select distinct run_id, model_id from results.watchlist")
    assert scored.rows() == [("r2", "panel-r1")]


def test_a_worse_specification_is_refused(desk):
    desk.run()
    stump = ModelSpec(name="tree", params={"max_depth": 1})
    desk.run(settings=SETTINGS.model_copy(update={"model": stump}))
    assert "below the champion's specification" in desk.refusal


def test_a_past_date_displaces_nothing_and_never_uses_the_later_champion(desk):
    desk.run()
    desk.run(EARLY)
    assert desk.champion == "panel-r1"
    assert desk.one("select distinct run_id from results.watchlist") == "r1"
    past = "select distinct model_id from results.watchlist_history where run_id = 'r2'"
    assert desk.one(past + " and target = 'fraud'") == "panel-r2"
    with pytest.raises(FraudmlError, match="cannot score 2012-06-01"):
        desk.run(EARLY, work=job.rescore)


def test_monitoring_follows_the_list_as_announcements_arrive(desk):
    desk.run(EARLY)
    desk.run(work=job.rescore)
    history = desk.db.query("from results.watchlist_history where target = 'fraud' and rank <= 20")
    before, after = (set(history.filter(run_id=run)["firm_id"]) for run in ("r1", "r2"))
    movers = desk.db.query("from results.movers")
    assert set(movers.filter(movement="entered")["firm_id"]) == after - before
    assert set(movers.filter(movement="left")["firm_id"]) == before - after

    frauds = set(MARKET.keys.filter(pl.col("revealed_on") <= LATE, target_year=2012)["firm_id"])
    outcome = desk.db.query("select n, n_fraud, n_top, n_top_fraud from results.live_outcomes")
    assert outcome.rows() == [(400, len(frauds), 20, len(frauds & before))]
    assert desk.one("select count(distinct feature) from results.drift") == 13


def test_scoring_again_keeps_the_changes_since_the_last_different_list(desk):
    desk.run(EARLY)
    late_filers = (pl.col("feature_year") == 2014) & (pl.col("firm_id") < "900010")
    for _ in range(2):
        desk.run(samples=MARKET.take(MARKET.where(~late_filers)), work=job.rescore)
    assert desk.db.rows("select * exclude (dataset) from results.changes order by run_id") == [
        (run, "r1", EARLY, False, 0, 10) for run in ("r2", "r3")
    ]
    announced = MARKET.labels.filter(pl.col("revealed_on").is_between(EARLY, LATE, "right"))
    news = desk.db.query("from results.movers where (run_id, movement) = ('r3', 'sanctioned')")
    assert set(news["firm_id"]) == {firm for firm in announced["firm_id"] if firm >= "900010"}
    note = desk.one("select note from results.notes where run_id = 'r3'")
    assert note.startswith("10 firm(s) are in the sample for 2013 but not for 2014")


def test_the_stability_index_of_a_worked_example():
    before, now = np.repeat([0.0, 1.0], [80, 20]), np.repeat([0.0, 1.0], [50, 50])
    assert stability_index(before, before) == 0
    assert stability_index(before, now) == pytest.approx(0.3 * np.log(0.8 / 0.5 * 0.5 / 0.2))


def test_a_champion_that_cannot_be_loaded_leaves_the_list_to_the_new_model(desk):
    desk.run()
    (desk.home.models / "panel-r1.skops").write_bytes(b"damaged")
    stump = ModelSpec(name="tree", params={"max_depth": 1})
    desk.run(settings=SETTINGS.model_copy(update={"model": stump}))
    assert desk.champion == "panel-r1"
    assert desk.one("select distinct model_id from results.watchlist") == "panel-r2"
    assert "panel-r1 could not score" in desk.one("select string_agg(note) from results.notes")


@pytest.mark.filterwarnings("ignore:The probit's chain")
def test_a_chain_that_has_not_converged_is_noted(desk):
    brief = ModelSpec(name="bayes_probit", params={"n_sweeps": 40, "thin": 1, "burn_in": 0})
    desk.run(settings=SETTINGS.model_copy(update={"model": brief}))
    assert "has not converged" in desk.one("select string_agg(note) from results.notes")


@pytest.mark.parametrize("firms", [50, 200, 2000])
def test_chance_alone_is_seldom_a_large_shift(firms):
    draws = np.random.default_rng(0).normal(size=(200, 2, firms))
    assert np.mean([stability_index(*pair) > 0.25 for pair in draws]) < 0.03
    assert np.mean([stability_index(a, b + 1.5) > 0.25 for a, b in draws]) > 0.97
