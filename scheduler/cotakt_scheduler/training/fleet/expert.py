"""Labels the policy's own states with the central planner's orders, as in DAgger.

The planner alone would tell everyone else to keep away from a job whose crew never heard of it. So a seat for
which nobody is heading goes to a substitute, which keeps it until the planner's choice sets out.
"""

import numpy as np

from cotakt_models.fleet.memory import Memory
from cotakt_models.fleet.percepts import KINDS, NEEDS, NOWHERE, Array
from cotakt_scheduler.simulation.fleet.baselines.central import Central
from cotakt_sim.fleet.world import FleetWorld

_GRACE_TICKS = 2  # For a message to reach the agent that the planner chose.


class PlannerExpert:
    def __init__(self, world: FleetWorld) -> None:
        self._world, self._central = world, Central(world)
        self._unfilled_for = np.zeros((*world.state.head.shape, len(KINDS)), np.int64)

    def __call__(self, team: Memory) -> Array:
        world, orders = self._world, self._central.orders()
        shift, kind = team.indices // world.agents, team.kind
        seats = world.view()[..., NEEDS]
        unfilled = seats - headings(world, team)
        self._unfilled_for = np.where(unfilled > 0, self._unfilled_for + 1, 0)
        is_spare, mine = orders == NOWHERE, (shift, team.target, kind)
        is_needed = is_spare & (team.target != NOWHERE) & (seats[mine] > 0) & (unfilled[mine] >= 0)

        arrival = team.arrival()
        arrival[~is_spare | is_needed] = np.inf
        arrival[self._unfilled_for[shift, :, kind] <= _GRACE_TICKS] = np.inf
        soonest = np.full(seats.shape, np.inf)
        np.minimum.at(soonest, (shift[:, None], np.arange(seats.shape[1]), kind[:, None]), arrival)
        arrival[arrival > soonest[shift, :, kind]] = np.inf
        substitute = np.where(arrival.min(axis=1) < np.inf, arrival.argmin(axis=1), orders)
        return np.where(is_needed, team.target, substitute)


def headings(world: FleetWorld, team: Memory) -> Array:
    """[shift, place, kind]: how many agents are bound for a job there."""
    going, counts = team.target != NOWHERE, np.zeros((*world.state.head.shape, len(KINDS)))
    np.add.at(counts, (team.indices[going] // world.agents, team.target[going], team.kind[going]), 1)
    return counts
