"""The pools of a problem: each is all the agents who can fill one seat."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_scheduler.solving.search.ranges import expand


class Pools(NamedTuple):
    total: int
    of_seat: Table
    pool: Table  # A row for each pool,
    agent: Table  # and each of its members.


def seat_pools(instance: Instance) -> Pools:
    seats = instance.seats
    ranges = seats["members_to"].astype(np.int64) << 32 | seats["members_from"]
    distinct, of_seat = np.unique(ranges, return_inverse=True)
    pool, member = expand(distinct & 0xFFFFFFFF, distinct >> 32)
    return Pools(len(distinct), of_seat, pool, instance.members["key"][member])
