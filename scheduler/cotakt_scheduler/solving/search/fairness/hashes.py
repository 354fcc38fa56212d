"""Finds interchangeable tasks and sets of linked tasks, by 64-bit hashes that numpy can compare."""

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_scheduler.solving.search.ranges import expand

# Fields of a task that do not decide how it can be done.
_WHEN = ("release", "arrival", "deadline", "due", "job", "in_job")


def hashed(*columns: Table) -> Table:
    """One hash for each row."""
    words = np.empty((len(columns), len(columns[0])), np.uint64)
    for row, column in enumerate(columns):
        words[row] = column.view(np.uint64) if column.dtype == np.float64 else column
    words += np.arange(1, len(columns) + 1, dtype=np.uint64)[:, None] * np.uint64(0x9E3779B97F4A7C15)
    # Mixed again, or a sum of such hashes would forget which values share a row.
    return _mixed(_mixed(words).sum(axis=0))


def _mixed(words: Table) -> Table:
    """The finaliser of SplitMix64."""
    for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(multiplier)
    mixed: Table = words ^ (words >> np.uint64(31))
    return mixed


def summed(hashes: Table, firsts: Table, ends: Table) -> Table:
    """An order-independent hash of each range of rows."""
    running = np.zeros(len(hashes) + 1, np.uint64)
    np.cumsum(hashes, out=running[1:])
    sums: Table = running[ends] - running[firsts]
    return sums


def task_hashes(instance: Instance) -> Table:
    """Hashes that are equal for tasks with the same modes, eligible agents and weight."""
    tasks, agents = instance.tasks, instance.agents
    ignored = set(_WHEN)
    if not (len(instance.factors) or len(instance.changeovers) or agents["changeover"].any()):
        ignored.add("type")
    if not agents["speed"].any():
        ignored.add("location")
    fields = [
        name
        for name in tasks.dtype.names or ()
        if name not in ignored and not name.endswith(("_from", "_to")) and not name.startswith("previous_")
    ]
    paces = _rows(instance.factors[: len(instance.paces)]), _rows(instance.paces)
    return hashed(
        *(tasks[name] for name in fields),
        _mode_hashes(instance),
        summed(hashed(*paces), tasks["paces_from"], tasks["paces_to"]),
        summed(hashed(instance.named_agents), tasks["pinned_from"], tasks["pinned_to"]),
        np.where(tasks["started"], np.arange(len(tasks)), 0),
    )


def set_hashes(instance: Instance, tasks: Table, sets: Table, steps: Table) -> Table:
    """For each task, a hash of its set: of the set's tasks, in the order of their steps, and their links.

    Sets that are linked to outside tasks are equal only if those are the same tasks.
    """
    count = len(tasks)
    own = hashed(tasks, steps)
    for table in instance.links, instance.crew_links:
        rule = _rows(table, "before", "after", "source")
        for side, (here, there) in enumerate([("before", "after"), ("after", "before")]):
            task, other = table[here], table[there]
            partner = np.where(sets[task] == sets[other], steps[other], count + other)
            np.add.at(own, task, hashed(rule, partner, np.full(len(table), side)))
    if instance.weights.flow_time:
        jobs = instance.tasks["job"]
        is_inside = np.bincount(jobs, sets != sets[np.unique(jobs, return_index=True)[1][jobs]]) == 0
        first_steps = np.full(count, count)
        np.minimum.at(first_steps, jobs, steps)
        own += hashed(np.where(is_inside[jobs], first_steps[jobs], count + jobs))
    totals = np.zeros(count, np.uint64)
    np.add.at(totals, sets, hashed(own, steps))
    return totals[sets]


def _mode_hashes(instance: Instance) -> Table:
    tasks, modes = instance.tasks, instance.modes
    owner, row = expand(tasks["modes_from"], tasks["modes_to"])
    claims = summed(_rows(instance.claims), modes["claims_from"], modes["claims_to"])
    ways = hashed(_rows(modes, "claims_from", "claims_to"), claims, row - tasks["modes_from"][owner])
    return summed(ways, tasks["modes_from"], tasks["modes_to"])


def _rows(table: Table, *ignored: str) -> Table:
    return hashed(*(table[name] for name in table.dtype.names or () if name not in ignored))
