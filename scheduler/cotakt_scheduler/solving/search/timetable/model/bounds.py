"""Links and holds as bounds of one kind: one task's start or end is no earlier than another's plus a lag."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, TIME, record
from cotakt_scheduler.solving.search.ranges import among, expand, group_by, joined

# With a `hold`, it binds only while the task that it comes from has a seat in that hold.
# The lag counts the time in `calendar`.
_TERMS = {"hold": INDEX, "calendar": INDEX, "from_end": FLAG, "to_end": FLAG, "is_limit": FLAG}
EDGE = record(lag=TIME, tail=INDEX, head=INDEX, **_TERMS)
BOUND = record(lag=TIME, other=INDEX, **_TERMS)


class SeatPairs(NamedTuple):
    """Each task with each hold that it may have a seat in."""

    task: Table
    hold: Table
    always: Table  # It has in every mode.


def seat_pairs(instance: Instance) -> SeatPairs:
    tasks, modes, count = instance.tasks, instance.modes, max(1, len(instance.holds))
    if not len(instance.holds):
        return SeatPairs(np.zeros(0, INDEX), np.zeros(0, INDEX), np.zeros(0, FLAG))
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    mode, seat = expand(modes["seats_from"], modes["seats_to"])
    hold = instance.seats["hold"][seat]
    keys, times = np.unique((owner[mode] * count + hold)[hold != NONE], return_counts=True)
    task, hold = np.divmod(keys, count)
    return SeatPairs(task, hold, times == (tasks["modes_to"] - tasks["modes_from"])[task])


def time_bounds(instance: Instance, pairs: SeatPairs) -> Table:
    links = instance.links
    limits = links.compress((links["max_gap"] < NEVER) & ~instance.tasks["started"][links["before"]])
    forward = _edges(
        links["before"],
        links["after"],
        lag=links["min_gap"],
        calendar=links["calendar"],
        from_end=~links["from_start"],
        to_end=links["to_end"],
    )
    back = _edges(
        limits["after"],
        limits["before"],
        lag=-limits["max_gap"],
        calendar=limits["calendar"],
        from_end=limits["to_end"],
        to_end=~limits["from_start"],
        is_limit=True,
    )
    return joined(forward, back, *([_hold_edges(instance, pairs)] if len(instance.holds) else []))


def _hold_edges(instance: Instance, pairs: SeatPairs) -> Table:
    """Those that no link implies."""
    links, holds, count = instance.links, instance.holds, len(instance.tasks)
    seated = holds.take(pairs.hold)
    implied = joined(
        _edges(holds["first"], holds["last"], to_end=~holds["until_start"]),
        _edges(
            pairs.task,
            seated["last"],
            from_end=True,
            to_end=~seated["until_start"],
            hold=np.where(pairs.always, NONE, pairs.hold),
        ),
    )
    in_turn = links.compress(~links["from_start"] & ~links["to_end"] & (links["min_gap"] >= 0))
    is_needless = (implied["tail"] == implied["head"]) & (implied["to_end"] >= implied["from_end"])
    is_needless |= among(
        implied["tail"].astype(TIME) * count + implied["head"],
        in_turn["before"].astype(TIME) * count + in_turn["after"],
    )
    return implied.compress(~is_needless)


def _edges(tail: Table, head: Table, **fields: Table | bool) -> Table:
    edges = np.zeros(len(tail), EDGE)
    edges["tail"], edges["head"], edges["hold"] = tail, head, NONE
    for name, values in fields.items():
        edges[name] = values
    return edges


def bound_rows(edges: Table, facts: Table) -> Table:
    """The edges by the task that they bound, and then by the one that they come from. Fills in the ranges."""
    bounds = np.zeros((2, len(edges)), BOUND)
    for half, (side, owner, other) in enumerate([("bounds", "head", "tail"), ("effects", "tail", "head")]):
        rows, firsts = group_by(edges[owner], len(facts))
        firsts += half * len(edges)
        facts[f"{side}_from"], facts[f"{side}_to"] = firsts[:-1], firsts[1:]
        bounds[half]["other"] = edges[other][rows]
        for field in "lag", *_TERMS:
            bounds[half][field] = edges[field][rows]
    return bounds.ravel()
