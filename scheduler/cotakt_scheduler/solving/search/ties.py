"""The cost of leaving out tasks that waiting limits tie together, and the tasks that go with them."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_models.ties import Ties
from cotakt_scheduler.solving.search.found import Loss, Obstacle
from cotakt_scheduler.solving.search.ranges import component_labels

UNDER_WAY = 100  # How many times more it matters to keep a task that is tied to started work.


def worth(instance: Instance, importance: Table) -> Table:
    """What the loss of each task counts for. Of tasks that go together, the last carry the worth of all.

    A loss spreads to all that follows it, so the search then gains nothing by placing a part of them.
    """
    if not (instance.links["max_gap"] < NEVER).any():
        return importance
    ties, own = _ties(instance), importance.copy()
    own[list(ties.under_way)] *= UNDER_WAY
    before, after = np.array(ties.binding(), np.intp).reshape(-1, 2).T
    bundle, is_last = component_labels(len(own), [(before, after)]), np.ones(len(own), bool)
    is_last[before] = False
    return np.where(is_last, (np.bincount(bundle, own) / np.bincount(bundle, is_last))[bundle], 0.0)


def under_way(instance: Instance) -> list[int]:
    """The started tasks, and those that waiting limits tie to them."""
    return list(_ties(instance).under_way)


def taken_along(instance: Instance, out: Table) -> list[Loss]:
    """The other tasks that must go, if those that are marked do."""
    links = instance.links[["before", "after"]].tolist()
    return [
        Loss(task, Obstacle.PREDECESSOR if follows else Obstacle.FOLLOWER, other)
        for task, other, follows in _ties(instance).casualties(np.flatnonzero(out).tolist(), links)
    ]


def _ties(instance: Instance) -> Ties[int]:
    tasks, limits = instance.tasks, instance.links[instance.links["max_gap"] < NEVER]
    jobs, in_job = tasks["job"], tasks["in_job"]
    return Ties(
        limits[["before", "after"]].tolist(),
        np.flatnonzero(tasks["started"]).tolist(),
        lambda task: jobs[task] if in_job[task] else None,
    )
