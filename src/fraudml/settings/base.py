"""What all sections of `fraudml.toml` share."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

Dataset = Literal["csmar", "tej", "tipdm", "panel"]
DATASETS: tuple[Dataset, ...] = get_args(Dataset)


class Section(BaseModel):
    """A table of `fraudml.toml`. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
