"""What a second of each agent's time is worth, so that scarce people are kept for what only they can do."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand

ROUNDS = 12
STEEPNESS = 3  # A price is this power of a load.
CHOOSINESS = 3  # Work goes to modes and agents in proportion to this power of their cheapness.
LOWEST_PRICE = 0.02


def set_prices(instance: Instance, graph: PrecedenceGraph) -> None:
    """Spreads work over modes and agents by price, and prices by load, in turn. 1 is an ordinary price."""
    tasks, modes, seats, least_work = instance.tasks, instance.modes, instance.seats, graph.least_work
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    seat_mode, seat = expand(modes["seats_from"], modes["seats_to"])
    firsts, distinct, pool_of = np.unique(seats["members_from"], return_index=True, return_inverse=True)
    member_pool, member = expand(firsts, seats["members_to"][distinct])
    agent, pool = instance.members["key"][member], pool_of[seat]
    work = np.where(tasks["started"][owner] | (least_work >= NEVER), 0.0, least_work)
    surcharge, member_shares = np.where(least_work < NEVER, 1, NEVER), np.zeros(len(member))
    agent = agent.astype(np.intp)  # Or each use as an index would convert it.

    prices, load = graph.prices, np.zeros(len(instance.agents))
    for turn in range(ROUNDS):
        member_share = _shares(own := prices[agent], member_pool, len(firsts))
        pool_price = np.bincount(member_pool, member_share * own, len(firsts))
        mode_cost = work * np.bincount(seat_mode, pool_price[pool], len(modes)) + surcharge
        mode_share = _shares(mode_cost, owner, len(tasks))
        demand = np.bincount(pool, (mode_share * work)[seat_mode], len(firsts))
        step = 2 / (turn + 2)
        load += (np.bincount(agent, member_share * demand[member_pool], len(load)) - load) * step
        graph.mode_shares[:] += (mode_share - graph.mode_shares) * step
        member_shares += (member_share - member_shares) * step
        if not (squares := load @ load):
            break
        prices[:] = np.maximum((load * load.sum() / squares) ** STEEPNESS, LOWEST_PRICE)
    graph.member_shares[member] = member_shares


def _shares(cost: Table, group: Table, count: int) -> Table:
    appeal = cost**-CHOOSINESS
    shares: Table = appeal / np.bincount(group, appeal, count)[group]
    return shares
