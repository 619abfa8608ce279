"""The typed contents of `fraudml.toml`."""

from pydantic import Field

from fraudml.settings.base import DATASETS, Dataset, Section
from fraudml.settings.datasets import (
    CsmarSettings,
    DatasetSettings,
    ExtractsSettings,
    PanelSettings,
    TejSettings,
    TipdmSettings,
)
from fraudml.settings.marts import LabelSettings, MatchingSettings, SampleSettings
from fraudml.settings.model import ModelSpec
from fraudml.settings.report import ReportSettings
from fraudml.settings.screening import ScreeningSettings

__all__ = ["DATASETS", "Dataset", "ModelSpec", "Settings"]


class Settings(Section):
    seed: int = Field(0, ge=0, lt=2**31)
    extracts: ExtractsSettings = ExtractsSettings()
    csmar: CsmarSettings = CsmarSettings()
    tej: TejSettings = TejSettings()
    tipdm: TipdmSettings = TipdmSettings()
    panel: PanelSettings = PanelSettings()
    sample: SampleSettings = SampleSettings()
    labels: LabelSettings = LabelSettings()
    matching: MatchingSettings = MatchingSettings()
    model: ModelSpec = ModelSpec()
    screening: ScreeningSettings = ScreeningSettings()
    report: ReportSettings = ReportSettings()

    def of(self, dataset: str) -> DatasetSettings:
        """The section of one dataset."""
        return getattr(self, dataset)
