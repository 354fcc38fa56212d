"""The user's options for validating."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class ValidationOptions:
    """How a scenario is compared with a log."""

    split: date | None = None  # The first day that is held out. Default: so that about a quarter is.
    replay: bool = False  # Whether to use the log's own arrivals in place of drawn ones.
    runs: int | None = None  # Default: 5 to 20, by the number of tasks.
    seed: int = 0
