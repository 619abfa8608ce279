"""The choices of the main job."""

from typing import Literal

from pydantic import Field, PositiveInt

from fraudml.settings.base import Section


class ScreeningSettings(Section):
    window: PositiveInt | Literal["auto", "all"] = "auto"
    """Years to train on, back from the latest with a known fraud. `auto` chooses in each fit."""
    segments: bool = True
    """Whether fraud types and industries may get models of their own."""
    backtest_years: int = Field(8, ge=1)
    """How many of the latest labelled years the backtest scores."""
