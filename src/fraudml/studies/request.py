"""What a user asks of a study. Cheap to import, for the command line."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from fraudml.errors import FraudmlError

Effort = Literal["quick", "standard", "paper"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
STUDIES = ("segmented", "voting", "cnn-svm", "esg", "bayes-probit")


@dataclass(frozen=True)
class Options:
    """Questions that only some studies answer."""

    precision: float | None = None
    """The share of flagged firms that a regulator wants to be frauds."""
    error_rate: float | None = None
    """The share of frauds that an investor accepts among the firms passed as clean."""
    firms: tuple[str, ...] = ()
    """Firms to show against their industries."""

    def __post_init__(self) -> None:
        for flag, share in (("--precision", self.precision), ("--error-rate", self.error_rate)):
            if share is not None and not 0 <= share <= 1:
                raise FraudmlError(f"{flag} is {share:g}. Give a share from 0 to 1, such as 0.3.")

    def given(self) -> list[str]:
        """The names of the options that were set."""
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]


@dataclass(frozen=True)
class Request:
    name: str
    dataset: str | None = None
    effort: Effort = "standard"
    options: Options = Options()
    lag: int | None = None
    fraud_types: tuple[str, ...] = ()
    """These two replace the study's own lag and label."""

    def __post_init__(self) -> None:
        if self.lag not in (None, 0, 1, 2, 3):
            raise FraudmlError(f"--lag is {self.lag}. Give 0, 1, 2 or 3 years.")
        choices = (("study", self.name, STUDIES), ("effort", self.effort, EFFORTS))
        for what, asked, known in choices:
            if asked not in known:
                raise FraudmlError(f"There is no {what} '{asked}'. Use one of: {', '.join(known)}.")
