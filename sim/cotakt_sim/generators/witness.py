"""A plain first-come, first-served planner, for the rules that a problem has before any are planted."""

import math
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from operator import itemgetter
from typing import NamedTuple

from cotakt.v1 import Agent, Link, Mode, Problem, Task
from cotakt_sim.generators import rota
from cotakt_sim.generators.rota import Window

ALWAYS = [(0, 2**62)]


class Slot(NamedTuple):
    """The place of one task in a plan."""

    end: int
    start: int
    mode: int
    agents: list[str]
    changed_over: int  # From then until the start, none of its crew need be at work.


@dataclass(slots=True)
class WitnessAgent:
    id: str
    kind: int
    speed: float
    changeover: int
    factors: dict[str, float]
    windows: list[Window]
    location: str
    last_type: str | None = None
    free: int = rota.START


def first_come_plan(problem: Problem, stretch: list[float] | None = None) -> list[Slot]:
    """A slot for each task. `stretch` multiplies the length of each, for a plan that has gone stale."""
    planner, tasks = _Planner(problem), list(problem.tasks)
    number = {task.id: index for index, task in enumerate(tasks)}
    followers: list[list[tuple[int, int, bool]]] = [[] for _ in tasks]
    waiting = [0] * len(tasks)
    for link in problem.links:
        after = number[link.after]
        followers[number[link.before]].append((after, link.min_gap.seconds, link.kind == Link.START_TO_START))
        waiting[after] += 1
    ready = [max(rota.START, task.release_time.seconds) for task in tasks]
    queue = [(time, index) for index, time in enumerate(ready) if not waiting[index]]
    heapify(queue)
    slots: dict[int, Slot] = {}
    while queue:
        time, index = heappop(queue)
        slot = slots[index] = planner.place(tasks[index], time, stretch[index] if stretch else 1.0)
        for after, gap, from_start in followers[index]:
            ready[after] = max(ready[after], gap + (slot.start if from_start else slot.end))
            waiting[after] -= 1
            if not waiting[after]:
                heappush(queue, (ready[after], after))
    return [slots[index] for index in range(len(tasks))]


class _Planner:
    def __init__(self, problem: Problem) -> None:
        self._workers = {agent.id: _worker(agent) for agent in problem.agents}
        self._skilled: dict[str, list[WitnessAgent]] = defaultdict(list)
        for agent in problem.agents:
            for skill in agent.skills:
                self._skilled[skill].append(self._workers[agent.id])
        # When each unit of a resource falls free, as a heap.
        self._lanes = {resource.id: [0] * resource.capacity for resource in problem.resources}
        self._points = {place.id: (place.x, place.y) for place in problem.locations}
        self._changeovers = {(c.from_type, c.to_type): c.duration.seconds for c in problem.changeovers}
        self._routes = {(route.origin, route.destination): route for route in problem.routes}
        self._routes |= {(r.destination, r.origin): r for r in problem.routes if not r.one_way}

    def place(self, task: Task, ready: int, stretch: float) -> Slot:
        """Books the mode and crew that end the task soonest, after all their other work."""
        slot = min(self._offer(task, index, mode, ready, stretch) for index, mode in enumerate(task.modes))
        for name in slot.agents:
            worker = self._workers[name]
            worker.free, worker.location, worker.last_type = slot.end, task.location, task.type
        for name in task.modes[slot.mode].resources:
            heappop(self._lanes[name])
            heappush(self._lanes[name], slot.end)
        return slot

    def _offer(self, task: Task, index: int, mode: Mode, ready: int, stretch: float) -> Slot:
        standard = (mode.duration.seconds + task.quantity * mode.unit_duration.seconds) * stretch
        for name in mode.resources:
            ready = max(ready, self._lanes[name][0])
        crew: list[WitnessAgent] = []
        slowest, kind, location, pausable = 0.0, task.type, task.location, task.pausable
        for role in mode.crew:
            bids = []
            for worker in self._skilled[role.skill]:
                factor, arrival = worker.factors.get(kind, 1.0), self._arrival(worker, kind, location)
                _, end = _fit([worker], max(ready, arrival), round(standard * factor), pausable)
                bids.append((end, arrival, factor, worker))
            for _, arrival, factor, worker in sorted(bids, key=itemgetter(0))[: role.count or 1]:
                crew.append(worker)
                ready, slowest = max(ready, arrival), max(slowest, factor)
        start, end = _fit(crew, ready, round(standard * slowest), pausable)
        changed_over = max([self._changed_over(worker, kind)[1] for worker in crew], default=0)
        return Slot(end, start, index, [worker.id for worker in crew], changed_over)

    def _changed_over(self, worker: WitnessAgent, kind: str) -> tuple[int, int]:
        """The seconds of its changeover, and when it has had that much working time."""
        if worker.last_type in (None, kind):
            return 0, worker.free
        change = self._changeovers.get((worker.last_type, kind), worker.changeover)
        return change, _fit([worker], worker.free, change, pausable=True)[1] if change else worker.free

    def _arrival(self, worker: WitnessAgent, kind: str, location: str) -> int:
        change, changed_over = self._changed_over(worker, kind)
        time = worker.free + change
        if worker.speed and worker.location != location:
            distance = math.dist(self._points[worker.location], self._points[location])
            route = self._routes.get((worker.location, location))
            if route and route.kind in (Agent.KIND_UNSPECIFIED, worker.kind):
                distance, time = route.distance or distance, time + route.delay.seconds
            time += round(distance / worker.speed)
        return max(time, changed_over)


def _worker(agent: Agent) -> WitnessAgent:
    windows = rota.windows(agent.shift_pattern) if agent.shift_pattern else ALWAYS
    factors = dict(agent.duration_factors)
    return WitnessAgent(
        agent.id, agent.kind, agent.speed, agent.changeover.seconds, factors, windows, agent.location
    )


def _fit(crew: list[WitnessAgent], time: int, length: int, pausable: bool) -> Window:
    """The earliest start and end from `time` on."""
    start, close = _together(crew, time)
    time = start
    while time + length > close:
        if pausable:
            length -= close - time
        time, close = _together(crew, close)
        if not pausable:
            start = time
    return start, time + length


def _together(crew: list[WitnessAgent], time: int) -> Window:
    """The next stretch in which the whole crew is at work."""
    while True:
        close = ALWAYS[0][1]
        for worker in crew:
            first, last = worker.windows[bisect_right(worker.windows, time, key=itemgetter(1))]
            time, close = max(time, first), min(close, last)
        if time < close:
            return time, close
