"""The rows that describe agents, resources and locations."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from cotakt.v1 import Agent, Battery, Certificate, Hold, Problem, Resource, Role
from cotakt_models.defaults import capacity_of
from cotakt_models.instance.calendars import Calendars
from cotakt_models.instance.clock import Span
from cotakt_models.instance.tables import ALWAYS, NEVER, NONE, append_rows
from cotakt_models.instance.timing import route_key, type_pair
from cotakt_models.timing.durations import seconds_up, strain_units
from cotakt_models.timing.ways import Way, Ways, has_chains

Row = tuple[Any, ...]
HOUR = 3600


class Visit(NamedTuple):
    """An agent's part in work that has started."""

    start: int
    end: int
    location: int
    type: int
    strain: int


class SiteTables:
    def __init__(self, problem: Problem, calendars: Calendars) -> None:
        self._problem, self.calendars = problem, calendars
        self.agent_number = {agent.id: number for number, agent in enumerate(problem.agents)}
        self.resource_number = {resource.id: number for number, resource in enumerate(problem.resources)}
        self.location_number = {location.id: number for number, location in enumerate(problem.locations)}
        self.material_number = {material.id: number for number, material in enumerate(problem.materials)}
        self.type_number: defaultdict[str, int] = defaultdict(lambda: len(self.type_number))
        self.members: list[Row] = [(agent, ALWAYS) for agent in range(len(problem.agents))]
        self.factors: list[Row] = []
        self.paces: list[Row] = []
        self.changeovers: list[Row] = []
        self.shifts: list[Row] = []
        self.routes: list[Row] = []
        self.rides: list[Row] = []
        self.breaks: list[Row] = []
        self.rests: list[Row] = []
        self.chargers: list[int] = []
        self.seat_names: defaultdict[str, int] = defaultdict(lambda: len(self.seat_names), {"": 0})
        self._agents = problem.agents[:]
        self.offers_overtime = any(agent.HasField("overtime") for agent in self._agents)
        self._note_learning()
        self.locations = self._location_rows()
        self._skilled = {skill: append_rows(self.members, rows) for skill, rows in self._holders().items()}
        self._narrowed: dict[tuple[str, frozenset[str]], Span] = {}

    def named(self, agent: str) -> Span:
        """The range of `members` that holds just this agent."""
        return self.agent_number[agent], self.agent_number[agent] + 1

    def pool(self, demand: Role | Hold) -> Span:
        """The range of `members` who may fill a seat, or be kept by a hold."""
        if agent := demand.agent:
            return (0, 0) if agent in demand.barred_agents else self.named(agent)
        everyone = self._skilled.get(demand.skill, (0, 0))
        if not demand.barred_agents:
            return everyone
        if (key := (demand.skill, frozenset(demand.barred_agents))) not in self._narrowed:
            rows = [row for row in self.members[slice(*everyone)] if self._agents[row[0]].id not in key[1]]
            self._narrowed[key] = append_rows(self.members, rows) if rows else (0, 0)
        return self._narrowed[key]

    def replace_agent(self, agent: Agent) -> bool:
        """Takes an agent's new definition, unless it changes which rows the others need."""
        number = self.agent_number[agent.id]
        old, self._agents[number] = self._agents[number], agent
        had, has = self._qualifications(old), self._qualifications(agent)
        if had.keys() != has.keys() or (old.kind, bool(old.speed)) != (agent.kind, bool(agent.speed)):
            return False
        if self.offers_overtime != any(each.HasField("overtime") for each in self._agents):
            return False
        pools = [*self._skilled.items(), *((skill, span) for (skill, _), span in self._narrowed.items())]
        for skill, span in pools if had != has else ():
            for row in range(*span):
                if self.members[row][0] == number:
                    self.members[row] = number, has[skill]
        if any(each.learning for one in (old, agent) for each in one.duration_spreads):
            self._note_learning()
        return True

    def add_paces(self, rows: Iterable[Row]) -> Span:
        """Takes rows of a key, a factor, both spreads and the learning. Returns their range."""
        ordered = sorted(rows)
        self.paces += [row[2:] for row in ordered]
        return append_rows(self.factors, [row[:2] for row in ordered])

    def most_learning(self, kind: str, without: Container[str] = ()) -> float:
        """The most that any agent not in `without` learns from a task of this type."""
        return next((learning for learning, name in self.learning.get(kind, ()) if name not in without), 0.0)

    def usual_learning(self, kind: str) -> float:
        return offers[0][0] if (offers := self.learning.get(kind)) else 0.0

    def resource_row(self, resource: Resource) -> Row:
        return (
            capacity_of(resource),
            self.calendars.of_resource(resource),
            self.calendars.hours(resource),
            self.location_number.get(resource.location, NONE),
            resource.hourly_cost / HOUR,
            resource.batch,
        )

    def agent_row(self, number: int, visits: Sequence[Visit]) -> Row:
        agent = self._agents[number]
        at_home = Visit(0, 0, self.location_number.get(agent.location, NONE), NONE, 0)
        last = max(reversed(visits), key=lambda v: (v.end, v.start == v.end), default=at_home)
        calendar = self.calendars.of_agent(agent)
        return (
            agent.speed,
            seconds_up(agent.changeover),
            last.end,
            self.calendars.time_at_work(agent, last.end) if last.end < 0 else 0,
            sum(visit.end - visit.start for visit in visits),
            last.location,
            last.type,
            calendar,
            *self.add_paces(self._type_paces(agent)),
            *self._changeover_ranges[number],
            *append_rows(self.shifts, self._strain_budgets(agent, visits)),
            capacity_of(agent),
            agent.kind,
            agent.kind == Agent.HUMAN,
            agent.hourly_cost / HOUR,
            agent.overtime.hourly_premium / HOUR,
            self.calendars.with_overtime(agent) if agent.HasField("overtime") else calendar,
            bool(agent.setter),
            *self._skilled.get(agent.setter, (0, 0)),
            *append_rows(self.breaks, self.calendars.breaks(agent, last.end if visits else -NEVER)),
            *self._rest(agent, visits),
            *self._battery(agent.battery),
        )

    def _rest(self, agent: Agent, visits: Sequence[Visit]) -> Row:
        if not (least := seconds_up(agent.min_rest)):
            return 0, 0, 0, -NEVER, -NEVER, ALWAYS
        starts, unrested = [*self.calendars.shift_starts(agent), NEVER], (-NEVER, -NEVER)
        if last := max((v for v in visits if v.start < v.end), key=lambda v: v.end, default=None):
            unrested = starts[bisect_right(starts, last.start)], last.end + least
        rows = append_rows(self.rests, [(start,) for start in starts[:-1]])
        return least, *rows, *unrested, self.calendars.rest_permit(agent)

    def _battery(self, battery: Battery) -> Row:
        return (
            battery.capacity,
            battery.level if battery.HasField("level") else battery.capacity,
            battery.reserve,
            battery.travel_per_hour / HOUR,
            battery.work_per_hour / HOUR,
            battery.charge_per_hour / HOUR,
            *append_rows(self.chargers, [self.resource_number[name] for name in battery.chargers]),
        )

    def _type_paces(self, agent: Agent) -> Iterator[Row]:
        factors = dict(agent.duration_factors)
        spreads = {
            each.type: (each.spread, each.shared_spread, each.learning) for each in agent.duration_spreads
        }
        for kind in sorted(factors.keys() | spreads.keys()):
            yield self.type_number[kind], factors.get(kind, 1.0), *spreads.get(kind, (0.0, 0.0, 0.0))

    def _note_learning(self) -> None:
        """Lists for each type the agents' learning from it, in descending order."""
        offers = defaultdict(list)
        for agent in self._agents:
            for each in agent.duration_spreads:
                if each.learning:
                    offers[each.type].append((each.learning, agent.id))
        self.learning = {kind: sorted(own, reverse=True) for kind, own in offers.items()}

    def _holders(self) -> dict[str, list[Row]]:
        holders: defaultdict[str, list[Row]] = defaultdict(list)
        for number, agent in enumerate(self._agents):
            for skill, calendar in self._qualifications(agent).items():
                holders[skill].append((number, calendar))
        return holders

    def _qualifications(self, agent: Agent) -> dict[str, int]:
        """By skill, the calendar of when the agent has it."""
        periods: defaultdict[str, list[Certificate]] = defaultdict(list)
        for certificate in agent.certificates:
            periods[certificate.skill].append(certificate)
        certified = {skill: self.calendars.of_certificates(own) for skill, own in periods.items()}
        return dict.fromkeys(agent.skills, ALWAYS) | certified

    def _strain_budgets(self, agent: Agent, visits: Sequence[Visit]) -> list[Row]:
        if not agent.HasField("strain_limit"):
            return []
        starts = self.calendars.shift_starts(agent)
        budgets = [strain_units(agent.strain_limit)] * len(starts)
        for visit in visits:
            if shift := bisect_right(starts, visit.start):
                budgets[shift - 1] = max(0, budgets[shift - 1] - visit.strain)
        return list(zip(starts, budgets, strict=True))[max(0, bisect_right(starts, 0) - 1) :]

    @cached_property
    def _changeover_ranges(self) -> list[Span]:
        """Each agent's changeovers by pair of types. Agents named by the same entries share their rows."""
        shared: dict[int, int] = {}
        own: list[list[tuple[int, int]]] = [[] for _ in self._problem.agents]
        for entry in self._problem.changeovers:
            pair = type_pair(self.type_number[entry.from_type], self.type_number[entry.to_type])
            for agent in entry.agents:
                own[self.agent_number[agent]].append((pair, seconds_up(entry.duration)))
            if not entry.agents:
                shared[pair] = seconds_up(entry.duration)
        rows = cache(lambda entries: append_rows(self.changeovers, sorted((shared | dict(entries)).items())))
        return [rows(tuple(entries)) for entries in own]

    def _location_rows(self) -> list[Row]:
        problem, chained = self._problem, has_chains(self._problem)
        kinds = {agent.kind for agent in problem.agents if agent.speed} if chained or problem.routes else ()
        ways, rows = {kind: Ways(problem, kind) for kind in kinds}, []
        for place in problem.locations:
            routes = [
                (route_key(self.location_number[end], kind), way.distance, way.delay, *self._rides(way))
                for kind, own in ways.items()
                for end, way in own.other_than_lines(place.id, chained).items()
            ]
            rows.append((place.x, place.y, *append_rows(self.routes, sorted(routes))))
        return rows

    def _rides(self, way: Way) -> Span:
        return append_rows(
            self.rides, [(*ride[:3], self.resource_number[ride.resource]) for ride in way.rides]
        )
