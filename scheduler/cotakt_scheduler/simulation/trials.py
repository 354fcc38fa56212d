"""The interface between a simulator and the study that runs its replications."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from cotakt.v1 import Event, Scenario
from cotakt_scheduler.simulation.connections import Server
from cotakt_scheduler.simulation.forecasts import Forecast

ProgressListener = Callable[[float], None]  # Gets the share that is done. It ends a run by raising.


class Trial(NamedTuple):
    """One run. It and its outcome cross between processes."""

    scenario: Scenario
    policy: str
    seed: int
    detailed: bool = False  # Whether to give `learnt`, and `sections` for a report.
    with_events: bool = False
    server: Server | None = None
    speed: float | None = None  # Simulated seconds in a real one. None: as fast as can be.
    with_log: bool = False


@dataclass
class RunResult:
    measures: dict[str, float]  # Those that do not apply are left out.
    violations: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)  # The tasks that were given up.
    learnt: list[str] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)  # HTML, by heading.
    events: list[Event] = field(default_factory=list)
    forecasts: list[Forecast] = field(default_factory=list)
    period: tuple[int, int] | None = None  # The epoch seconds between which it was measured.
    causes: Counter[str] = field(default_factory=Counter)  # Of the undone tasks, to follow "because".
    work_log: str = ""  # CSV.


class Simulator(Protocol):
    """A kind of scenario with its policies."""

    @property
    def policies(self) -> Sequence[str]: ...

    @property
    def defaults(self) -> Sequence[str]:
        """The policies to compare if none is named, the baseline first and the product's last."""

    @property
    def measures(self) -> Mapping[str, str]:
        """Labels by name, the most important first."""

    def size(self, scenario: Scenario) -> float:
        """About how many tasks a run has."""

    def prepare(self, scenario: Scenario, policy: str, on_progress: ProgressListener) -> tuple[Scenario, str]:
        """Once for all of a policy's runs: the scenario with whatever is tuned, and a note on that."""

    def run(self, trial: Trial, on_progress: ProgressListener) -> RunResult: ...
