"""Makes a study's runs as they are asked for, on common seeds and within its budget."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

from cotakt.v1 import Findings, Scenario, Study
from cotakt_scheduler.simulation.connections import Server
from cotakt_scheduler.simulation.stopping import LEAST_TASKS_OF_A_RUN
from cotakt_scheduler.simulation.trials import ProgressListener, RunResult, Simulator, Trial

PREPARING_SHARE = 0.05  # Of the progress.
_TIMED_RUNS = 2  # Made before the clock is asked. Fewer give no interval.
_STEADY_SHARE = 0.75  # Beyond this share of the expected runs, progress slows so that it never passes 1.
Call = Callable[[ProgressListener], Any]


class Runner(Protocol):
    def __call__(self, calls: Sequence[Call], on_progress: ProgressListener) -> list[Any]:
        """Makes the calls, perhaps in other processes, and returns their answers in order."""


def one_by_one(calls: Sequence[Call], on_progress: ProgressListener) -> list[Any]:
    def listener(done: int) -> ProgressListener:
        return lambda share: on_progress((done + share) / len(calls))

    return [call(listener(done)) for done, call in enumerate(calls)]


class Limits(NamedTuple):
    """What a study that adds runs may spend in all."""

    tasks: float = math.inf
    seconds: float = math.inf


@dataclass(eq=False)
class Arm:
    """One policy on one scenario, with its runs so far."""

    policy: str
    scenario: Scenario
    value: str = ""
    label: str = ""
    note: str = ""
    is_shown: bool = True  # Whether its first run is to give details and events.
    results: list[RunResult] = field(default_factory=list)

    @property
    def runs(self) -> int:
        return len(self.results)


@dataclass
class Replications:
    study: Study
    simulator: Simulator
    runner: Runner
    on_progress: ProgressListener
    expected: int  # About how many runs there will be.
    limits: Limits = Limits()  # noqa: RUF009
    server: Server | None = None
    speed: float | None = None
    spent: "Findings.Ending | None" = None  # Set once a limit has denied a run.

    def __post_init__(self) -> None:
        self._began, self._runs, self._tasks, self._seconds = time.monotonic(), 0, 0.0, 0.0

    def prepare(self, arms: Sequence[Arm]) -> None:
        """Tunes each arm's policy."""
        calls = [partial(self.simulator.prepare, arm.scenario, arm.policy) for arm in arms]
        prepared = self.runner(calls, lambda share: self.on_progress(share * PREPARING_SHARE))
        for arm, (scenario, note) in zip(arms, prepared, strict=True):
            arm.scenario, arm.note = scenario, note

    def extend(self, arms: Sequence[Arm], count: int) -> None:
        """Gives each arm `count` runs, or as many as the limits allow. The first two are always made."""
        if not self._runs:
            self._run(self._missing(arms, min(count, _TIMED_RUNS) if self._is_limited() else count))
        allowed = count
        while (missing := self._missing(arms, allowed)) and (ending := self._denial(missing)):
            allowed, self.spent = allowed - 1, ending
        self._run(missing)

    def show(self, arms: Sequence[Arm]) -> None:
        """Repeats the first run of arms that were not to be shown, for its details."""
        hidden = [arm for arm in arms if not arm.is_shown]
        for arm in hidden:
            arm.is_shown = True
        self._run([(arm, 0) for arm in hidden])

    def _missing(self, arms: Sequence[Arm], count: int) -> list[tuple[Arm, int]]:
        return [(arm, number) for number in range(count) for arm in arms if number >= arm.runs]

    def _is_limited(self) -> bool:
        return self.limits != Limits()

    def _denial(self, wanted: Sequence[tuple[Arm, int]]) -> "Findings.Ending | None":
        if not self._is_limited():
            return None
        if self._tasks + (tasks := self._size(wanted)) > self.limits.tasks:
            return Findings.BUDGET_SPENT
        ends = time.monotonic() + self._seconds * tasks / self._tasks
        return Findings.TIME_SPENT if ends > self._began + self.limits.seconds else None

    def _size(self, wanted: Sequence[tuple[Arm, int]]) -> float:
        sizes = {arm: self.simulator.size(arm.scenario) for arm in {arm for arm, _ in wanted}}
        return sum(max(LEAST_TASKS_OF_A_RUN, sizes[arm]) for arm, _ in wanted)

    def _run(self, wanted: Sequence[tuple[Arm, int]]) -> None:
        if not wanted:
            return
        began, calls = time.monotonic(), [partial(self.simulator.run, self._trial(*each)) for each in wanted]
        results = self.runner(calls, lambda share: self._tell(self._runs + share * len(calls)))
        for (arm, number), result in zip(wanted, results, strict=True):
            arm.results[number : number + 1] = [result]
        self._runs += len(wanted)
        self._tasks += self._size(wanted)
        self._seconds += time.monotonic() - began

    def _trial(self, arm: Arm, number: int) -> Trial:
        detailed, seed = arm.is_shown and not number, self.study.seed + number
        events, log = detailed and self.study.events, detailed and self.study.work_log
        return Trial(arm.scenario, arm.policy, seed, detailed, events, self.server, self.speed, log)

    def _tell(self, runs: float) -> None:
        share = runs / self.expected
        if share > _STEADY_SHARE and self.study.HasField("staffing"):
            share = 1 - (1 - _STEADY_SHARE) * _STEADY_SHARE / share
        self.on_progress(PREPARING_SHARE + min(1, share) * (1 - PREPARING_SHARE))
