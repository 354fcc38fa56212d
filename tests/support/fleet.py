"""Floors small enough to work out on paper."""

import numpy as np

from cotakt_models.fleet.percepts import KINDS, without_message
from cotakt_sim.fleet.scenarios import Scenario, Shift
from cotakt_sim.fleet.world import FleetWorld


def line(places, agents, jobs, **scenario):
    """Places along a line. Agents are (kind, post), and jobs (tick of appearing, place, crew, ticks)."""
    kinds, posts = np.array([(KINDS.index(kind), post) for kind, post in agents]).T
    appears, place, duration = (np.array([job[column] for job in jobs], int) for column in (0, 1, 3))
    needs = np.array([[job[2].count(kind) for kind in KINDS] for job in jobs], int).reshape(-1, len(KINDS))
    coordinates = np.array([(x, 0) for x in places], np.float32)
    return FleetWorld(
        [Scenario(**{"seconds": 2, **scenario})],
        [Shift(0, coordinates, kinds, posts, appears, place, needs, duration)],
    )


def drive(world, targets, ticks):
    for _ in range(ticks):
        world.step(without_message(np.array(targets)))
