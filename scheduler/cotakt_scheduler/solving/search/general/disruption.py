"""Finds the part of a previous plan that changes have disrupted, so that a short search can stay there."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.general.state import Solution
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand

# A task counts for no more than this many typical tasks' lengths, even if it is put off by a night.
WORST_DELAY = 3
GAIN_SHARE = 0.3  # What an earlier start counts for, against a later one.
# Those lanes are disrupted that have at least this share of the worst lane's disturbance.
NOTICEABLE = 0.25


def disrupted_nodes(instance: Instance, graph: PrecedenceGraph, followed: Solution) -> Table:
    """The nodes whose jobs could use a disturbed agent or resource, in a pass along the previous plan."""
    tasks, states = instance.tasks, followed.states[: len(instance.tasks)]
    worst = WORST_DELAY * graph.typical_work
    delay = states["start"] - tasks["previous_start"]
    disturbance = np.minimum(np.maximum(delay, -GAIN_SHARE * delay), worst)
    disturbance[(tasks["previous_start"] >= NEVER) | states["lost"] | (states["excess"] > 0)] = worst
    disturbance[tasks["started"]] = 0

    visitor, visit = expand(states["visits_from"], states["visits_to"])
    lanes = len(instance.agents) + len(instance.resources)
    by_lane = np.bincount(followed.visits["lane"][visit], disturbance[visitor], lanes)
    disturbed = by_lane > NOTICEABLE * by_lane.max(initial=0)

    disrupted = np.zeros(len(graph.nodes), bool)
    disrupted[_could_use(instance, disturbed)] = True
    disrupted[: len(tasks)] |= disturbance >= worst
    jobs = np.zeros(tasks["job"].max() + 1, bool)
    jobs[tasks["job"][disrupted[: len(tasks)]]] = True
    disrupted[: len(tasks)] = jobs[tasks["job"]]
    if len(disrupted) > len(tasks):
        disrupted[len(tasks) :] = jobs
    return disrupted


def _could_use(instance: Instance, lanes: Table) -> Table:
    """The tasks with a mode that one of these lanes can serve, some more than once."""
    tasks, modes, seats = instance.tasks, instance.modes, instance.seats
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    seat_mode, seat = expand(modes["seats_from"], modes["seats_to"])
    claim_mode, claim = expand(modes["claims_from"], modes["claims_to"])
    so_far = np.append(0, np.cumsum(lanes[instance.members["key"]]))
    seated = so_far[seats["members_to"][seat]] > so_far[seats["members_from"][seat]]
    claimed = lanes[len(instance.agents) + instance.claims["resource"][claim]]
    users: Table = owner[np.concatenate([seat_mode[seated], claim_mode[claimed]])]
    return users
