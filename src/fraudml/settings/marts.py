"""Which firms and violations the marts count."""

import re

from pydantic import Field, field_validator

from fraudml.reference import seed
from fraudml.settings.base import Section


def preset_types(preset: str) -> tuple[str, ...]:
    """The violation types of a named definition of fraud."""
    presets = {row["preset"]: row["fraud_types"] for row in seed("label_presets.csv")}
    if preset not in presets:
        raise ValueError(f"{preset!r} is not a preset; choose from {', '.join(presets)}")
    return tuple(presets[preset].split())


def _checked_type(name: str) -> str:
    """A CSMAR code in capitals. Any other name is a case list's own, and is left alone."""
    name = name.strip()
    if re.search(r"P\d+\W+P\d+", name, flags=re.IGNORECASE):
        raise ValueError(f'{name!r} holds several codes; quote each one, as in ["P2501", "P2502"]')
    if not re.fullmatch(r"P\d+", name, flags=re.IGNORECASE):
        return name
    codes = [row["fraud_type"] for row in seed("fraud_types.csv")]
    if name.upper() not in codes:
        raise ValueError(f"{name!r} is not a CSMAR violation type; choose from {', '.join(codes)}")
    return name.upper()


class SampleSettings(Section):
    keep_financial: bool = False
    """Whether banks, insurers and brokers stay in the sample."""
    keep_before_listing: bool = False
    """Whether the years before a firm was listed stay in the sample."""
    keep_b_shares: bool = False
    """Whether the B shares of firms that also have an A code stay in the sample."""


class LabelSettings(Section):
    preset: str = "broad"
    """A named list of the violation types that count as fraud."""
    fraud_types: tuple[str, ...] | None = Field(None, min_length=1)
    """The violation types that count as fraud, in place of the preset."""

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, preset: str) -> str:
        preset_types(preset)
        return preset

    @field_validator("fraud_types")
    @classmethod
    def _known_types(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(_checked_type(name) for name in names)


class MatchingSettings(Section):
    controls: int = Field(2, ge=1)
    """Never-sanctioned firms matched with each fraud firm."""
    asset_tolerance: float = Field(0.4, gt=0)
    """The largest gap in total assets, as a share of the fraud firm's."""
