"""A first-come, first-served list scheduler. Its plan is the witness that a generated problem is feasible.

It knows only the rules that a problem has before the further ones are planted.
"""

import math
from heapq import heapify, heappop, heappush
from operator import itemgetter
from typing import NamedTuple

from cotakt.v1 import Agent, Link, Mode, Problem, Task
from cotakt_models.dispatch import (
    AgentTimeline,
    ResourceBookings,
    ready_after,
    skill_holders,
    standard_seconds,
)
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.windows import ALL_TIME, earliest_fit, end_with_pauses, setup_end
from cotakt_sim.generators import rota


class Slot(NamedTuple):
    """The place of one task in a plan."""

    end: int
    start: int
    mode: int
    agents: list[str]
    changed_over: int  # From then until the start, none of its crew need be at work.


class WitnessAgent(AgentTimeline):
    """Copies the fields that are read most often, since messages are slow to read."""

    def __init__(self, agent: Agent) -> None:
        windows = rota.windows(agent.shift_pattern) if agent.shift_pattern else ALL_TIME
        super().__init__(agent, windows, rota.START, agent.location)
        self.id, self.speed, self.factors = agent.id, agent.speed, dict(agent.duration_factors)


def first_come_plan(problem: Problem, stretch: list[float] | None = None) -> list[Slot]:
    """A slot for each task. `stretch` multiplies the length of each, for a plan that has gone stale."""
    planner, tasks = _Planner(problem), list(problem.tasks)
    number = {task.id: index for index, task in enumerate(tasks)}
    followers: list[list[tuple[int, Link]]] = [[] for _ in tasks]
    waiting = [0] * len(tasks)
    for link in problem.links:
        after = number[link.after]
        followers[number[link.before]].append((after, link))
        waiting[after] += 1
    ready = [max(rota.START, task.release_time.seconds) for task in tasks]
    queue = [(time, index) for index, time in enumerate(ready) if not waiting[index]]
    heapify(queue)
    slots: dict[int, Slot] = {}
    while queue:
        time, index = heappop(queue)
        slot = slots[index] = planner.place(tasks[index], time, stretch[index] if stretch else 1.0)
        for after, link in followers[index]:
            ready[after] = max(ready[after], ready_after(link, slot.start, slot.end))
            waiting[after] -= 1
            if not waiting[after]:
                heappush(queue, (ready[after], after))
    return [slots[index] for index in range(len(tasks))]


class _Planner:
    def __init__(self, problem: Problem) -> None:
        self._agents = {agent.id: WitnessAgent(agent) for agent in problem.agents}
        self._holders = {
            skill: [self._agents[name] for name in names] for skill, names in skill_holders(problem).items()
        }
        self._timing, self._resources = SiteTiming(problem), ResourceBookings(problem)
        self._points = {place.id: (place.x, place.y) for place in problem.locations}
        self._routes = {(route.origin, route.destination): route for route in problem.routes}
        self._routes |= {(r.destination, r.origin): r for r in problem.routes if not r.one_way}

    def place(self, task: Task, ready: int, stretch: float) -> Slot:
        """Books the mode and crew that end the task soonest, after all their other work."""
        slot = min(self._slot(task, index, mode, ready, stretch) for index, mode in enumerate(task.modes))
        for name in slot.agents:
            self._agents[name].book(task, slot.end)
        self._resources.book(task.modes[slot.mode], slot.end)
        return slot

    def _slot(self, task: Task, index: int, mode: Mode, ready: int, stretch: float) -> Slot:
        """The task's place in one mode. Each role goes to those who would finish it first alone."""
        standard, ready = standard_seconds(task, mode) * stretch, self._resources.room_from(mode, ready)
        crew: list[WitnessAgent] = []
        slowest, changed_over, kind, location, pausable = 0.0, 0, task.type, task.location, task.pausable
        for role in mode.crew:
            bids = []
            for agent in self._holders.get(role.skill, ()):
                factor, changeover = agent.factors.get(kind, 1.0), agent.changeover(self._timing, kind)
                arrival = setup_end(agent.windows, agent.free, self._travel(agent, location), changeover)
                _, end = earliest_fit(
                    [agent.windows], max(ready, arrival), round(standard * factor), pausable
                )
                bids.append((end, arrival, factor, changeover, agent))
            for _, arrival, factor, changeover, agent in sorted(bids, key=itemgetter(0))[: role.count or 1]:
                crew.append(agent)
                ready, slowest = max(ready, arrival), max(slowest, factor)
                changed_over = max(changed_over, end_with_pauses(agent.windows, agent.free, changeover))
        start, end = earliest_fit(
            [agent.windows for agent in crew], ready, round(standard * slowest), pausable
        )
        return Slot(end, start, index, [agent.id for agent in crew], changed_over)

    def _travel(self, agent: WitnessAgent, location: str) -> int:
        """Unlike `SiteTiming`, this rounds a half to even. The problem that a seed gives depends on that."""
        if not agent.speed or agent.location == location:
            return 0
        distance = math.dist(self._points[agent.location], self._points[location])
        route = self._routes.get((agent.location, location))
        if route and route.kind in (Agent.KIND_UNSPECIFIED, agent.agent.kind):
            return round((route.distance or distance) / agent.speed) + route.delay.seconds
        return round(distance / agent.speed)
