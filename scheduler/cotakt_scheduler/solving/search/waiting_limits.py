"""How long the links' waiting limits let their second tasks wait."""

import numpy as np

from cotakt_models.instance import ALWAYS, NEVER, Instance, Table
from cotakt_models.instance.fitting import last_within


def last_times(instance: Instance, links: Table, anchors: Table) -> Table:
    """For links whose gaps begin at these times, when each must be over."""
    last: Table = anchors + links["max_gap"]
    for row in np.flatnonzero((links["calendar"] != ALWAYS) & (links["max_gap"] < NEVER)).tolist():
        last[row] = last_within(
            instance, int(links["calendar"][row]), int(anchors[row]), int(links["max_gap"][row])
        )
    return last


def missed_limits(instance: Instance, start: Table, end: Table) -> Table:
    """The links whose waiting limits the tasks miss at these times."""
    links = instance.links.compress(instance.links["max_gap"] < NEVER)
    before, after = links["before"], links["after"]
    last = last_times(instance, links, np.where(links["from_start"], start[before], end[before]))
    missed: Table = links.compress(np.where(links["to_end"], end[after], start[after]) > last)
    return missed
