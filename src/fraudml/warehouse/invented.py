"""Keeps invented data and real data in separate warehouses."""

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.warehouse.database import Database


def marts_are_invented(db: Database) -> bool | None:
    """None if there are no marts yet."""
    if not db.has_table("marts.datasets"):
        return None
    return db.value("select bool_or(is_invented) from marts.datasets")


def holds_invented_data(db: Database) -> bool | None:
    """Judged by its runs, since plain dbt may have replaced the marts. None if it is empty."""
    if db.has_table("results.runs") and db.value("select count(*) from results.runs"):
        return db.value("select bool_or(is_invented) from results.runs")
    return marts_are_invented(db)


def mixing_refused(home: Home, is_invented: bool) -> FraudmlError:
    held, offered = ("invented", "real") if is_invented else ("real", "invented")
    return FraudmlError(
        f"{home.folder} holds {held} data, and these extracts are {offered}. "
        "The two never mix: name another folder with --warehouse."
    )
