"""Plays shifts: the central planner while the link is up, and a fallback policy during each outage."""

from collections.abc import Callable

from cotakt_models.fleet.percepts import Policy
from cotakt_scheduler.fleet.baselines.central import Central
from cotakt_sim.fleet.world import Outcome, World

Fallback = Callable[[World], Policy]


def play(world: World, fallback: Fallback) -> Outcome:
    """As on a robot, the fallback starts afresh with each outage."""
    policy, was_down = None, False
    while not world.is_over:
        is_down = any(start <= world.time < end for start, end in world.scenario.outages)
        if policy is None or is_down != was_down:
            policy, was_down = fallback(world) if is_down else Central(world), is_down
        world.step(policy.act(world.perceive()))
    return world.outcome()
