"""Reads the marts into polars and numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fraudml.arrays import Matrix
from fraudml.errors import FraudmlError
from fraudml.samples import Samples
from fraudml.warehouse.database import Database

_BATCH_ROWS = 16_384


@dataclass(frozen=True)
class DatasetInfo:
    """A row of `marts.datasets`."""

    dataset: str
    lag: int
    has_calendar: bool
    labels_dated: bool
    has_fraud_types: bool
    coverage_first: int | None
    coverage_last: int | None
    label_assumption: str | None
    is_invented: bool
    n_firms: int
    n_firm_years: int
    first_year: int
    last_year: int


def load_datasets(db: Database) -> list[DatasetInfo]:
    """The datasets that are present."""
    rows = db.query("select * from marts.datasets order by dataset").iter_rows(named=True)
    return [DatasetInfo(**row) for row in rows]


def load_dataset(db: Database, dataset: str) -> DatasetInfo:
    present = {info.dataset: info for info in load_datasets(db)}
    if dataset not in present:
        raise FraudmlError(
            f"The warehouse has no dataset {dataset!r}. It has: {', '.join(present) or 'none'}. "
            "Add its files to the extracts folder and run `fraudml build`."
        )
    return present[dataset]


def load_samples(
    db: Database,
    dataset: str,
    *,
    lag: int | None = None,
    fraud_types: Sequence[str] | None = None,
) -> Samples:
    """A dataset's features, paired with labels by the settings' lag and types or the given ones."""
    info = load_dataset(db, dataset)
    lag = info.lag if lag is None else lag
    if lag < 0:
        raise FraudmlError(f"A lag of {lag} would put the label before the features. Use 0 to 3.")
    keys = db.query(
        "select * exclude (dataset) from marts.outcomes_of(?, ?::integer, ?::varchar[]) "
        "order by feature_year, firm_id",
        [dataset, lag, fraud_types],
    )
    labels = db.query(
        "select * exclude (dataset) from marts.labels_of(?, ?::varchar[]) order by all",
        [dataset, fraud_types],
    )
    catalog = _rows_of(db, "marts.feature_catalog", dataset, order="feature")
    X = _feature_matrix(db, dataset, catalog["feature"].to_list())
    return Samples(dataset, lag, keys, X, catalog, labels, info.labels_dated)


def load_matched_pairs(
    db: Database, dataset: str, *, fraud_types: Sequence[str] | None = None
) -> pl.DataFrame:
    """Each fraud firm followed by its controls, under the settings' types or the given ones."""
    order = "pair_id, is_fraud desc, asset_gap, firm_id"
    if fraud_types is None:
        return _rows_of(db, "marts.matched_pairs", dataset, order=order)
    return db.query(
        f"select * exclude (dataset) from marts.matched_pairs_of(?, ?::varchar[]) order by {order}",
        [dataset, fraud_types],
    )


def load_matched_balance(db: Database, dataset: str) -> pl.DataFrame:
    return _rows_of(db, "marts.matched_balance", dataset)


def load_unmatched_cases(db: Database, dataset: str) -> pl.DataFrame:
    return _rows_of(db, "audit.unmatched_cases", dataset)


def load_sample_construction(db: Database, dataset: str) -> pl.DataFrame:
    return _rows_of(db, "marts.sample_construction", dataset)


def load_esg_peers(db: Database, firm_id: str | None = None) -> pl.DataFrame:
    """ESG scores against the industry's, for one firm or all."""
    return _rows_of_firm(db, "marts.esg_peers", firm_id)


def load_esg_events(db: Database, firm_id: str | None = None) -> pl.DataFrame:
    """ESG events, for one firm or all."""
    return _rows_of_firm(db, "marts.esg_events", firm_id)


def _rows_of(db: Database, table: str, dataset: str, order: str = "all") -> pl.DataFrame:
    return db.query(
        f"select * exclude (dataset) from {table} where dataset = ? order by {order}", [dataset]
    )


def _rows_of_firm(db: Database, table: str, firm_id: str | None) -> pl.DataFrame:
    return db.query(
        f"select * from {table} where firm_id = coalesce(?, firm_id) order by all", [firm_id]
    )


def _feature_matrix(db: Database, dataset: str, features: list[str]) -> Matrix:
    """The features by year and firm, streamed so that only the result is ever held whole."""
    table = f"marts.features_{dataset}"
    places = db.query(
        f"select row_number() over (order by fiscal_year, firm_id) - 1 from {table} order by rowid"
    ).to_series()
    X = np.empty((len(places), len(features)), dtype=np.float32)
    if not features:
        return X
    columns = ", ".join(f'try_cast("{name}" as float) as "{name}"' for name in features)
    start = 0
    scan = db.connection.sql(f"select {columns} from {table}")
    for batch in scan.to_arrow_reader(_BATCH_ROWS):
        X[places.slice(start, len(batch)).to_numpy()] = pl.DataFrame(batch).to_numpy()
        start += len(batch)
    return X
