"""The order in which work has arrived, and the work that may keep its place out of turn."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import component_labels

# A task is pressing once its start uses up more than this share of the time to its latest start.
PRESSING = 0.5


def orders(instance: Instance, links: list[Table]) -> Table:
    """Numbers the sets of tasks that a job or these links join, each by its first task."""
    jobs = instance.tasks["job"]
    edges = [(table["before"], table["after"]) for table in links]
    first_of_job: Table = np.unique(jobs, return_index=True)[1][jobs]
    if all((jobs[before] == jobs[after]).all() for before, after in edges):
        return first_of_job
    edges.append((np.arange(len(jobs)), first_of_job))
    _, first, label = np.unique(component_labels(len(jobs), edges), return_index=True, return_inverse=True)
    return first[label]


def turns(instance: Instance) -> Table:
    """Each task's place in the queue: by release time, and then as its job and it are listed.

    A step with no release time arrived with the first of its job.
    """
    arrival, order = (
        instance.tasks["arrival"],
        orders(instance, [instance.links[~instance.links["from_start"]]]),
    )
    first = np.full(len(order), np.inf)
    np.minimum.at(first, order, arrival)
    inherited = np.where(first[order] < NEVER, first[order], -instance.lead)
    places: Table = np.argsort(np.lexsort((order, np.where(arrival < NEVER, arrival, inherited))))
    return places


def latest_starts(graph: PrecedenceGraph) -> Table:
    """The last start that keeps each node and all that follows it on time. NEVER if any will do."""
    latest = np.minimum(graph.nodes["due_start"], graph.nodes["last_start"])
    return np.where(latest < NEVER // 2, latest, NEVER)


def hurries(latest: Table, start: Table, new_start: Table) -> Table:
    """Whether each task would be put off so far that it is pressing."""
    hurried: Table = (new_start > start) & (new_start > PRESSING * latest)
    return hurried
