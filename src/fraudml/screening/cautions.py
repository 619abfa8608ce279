"""What someone who takes a panel straight from the marts has to be told."""

from collections.abc import Iterator
from datetime import date

from fraudml.evaluation.maturity import Maturity
from fraudml.text import span
from fraudml.warehouse.database import Database
from fraudml.warehouse.marts import load_datasets


def on_immature_years(db: Database) -> Iterator[tuple[str, str]]:
    """Each dataset that has such years, with a note on them."""
    for info in load_datasets(db):
        labels = db.query("from marts.labels where dataset = ?", [info.dataset])
        years = db.query(
            "select target_year from marts.outcomes where dataset = ? and is_fraud is not null",
            [info.dataset],
        ).to_series()
        if young := Maturity.of_labels(labels, info.labels_dated, date.today()).immature(years):
            note = (
                f"Under 80% of the frauds of target {span(young)} can be expected to have been "
                "announced, and the rest count as clean. Leave those years out of a regression."
            )
            yield info.dataset, note
