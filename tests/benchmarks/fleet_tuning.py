"""Tunes the fleet's baselines by coordinate search, and prints the settings that their defaults should have.

The aim is the geometric mean of the completion time over both floors and both team sizes. For the auction,
doubling the bytes must save 1% of the time. The seeds are neither the benchmark's nor training's.
"""

import argparse
import math

import numpy as np

from cotakt_scheduler.simulation.fleet.baselines import auction, nearest
from cotakt_scheduler.simulation.fleet.baselines.central import Central, Effort
from cotakt_scheduler.simulation.fleet.episodes import play
from cotakt_sim.fleet.scenarios import LAYOUTS, Scenario
from cotakt_sim.fleet.world import FleetWorld

FIRST_SEED, RUNS = 500_000, {6: 32, 30: 4}
CHOICES = {
    "repeat": (2, 4, 8, 16, 32),
    "echo": (0, 1, 2, 4),
    "relay": (0, 15, 30, 60),
    "expiry": (6, 12, 24, 48),
    "switch_margin": (0, 1, 2, 4, 8),
    "margin": (0, 1, 2, 4),
    "partner_wait": (0, 5, 10, 20),
    "partner_bonus": (0, 3, 6, 12, 24),
    "length_weight": (0, 0.3, 0.6, 1),
    "age_weight": (0, 0.05, 0.15),
    "horizon": (2, 5, 10, 20, 40),
    "drift": (1, 3, 6),
    "max_wait": (8, 16, 30, 60, 120),
    "avoid_seconds": (8, 16, 30, 60, 120),
    "post_weight": (0, 0.3, 1, 3, 10),
    "distance_offset": (5, 20, 60),
    "max_idle": (0, 60, 120, 240, 480),
    "moves_per_job": (20, 40, 100),
    "travel_weight": (0, 0.15, 0.3, 0.6, 1),
}
BASELINES = {
    "auction": (
        lambda world, *parts: auction.Auction(world.setup, *parts),
        (auction.Tuning(), auction.PATROL),
    ),
    "nearest": (lambda world, *parts: nearest.Nearest(world.setup, *parts), (nearest.PATROL,)),
    "central": (Central, (Effort(),)),
}


def score(make, parts):
    logs = []
    for layout in LAYOUTS:
        for agents, runs in RUNS.items():
            world = FleetWorld.generate(Scenario(layout, agents), range(FIRST_SEED, FIRST_SEED + runs))
            outcome = play(world, lambda world: make(world, *parts))
            logs.append(
                math.log(outcome.completion_seconds.mean()) + math.log2(1 + outcome.bytes.mean()) / 100
            )
    return np.mean(logs)


def tune(make, parts, passes):
    best = score(make, parts)
    for index, name in passes * [(index, name) for index, part in enumerate(parts) for name in part._fields]:
        value = getattr(parts[index], name)
        for way in ([v for v in CHOICES[name] if v > value], [v for v in CHOICES[name][::-1] if v < value]):
            for other in way:
                trial = (*parts[:index], parts[index]._replace(**{name: other}), *parts[index + 1 :])
                if (found := score(make, trial)) >= best:
                    break
                best, parts = found, trial
                print(f"{name} = {other}: {math.exp(best):.2f}", flush=True)
            if getattr(parts[index], name) != value:
                break
    return parts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baselines", nargs="+", choices=BASELINES)
    parser.add_argument("--passes", type=int, default=2)
    options = parser.parse_args()
    for baseline in options.baselines:
        print(baseline, *tune(*BASELINES[baseline], options.passes), flush=True)
