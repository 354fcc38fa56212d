"""Makes a plan again in one pass of serial generation, with chosen groups placed sooner, later or anew."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Plan, Table
from cotakt_models.instance.completion import has_floor_rules
from cotakt_scheduler.solving.kernels.undo_log import new_log
from cotakt_scheduler.solving.resident.prices import ready_for_prices, set_prices
from cotakt_scheduler.solving.resident.shifting.shifter import Shifter
from cotakt_scheduler.solving.resident.situation import Situation
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.found import ROUNDING, Loss, Rank
from cotakt_scheduler.solving.search.misfits import find_misfits
from cotakt_scheduler.solving.search.timetable.choosing import BEST, EXACT, FIXED
from cotakt_scheduler.solving.search.timetable.construction import InsertionRule, build_plan
from cotakt_scheduler.solving.search.timetable.generation import ActivityList, new_list
from cotakt_scheduler.solving.search.timetable.losses import losses_in
from cotakt_scheduler.solving.search.timetable.model import build_model
from cotakt_scheduler.solving.search.timetable.records import BestPlan, new_best
from cotakt_scheduler.solving.search.timetable.state import Timetable, new_timetable
from cotakt_scheduler.solving.search.timetable.weights import set_weights
from cotakt_scheduler.solving.search.waiting_limits import missed_limits

# Keys in seconds, far from all real times: to be placed before or after all that keep their own.
FIRST, LAST = -float(1 << 30), float(1 << 30)
LOG_PASSES = 4  # An ejection chain takes out and places again, so it needs a longer log than a pass.
MOVE_SHARE = 0.03  # Of the least price of another crew: what any other start counts for, as a new list does.
# Past this share of the tasks, each further change of crew counts so many times that price again.
NARROW_SHARE, FEWEST_NARROW, WIDE_FACTOR = 0.05, 30, 6
LOYALTY = 0.5  # In typical tasks' lengths.


class Attempt(NamedTuple):
    plan: Plan
    rank: Rank
    faulty: Table  # The tasks that are lost, or miss a hard limit.
    broken: int  # How many of those were sound in the guide.
    moved: int  # The tasks of the guide that start at another time.

    def costing_more(self, cost: float) -> "Attempt":
        return self._replace(rank=self.rank._replace(cost=self.rank.cost + cost))

    def beats(self, other: "Attempt") -> bool:
        """A rule that was kept is never traded for one that was not."""
        lost, late, cost = self.rank
        return (self.broken, lost, late, cost + ROUNDING * (1 + abs(cost))) < (other.broken, *other.rank)


def best_of(attempts: Iterable[Attempt]) -> Attempt:
    """The first among equals."""
    best, *others = attempts
    for other in others:
        best = other if other.beats(best) else best
    return best


class Passes:
    """A timetable for one situation. Arrays of keys and manners have a row for each group of tied tasks."""

    def __init__(self, situation: Situation) -> None:
        self.situation, guide = situation, situation.guide
        self.instance = instance = ready_for_prices(situation.instance)
        self.graph = analysed_graph(instance)
        self.model = model = build_model(instance, self.graph)
        self.has_floor_rules = has_floor_rules(instance)
        # Keeps a task at its floor as it was. FIXED would cut it into parts anew.
        self.steady_manner = EXACT if self.has_floor_rules else FIXED
        self.generator = np.random.default_rng(situation.request.seed)
        self._table = new_timetable(instance, self.graph, model, self.generator)
        self._table = self._table._replace(log=new_log(LOG_PASSES * len(self._table.log)))
        self._listed, self._best = new_list(self._table), new_best(instance)
        self.firsts, self.bundles = (
            model.groups.tasks[model.groups.rows["tasks_from"]],
            model.groups.rows["bundle"],
        )
        self.group_of, self.nodes = (
            model.facts["group"][: len(guide.mode)],
            self.graph.nodes[: len(guide.mode)],
        )
        self.is_new = guide.mode[self.firsts] == NONE
        closers = model.holds["closer"][model.holds["under_way"] & (model.holds["closer"] != NONE)]
        self._under_way, self._releases = np.unique(self.group_of[closers]), instance.tasks["release"].copy()
        self._is_sound = situation.sound_in_guide()
        self._ends = np.where(
            guide.mode == NONE, self.nodes["earliest_start"] + self.nodes["least_work"], guide.end
        )
        self._move_price = self._wide_price = 0.0
        self._narrow = max(FEWEST_NARROW, int(NARROW_SHARE * len(guide.mode)))
        self.under_way_count = len(self._under_way)
        InsertionRule().apply(self._table.settings)
        self._table.settings.loyalty = LOYALTY * model.typical_work
        self._set_weights()

    def _set_weights(self) -> None:
        set_weights(self._table, self._ends, int(self._ends[self._ends < NEVER].max(initial=0)))

    def price_changes(self, least: float = 0.0) -> float:
        """From now on, ranks count changes, as in `set_prices`. Returns the cost that sets their scale."""
        situation, request = self.situation, self.situation.request
        cost = request.cost or self.repeat(situation.guide).rank.cost
        if self.instance is not situation.instance:
            set_prices(
                self.instance, situation.previous, cost, request.stability, self.model.typical_work, least
            )
            price = least * request.stability * cost / len(self.group_of)
            self._move_price, self._wide_price = MOVE_SHARE * price, WIDE_FACTOR * price
            self._set_weights()
        return cost

    def floors(self, since: int, plan: Plan | None = None) -> Table:
        """Keeps the guide's tasks from then on from moving up, unless a hard limit needs them earlier."""
        guide = plan or self.situation.guide
        is_kept = (guide.mode != NONE) & (guide.start >= since) & (self.nodes["last_start"] >= guide.start)
        return np.where(is_kept, guide.start, 0)

    def keys(self, plan: Plan) -> Table:
        """Those that repeat the plan. What it lacks comes last, job by job, the most urgent first."""
        keys: Table = plan.start[self.firsts] + np.minimum(plan.turn[self.firsts], 999) / 2000
        keys += 0.5 * (plan.end > plan.start)[self.firsts]
        if (new := np.flatnonzero(plan.mode[self.firsts] == NONE)).size:
            nodes, bundles = (
                self.nodes[self.firsts[new]],
                np.unique(self.bundles[new], return_inverse=True)[1],
            )
            latest, stake = np.full(bundles.max() + 1, np.inf), np.zeros(bundles.max() + 1)
            np.minimum.at(
                latest, bundles, np.minimum(nodes["due_start"], nodes["last_start"]).clip(None, NEVER / 2)
            )
            np.maximum.at(stake, bundles, nodes["stake"])
            order = np.lexsort((nodes["earliest_start"], bundles, -stake[bundles], latest[bundles]))
            keys[new[order]] = LAST + np.arange(len(new))
        return keys

    def place(
        self,
        guide: Plan,
        keys: Table,
        manners: Table | int,
        floors: Table | None = None,
        selective: bool = False,
        loyalty: float = LOYALTY,
    ) -> Attempt:
        """Places the groups in the order of their keys. No task starts before its floor, if there are any."""
        self._table.settings.loyalty = loyalty * self.model.typical_work
        build_plan(*self.prepared(guide, keys, manners, floors), selective)
        return self.attempt()

    def prepared(
        self, guide: Plan, keys: Table, manners: Table | int, floors: Table | None
    ) -> tuple[Timetable, ActivityList, BestPlan]:
        """For a kernel that makes a plan. The groups that are under way come first in the list."""
        listed, ordered = self._listed, keys.copy()
        ordered[self._under_way] += 8 * FIRST
        listed.queue[: len(keys)], listed.groups["manner"] = np.argsort(ordered, kind="stable"), manners
        releases = self.model.facts["release"][: len(self._releases)]
        releases[:] = (
            self._releases
            if floors is None
            else np.where(floors > 0, np.maximum(self._releases, floors), self._releases)
        )
        self._table.guide.assign(guide)
        self._best.forget()
        return self._table, listed, self._best

    def attempt(self) -> Attempt:
        """The plan that the kernel made."""
        plan, rank, faulty = self._best.plan.copy(), self._best.rank, np.zeros(0, np.intp)
        if not rank.valid:
            tasks, is_placed = self.instance.tasks, plan.mode != NONE
            is_late = (plan.end > tasks["deadline"]) | (plan.start > tasks["latest_start"])
            is_late[missed_limits(self.instance, plan.start, plan.end)["after"]] = True
            faulty = np.flatnonzero(
                np.where(is_placed, is_late, ~plan.skipped[tasks["job"]]) & self.situation.waiting
            )
        guide = self.situation.guide
        moved = int(np.count_nonzero((plan.start != guide.start) & (guide.mode != NONE)))
        surcharge = self._move_price * moved
        if self._wide_price and moved > self._narrow:
            changed = np.count_nonzero(self.situation.has_other_crew(plan, guide) & (guide.mode != NONE))
            surcharge += self._wide_price * max(0, int(changed) - self._narrow)
        rank = rank._replace(cost=rank.cost + surcharge)
        return Attempt(plan, rank, faulty, int(self._is_sound[faulty].sum()), moved)

    def repeat(self, plan: Plan, manner: int = EXACT) -> Attempt:
        """Keeps the plan's order and crews, and inserts what it lacks. Unless EXACT, tasks may move up."""
        attempt = self.place(plan, self.keys(plan), self.manners(plan, manner))
        if not self.has_floor_rules or (manner == EXACT and self.keeps_times(attempt, plan)):
            return attempt
        return best_of([attempt, *self.in_turn(plan, 0 if manner == EXACT else NEVER)])

    def keeps_times(self, attempt: Attempt, plan: Plan) -> bool:
        """Whether each waiting task that the plan has a place for ends when it did."""
        return bool((attempt.plan.end == plan.end)[self.situation.waiting & (plan.mode != NONE)].all())

    def in_turn(self, plan: Plan, *horizons: int) -> list[Attempt]:
        """The plan shifted, with each part, set-up and break in its old turn, and with the rest inserted.

        For each horizon, the tasks before it may move up. Where overtime would help, that is tried too.
        """
        plans: list[Plan] = []
        for since in horizons:
            for adds_overtime in False, True:
                shifter = self._shifter(plan, since, adds_overtime=adds_overtime)
                found = shifter.run()
                if found and all(self.situation.differs(found, each).any() for each in plans):
                    plans.append(found)
                if not shifter.wants_overtime:
                    break
        return [self.place(each, self.keys(plan), self.manners(plan)) for each in plans]

    def loosely_shifted(self, plan: Plan) -> Plan:
        """A guide in which all is put off in its turn, but what would have to wait for another shift."""
        return self._shifter(plan, 0, lets_go=True).run() or plan

    def _shifter(self, plan: Plan, since: int, adds_overtime: bool = False, lets_go: bool = False) -> Shifter:
        may_wait = self.model.facts["may_wait"][: len(plan.mode)] & (plan.mode != NONE)
        floors = np.where(may_wait, plan.start.clip(0), self.floors(since, plan))
        return Shifter(self.instance, self.model, plan, floors, since, adds_overtime, lets_go)

    def manners(self, plan: Plan, manner: int = EXACT) -> Table:
        return np.where(plan.mode[self.firsts] == NONE, BEST, manner)

    def groups_of(self, tasks: Table) -> Table:
        """Marks the groups that have any of these tasks, given by number or by marks."""
        groups = np.zeros(len(self.firsts) + 1, bool)
        groups[self.group_of[tasks]] = True
        return groups[:-1]

    def whole_jobs(self, groups: Table) -> Table:
        """Marks all the groups of the bundles that these belong to."""
        bundles = np.zeros(len(self.model.skip_costs), bool)
        bundles[self.bundles[groups]] = True
        marks: Table = bundles[self.bundles]
        return marks

    def tasks_of(self, groups: Table) -> Table:
        marks: Table = np.append(groups, False)[self.group_of]
        return marks

    def losses(self, plan: Plan) -> list[Loss]:
        return list(losses_in(plan, self.instance, self.model, find_misfits(self.instance, self.graph)))
