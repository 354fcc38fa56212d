"""Lays out the units of a site in a row, and staffs them."""

from itertools import cycle, permutations
from random import Random

from cotakt.v1 import Agent, Problem
from cotakt_sim.generators import rota
from cotakt_sim.generators.blueprints import Blueprint, Staff, Station

UNIT_WIDTH = 45.0
UNITS_TO_A_CENTRAL_STATION = 3


class SiteBuilder:
    def __init__(self, blueprint: Blueprint, units: int, shared: bool, random: Random) -> None:
        self.blueprint, self.units, self._shared, self._random = blueprint, units, shared, random
        self.stations = {station.name: station for station in blueprint.stations}
        self._shift_patterns = cycle(rota.BREAK_STARTS)

    def local(self, name: str, unit: int) -> str:
        """The name of a skill, an agent or a station in one unit."""
        return f"{self.blueprint.unit}{unit + 1}-{name}"

    def resource(self, station: Station, unit: int) -> str:
        return self.local(station.name, self._users(station, unit)[0])

    def place(self, station: Station, unit: int, choice: int = 0) -> str:
        return self.resource(station, unit) + (str(choice % station.places + 1) if station.places > 1 else "")

    def build(self, problem: Problem) -> None:
        problem.time_zone = rota.ZONE
        problem.shift_patterns.extend(map(rota.shift_pattern, rota.BREAK_STARTS))
        for unit in range(self.units):
            for station in self.blueprint.stations:
                self._add_station(problem, station, unit)
            for staff in self.blueprint.staff:
                self._add_agent(problem, staff, unit)

    def add_routes(self, problem: Problem) -> None:
        """In each unit, robots need a lift between two stations, and everyone a detour between two more."""
        random = self._random
        own = [station for station in self.blueprint.stations if not station.central]
        for unit in range(self.units):
            one, two, three = (self.place(station, unit) for station in random.sample(own, 3))
            lift = problem.routes.add(origin=one, destination=two, kind=Agent.ROBOT)
            lift.delay.seconds = random.randint(60, 180)
            problem.routes.add(origin=two, destination=three, distance=random.randint(90, 200), one_way=True)

    def add_changeovers(self, problem: Problem) -> None:
        pairs = list(permutations((step.name for step in self.blueprint.steps), 2))
        for from_type, to_type in self._random.sample(pairs, 8):
            changeover = problem.changeovers.add(from_type=from_type, to_type=to_type)
            changeover.duration.seconds = self._random.randrange(30, 300, 30)

    def _users(self, station: Station, unit: int) -> range:
        """The units that use the same station as this one."""
        size = UNITS_TO_A_CENTRAL_STATION if station.central and self._shared else 1
        first = unit - unit % size
        return range(first, min(first + size, self.units))

    def _add_station(self, problem: Problem, station: Station, unit: int) -> None:
        users = self._users(station, unit)
        if unit != users[0]:
            return
        for choice in range(station.places):
            x, y = (unit + self._random.random()) * UNIT_WIDTH, self._random.random() * UNIT_WIDTH
            problem.locations.add(id=self.place(station, unit, choice), x=round(x, 1), y=round(y, 1))
        if station.capacity:
            problem.resources.add(id=self.resource(station, unit), capacity=station.capacity * len(users))

    def _add_agent(self, problem: Problem, staff: Staff, unit: int) -> None:
        served = range(unit, min(unit + 1 + (staff.roams and self._shared), self.units))
        agent = problem.agents.add(
            id=self.local(staff.name, unit),
            kind=Agent.HUMAN if staff.human else Agent.ROBOT,
            skills=[self.local(skill, place) for place in served for skill in staff.skills],
            location=self.place(self._random.choice(self.blueprint.stations), unit),
            speed=staff.speed,
        )
        if staff.changeover:
            agent.changeover.seconds = staff.changeover
        if staff.human:
            agent.shift_pattern = next(self._shift_patterns)
            ability = self._random.lognormvariate(0, 0.15)
            for step in self.blueprint.steps:
                agent.duration_factors[step.name] = round(ability * self._random.lognormvariate(0, 0.12), 2)
