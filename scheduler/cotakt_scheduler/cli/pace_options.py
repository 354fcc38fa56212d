"""The options of `cotakt solve` for paces, slack and exploration."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cotakt.v1 import Agent, Problem
from cotakt_models.objective import with_default
from cotakt_models.orders import expanded
from cotakt_scheduler.cli import logs, terminal
from cotakt_scheduler.formats.logs.options import LogOptions

if TYPE_CHECKING:
    from cotakt_models.proficiency import Estimator


class PaceOptions:
    def __init__(
        self,
        history: Path | None,
        options: LogOptions,
        confidence: float | None,
        exploration: float | None,
        plain: bool,
    ) -> None:
        self._history, self._options = history, options
        self._confidence, self._exploration, self._plain = confidence, exploration, plain
        self._fitted: dict[tuple[frozenset[str], str], Estimator] = {}

    def adjust(self, problem: Problem) -> None:
        """Put the options in place of the problem's own settings."""
        if self._plain:
            problem.plain_plan = True
        if self._confidence is not None:
            problem.deadline_confidence = self._confidence
        if self._exploration is not None:
            problem.objective.CopyFrom(with_default(problem.objective))
            problem.objective.exploration = self._exploration

    def estimator(self, problem: Problem) -> "Estimator | None":
        """A log is fitted once for each set of robots and time zone, which the problem names."""
        if self._history is None:
            return None
        robots = frozenset(agent.id for agent in expanded(problem).agents if agent.kind != Agent.HUMAN)
        if (key := (robots, self._options.time_zone or problem.time_zone)) not in self._fitted:
            self._fitted[key] = self._fit(self._history, *key)
        return self._fitted[key]

    def _fit(self, path: Path, robots: frozenset[str], zone: str) -> "Estimator":
        from cotakt_scheduler.formats.logs import history

        if history.is_state(path):
            with terminal.faults_in(path):
                return history.read_history(path)
        log = logs.read(path, replace(self._options, robots=robots, time_zone=zone))
        estimator, doubts = history.fit(log)
        logs.print_account(path, log, doubts)
        return estimator
