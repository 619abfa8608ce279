"""Which of a paper's named variables a dataset has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fraudml.arrays import Rows
from fraudml.report.paper import Table
from fraudml.studies.lab import Lab


@dataclass(frozen=True)
class NamedVariables:
    present: list[str]
    lacking: list[str]
    columns: Rows

    @classmethod
    def find(cls, lab: Lab, names: Sequence[str]) -> Self:
        listed = [name for name in names if name in lab.samples.features]
        present = [n for n in listed if not np.isnan(lab.samples.X[:, lab.columns([n])]).all()]
        return cls(present, [name for name in names if name not in present], lab.columns(present))

    @property
    def sentence(self) -> str:
        total = len(self.present) + len(self.lacking)
        if not self.lacking:
            return f"The data has all {total} variables that the paper names."
        return (
            f"The data has {len(self.present)} of the {total} variables that the paper names. It "
            f"lacks {', '.join(self.lacking)}; `fraudml check` lists what to download."
        )

    def table(self, lab: Lab) -> Table:
        names = pl.DataFrame({"feature": self.present + self.lacking})
        frame = names.join(lab.samples.catalog, on="feature", how="left", maintain_order="left")
        return Table(
            "variables",
            "The paper's variables",
            frame.select(
                "feature",
                label=f"label_{lab.language}",
                definition="definition",
                used=pl.col("feature").is_in(self.present),
            ),
        )
