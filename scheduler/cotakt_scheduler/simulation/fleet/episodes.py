"""Plays shifts: the central planner while the link is up, and a fallback policy during each outage."""

from collections.abc import Callable, Iterator

from cotakt_models.fleet.percepts import FleetPolicy
from cotakt_scheduler.simulation.fleet.baselines.central import Central
from cotakt_sim.fleet.world import FleetWorld, ShiftResult

PolicyFactory = Callable[[FleetWorld], FleetPolicy]


def play(world: FleetWorld, fallback: PolicyFactory) -> ShiftResult:
    """Run `world` to its end. `fallback` makes the policy for each outage."""
    for _ in ticks(world, fallback):
        pass
    return world.outcome()


def ticks(world: FleetWorld, fallback: PolicyFactory) -> Iterator[bool]:
    """Yields after each tick whether the link was down. As on a robot, the fallback starts afresh."""
    policy, was_down = None, False
    while not world.is_over:
        is_down = any(start <= world.time < end for start, end in world.scenario.outages)
        if policy is None or is_down != was_down:
            policy, was_down = fallback(world) if is_down else Central(world), is_down
        world.step(policy.act(world.perceive()))
        yield is_down
