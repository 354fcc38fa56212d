"""For each task: the room for its parts, those that could share its batch, and its links between seats."""

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_models.instance.tables import INDEX, REAL, record
from cotakt_scheduler.solving.search.ranges import distinct, expand, group_by

PEER = record(cost=REAL, other=INDEX, name=INDEX)


def part_room(tasks: Table) -> Table:
    """The most parts that a plan has rows for. 0 for a task that is always done whole."""
    room: Table = (tasks["parts_to"] - tasks["activities_from"]) // (
        tasks["crew_to"] - tasks["crew_from"]
    ).clip(1)
    return room


def peer_rows(instance: Instance, facts: Table) -> Table:
    """Each link between seats, once for each of its tasks. Fills in the ranges."""
    links = instance.seat_links
    if not len(peers := np.zeros(2 * len(links), PEER)):
        return peers
    peers["other"] = np.concatenate([links["after"], links["before"]])
    peers["cost"], peers["name"] = np.tile(links["cost"], 2), np.tile(links["name"], 2)
    rows, bounds = group_by(np.concatenate([links["before"], links["after"]]), len(facts))
    facts["peers_from"], facts["peers_to"] = bounds[:-1], bounds[1:]
    return peers[rows]


def batch_mates(instance: Instance, is_batched: Table, facts: Table) -> Table:
    """The tasks that may be done in batches, by type. Fills in the ranges. `is_batched` is by mode."""
    if not is_batched.any():
        return np.zeros(0, INDEX)
    tasks = instance.tasks
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    batched = distinct(owner[is_batched & ~tasks["started"][owner]])
    batched = batched[np.argsort(tasks["type"][batched], kind="stable")]
    types = tasks["type"][batched]
    facts["mates_from"][batched] = np.searchsorted(types, types)
    facts["mates_to"][batched] = np.searchsorted(types, types, "right")
    return batched.astype(INDEX)
