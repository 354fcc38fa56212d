"""The site's locations, routes and lifts as a graph that one robot drives on."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import Location, Problem
from cotakt_models.timing.ways import Ways
from cotakt_scheduler.bridge.settings import Settings
from cotakt_scheduler.bridge.states import Position, State


class Place(NamedTuple):
    """The location from which a robot sets out."""

    location: str
    distance: float  # Metres to it.


class Layout(Ways):
    """The same ways that the plan is timed on, with the locations along them."""

    def __init__(self, problem: Problem, kind: int, settings: Settings) -> None:
        super().__init__(problem, kind)
        self.locations: dict[str, Location] = {each.id: each for each in problem.locations}
        self.chargers = {each.id: each for each in problem.resources if each.location}
        self._settings, self._trees = settings, dict[str, dict[str, str]]()

    def path(self, origin: str, destination: str) -> list[str] | None:
        """The locations after `origin`."""
        if origin == destination:
            return []
        if not {origin, destination} <= self.locations.keys():
            return None
        if destination in self._routes[origin] or self._has_line(origin, destination):
            return [destination]
        before, path = self._tree(origin), [destination]
        if destination not in before:
            return None
        while (previous := before[path[-1]]) != origin:
            path.append(previous)
        return path[::-1]

    def travel(self, origin: str, destination: str, speed: float) -> int:
        is_journey = speed and origin != destination and {origin, destination} <= self.locations.keys()
        return way.time(speed) if is_journey and (way := self.between(origin, destination)) else 0

    def place_of(self, state: State) -> Place | None:
        """None for a robot that could not reach any location without leaving the site's routes."""
        last, position = state.last_node_id, state.position
        if not position:
            return Place(last, 0.0) if last in self.locations else None
        if not position.localized:
            return None
        distances = {
            name: math.dist((each.x, each.y), (position.x, position.y))
            for name, each in self.locations.items()
            if self._settings.map_of(each.floor) == position.map_id
        }
        near = [name for name, metres in distances.items() if metres <= self._settings.tolerance_metres]
        if last in near:
            return Place(last, distances[last])
        reached = near or [*(self._route_ends(position, distances) if self._routes_only else distances)]
        # Floors that share a map lie on top of each other.
        floor = self.locations[last].floor if last in distances else None
        reached.sort(key=lambda name: (self.locations[name].floor != floor, distances[name]))
        return Place(reached[0], distances[reached[0]]) if reached else None

    def _route_ends(self, position: Position, on_map: dict[str, float]) -> Iterator[str]:
        """Where the routes lead that the position is on."""
        for origin in on_map:
            for end in self._routes[origin].keys() & on_map.keys():
                one, other = (complex(*self._places[name][1]) for name in (origin, end))
                point = complex(position.x, position.y)
                share = min(1, max(0, ((point - one) / (other - one)).real)) if one != other else 0
                if abs(one + share * (other - one) - point) <= self._settings.tolerance_metres:
                    yield end

    def _tree(self, origin: str) -> dict[str, str]:
        """By location, the one before it on a shortest chain."""
        if origin not in self._trees:
            lengths = {name: way.distance + way.delay for name, way in self._chains_from(origin).items()}
            before, waiting = {origin: origin}, deque([origin])
            while waiting:
                for there, leg in self._legs(here := waiting.popleft()):
                    is_shortest = lengths[here] + leg.distance + leg.delay <= lengths[there] + 1e-6
                    if is_shortest and there not in before:
                        before[there] = here
                        waiting.extend([there] * (there in self._junctions))
            self._trees[origin] = before
        return self._trees[origin]
