"""Keeps invented data and real data in separate warehouses."""

from fraudml.errors import FraudmlError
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


def refuse_mixing(held_is_invented: bool | None, new_is_invented: bool | None) -> None:
    if {held_is_invented, new_is_invented} == {True, False}:
        held, new = ("invented", "real") if held_is_invented else ("real", "invented")
        raise FraudmlError(
            f"This warehouse holds {held} data, and the extracts are {new}. "
            "The two never mix: name another folder with --warehouse."
        )
