from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fraudml.errors import FraudmlError
from fraudml.evaluation.metrics import auroc
from fraudml.studies.esg import STUDY
from fraudml.studies.esg.peers import Ratings
from fraudml.studies.lab import Lab
from fraudml.studies.request import Options
from tests.markets import make_samples
from tests.studies.reports import written

PEERS = pl.DataFrame(
    {"firm_id": "900007", "fiscal_year": [2008, 2009], "pillar": "G"}
).with_columns(score=50.0, best=80.0, worst=20.0, mean=55.0, rank=14, n_peers=22)
RATINGS = Ratings(PEERS, pl.DataFrame({"firm_id": ["900007", "900008"], "note": ["spill", "fine"]}))
UNRATED = Ratings(PEERS.clear(), RATINGS.events.clear())


def market(esg_column=None, **design):
    samples = make_samples(firms=400, years=6, features=6, lag=0, rate=0.12, **design)
    category = pl.when(feature=esg_column or "").then(pl.lit("esg")).otherwise("category")
    named = pl.col("feature").replace({"x001": "current_ratio", "x002": "quick_ratio"})
    return replace(samples, catalog=samples.catalog.with_columns(named, category=category))


@pytest.fixture(scope="module")
def rated():
    """The strongest sign of fraud is the ESG column."""
    lab = Lab(market("x000"), options=Options(precision=0.3, error_rate=0.05, firms=("900007.SZ",)))
    return lab, STUDY.run(lab, RATINGS)


def test_a_planted_esg_signal_is_a_gain(rated):
    gain = rated[1].table("gain").filter(metric="auroc")
    assert gain["validation"].to_list() == ["paper's split", "out of time"]
    assert (gain["low"] > 0).all()
    assert "x000" not in rated[1].table("screening")["feature"]


def test_thresholds_give_what_the_table_says(rated):
    tested = next(s for s in rated[1].scored if s.name == "XGBoost").predictions
    regulator, investor = rated[1].table("thresholds").iter_rows(named=True)
    flagged = tested.filter(pl.col("score") >= regulator["threshold"])["is_fraud"]
    passed = tested.filter(pl.col("score") < investor["threshold"])["is_fraud"]
    assert (regulator["firms"], regulator["frauds"]) == (len(flagged), flagged.sum())
    assert (investor["firms"], investor["frauds"]) == (len(passed), passed.sum())
    assert flagged.mean() == pytest.approx(0.3, abs=0.1)


def test_the_report_sets_the_firm_against_its_industry(rated, tmp_path):
    page = written(STUDY, *rated, tmp_path).read_text(encoding="utf-8")
    assert "14/22" in page and "spill" in page and "2 of the 18" in page
    assert rated[1].table("events")["firm_id"].to_list() == ["900007"]


def test_noise_scores_one_half_and_missing_ratings_are_named():
    findings = STUDY.run(Lab(market(signal=0)), UNRATED)
    areas = [auroc(s.predictions["is_fraud"], s.predictions["score"]) for s in findings.scored]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.05)
    assert "no ESG ratings" in findings.summary[-1]


def test_an_unrated_firm_is_refused_before_any_fit():
    with pytest.raises(FraudmlError, match="--firm 000001 has no ESG rating"):
        STUDY.run(Lab(market(), options=Options(firms=("1",))), RATINGS)
