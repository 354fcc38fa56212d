"""How early one task could start and end, were it the only one. Every answer is a lower bound."""

from bisect import bisect_right
from collections import Counter
from operator import itemgetter

from cotakt_models.instance import ALWAYS, NEVER
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.ways import Catalog, ModeOption, SeatGroup, Span

NOWHERE = (NEVER, NEVER)
# Crew members who keep missing one another are followed this far.
MOST_ROUNDS = 2000

_end = itemgetter(1)
# All that decides when an agent can do a task: its calendar, certificate, first free time and time needed.
Member = tuple[int, int, int, int]


class Fitter:
    def __init__(self, catalog: Catalog, budget: ExactBudget) -> None:
        instance = catalog.instance
        self._catalog, self._budget = catalog, budget
        self._ready: list[int] = instance.agents["ready"].tolist()
        self._shifts: list[Span] = instance.agents[["shifts_from", "shifts_to"]].tolist()
        self._resources: list[tuple[int, int]] = instance.resources.tolist()
        self._pausable: list[bool] = instance.tasks["pausable"].tolist()
        self.started: list[bool] = instance.tasks["started"].tolist()
        self._pins: list[Span] = instance.tasks[["pinned_from", "pinned_to"]].tolist()

    def shortest(self, task: int) -> int:
        return min([way.shortest for way in self._catalog.ways(task)])

    def longest(self, task: int) -> int:
        """From start to end, pauses included."""
        return max([self._longest(task, way) for way in self._catalog.ways(task)])

    def roles(self, task: int, way: ModeOption) -> list[SeatGroup]:
        """The way's roles, and one more for each pinned agent, which overlaps with them."""
        first, end = self._pins[task]
        if first == end:
            return way.roles
        pinned = []
        for agent in self._catalog.instance.named_agents[first:end].tolist():
            periods = {role.members[agent] for role in way.roles if agent in role.members}
            pinned.append(
                SeatGroup([0], {agent: min(periods) if len(periods) == 1 else ALWAYS} if periods else {})
            )
        return way.roles + pinned

    def fit(self, task: int, start: int, end: int) -> Span:
        """The earliest start and the earliest end, given that neither is before these."""
        if self.started[task]:
            return start, max(end, start + self.shortest(task))
        spans = [
            self._fit_way(task, way, max(start, end - self._longest(task, way)))
            for way in self._catalog.ways(task)
        ]
        return min(spans)[0], max(end, min(spans, key=_end)[1])

    def _longest(self, task: int, way: ModeOption) -> int:
        calendars = self._catalog.agent_calendars
        pauses = (
            self._pausable[task]
            and not self.started[task]
            and any(calendars[a] != ALWAYS for a in way.lengths)
        )
        return NEVER if pauses else way.longest

    def _fit_way(self, task: int, way: ModeOption, start: int) -> Span:
        roles = self.roles(task, way)
        if any(len(role.members) < len(role.seats) for role in roles):
            return NOWHERE
        if not way.shortest:
            return start, start
        pools = [(len(role.seats), self._pool(way, role)) for role in roles]
        if any(pool.total() < count for count, pool in pools):
            return NOWHERE
        for _ in range(MOST_ROUNDS):
            self._budget.check()
            spans = [self._fit_role(count, pool, start, self._pausable[task]) for count, pool in pools]
            for resource, amount in way.claims:
                capacity, calendar = self._resources[resource]
                spans.append(NOWHERE if amount > capacity else self._whole(calendar, start, way.shortest))
            later, end = max(spans, default=(start, 0))[0], max(spans, key=_end, default=(0, 0))[1]
            settled, start = later == start or len(spans) == 1, later
            if settled or start >= NEVER:
                break
        return start, max(end, start + way.shortest)

    def _pool(self, way: ModeOption, role: SeatGroup) -> Counter[Member]:
        calendars = self._catalog.agent_calendars
        return Counter(
            (calendars[agent], period, self._ready[agent], max(way.shortest, way.lengths[agent]))
            for agent, period in role.members.items()
            if way.strain <= self._most_strain(agent)
        )

    def _most_strain(self, agent: int) -> int:
        """Started work has used up part of the first shift at most, so the last has the most to give."""
        first, end = self._shifts[agent]
        return int(self._catalog.instance.shifts["budget"][end - 1]) if first < end else NEVER

    def _fit_role(self, seats: int, pool: Counter[Member], start: int, pausable: bool) -> Span:
        """When enough of its members could have started, and could have ended."""
        spans: list[Span] = []
        for member, count in pool.items():
            spans += [self._fit_member(member, start, pausable)] * min(count, seats)
        return sorted(spans)[seats - 1][0], sorted(spans, key=_end)[seats - 1][1]

    def _fit_member(self, member: Member, start: int, pausable: bool) -> Span:
        calendar, period, ready, length = member
        start = max(start, ready)
        while start < NEVER:
            start, end = (self._in_parts if pausable else self._whole)(calendar, start, length)
            if period == ALWAYS:
                return start, end
            # A later start never ends sooner, so a period must reach this end.
            periods = self._catalog.windows(period)
            index = bisect_right(periods, end - 1, key=_end)
            if index == len(periods):
                break
            if periods[index][0] <= start:
                return start, end
            start = periods[index][0]
        return NOWHERE

    def _whole(self, calendar: int, start: int, length: int) -> Span:
        if calendar == ALWAYS:
            return start, start + length
        windows = self._catalog.windows(calendar)
        for index in range(bisect_right(windows, start, key=_end), len(windows)):
            first, last = windows[index]
            if (first := max(first, start)) + length <= last:
                return first, first + length
        return NOWHERE

    def _in_parts(self, calendar: int, start: int, length: int) -> Span:
        windows, begun = self._catalog.windows(calendar), NEVER
        for index in range(bisect_right(windows, start, key=_end), len(windows)):
            first, last = max(windows[index][0], start), windows[index][1]
            begun = min(begun, first)
            if first + length <= last:
                return begun, first + length
            length -= last - first
        return NOWHERE
