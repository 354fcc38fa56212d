"""The order in which tasks arrived, and which tasks are too urgent to be delayed for it."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import component_labels

# A task is urgent once its start uses up more than this share of the time to its latest start.
URGENT_SHARE = 0.5


def job_sets(instance: Instance, links: list[Table]) -> Table:
    """Labels each set of tasks that a job or these links join with the index of its first task."""
    jobs = instance.tasks["job"]
    edges = [(table["before"], table["after"]) for table in links]
    first_of_job: Table = np.unique(jobs, return_index=True)[1][jobs]
    if all((jobs[before] == jobs[after]).all() for before, after in edges):
        return first_of_job
    edges.append((np.arange(len(jobs)), first_of_job))
    _, first, label = np.unique(component_labels(len(jobs), edges), return_index=True, return_inverse=True)
    return first[label]


def arrival_ranks(instance: Instance) -> Table:
    """Each task's rank by release time, and then by the listed order of its job and itself.

    A step with no release time arrived with the first of its job.
    """
    arrival = instance.tasks["arrival"]
    order = job_sets(instance, [instance.links[~instance.links["from_start"]]])
    first = np.full(len(order), np.inf)
    np.minimum.at(first, order, arrival)
    inherited = np.where(first[order] < NEVER, first[order], -instance.lead)
    places: Table = np.argsort(np.lexsort((order, np.where(arrival < NEVER, arrival, inherited))))
    return places


def latest_starts(graph: PrecedenceGraph) -> Table:
    """The last start that keeps each node and all that follows it on time. NEVER if any will do."""
    latest = np.minimum(graph.nodes["due_start"], graph.nodes["last_start"])
    return np.where(latest < NEVER // 2, latest, NEVER)


def becomes_urgent(latest: Table, start: Table, new_start: Table) -> Table:
    """Whether moving each task from `start` to `new_start` delays it so far that it is urgent."""
    urgent: Table = (new_start > start) & (new_start > URGENT_SHARE * latest)
    return urgent
