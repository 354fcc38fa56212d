"""Turns the plan in a timetable into the plan network's graph.

Its nodes are tasks, jobs, holds, agents, pools (those who can fill one seat, or one resource), and queues
(one pool in one stretch of time). Lengths of time are relative to the plan's own, so size does not show.
"""

import numpy as np

from cotakt_models.instance import Table
from cotakt_models.planning.plan_network import Edges, PlanGraph, Relation
from cotakt_scheduler.solving.gnn.plan_features import PlanFeatures, columns
from cotakt_scheduler.solving.gnn.plan_times import PlanTimes, Targets
from cotakt_scheduler.solving.gnn.pools import seat_pools
from cotakt_scheduler.solving.search.ranges import expand
from cotakt_scheduler.solving.search.timetable.state import Timetable

QUEUE_LENGTH = 6  # In typical tasks' lengths.
TIGHT = 0.25  # The gap, in typical tasks' lengths, at which an edge between two tasks has half its weight.


class PlanReader:
    """For one problem. It can read any timetable of it, on any thread."""

    def __init__(self, table: Timetable) -> None:
        self.targets = targets = Targets(table)
        instance, holds = table.instance, table.instance.holds
        pools, self._pool_of, pool, agent = seat_pools(instance)
        self._first_resource = pools
        shares = targets.clock.open_shares().clip(0.05)
        self._open_share = shares[instance.agents["calendar"]]
        resources = instance.resources["capacity"] * shares[instance.resources["calendar"]]
        self._size = np.append(np.bincount(pool, self._open_share[agent], pools), resources).clip(0.05)
        self._skills = np.bincount(agent, None, len(instance.agents))
        jobs, agents, ends = (
            np.arange(targets.job_count),
            np.arange(len(instance.agents)),
            np.append(holds["first"], holds["last"]),
        )
        self._fixed = {
            **_both(("task", "of", "job"), "has", targets.open, targets.open_job),
            **_both(("agent", "in", "pool"), "has", agent, pool),
            **_both(("task", "bounds", "hold"), "spans", ends, np.tile(np.arange(len(holds)), 2)),
            **_both(("job", "of", "site"), "has", jobs, 0 * jobs),
            ("agent", "of", "site"): _mean(agents, 0 * agents),
        }

    def read(self, table: Timetable, positions: Table) -> tuple[PlanGraph, PlanTimes]:
        times, typical = PlanTimes(table, self.targets, positions), self.targets.typical
        features, links, holds = (
            PlanFeatures(table, self.targets, times),
            table.instance.links,
            table.instance.holds,
        )
        is_agent = times.visit_lane < len(table.instance.agents)
        follows = (times.task_ahead < len(times.start)) & (times.task_ahead != times.visit_task)
        pool_inputs, pool_edges = self._pools(table, times)
        edges = {
            **self._fixed,
            **pool_edges,
            **_tight("precedes", "follows", links["before"], links["after"], times.link_gap / typical),
            **_tight(
                "ahead of",
                "behind",
                times.task_ahead[follows],
                times.visit_task[follows],
                times.visit_gap[follows] / typical,
            ),
            **_both(
                ("task", "done by", "agent"), "does", times.visit_task[is_agent], times.visit_lane[is_agent]
            ),
        }
        inputs = {
            "task": features.tasks(),
            "job": features.jobs(),
            "agent": features.agents(self._open_share, self._skills),
            "hold": columns(
                (times.end[holds["last"]] - times.start[holds["first"]]) / typical, holds["resource"] >= 0
            ),
            "site": columns(np.ones(1) * features.site[0], *features.site[1:]),
            **pool_inputs,
        }
        return PlanGraph(inputs, edges, features.task_spans(), features.job_spans()), times

    def _pools(self, table: Timetable, times: PlanTimes) -> tuple[dict[str, Table], dict[Relation, Edges]]:
        """A task is served in the queue of its start, and kept in that of the time when it was ready."""
        instance, placed, size = table.instance, np.flatnonzero(times.placed), self._size
        modes = instance.modes[table.bookings["mode"][placed]]
        seated, seat = expand(modes["seats_from"], modes["seats_to"])
        claiming, claim = expand(modes["claims_from"], modes["claims_to"])
        task = placed[np.append(seated, claiming)]
        pool = np.append(self._pool_of[seat], self._first_resource + instance.claims["resource"][claim])
        load = times.work[task] * np.append(np.ones(len(seat)), instance.claims["amount"][claim]) / size[pool]

        length, start, wait = QUEUE_LENGTH * self.targets.typical, times.start[task], times.wait[task]
        stretch = (np.append(start, start - wait).clip(0) / length).astype(np.int64)
        keys, queue = np.unique(stretch * len(size) + np.tile(pool, 2), return_inverse=True)
        served, kept, owner = queue[: len(task)], queue[len(task) :], keys % max(1, len(size))
        wait = wait / times.task_unit

        def mean(owners: Table, count: int) -> Table:
            means: Table = np.bincount(owners, wait, count) / np.bincount(owners, None, count).clip(1)
            return means

        usage = np.bincount(pool, load, len(size)) / times.horizon
        inputs = {
            "queue": columns(
                np.bincount(served, load, len(keys)) / length * 2,
                np.bincount(kept, load, len(keys)) / length * 2,
                mean(served, len(keys)),
                mean(kept, len(keys)),
                usage[owner] * 3,
                keys // max(1, len(size)) * length / times.horizon,
            ),
            "pool": columns(
                usage * 3,
                usage / (usage.max(initial=0) or 1) * 2,
                mean(pool, len(size)),
                1 / size.clip(1),
                np.arange(len(size)) >= self._first_resource,
            ),
        }
        return inputs, {
            **_both(("task", "served in", "queue"), "serves", task, served),
            **_both(("task", "kept in", "queue"), "keeps", task, kept),
            ("queue", "of", "pool"): _mean(np.arange(len(keys)), owner),
            ("pool", "staffs", "task"): _mean(pool, task),
        }


def _edges(senders: Table, receivers: Table, weights: Table) -> Edges:
    return Edges(senders.astype(np.int64), receivers.astype(np.int64), weights.astype(np.float32))


def _mean(senders: Table, receivers: Table) -> Edges:
    return _edges(senders, receivers, 1 / np.bincount(receivers)[receivers])


def _both(relation: Relation, back: str, senders: Table, receivers: Table) -> dict[Relation, Edges]:
    return {relation: _mean(senders, receivers), (relation[2], back, relation[0]): _mean(receivers, senders)}


def _tight(name: str, back: str, first: Table, second: Table, gaps: Table) -> dict[Relation, Edges]:
    """Edges between tasks count by how nearly the first holds up the second."""
    weights = TIGHT / (TIGHT + gaps)
    return {
        ("task", edge, "task"): _edges(
            senders, receivers, weights / np.bincount(receivers, weights).clip(1)[receivers]
        )
        for edge, senders, receivers in ((name, first, second), (back, second, first))
    }
