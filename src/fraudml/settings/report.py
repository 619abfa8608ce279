"""How results are shown."""

from typing import Literal

from fraudml.settings.base import Section


class ReportSettings(Section):
    language: Literal["en", "zh"] = "en"
    """The language of the report, and of the reasons in `fraudml explain`."""
