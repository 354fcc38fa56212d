"""Makes a plan by inserting jobs in the order of a priority rule, or by following another plan."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Plan, Table, empty_plan
from cotakt_scheduler.solving.kernels import borrow, entry
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.ranges import expand, group_by, median
from cotakt_scheduler.solving.search.timetable.choosing import BEST, SAME_MODE
from cotakt_scheduler.solving.search.timetable.clearing import clear
from cotakt_scheduler.solving.search.timetable.generation import ActivityList, generate_anew, new_list
from cotakt_scheduler.solving.search.timetable.records import BestPlan, keep_if_best, new_best
from cotakt_scheduler.solving.search.timetable.selection import balance_modes, select_jobs
from cotakt_scheduler.solving.search.timetable.state import Record, Timetable

BALANCING_TRIES = 100  # For each task.
TRADE_OFF_WEIGHTS = 2  # The last of a rule's, which count only in a model that has trade-offs.


class InsertionRule(NamedTuple):
    """The weights of a group's priority, against a second of its job's release, and of a crew's score."""

    urgency: float = 5.0  # Of the last time at which the job is on time.
    importance: float = 0.5  # Of the logarithm of what is at stake, in typical jobs' lengths.
    length: float = 6.0  # Of the job's work, where short jobs should go first.
    spread: float = 0.3  # Of how far along its job the group is. At 0, whole jobs go one by one.
    work_weight: float = 0.5
    setup_weight: float = 3.0
    idle_weight: float = 0.1
    burden_weight: float = 1.0
    thrift: float = 1.0
    patience: float = 0.5

    def apply(self, settings: Record) -> None:
        for weight in "work_weight", "setup_weight", "idle_weight", "burden_weight", "thrift", "patience":
            settings[weight] = getattr(self, weight)


class Builder:
    """Makes plans on one timetable, and so on one thread at a time."""

    def __init__(self, table: Timetable, horizon: int) -> None:
        self.table, self._listed, self._best = table, new_list(table), new_best(table.instance)
        instance, groups, nodes = table.instance, table.model.groups, table.graph.nodes
        self._firsts, self._bundle = groups.tasks[groups.rows["tasks_from"]], groups.rows["bundle"]
        own, facts = nodes.take(groups.tasks), table.model.facts.take(groups.tasks)
        order, bounds = group_by(self._bundle[facts["group"]], len(groups.bundle_bounds) - 1)

        def by_bundle(combine: np.ufunc, values: Table) -> Table:
            combined: Table = combine.reduceat(values[order], bounds[:-1])[self._bundle]
            return combined

        self._release, self._work = (
            by_bundle(np.minimum, own["earliest_start"]),
            by_bundle(np.add, own["least_work"]),
        )
        self._stake = np.log(by_bundle(np.maximum, own["stake"]) + 1e-3) * median(np.append(self._work, 0))
        latest = np.minimum(own["due_start"], np.minimum(own["last_start"], facts["latest_start"]))
        if instance.weights.makespan:
            latest = np.minimum(latest, 1.2 * horizon - own["tail"] - own["least_work"])
        is_free = latest > NEVER / 2
        latest[is_free] = latest[~is_free].max(initial=horizon) - (own["tail"] + own["least_work"])[is_free]
        self._latest = by_bundle(np.minimum, latest)
        self._along = np.minimum.reduceat(latest, groups.rows["tasks_from"]) - self._latest
        is_fixed = facts["latest_start"] < NEVER
        self._tier = 1 - np.maximum.reduceat(is_fixed, groups.rows["tasks_from"]).astype(int)
        holds = table.model.holds
        under_way = holds.compress(holds["under_way"] & (holds["closer"] != NONE))
        self._tier[table.model.facts["group"][under_way["closer"]]] = -1
        self._favours_short = bool(instance.weights.flow_time or table.model.facts["late_rate"].any())

    def by_rule(self, rule: InsertionRule, selective: bool = False) -> tuple[Plan, Rank]:
        """If `selective`, optional jobs come last and are skipped where they cost more than that."""
        rule.apply(self.table.settings)
        tier = self._tier
        priority = self._release + rule.urgency * self._latest - rule.importance * self._stake
        priority += (
            rule.length * self._work * self._favours_short + (1 + rule.urgency) * rule.spread * self._along
        )
        if selective:
            worth = self.table.model.skip_costs[self._bundle] / (self._work + 1)
            priority, tier = np.where(np.isinf(worth), priority, -worth), np.where(np.isinf(worth), tier, 2)
        order = np.lexsort((self._along, self._bundle, priority, tier))
        return self._build(self._lightest_modes(), order, BEST, selective)

    def by_jobs(self, priority: Table, spread: float) -> tuple[Plan, Rank]:
        """With a priority for each bundle, in seconds."""
        order = np.lexsort((self._along, priority[self._bundle] + spread * self._along, self._tier))
        return self._build(self._lightest_modes(), order, BEST, False)

    def along(self, guide: Plan, manner: int, selective: bool = False) -> tuple[Plan, Rank]:
        """Places the groups in the order of their starts in a plan. Those that are not in it come last."""
        is_new = guide.mode[self._firsts] == NONE
        self.table.settings.idle_weight = (
            0  # Where the guide names no agent, any who is free in time will do.
        )
        if len(self.table.balances):
            guide = guide._replace(mode=np.where(guide.mode == NONE, self._lightest_modes().mode, guide.mode))
        start, end = guide.start[self._firsts], guide.end[self._firsts]
        priority = np.where(is_new, self._release + self._latest, start)
        order = np.lexsort(
            (guide.turn[self._firsts], end > start, priority, np.where(self._tier < 0, -1, is_new))
        )
        return self._build(guide, order, np.where(is_new, BEST, manner), selective)

    def by_arrival(self, guide: Plan) -> tuple[Plan, Rank]:
        """Does the guide's jobs in its modes, the weightiest first and then in the order of their release."""
        tasks = self.table.instance.tasks[self._firsts]
        order = np.lexsort(
            (
                self._firsts,
                np.where(tasks["arrival"] < NEVER, tasks["arrival"], 0),
                -tasks["weight"],
                self._tier,
            )
        )
        return self._build(guide, order, SAME_MODE, False)

    def _build(self, guide: Plan, order: Table, manners: Table | int, selective: bool) -> tuple[Plan, Rank]:
        self.table.guide.assign(guide)
        self._listed.queue[: len(order)], self._listed.groups["manner"] = order, manners
        self._best.forget()
        build_plan(self.table, self._listed, self._best, selective)
        return self._best.plan.copy(), self._best.rank

    def _lightest_modes(self) -> Plan:
        """A guide with no crews. Where modes use materials, it has the modes that are to be afforded."""
        instance, needs = self.table.instance, self.table.model.supplies.modes
        guide, tasks = empty_plan(instance), instance.tasks
        if len(instance.flows):
            owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
            load = self.table.graph.least_work * (0.1 + needs["burden"])
            guide.mode[:] = (
                np.lexsort((load, needs["impossible"], owner))[tasks["modes_from"]] - tasks["modes_from"]
            )
        return guide


@entry
def build_plan(whole_table: Timetable, whole_list: ActivityList, best: BestPlan, selective: bool) -> None:
    """Places the list's queue. If `selective`, it skips the optional jobs that do not pay."""
    table, listed = borrow(whole_table), borrow(whole_list)
    if selective:
        select_jobs(table, listed, len(listed.groups))
    if len(table.balances):
        clear(table)
        balance_modes(table, BALANCING_TRIES * len(table.bookings))
    generate_anew(table, listed, len(listed.groups))
    keep_if_best(table, borrow(best))
