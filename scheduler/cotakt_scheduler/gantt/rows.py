"""The chart's rows: one for each person, robot and resource."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from cotakt.v1 import Agent, Assignment, Problem, Task
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.windows import Window, rounded_outward, within, without


class ChartTask(NamedTuple):
    """A task in the plan. `number` is its index in the chart's list of tasks."""

    number: int
    task: Task
    assignment: Assignment
    start: int
    end: int

    @property
    def started(self) -> bool:
        return self.task.HasField("progress")

    @property
    def is_visit(self) -> bool:
        return self.end > self.start or bool(self.task.location)

    @property
    def resources(self) -> list[str]:
        held = self.task.modes[self.assignment.mode].resources
        return sorted(name for name in held if held[name]) if self.end > self.start else []


class Bar(NamedTuple):
    """A task in a row, with the seconds that the row's agent needs before it."""

    task: int
    travel: int = 0
    changeover: int = 0


class ChartRow(TypedDict):
    id: str
    kind: str
    note: str
    bars: list[Bar]
    off: list[Window]


def times_off(problem: Problem, timing: SiteTiming, span: Window) -> dict[str, list[Window]]:
    return {
        agent.id: without([span], within(timing.working_windows(agent), *span)) for agent in problem.agents
    }


def agent_rows(
    problem: Problem, plan: list[ChartTask], timing: SiteTiming, off: dict[str, list[Window]]
) -> Iterator[ChartRow]:
    by_agent = defaultdict(list)
    for entry in plan:
        for name in entry.assignment.agents:
            by_agent[name].append(entry)
    for agent in sorted(problem.agents, key=lambda agent: agent.kind):
        kind = Agent.Kind.Name(agent.kind).lower()
        bars = list(_agent_bars(agent, by_agent[agent.id], timing))
        yield ChartRow(id=agent.id, kind=kind, note="" if bars else "idle", bars=bars, off=off[agent.id])


def resource_rows(problem: Problem, plan: list[ChartTask], span: Window) -> Iterator[ChartRow]:
    bars = defaultdict(list)
    for entry in plan:
        for name in entry.resources:
            bars[name].append(Bar(entry.number))
    for resource in problem.resources:
        note = f"holds {resource.capacity}" if resource.capacity > 1 else ""
        downtime = within(rounded_outward(resource.downtime), *span)
        yield ChartRow(id=resource.id, kind="resource", note=note, bars=bars[resource.id], off=downtime)


def unattended_rows(plan: list[ChartTask]) -> Iterator[ChartRow]:
    """A row for the tasks that no other row shows, if there are any."""
    if bars := [Bar(each.number) for each in plan if not each.assignment.agents and not each.resources]:
        yield ChartRow(id="No crew", kind="other", note="", bars=bars, off=[])


def _agent_bars(agent: Agent, route: list[ChartTask], timing: SiteTiming) -> Iterator[Bar]:
    started = [entry for entry in route if entry.started and entry.is_visit]
    previous = (
        max(started, key=lambda entry: (entry.end, entry.start == entry.end, entry.number)).task
        if started
        else None
    )
    for entry in route:
        if entry.started or not entry.is_visit:
            yield Bar(entry.number)
            continue
        origin = agent.location if previous is None else previous.location
        changeover = 0 if previous is None else timing.changeover(agent, previous.type, entry.task.type)
        yield Bar(entry.number, timing.travel(agent, origin, entry.task.location), changeover)
        previous = entry.task
