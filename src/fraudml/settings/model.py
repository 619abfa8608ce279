"""The specification of an estimator, as distinct from one fit of it."""

from typing import Any, Literal, get_args

from pydantic import Field

from fraudml.settings.base import Section

Balance = Literal["none", "weights", "smote", "oversample"]
BALANCES: tuple[Balance, ...] = get_args(Balance)


class ModelSpec(Section):
    name: str = "blend"
    """An estimator of the registry."""
    balance: Balance = "none"
    """How the training rows make up for frauds being rare."""
    recipe: str | None = None
    """The preprocessing recipe. Each estimator has its own default."""
    selector: str | None = None
    """A feature selector, fitted on the training rows."""
    params: dict[str, Any] = Field(default_factory=dict)
    """The estimator's own parameters."""
    members: tuple["ModelSpec", ...] = ()
    """The voters of a vote."""
