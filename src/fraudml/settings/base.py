"""What all sections of `fraudml.toml` share."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, field_validator

Dataset = Literal["csmar", "tej", "tipdm", "panel"]
DATASETS: tuple[Dataset, ...] = get_args(Dataset)


class Section(BaseModel):
    """A table of `fraudml.toml`. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        """Every choice is spelled in lower case, and headers are matched in any."""
        return value.strip().lower() if isinstance(value, str) else value
