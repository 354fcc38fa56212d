"""What the modes cost in money, before any crew is chosen."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand


def resource_rates(instance: Instance) -> Table:
    """For each mode, the money for a second of work with its resources."""
    mode, claim = expand(instance.modes["claims_from"], instance.modes["claims_to"])
    claims = instance.claims.take(claim)
    rates = claims["amount"] * instance.resources["cost"][claims["resource"]]
    return np.bincount(mode, rates, len(instance.modes)).astype(float)


def money_range(instance: Instance, graph: PrecedenceGraph) -> tuple[Table, Table]:
    """For each task, the least that it adds to the cost in money, and about the most."""
    tasks, modes, seats, agents = instance.tasks, instance.modes, instance.seats, instance.agents
    if not instance.weights.money:
        return np.zeros(len(tasks)), np.zeros(len(tasks))
    width = len(instance.members) + 1
    pools, pool_of = np.unique(
        seats["members_from"].astype(np.int64) * width + seats["members_to"], return_inverse=True
    )
    pool, member = expand(*np.divmod(pools, width))
    agent, (mode, seat) = instance.members["key"][member], expand(modes["seats_from"], modes["seats_to"])
    dearest = np.zeros(len(pools))
    np.maximum.at(dearest, pool, (agents["cost"] + agents["premium"])[agent])
    cheapest = dearest.copy()
    np.minimum.at(cheapest, pool, agents["cost"][agent])
    work, shared = np.where(graph.least_work < NEVER, graph.least_work, 0), resource_rates(instance)
    least, most = (
        combine.reduceat(
            modes["cost"] + work * (shared + np.bincount(mode, rates[pool_of[seat]], len(modes))),
            tasks["modes_from"],
        )
        * (instance.weights.money * ~tasks["started"])
        for combine, rates in ((np.minimum, cheapest), (np.maximum, dearest))
    )
    return least, most
