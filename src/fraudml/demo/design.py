"""What kind of market to invent."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
from numpy.typing import NDArray

from fraudml.arrays import Values
from fraudml.errors import FraudmlError
from fraudml.samples import due_date, last_due_year

Grid = Values
"""One value per year (rows) and firm (columns)."""

# Years simulated before the first one shown, so that it starts with frauds under way.
WARM_UP = 3
LIMITS = {"firms": (20, 100_000), "years": (3, 35), "seed": (0, 2**31 - 1)}


@dataclass(frozen=True)
class Design:
    firms: int = 400
    years: int = 14
    seed: int = 0
    last_year: int = field(default_factory=lambda: last_due_year(date.today()))
    """The newest fiscal year. The market ends on the day that its reports are due."""
    onset_rate: float = 0.05
    """The yearly chance that an honest firm starts a fraud."""
    signal: float = 1.0
    """How strongly frauds show in the files. At 0 they leave no trace."""
    drift: float = 0.5
    """How far, from 0 to 1, the methods of fraud change from the first year to the last."""

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise FraudmlError(
                    f"An invented market takes {name} from {least:,} to {most:,}, "
                    f"not {getattr(self, name):,}."
                )

    @property
    def end(self) -> date:
        return due_date(self.last_year)

    @property
    def first_year(self) -> int:
        return self.last_year - self.years + 1

    @property
    def calendar(self) -> NDArray[np.int64]:
        """The simulated fiscal years, the warm-up included."""
        return np.arange(self.first_year - WARM_UP, self.last_year + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.years + WARM_UP, self.firms
