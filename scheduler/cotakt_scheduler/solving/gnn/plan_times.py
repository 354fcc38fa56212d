"""When each task and job of a timetable runs, waits and is due, on the working clock."""

import numpy as np

from cotakt_models.instance import NEVER, NONE, Table
from cotakt_scheduler.solving.gnn.working_clock import WorkingClock
from cotakt_scheduler.solving.search.timetable.state import WORK, Timetable


def reduced(combine: np.ufunc, owners: Table, values: Table, initial: Table) -> Table:
    """Combines the values of each owner into its entry of `initial`."""
    combine.at(initial, owners, values)
    return initial


class Targets:
    """What does not depend on the plan. A job here is one of the timetable's bundles."""

    def __init__(self, table: Timetable) -> None:
        """The timetable holds a plan, which tells how far the clock has to go."""
        groups, count = table.model.groups, len(table.bookings)
        facts, nodes = table.model.facts[:count], table.graph.nodes[:count]
        self.clock = clock = WorkingClock(table.instance, 1 + int(1.5 * max(0, table.totals.makespan)))
        self.typical = max(1.0, table.model.typical_work)
        self.open = groups.tasks.astype(np.int64)  # The tasks that have not started,
        self.open_job = groups.rows["bundle"][facts["group"][self.open]].astype(np.int64)  # and their jobs.
        self.job = np.zeros(count, np.int64)
        self.job[self.open], self.job_count = self.open_job, len(groups.bundle_bounds) - 1
        self.work, self.tail = (
            nodes[field].clip(0, 1000 * self.typical).astype(float) for field in ("least_work", "tail")
        )
        release = self.by_job(np.minimum, nodes["earliest_start"].astype(float), np.inf)
        self.release = clock(release)
        self.earliest = self.release[self.job] + nodes["earliest_start"] - release[self.job]
        self.rate, self.due = facts["late_rate"] * (facts["due"] < NEVER), clock(facts["due"])
        self.due_start = self._last_starts(np.where(self.rate > 0, facts["due"], NEVER), nodes["due_start"])
        self.last_start = self._last_starts(
            np.minimum(facts["deadline"], facts["latest_start"]), nodes["last_start"]
        )
        self.job_rate, self.job_work = self.by_job(np.add, self.rate, 0), self.by_job(np.add, self.work, 0)

    def by_job(self, combine: np.ufunc, values: Table, initial: float) -> Table:
        return reduced(combine, self.open_job, values[self.open], np.full(self.job_count, initial, float))

    def _last_starts(self, limits: Table, starts: Table) -> Table:
        """Counts the work after a task back from its job's last limit in working time. Infinite if none."""
        last = self.by_job(np.maximum, np.where(limits < NEVER, limits, -np.inf), -np.inf)[self.job]
        anchor = np.where(limits < NEVER, limits, np.maximum(last, starts))
        return np.where(starts < NEVER / 2, self.clock(anchor) - (anchor - starts), np.inf)


class PlanTimes:
    """A task that is not placed counts as starting when the plan ends."""

    def __init__(self, table: Timetable, targets: Targets, positions: Table) -> None:
        """`positions` has each group's place in the list that the plan was made from."""
        bookings, links, typical = table.bookings, table.instance.links, targets.typical
        self.placed, end = bookings["placed"].copy(), max(1, table.totals.makespan)
        self.start, self.end = (
            targets.clock(np.where(self.placed, bookings[side], end)) for side in ("start", "end")
        )
        self.work = np.where(self.placed, bookings["work"], targets.work)
        self.horizon = max(typical, float(self.end.max()))

        # A task's turn is that place as a time: the first group's is the earliest start, and so on.
        groups = table.model.groups
        turns = np.sort(self.start[groups.tasks[groups.rows["tasks_from"]]])[positions]
        self.turn = turns[table.model.facts["group"][: len(bookings)]]
        self.job_turn = targets.by_job(np.add, self.turn, 0) / np.bincount(targets.open_job)

        anchors = np.where(
            links["from_start"], bookings["start"][links["before"]], bookings["end"][links["before"]]
        )
        allowed = targets.clock(anchors + links["min_gap"])
        self.link_gap = (
            np.where(links["to_end"], self.end[links["after"]], self.start[links["after"]]) - allowed
        ).clip(0)
        wait = (self.start - targets.clock(table.model.facts["release"][: len(bookings)])).clip(0)
        self.wait = reduced(np.minimum, links["after"], self.link_gap, wait)
        self.link_slack = reduced(np.minimum, links["before"], self.link_gap, self.horizon - self.end)

        self.job_start = targets.by_job(np.minimum, self.start, np.inf)
        self.job_end = targets.by_job(np.maximum, self.end, -np.inf)
        self.is_late = self.placed & (self.end > targets.due) & (targets.rate > 0)
        # What a shift of 1 means to a job and to a task.
        self.job_unit = max(typical, float(np.mean(self.job_end - self.job_start)))
        self.task_unit = typical + float(np.mean(self.wait[groups.tasks[groups.rows["tasks_from"]]]))

        visits = table.visits
        linked = np.flatnonzero(
            visits["linked"] & (visits["task"] < len(bookings)) & (visits["task"] != NONE)
        )
        own, ahead = visits[linked], visits["before"][linked]
        self.visit_task, self.visit_lane = own["task"].astype(np.int64), own["lane"].astype(np.int64)
        self.visit_setup = (own["travel"] + own["change"]) * (own["kind"] == WORK)
        self.visit_gap = (
            targets.clock(own["start"]) - targets.clock(visits["end"][ahead].clip(0)) - self.visit_setup
        ).clip(0)
        self.task_ahead = visits["task"][ahead].astype(np.int64)  # Beyond the tasks at a lane's head.
