"""Made-up buildings: the aisles of a factory, and the corridors and lifts of a hospital."""

import math
from collections.abc import Callable
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from cotakt.v1 import Problem


class Building(NamedTuple):
    site: Problem  # With only locations, routes, lifts and the lifts' resources.
    rooms: list[str]  # The locations at which loads are picked up and dropped.


def factory(size: float, random: Random) -> Building:
    """A grid of aisles, some of them blocked. `size` is its area, where 1 suits six robots."""
    site = Problem(routes_only=True)
    stretch, spacing = random.uniform(1, 1.5), random.uniform(16, 26)
    columns, rows = (max(2, round(4.2 * math.sqrt(size) * each)) for each in (stretch, 1 / stretch))
    names = {cell: f"station-{cell[0] + 1}-{cell[1] + 1}" for cell in product(range(columns), range(rows))}
    through = random.randrange(columns)  # An aisle that joins all the rows.
    for (column, row), name in names.items():
        site.locations.add(id=name, x=round(column * spacing, 1), y=round(row * spacing, 1))
        if column:
            site.routes.add(origin=names[column - 1, row], destination=name)
        if row and (column == through or random.random() < 0.6):
            site.routes.add(origin=names[column, row - 1], destination=name)
    return Building(site, list(names.values()))


def hospital(size: float, random: Random) -> Building:
    """Floors of two or three wings around one bank of lifts."""
    site, rooms = Problem(routes_only=True), []
    floors = max(1, round(random.uniform(1.2, 2.8) * math.sqrt(size)))
    wings = [(1, 0), (-1, 0), (0, 1)][: random.choice((2, 3))]
    length, spacing = max(2, round(18 * size / floors / len(wings))), random.uniform(9, 14)
    lobbies = [f"lobby-{floor}" for floor in range(floors)]
    for floor, lobby in enumerate(lobbies):
        site.locations.add(id=lobby, floor=str(floor))
        for wing, (east, north) in zip("abc", wings, strict=False):
            along = [f"room-{floor}{wing}{number + 1}" for number in range(length)]
            for number, name in enumerate(along, 1):
                metres = round(number * spacing, 1)
                site.locations.add(id=name, floor=str(floor), x=east * metres, y=north * metres)
            for one, other in pairwise([lobby, *along]):
                site.routes.add(origin=one, destination=other)
            rooms += along
    if floors > 1:
        site.resources.add(id="lifts", capacity=math.ceil(2 * size))
        lift = site.lifts.add(stops=lobbies, resource="lifts")
        lift.duration.seconds, lift.stop_duration.seconds = random.randint(10, 25), 3
    return Building(site, rooms)


BUILDINGS: dict[str, Callable[[float, Random], Building]] = {"factory": factory, "hospital": hospital}
