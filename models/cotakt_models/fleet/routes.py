"""One robot's route: when it would do each stop, and the cheapest insertion of a further job."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from cotakt.v1 import Problem, Task
from cotakt_models.defaults import capacity_of
from cotakt_models.fleet.jobs import HOUR, Job, Step, Steps, steps_of
from cotakt_models.objective import with_default
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.ways import Ways
from cotakt_models.timing.windows import ALL_TIME, FOREVER, earliest_fit
from cotakt_models.validation.suggestions import quote

__all__ = ["Insertion", "Job", "Router", "Start", "Stop", "Visit"]

_PLACES = 10  # An insertion tries this many places in a route, and prices the delay to twice as many stops.
_TOP_UP = 0.2  # A charge adds this share of the battery beyond the next stop's needs.
_LEAST_FLOW_WEIGHT = 0.05  # Whatever the objective, sooner is better.
_MOST_JOBS = 1000  # In the cache.
_FAULTY = 1e7  # The cost of a stop that cannot be done. An insertion must add none.


class Stop(NamedTuple):
    job: Job
    task: Task


class Start(NamedTuple):
    """When and where the robot is next free, and its battery's level then."""

    time: float
    location: str
    battery: float | None = None


class Visit(NamedTuple):
    mode: int
    leave: float
    start: float
    end: float
    charge: tuple[str, float] | None  # Before the stop: the charger, and the level to reach.
    late: float
    fault: str  # Why it cannot be done.
    battery: float  # After it.


class Progress(NamedTuple):
    """The state after some stops."""

    time: float
    location: str
    battery: float
    load: int = 0
    holds: int = 0
    type: str | None = None
    cost: float = 0.0
    busy: float = 0.0  # The seconds of travel, charging and work.
    start: float = 0.0  # This and the next two are of the last stop.
    charge: tuple[str, float] | None = None
    fault: str = ""
    awaited: tuple[tuple[str, float, float], ...] = ()  # Ids, starts and ends.


class Insertion(NamedTuple):
    """Costs are in the site's objective, scaled so that its largest weight is 1."""

    stops: list[Stop]
    cost: float  # What the job adds, less what it would cost if it were done at once.
    delay: float  # The part of that which falls on other jobs.
    first: Progress  # After the job's first stop,
    last: Progress  # after its last,
    end: Progress  # after the priced part of the new route,
    without: Progress  # and after that part without the job.


class Router:
    """Times and prices routes for one agent. It expects no wait for lifts, chargers or other resources."""

    def __init__(self, definition: Problem, agent: str) -> None:
        self.definition, self.agent = definition, next(a for a in definition.agents if a.id == agent)
        self._timing, own = SiteTiming(definition), self.agent
        self._hours, self._capacity = self._timing.working_windows(own), capacity_of(own)
        plan = Problem(locations=definition.locations, routes=definition.routes, lifts=definition.lifts)
        plan.routes_only = definition.routes_only
        self.travel = _travel_times(plan.SerializeToString(), own.kind, own.speed)
        self._changes_over = bool(definition.changeovers or own.changeover.ByteSize())
        weights = with_default(definition.objective)
        flow = weights.flow_time + weights.makespan
        scale = max(flow, weights.tardiness, weights.travel) or 1.0
        self._flow, self._tardiness = max(flow / scale, _LEAST_FLOW_WEIGHT), weights.tardiness / scale
        self._travel, self._money = weights.travel / scale, weights.money / scale
        battery, places = own.battery, {each.id: each.location for each in definition.resources}
        self.full = battery.capacity  # 0 if it has no battery.
        self._reserve, self._drain = battery.reserve, battery.travel_per_hour / HOUR
        self._chargers = [(name, places[name]) for name in battery.chargers if name in places]
        self._way_back = cache(self._energy_to_a_charger)
        self._steps: dict[tuple[str, int], Steps] = {}

    def steps(self, job: Job) -> Steps:
        known = self._steps.get(key := (job.id, len(job.tasks)))
        if known is None or (known.job is not job and known.job != job):
            if len(self._steps) > _MOST_JOBS:
                self._steps.clear()
            known = self._steps[key] = steps_of(job, self.agent, self._hours)
        return known

    def cost(self, step: Step, end: float, since: float) -> float:
        """What a stop that ends then costs in waiting and lateness, if its job's wait counts from `since`."""
        late = max(0.0, end - max(since, step.due))
        return self._flow * step.is_last * (end - since) + self._tardiness * step.weight * late

    def objection(self, job: Job) -> str:
        """Why this robot may never do the job, or "" if it may."""
        steps, place = self.steps(job), self.agent.location
        for step in () if steps.objection else steps.by_task.values():
            if self.travel(place, step.location) == math.inf:
                return f"{quote(step.id)}: there is no way to {quote(step.location)}"
            place = step.location
        return steps.objection

    def timed(self, start: Start, stops: Sequence[Stop]) -> list[Visit]:
        """A stop that has a fault takes no time, unless it only misses a deadline or a waiting limit."""
        state, steps = self._read(start, stops)
        visits = []
        for step in steps:
            before, state = state, self._after(state, step, start.time)
            late = max(0.0, state.time - step.due)
            leave = max(before.time, state.time - (state.busy - before.busy))
            times = leave, state.start, state.time
            visits.append(Visit(step.mode, *times, state.charge, late, state.fault, state.battery))
        return visits

    def insertion(
        self, start: Start, stops: Sequence[Stop], job: Job, now: float | None = None
    ) -> Insertion | None:
        """The cheapest way to add the job, which is first taken out if it is there, or None if there is none.

        The other stops keep their order. The job's later tasks follow each other directly.
        """
        own = self.steps(job)
        if own.objection or not job.tasks:
            return None
        others, now = [stop for stop in stops if stop.job.id != job.id], start.time if now is None else now
        (head, *tail), (state, steps) = own.by_task.values(), self._read(start, others, own)
        states = [state]
        for step in steps:
            states.append(self._after(states[-1], step, now))
        first, last = self._places(job, others, states, head.release)
        if first > last:
            return None
        # If there is no room near its release, it goes as late as it may.
        for places in range(first, min(last, first + _PLACES) + 1), range(last, last + 1):
            limit = min(len(steps), places.stop + _PLACES)
            if best := self._cheapest(states, steps[:limit], places, head, tail, now):
                break
        if not best:
            return None
        at, then, at_head, at_tail, end = best
        new = [Stop(job, task) for task in job.tasks]
        route = [*others[:at], new[0], *others[at:then], *new[1:], *others[then:]]
        accrued = sum(self._tardiness * each.weight * max(0.0, now - each.due) for each in (head, *tail))
        cost = end.cost - states[limit].cost - accrued - self._flow * max(0.0, head.release - now)
        alone = self.cost((tail or [head])[-1], at_tail.time, max(now, head.release))
        return Insertion(route, cost, cost - alone, at_head, at_tail, end, states[limit])

    def _places(
        self, job: Job, others: list[Stop], states: list[Progress], release: float
    ) -> tuple[int, int]:
        """The first and last index that links allow the job, leaving out those long before its release."""
        awaited, own = {link.before for link in job.links}, {task.id for task in job.tasks}
        first, last = 0, len(others)
        for index, stop in enumerate(others):
            if stop.task.id in awaited:
                first = index + 1
            elif states[index + 1].time < release:
                first = max(first, min(index - 1, last))
            if index < last and any(link.before in own for link in stop.job.links):
                last = index
        return first, last

    def _cheapest(
        self,
        states: list[Progress],
        steps: list[Step],
        places: range,
        head: Step,
        tail: list[Step],
        now: float,
    ) -> tuple[int, int, Progress, Progress, Progress] | None:
        """Costs only grow along a route, so a try ends once the rest cannot keep it below the best."""
        after, best, whole = self._after, None, states[len(steps)].cost
        bound = whole + _FAULTY / 2
        for at in reversed(places):
            between = at_head = after(states[at], head, now)
            for then in range(at, places.stop if tail else at + 1):
                if then > at:
                    between = after(between, steps[then - 1], now)
                if between.cost + whole - states[then].cost >= bound:
                    break
                state = between
                for step in tail:
                    state = after(state, step, now)
                at_tail = state
                for index in range(then, len(steps)):
                    if state.cost + whole - states[index].cost >= bound:
                        break
                    state = after(state, steps[index], now)
                else:
                    if state.cost < bound:
                        best, bound = (at, then, at_head, at_tail, state), state.cost
        return best

    def _read(self, start: Start, stops: Sequence[Stop], *more: Steps) -> tuple[Progress, list[Step]]:
        jobs = {stop.job.id: self.steps(stop.job) for stop in stops}
        load = holds = 0
        for each in *jobs.values(), *more:
            load, holds = load + each.on_board[0], holds + each.on_board[1]
        level = self.full if start.battery is None else start.battery
        state = Progress(start.time, start.location, level, load, holds)
        return state, [jobs[stop.job.id].by_task[stop.task.id] for stop in stops]

    def _after(self, state: Progress, step: Step, now: float) -> Progress:
        """The state after one more stop."""
        time, place, level, load, holds, kind, cost, busy, _, _, _, awaited = state
        load, holds, charge, fault = load + step.takes[0], holds + step.takes[1], None, ""
        if (step.takes[0] and load > self._capacity) or (state.holds and not step.is_held):
            fault = "it has no room beside what it carries"
        load, holds = load - step.frees[0], holds - step.frees[1]
        lead = travel = self.travel(place, step.location)
        if travel == math.inf:
            fault = f"there is no way to {quote(step.location)}"
        elif self.full:
            level -= self._drain * travel + step.energy
            if level < self._reserve + self._way_back(step.location):
                if found := self._charge(place, state.battery, step):
                    lead, travel, level, charge = found
                else:
                    fault = "its battery would run out"
        if self._changes_over and kind is not None:
            lead += self._timing.changeover(self.agent, kind, step.type)
        start = time + lead if time + lead > step.release else step.release
        latest = math.inf
        for gap in step.gaps:
            for name, began, ended in awaited:
                if name == gap.before:
                    since = began if gap.from_start else ended
                    start, latest = max(start, since + gap.least), min(latest, since + gap.most)
        end = start + step.seconds
        if not fault and step.hours != ALL_TIME:
            start, end = earliest_fit([step.hours], math.ceil(start), round(step.seconds), step.pausable)
            fault = "it is outside the robot's hours or certificate" if end >= FOREVER else ""
        if fault:
            changed = {"load": load, "holds": holds, "cost": cost + _FAULTY, "start": time, "charge": None}
            return state._replace(fault=fault, **changed)  # type: ignore[arg-type]
        cost += self._travel * travel + self._money * step.money
        if step.is_last:
            cost += self._flow * (end - now)
        if end > step.due:
            cost += self._tardiness * step.weight * (end - step.due)
        if end > step.deadline or start > latest:
            fault = "it would miss its deadline" if start <= latest else "it would wait too long"
            cost += _FAULTY
        if step.is_awaited:
            awaited += ((step.id, start, end),)
        busy += lead + step.seconds
        fields = end, step.location, level, load, holds, step.type, cost, busy, start, charge, fault, awaited
        return tuple.__new__(Progress, fields)  # The class's own constructor would take a third of the time.

    def _charge(
        self, place: str, level: float, step: Step
    ) -> tuple[float, float, float, tuple[str, float]] | None:
        """By the quickest charger in reach: the seconds in all, those of travel, the level after the step."""
        found = []
        for name, dock in self._chargers:
            there, onward = self.travel(place, dock), self.travel(dock, step.location)
            left, used = level - self._drain * there, self._drain * onward + step.energy
            needed = self._reserve + used + self._way_back(step.location)
            if there + onward < math.inf and left >= 0 and needed <= self.full:
                target = max(left, min(self.full, needed + _TOP_UP * self.full))
                seconds = there + onward + (target - left) * HOUR / self.agent.battery.charge_per_hour
                found.append((left < self._reserve, (seconds, there + onward, target - used, (name, target))))
        return min(found)[1] if found else None

    def _energy_to_a_charger(self, place: str) -> float:
        ways = [self.travel(place, dock) for _, dock in self._chargers]
        return self._drain * min([each for each in ways if each < math.inf], default=0.0)


@lru_cache(maxsize=8)
def _ways(plan: bytes, kind: int) -> Ways:
    return Ways(Problem.FromString(plan), kind)


@lru_cache(maxsize=32)
def _travel_times(plan: bytes, kind: int, speed: float) -> Callable[[str, str], float]:
    """Seconds between locations, infinite if there is no way. Robots of one speed on one map share them."""
    ways, known = _ways(plan, kind), {each.id for each in Problem.FromString(plan).locations}

    @lru_cache(maxsize=1 << 16)
    def travel(origin: str, destination: str) -> float:
        if origin == destination or not (origin and destination and speed):
            return 0
        way = ways.between(origin, destination) if origin in known and destination in known else None
        return way.time(speed) if way else math.inf

    return travel
