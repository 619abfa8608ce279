"""Everything that decides a fit, apart from the data and the date."""

from typing import Self

from fraudml.settings import ModelSpec, Settings
from fraudml.settings.base import Section
from fraudml.settings.screening import ScreeningSettings


class Plan(Section):
    model: ModelSpec = ModelSpec()
    screening: ScreeningSettings = ScreeningSettings()
    seed: int = 0

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(model=settings.model, screening=settings.screening, seed=settings.seed)

    @property
    def specification(self) -> str:
        """The method as JSON, without what changes only the draw or the length of the backtest."""
        return self.model_dump_json(exclude={"seed": True, "screening": {"backtest_years"}})
