"""Published schedules, and the changes between them."""

import math
from collections.abc import Container, Mapping
from functools import cached_property

from cotakt.v1 import Assignment, PlannedTask, ScheduleChange, ScheduleFilter, ScheduleSummary

VERSIONS_KEPT = 50
EVERYTHING = ScheduleFilter()


class PublishedPlan:
    """One version. It is never changed, so readers need no lock, and versions share unchanged tasks."""

    def __init__(self, summary: ScheduleSummary, tasks: Mapping[str, PlannedTask]) -> None:
        self.summary, self.version = summary, summary.version
        self.tasks = dict(sorted(tasks.items(), key=_order))

    @cached_property
    def _by_agent(self) -> dict[str, dict[str, PlannedTask]]:
        by_agent: dict[str, dict[str, PlannedTask]] = {}
        for name, task in self.tasks.items():
            for agent in task.assignment.agents:
                by_agent.setdefault(agent, {})[name] = task
        return by_agent

    def after(self, change: ScheduleChange) -> "PublishedPlan":
        tasks = {} if change.reset else dict(self.tasks)
        for name in change.removed_tasks:
            del tasks[name]
        # Copies, since a part of a message keeps all of it in memory.
        tasks |= {task.assignment.task: task.__deepcopy__() for task in change.tasks}
        return PublishedPlan(change.summary.__deepcopy__(), tasks)

    def select(self, wanted: ScheduleFilter = EVERYTHING) -> Mapping[str, PlannedTask]:
        tasks = self._by_agent.get(wanted.agent, {}) if wanted.agent else self.tasks
        if wanted.job or wanted.HasField("start_time") or wanted.HasField("end_time"):
            return {name: task for name, task in tasks.items() if _matches(task, wanted)}
        return tasks

    def waiting(self, among: Container[str]) -> list[Assignment]:
        """The assignments of those tasks that had not started, by start time."""
        return [t.assignment for name, t in self.tasks.items() if t.state == t.PLANNED and name in among]

    def change_from(
        self, earlier: "PublishedPlan | None", wanted: ScheduleFilter = EVERYTHING
    ) -> ScheduleChange:
        old, new = earlier.select(wanted) if earlier else {}, self.select(wanted)
        return ScheduleChange(
            summary=self.summary,
            reset=earlier is None,
            tasks=[task for name, task in new.items() if (was := old.get(name)) is not task and was != task],
            removed_tasks=[name for name in old if name not in new],
        )

    @cached_property
    def next_milestone(self) -> float:
        """The first instant at which a task should start or end."""
        times = (
            task.assignment.start_time if task.state == task.PLANNED else task.assignment.end_time
            for task in self.tasks.values()
            if is_placed(task)
        )
        return min((time.seconds for time in times), default=math.inf)


def is_placed(task: PlannedTask) -> bool:
    """Whether it has a crew, a start and an end."""
    return task.assignment.HasField("end_time")


def _order(entry: tuple[str, PlannedTask]) -> tuple[float, bool, int, str]:
    name, task = entry
    start, end = task.assignment.start_time.seconds, task.assignment.end_time.seconds
    return start or math.inf, start != end, task.turn, name


def _matches(task: PlannedTask, wanted: ScheduleFilter) -> bool:
    start, end = task.assignment.start_time.seconds, task.assignment.end_time.seconds
    if wanted.job and task.job != wanted.job:
        return False
    is_endless = start and not end
    if wanted.HasField("start_time") and not is_endless and max(end, start + 1) <= wanted.start_time.seconds:
        return False
    return not wanted.HasField("end_time") or 0 < start < wanted.end_time.seconds


NO_PLAN = PublishedPlan(ScheduleSummary(), {})
