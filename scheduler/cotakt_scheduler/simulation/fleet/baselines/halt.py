"""A fleet with no fallback: each agent does the job that it was last given, and then stands still."""

from cotakt_models.fleet.percepts import NOWHERE, FleetAction, Percept, without_message
from cotakt_scheduler.simulation.fleet.baselines.central import Central
from cotakt_sim.fleet.world import FleetWorld


class Halt:
    def __init__(self, world: FleetWorld) -> None:
        self._orders, self._busy = Central(world).orders(), world.perceive().busy

    def act(self, percept: Percept) -> FleetAction:
        self._orders[percept.busy > self._busy] = NOWHERE
        self._busy = percept.busy
        return without_message(self._orders)
