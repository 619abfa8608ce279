"""How results are shown."""

from typing import Literal

from fraudml.settings.base import Section

Language = Literal["en", "zh"]


class ReportSettings(Section):
    language: Language = "en"
    """The language of the report, and of the reasons in `fraudml explain`."""
