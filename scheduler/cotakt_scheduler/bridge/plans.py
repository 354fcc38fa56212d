"""The site's latest plan, by robot."""

from collections import defaultdict
from collections.abc import Container

from cotakt.v1 import PlannedHold, PlannedTask, ScheduleChange, ScheduleSummary


def is_started(task: PlannedTask) -> bool:
    return task.state in (PlannedTask.RUNNING, PlannedTask.PAUSED)


class Plan:
    def __init__(self, robots: Container[str]) -> None:
        self._robots, self._holds = robots, dict[str, PlannedHold]()
        self.summary, self.tasks = ScheduleSummary(), dict[str, PlannedTask]()
        self.horizon = 0  # The site has forgotten some events up to this second.
        self.agendas = defaultdict[str, list[PlannedTask]](list)  # Started work comes first.
        self.holds = defaultdict[str, list[PlannedHold]](list)

    def apply(self, change: ScheduleChange) -> None:
        if change.reset:
            self.tasks, self._holds = {}, {}
        for name in change.removed_tasks:
            self.tasks.pop(name, None)
        for name in change.removed_holds:
            self._holds.pop(name, None)
        self.summary = change.summary
        self.tasks |= {each.assignment.task: each for each in change.tasks}
        self._holds |= {each.id: each for each in change.holds}
        self.agendas.clear()
        self.holds.clear()
        for task in self.tasks.values():
            for name in filter(self._robots.__contains__, task.assignment.agents):
                self.agendas[name].append(task)
        for agenda in self.agendas.values():
            agenda.sort(key=_turn)
        for hold in self._holds.values():
            self.holds[hold.agent].append(hold)

    def in_hand(self, robot: str) -> PlannedTask | None:
        return next(filter(is_started, self.agendas[robot][:1]), None)

    def carried(self, robot: str) -> list[PlannedHold]:
        """The robot's holds whose first task is done: its loads."""
        begun = (each for each in self.holds[robot] if each.under_way)
        return [
            hold
            for hold in begun
            if not (first := self.tasks.get(hold.task)) or first.state == PlannedTask.PASSED_OVER
        ]


def _turn(task: PlannedTask) -> tuple[bool, int, int, int]:
    work = task.assignment
    return not is_started(task), work.start_time.seconds, work.end_time.seconds, task.turn
