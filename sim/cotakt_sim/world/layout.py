"""A site's agents, resources, materials and distances, as the floor uses them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

from cotakt.v1 import Agent, Hold, Mode, Problem, Resource, Role, Task
from cotakt_models.defaults import amount_of, capacity_of, most_parts_of, quantity_of, seats_of
from cotakt_models.instance.calendars import Calendars
from cotakt_models.instance.clock import Clock
from cotakt_models.instance.horizon import YEAR
from cotakt_models.materials import has_given, units_given, units_taken
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.durations import seconds_up, standard_time
from cotakt_models.timing.shifts import MOST_YEARS, REST, breaks_due
from cotakt_sim.world.rest import Rest
from cotakt_sim.world.things import (
    NEVER,
    Calendar,
    FloorHold,
    FloorMode,
    FloorTask,
    Pattern,
    Seat,
    Stock,
    Supply,
    Windows,
    Worker,
)


class SiteLayout:
    def __init__(self, site: Problem, years: int = 1) -> None:
        """The site is valid, and has no tasks."""
        clock = Clock(site.start_time)
        self.site, self.start, self._calendars = site, clock.origin, Calendars(site, clock, years)
        self._windows, self._shifts = cache(self._windows_of), cache(self._shifts_of)
        self._seats = cache(self._seat_of)
        self.timing = SiteTiming(site, self.start + (years - 1) * YEAR + YEAR // 2)
        self.has_rides = any(lift.resource for lift in site.lifts)
        self.workers = {agent.id: self._worker(agent, number) for number, agent in enumerate(site.agents)}
        self.stocks = {each.id: self._stock(each) for each in site.resources}
        # Whether anything but links, hours, capacities, holds and materials decides when work is done.
        self.has_rules = any(w.offered or w.rest or w.has_preparations for w in self.workers.values())
        self.has_rules |= any(stock.opening or stock.is_batch for stock in self.stocks.values())
        self.supplies: dict[str, Supply] = {}
        for material in site.materials:
            supply = self.supplies[material.id] = Supply(material.id, units_given(material.stock), 0)
            for delivery in material.deliveries:
                if seconds_up(delivery.time) > self.start:
                    supply.coming += units_given(delivery.amount)
                else:
                    supply.opening += units_given(delivery.amount)
        self.way_to = lru_cache(maxsize=1 << 18)(self._setup_times)
        self.travel = cache(self._travel_between)
        self.has_factors = any(agent.duration_factors for agent in site.agents)

    def returns(self, away: int) -> list[int]:
        """The sorted times when an agent, resource or certificate is back after `away` seconds or more."""
        lists = [worker.hours for worker in self.workers.values()] + [s.hours for s in self.stocks.values()]
        lists += [periods for worker in self.workers.values() for periods in worker.certificates.values()]
        lists += [stock.opening.hours for stock in self.stocks.values() if stock.opening]
        lists += [worker.offered.hours for worker in self.workers.values() if worker.offered]
        return sorted(
            opens
            for windows in {id(each): each for each in lists}.values()
            for (_, closed), (opens, _) in pairwise([(0, self.start), *windows])
            if opens - closed >= away and opens - self.start < MOST_YEARS * YEAR
        )

    def setters(self, worker: Worker) -> list[Worker]:
        able = self._seats("", worker.agent.setter, frozenset()).candidates
        return [each for each in able if each is not worker]

    def pattern(self, task: Task, holds: Mapping[str, Hold]) -> Pattern:
        """`holds` are those that its seats may name."""
        started = task.HasField("progress")
        modes = tuple(self._mode(n, mode, task, holds) for n, mode in enumerate(task.modes))
        if started:
            is_spent = has_given(task.progress, self.site.start_time)
            modes = tuple(replace(mode, takes=(), gives=() if is_spent else mode.gives) for mode in modes)
        bits = 0
        for mode in modes:
            bits |= 0 if mode.seats and mode.attended else -1
            for seat in mode.seats:
                bits |= seat.bits
        paces = {pace.agent: pace.factor for pace in task.paces}
        is_divisible = any(mode.is_divisible for mode in modes)
        self.has_rules |= is_divisible
        parts = task.interruptible, most_parts_of(task), is_divisible
        return Pattern(
            task, modes, bits, task.pausable, started, paces, frozenset(task.pinned_agents), *parts
        )

    def add_hold(
        self, name: str, given: Hold, first: FloorTask, last: FloorTask, seated: Sequence[FloorTask]
    ) -> None:
        """Ties the tasks together with a hold, which the `seated` ones know by the id of `given`."""
        stock = self.stocks[given.resource] if given.resource else None
        candidates = () if stock else self._seat(given).candidates
        parts = list(dict.fromkeys([first, *seated, last]))
        until_start = given.until == Hold.START
        hold = FloorHold(name, given, first, last, until_start, amount_of(given), stock, candidates, parts)
        first.begins += (hold,)
        last.ends += (hold,)
        for work in seated:
            work.seats = {**work.seats, given.id: hold}
        for holder in [stock] if stock else candidates:
            holder.is_holdable = True

    def _mode(self, number: int, given: Mode, task: Task, holds: Mapping[str, Hold]) -> FloorMode:
        roles = [role for role in given.crew for _ in range(seats_of(role))]
        seats = [self._held_seat(holds[r.hold]) if r.hold else self._seat(r) for r in roles]
        for index, role in enumerate(roles):
            if role.handover or role.name:
                seats[index] = replace(seats[index], handover=role.handover, name=role.name)
        takes = [
            (self.supplies[name], units_taken(amount)) for name, amount in sorted(given.consumes.items())
        ]
        gives = [
            (self.supplies[name], units_given(amount)) for name, amount in sorted(given.produces.items())
        ]
        for supply, _ in gives:
            supply.is_made = True
        standard, started = standard_time(given, quantity_of(task)), task.HasField("progress")
        claims = [(self.stocks[name], held) for name, held in sorted(given.resources.items()) if held]
        can_lapse = any(stock.has_downtime for stock, _ in claims) or any(seat.certified for seat in seats)
        used = [stock for stock, _ in claims if standard and not started]
        may_part = task.interruptible or any(seat.handover for seat in seats)
        return FloorMode(
            number,
            standard,
            tuple(seats),
            tuple(claims) if standard or started else (),
            given.strain,
            can_lapse,
            bool(standard or self.site.locations),
            tuple(takes),
            tuple(gives),
            tuple(stock.opening for stock in used if stock.opening),
            tuple(stock for stock in used if stock.is_batch),
            may_part and bool(standard) and not started and most_parts_of(task) > 1,
            given.energy,
            given.cost,
        )

    def _stock(self, resource: Resource) -> Stock:
        has_hours = resource.shift_pattern or resource.availability
        return Stock(
            capacity_of(resource),
            self._windows(self._calendars.of_resource(resource)),
            bool(resource.downtime),
            self._calendar(self._calendars.hours(resource)) if has_hours else None,
            resource.batch,
            resource.hourly_cost,
            resource.location,
        )

    def _calendar(self, number: int) -> Calendar:
        return Calendar(self._windows(number), self._shifts(number))

    def _rest(self, agent: Agent) -> Rest | None:
        taken = agent.last_break_time.seconds if agent.HasField("last_break_time") else -NEVER
        breaks = breaks_due(self.timing.floating_breaks(agent), -NEVER, taken, self.start)
        if least := seconds_up(agent.min_rest):
            permit = self._windows(self._calendars.rest_permit(agent))
            return Rest(breaks, least, self.timing.shift_starts(agent), permit)
        return Rest(breaks, 0, (), []) if breaks else None

    def _held_seat(self, hold: Hold) -> Seat:
        """A certificate is asked of the hold, and does not cut off the work in it."""
        return replace(self._seat(hold), skill="", certified=False, hold=hold.id)

    def _seat(self, demand: Role | Hold) -> Seat:
        return self._seats(demand.agent, demand.skill, frozenset(demand.barred_agents))

    def _seat_of(self, name: str, skill: str, barred: frozenset[str]) -> Seat:
        everyone = [self.workers[each] for each in ([name] if name else self.workers) if each not in barred]
        able = [each for each in everyone if name or skill in each.agent.skills or skill in each.certificates]
        return Seat(
            skill,
            tuple(able),
            sum(each.bit for each in able),
            any(skill in each.certificates for each in able),
        )

    def _worker(self, agent: Agent, number: int) -> Worker:
        by_skill = defaultdict(list)
        for certificate in agent.certificates:
            by_skill[certificate.skill].append(certificate)
        calendar = self._calendars.of_agent(agent)
        limited = agent.HasField("strain_limit")
        starts = [self.start + each for each in self._calendars.shift_starts(agent)] if limited else []
        battery, has_battery = agent.battery, agent.HasField("battery")
        has_overtime = agent.HasField("overtime")
        return Worker(
            agent.id,
            agent,
            agent.kind != Agent.HUMAN,
            1 << number,
            len(agent.skills) + len(by_skill),
            self._windows(calendar),
            self._shifts(calendar),
            max([end - start for start, end in self._windows(calendar)], default=0),
            {skill: self._windows(self._calendars.of_certificates(held)) for skill, held in by_skill.items()},
            agent.strain_limit if limited else math.inf,
            starts,
            dict(agent.duration_factors),
            agent.location,
            self.start,
            strain_since=max([each for each in starts if each <= self.start], default=0),
            capacity=capacity_of(agent),
            offered=self._calendar(self._calendars.with_overtime(agent)) if has_overtime else None,
            rest=self._rest(agent),
            has_battery=has_battery,
            level=battery.level if battery.HasField("level") else battery.capacity,
            has_preparations=bool(has_battery or agent.setter or (agent.speed and self.has_rides)),
        )

    def _shifts_of(self, calendar: int) -> Windows:
        shifts: list[tuple[int, int]] = []
        for start, end in self._windows(calendar):
            joined = bool(shifts) and start - shifts[-1][1] < REST
            shifts.append((shifts.pop()[0] if joined else start, end))
        return shifts

    def _windows_of(self, calendar: int) -> Windows:
        windows = self._calendars.windows[slice(*self._calendars.ranges[calendar])]
        return [(self.start + start, self.start + end) for start, end in windows]

    def _setup_times(
        self, worker: Worker, origin: str, last_type: str | None, place: str, kind: str
    ) -> tuple[int, int]:
        """The seconds of travel and of changeover."""
        changeover = 0 if last_type is None else self.timing.changeover(worker.agent, last_type, kind)
        return self.travel(worker, origin, place), changeover

    def _travel_between(self, worker: Worker, origin: str, destination: str) -> int:
        return self.timing.travel(worker.agent, origin, destination)
