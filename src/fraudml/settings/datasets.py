"""How each dataset's files are read and paired with labels."""

from typing import Literal

from pydantic import Field

from fraudml.settings.base import Section


class ExtractsSettings(Section):
    prefer: tuple[Literal["largest", "smallest"], ...] = ()


class DatasetSettings(Section):
    lag: int = Field(1, ge=0, le=3)
    """Years from the features to the label."""
    coverage: tuple[int, int] | None = None
    """First and last fiscal year that the label source covers."""
    label_delay_years: int = Field(2, ge=0)
    """Where labels have no dates, years from a case's last year until it counts as revealed."""


class CsmarSettings(DatasetSettings):
    average_ratios: Literal["point_in_time", "all", "none"] = "point_in_time"
    """Which vendor ratios are the mean of the quarters. The rest are taken at the year end."""


class TejSettings(DatasetSettings):
    flows: Literal["year_to_date", "single_quarter"] = "year_to_date"
    """What flows mean in a table whose interim rows cannot tell."""


class TipdmSettings(DatasetSettings):
    lag: int = Field(0, ge=0, le=3)
    label_delay_years: int = Field(1, ge=0)


class PanelSettings(DatasetSettings):
    lag: int = Field(0, ge=0, le=3)
