"""How each dataset's files are read and paired with labels."""

from typing import Literal

from pydantic import Field

from fraudml.settings.base import Section


class ExtractsSettings(Section):
    prefer: Literal["latest_period", "larger_value", "smaller_value", "stop"] = "latest_period"
    """Which value wins where files disagree and their inner timestamps cannot tell."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Your header, and the known header or item to read it as, or `ignore`."""
    date_order: Literal["day_first", "month_first"] | None = None
    """How to read 01/02/2024 in a column whose other dates cannot tell."""
    decimal_mark: Literal[".", ","] | None = None
    """How to read 1,234 in a file whose other numbers cannot tell."""
    settle_seconds: float = Field(1, ge=0, le=600)
    """How long the folder must have been still before it is read."""
    max_file_gb: float = Field(4, gt=0)
    """The largest file, and the largest member of a zip once unpacked."""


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
    firm_id: str | None = None
    """The header of the firm's identifier."""
    fiscal_year: str | None = None
    """The header of the year."""
    is_fraud: str | None = None
    """The header of the label."""
    firm_name: str | None = None
    """The header of the firm's name."""
    industry: str | None = None
    """The header of the industry."""
    total_assets: str | None = None
    """The header of total assets."""
    revealed_on: str | None = None
    """The header of the date on which a fraud was first announced."""
    case_id: str | None = None
    """The header that ties the years of one fraud together."""
    ignore: tuple[str, ...] = ()
    """Headers of columns that must not become features."""
