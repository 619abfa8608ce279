"""Which firms and violations the marts count."""

from pydantic import Field

from fraudml.settings.base import Section


class SampleSettings(Section):
    keep_financial: bool = False
    keep_before_listing: bool = False
    keep_b_shares: bool = False


class LabelSettings(Section):
    preset: str = "broad"
    """A named list of the violation types that count as fraud."""
    fraud_types: tuple[str, ...] | None = None
    """The violation types that count as fraud, in place of the preset."""


class MatchingSettings(Section):
    controls: int = Field(2, ge=1)
    """Never-sanctioned firms matched with each fraud firm."""
    asset_tolerance: float = Field(0.4, gt=0)
    """The largest gap in total assets, as a share of the fraud firm's."""
