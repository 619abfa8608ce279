"""The seeds that Python reads as well as dbt: header maps, items and fraud types."""

import csv
from importlib.resources import files


def seed(name: str) -> list[dict[str, str]]:
    with files("fraudml.seeds").joinpath(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
