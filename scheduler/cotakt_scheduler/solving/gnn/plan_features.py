"""What the plan network is told of each task, job and agent, and of the site as a whole."""

import numpy as np

from cotakt.v1 import Agent
from cotakt_models.instance import Table
from cotakt_scheduler.solving.gnn.plan_times import PlanTimes, Targets, reduced
from cotakt_scheduler.solving.search.timetable.state import Timetable

LARGEST = 100.0  # Of any feature, before its logarithm is taken.
FAR = 8.0  # In units of its own: a gap or a slack that is as good as endless.


def _stacked(features: tuple[Table | float, ...]) -> Table:
    table = np.empty((len(features), np.size(features[0])), np.float32)
    for row, feature in zip(table, features, strict=True):
        row[:] = feature
    return table.clip(-LARGEST, LARGEST, out=table)


def columns(*features: Table | float) -> Table:
    """A row for each node, with each feature on a signed logarithmic scale. The first must be an array."""
    table = _stacked(features)
    return np.ascontiguousarray(np.copysign(np.log(1 + np.abs(table)), table).T)


class PlanFeatures:
    def __init__(self, table: Timetable, targets: Targets, times: PlanTimes) -> None:
        self._table, self._targets, self._times = table, targets, times
        weights, count = table.instance.weights, targets.job_count
        travel = weights.travel * len(table.instance.agents)
        rates = weights.makespan, weights.flow_time * count, float(targets.job_rate.sum()), travel
        whole = sum(rates) or 1.0
        self._unit_rate = (
            whole - travel
        ) / count or 1.0  # What a second's delay to an ordinary job may cost.
        self._present_rate = weights.flow_time + targets.by_job(np.add, targets.rate * times.is_late, 0)
        self._room = times.horizon - times.end - targets.tail  # Until it would lengthen the plan.
        self._slack = np.minimum(targets.due_start, targets.last_start) - times.start
        self._slack = np.where(np.isinf(self._slack), self._room, self._slack).clip(
            -times.horizon, times.horizon
        )
        self._job_slack = targets.by_job(np.minimum, self._slack, np.inf)
        self._alike_before, self._alike_after = self._alike()
        self.site = (
            *(3 * rate / whole for rate in rates),
            3 * float(np.mean(self._present_rate > weights.flow_time)),
            times.horizon / times.job_unit / 2,
            times.job_unit / targets.typical / 4,
            times.task_unit / targets.typical - 1,
            5 * float(times.visit_setup.sum()) / len(times.start) / targets.typical,
            bool(table.totals.faults),
        )

    def _alike(self) -> tuple[Table, Table]:
        """The time back to the last task of the same type, and on to the next, where set-ups count."""
        start, far = self._times.start, FAR * self._times.task_unit
        before, after, types = (
            np.full(len(start), far),
            np.full(len(start), far),
            self._table.instance.tasks["type"],
        )
        if self._table.model.lanes["changes"].any():
            order = np.argsort(types * 2.0 * (1 + np.ptp(start)) + start, kind="stable")
            gaps = np.where(np.diff(types[order]), far, np.diff(start[order]).clip(0, far))
            before[order[1:]], after[order[:-1]] = gaps, gaps
        return before, after

    def tasks(self) -> Table:
        table, targets, times, job = self._table, self._targets, self._times, self._targets.job
        count, typical, unit = len(times.start), targets.typical, times.job_unit
        facts, bookings, groups = table.model.facts[:count], table.bookings, table.model.groups
        has_next = times.task_ahead < count
        ahead, far = times.task_ahead[has_next], FAR * typical
        gap_before = reduced(np.minimum, times.visit_task, times.visit_gap, np.full(count, far))
        gap_after = reduced(np.minimum, ahead, times.visit_gap[has_next], np.full(count, far))
        group_end = np.maximum.reduceat(times.end[groups.tasks], groups.rows["tasks_from"])[facts["group"]]
        group_work = np.add.reduceat(times.work[groups.tasks], groups.rows["tasks_from"])[facts["group"]]
        prices = np.append(table.graph.prices, np.ones(len(table.instance.resources)))
        is_dated, is_limited = np.isfinite(targets.due_start), np.isfinite(targets.last_start)
        return columns(
            times.work / typical,
            (times.work - targets.work) / typical * 4,
            (times.end - times.start - times.work) / typical,
            times.wait / typical,
            times.wait / times.task_unit,
            (times.start - targets.earliest) / unit * 2,
            (times.start - times.job_start[job]) / unit * 2,
            (times.job_end[job] - times.end - targets.tail) / times.task_unit,
            targets.tail / typical,
            self._slack / unit * 2,
            self._slack / typical,
            is_dated,
            np.where(is_limited, (targets.last_start - times.start) / typical, FAR).clip(-FAR, FAR) - FAR,
            self._room / typical,
            self._room / times.horizon * 3,
            times.start / times.horizon * 2,
            targets.rate * times.is_late / self._unit_rate,
            self._present_rate[job] / self._unit_rate * 2,
            targets.job_rate[job] / self._unit_rate * 2,
            self._job_slack[job] / unit * 2,
            targets.job_work[job] / targets.job_work.mean().clip(1) * 2,
            np.bincount(times.visit_task, times.visit_setup, count) / typical * 4,
            np.bincount(ahead, times.visit_setup[has_next], count) / typical * 4,
            gap_before / typical * 2,
            gap_after / typical * 2,
            times.link_slack / typical,
            self._alike_before / times.task_unit,
            self._alike_after / times.task_unit,
            np.bincount(times.visit_task, prices[times.visit_lane], count),
            table.model.supplies.modes["burden"][bookings["mode"]] * times.placed * 2,
            bookings["seats"] * times.placed,
            facts["has_choice"],
            facts["pausable"],
            ~times.placed,
            bookings["late"] > 0,
            (group_end - times.start) / typical,
            group_work / typical,
            (times.start - times.turn) / unit * 2,
            *self.site,
        )

    def task_spans(self) -> Table:
        targets, times, far = self._targets, self._times, FAR * self._times.task_unit
        spans = (
            np.full(len(times.start), times.task_unit),
            times.wait,
            times.start - times.turn,
            times.start - times.job_start[targets.job],
            (times.start - targets.earliest).clip(0) / 2,
            self._slack / 2,
            (targets.tail + times.work) / 2,
            self._alike_before * (self._alike_before < far),
            self._alike_after * (self._alike_after < far),
        )
        return np.ascontiguousarray(_stacked(tuple(each / times.task_unit for each in spans)).T)

    def jobs(self) -> Table:
        table, targets, times = self._table, self._targets, self._times
        unit, work, sizes = times.job_unit, targets.job_work, np.bincount(targets.open_job)
        rate, mean_work = table.instance.weights.flow_time + targets.job_rate, work.mean().clip(1)
        return columns(
            work / unit * 2,
            work / mean_work * 2,
            (times.job_end - times.job_start) / unit * 2,
            (times.job_start - targets.release) / unit * 2,
            targets.by_job(np.add, times.wait, 0) / unit * 2,
            self._job_slack / unit * 2,
            self._job_slack / targets.typical,
            self._present_rate / self._unit_rate * 2,
            rate / self._unit_rate * 2,
            rate / self._unit_rate * mean_work / work.clip(1) * 2,
            times.job_start / times.horizon * 2,
            targets.by_job(np.minimum, self._room, np.inf) / unit * 2,
            targets.by_job(np.add, times.work - targets.work, 0) / work.clip(1) * 5,
            targets.by_job(np.maximum, table.bookings["late"].copy(), 0) > 0,
            targets.by_job(np.add, 1.0 * ~times.placed, 0) / sizes,
            2 / sizes,
            (times.job_start - times.job_turn) / unit * 2,
            *self.site,
        )

    def job_spans(self) -> Table:
        targets, times = self._targets, self._times
        spans = (
            np.full(targets.job_count, times.job_unit),
            targets.job_work,
            times.job_start - targets.release,
            self._job_slack,
            times.job_end - times.job_start,
            times.horizon - times.job_end,
            times.job_start - times.job_turn,
        )
        return np.ascontiguousarray(_stacked(tuple(each / times.job_unit / 2 for each in spans)).T)

    def agents(self, open_share: Table, skills: Table) -> Table:
        table, times, count = self._table, self._times, len(open_share)
        kind, task = table.instance.agents["kind"], times.visit_task

        def total(values: Table) -> Table:
            return np.bincount(times.visit_lane, values, count)[:count]

        usage = total(times.work[task]) / (open_share * times.horizon)
        last = reduced(np.maximum, times.visit_lane, times.end[task], np.zeros(len(table.model.lanes)))
        return columns(
            usage * 3,
            usage / (usage.max(initial=0) or 1) * 2,
            total(times.visit_setup) / (open_share * times.horizon) * 10,
            total(times.wait[task]) / total(np.ones(len(task))).clip(1) / times.task_unit,
            (times.horizon - last[:count]) / times.task_unit,
            table.graph.prices,
            skills,
            kind == Agent.HUMAN,
            kind == Agent.ROBOT,
            *self.site,
        )
