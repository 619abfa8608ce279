"""Invented samples, made in memory without a warehouse."""

from datetime import date, timedelta

import numpy as np
import polars as pl
from scipy.optimize import brentq
from scipy.special import expit

from fraudml.samples import Samples, due_date

FIRST_YEAR = 2005
LONG_AFTER = date(2060, 1, 1)


def linear_risk(X, year, industry):
    return X[:, 0] + 0.7 * X[:, 1] - 0.7 * X[:, 2]


def make_samples(
    firms=300,
    years=10,
    features=12,
    signal=1.0,
    rate=0.08,
    lag=1,
    seed=0,
    median_delay=1.0,
    risk=linear_risk,
    type_of=None,
):
    """A balanced panel. `risk(X, feature_year, industry)` gives the log-odds; signal 0 is noise.

    `type_of(X)` names each row's fraud type. Delays are log-normal, in years after the due date.
    """
    rng = np.random.default_rng(seed)
    n = firms * years
    firm = np.tile(np.arange(firms), years)
    year = np.repeat(np.arange(years), firms) + FIRST_YEAR
    industry = np.array(["C", "C", "F", "I"])[firm % 4]
    X = 0.6 * rng.normal(size=(firms, features))[firm] + 0.8 * rng.normal(size=(n, features))
    odds = signal * risk(X, year, industry)
    fraud = rng.random(n) < expit(odds + brentq(lambda b: expit(odds + b).mean() - rate, -30, 30))
    delays = 1 + (365 * median_delay * rng.lognormal(0, 0.6, n)).astype(int)
    types = type_of(X) if type_of else rng.choice(["P2501", "P2503"], n)
    X[rng.random(X.shape) < 0.03] = np.nan

    observable = year + lag < FIRST_YEAR + years
    due = [due_date(y + lag) for y in year.tolist()]
    keys = pl.DataFrame(
        {
            "firm_id": [f"9{i:05d}" for i in firm],
            "firm_name": [f"Example {i}" for i in firm],
            "industry": industry,
            "industry_detail": industry,
            "feature_year": year.astype(np.int32),
            "target_year": (year + lag).astype(np.int32),
            "known_on": [due_date(y) for y in year.tolist()],
            "observable_on": due,
            "is_fraud": fraud,
            "revealed_on": [d + timedelta(k) for d, k in zip(due, delays.tolist(), strict=True)],
            "fraud_type": types,
        }
    ).with_columns(
        pl.when(pl.Series(observable)).then(pl.col("observable_on", "is_fraud")),
        pl.when(pl.Series(observable & fraud)).then("revealed_on"),
    )
    earlier = pl.col("revealed_on").cum_min().forward_fill().shift().over("firm_id")
    names = [f"x{j:03d}" for j in range(features)]
    catalog = pl.DataFrame({"feature": names}).with_columns(
        kind=pl.lit("ratio"),
        category=pl.Series(np.resize(["profitability", "solvency", "operations"], features)),
        label_en="feature",
        label_zh="feature",
        definition="feature",
        base_feature=pl.lit(None, pl.String),
        is_input=True,
    )
    return Samples(
        dataset="panel",
        lag=lag,
        keys=keys.drop("fraud_type").with_columns(earlier_fraud_on=earlier),
        X=X.astype(np.float32),
        catalog=catalog,
        labels=keys.filter("is_fraud").select(
            "firm_id", pl.col("target_year").alias("fiscal_year"), "fraud_type", "revealed_on"
        ),
        labels_dated=True,
    )
