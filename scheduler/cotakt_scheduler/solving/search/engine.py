"""The engine's entry point: makes first plans, and searches with the operators that suit the problem."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from cotakt_models.instance import NONE, Instance, Plan
from cotakt_models.instance.completion import has_floor_rules
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.search.bounds import least_makespan, lower_bound
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import NO_PLAN, Found, Report
from cotakt_scheduler.solving.search.general.planner import OrderPlanner
from cotakt_scheduler.solving.search.portfolio import Candidate, Maker, Portfolio
from cotakt_scheduler.solving.search.relaxation import OnCopy, relaxed, relaxed_plan
from cotakt_scheduler.solving.search.remainder import Remainder, has_job_rules, has_tied_tasks, required_part
from cotakt_scheduler.solving.search.sequence import SequenceSearch, as_line
from cotakt_scheduler.solving.search.shop.memetic import MemeticSearch
from cotakt_scheduler.solving.search.shop.structure import as_shop
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.timetable.planner import TimetablePlanner

# For each task, the least budget at which a plan by insertion is worth making beside the rule's,
INSERTION_MOVES, INSERTION_SECONDS = 50, 2e-5
# at which one is tried where no tasks are tied,
PROBE_MOVES, PROBE_SECONDS = 200, 8e-5
# and at which several operators are worth trying.
RACE_MOVES, RACE_SECONDS = 2000, 2e-4
TIMETABLE_RACE_MOVES = 500  # Where only a timetable knows the rules.
# The annealing on orders is seldom beaten in less time than the second, unless tasks are tied.
SHORTEST_RACE, SHORTEST_RACE_UNTIED = 0.15, 1.5
MOST_LEFT_TO_ORDERS = 40  # Tasks. With so few, that annealing wins in the end but may lose a race.
# The plan network is for problems of this many tasks, with too small a budget to forget their first plan.
FEWEST_REVISED, FORGETTING_MOVES, FORGETTING_SECONDS = 150, 5000, 8e-3
GREEDY_ROUNDS = 8  # Of the solver `gnn`.
CLEAR_LEAD = 0.05  # Of the cost.
MOST_RELAXED = 0.2  # Holds for each task. With more, a problem without them is another problem.


class Engine:
    """Plans one `instance` on `threads`. During a search, `report` gets the best plan so far."""

    def __init__(self, instance: Instance, threads: Threads, seed: int, report: Report) -> None:
        self._remainder = remainder = Remainder(instance)
        self._instance, self._graph, self.misfits = remainder.instance, remainder.graph, remainder.misfits
        self._threads, self._seed = threads, seed
        required = required_part(self._instance, self._graph)
        self._makespan = least_makespan(*required)
        self.lower_bound = lower_bound(*required, self._makespan)
        # Bound methods would tie the planners into a cycle, which keeps the arrays until it is collected.
        self._leader = leader = _Leader(remainder, report)
        self._by_order, self._has_tied_tasks = None, has_tied_tasks(self._instance)
        if not has_job_rules(instance):
            self._by_order = OrderPlanner(
                self._instance, self._graph, self._makespan, threads, seed, leader.report
            )

    @property
    def best(self) -> Found:
        return self._remainder.of_whole(self._leader.found)

    def dispatch(self) -> Found:
        """One pass of the rule. Previous assignments get a pass of their own, and the better plan is kept."""
        return self._kept((self._by_order or self._timetable).dispatch())

    def insert_jobs(self, budget: Budget, weights: Callable[[], Weights | None] = lambda: None) -> Found:
        """After `dispatch`, makes plans by inserting whole jobs, where one task at a time does badly.

        `weights` is called only if the plan network is of use.
        """
        tasks = len(self._instance.tasks)
        if (
            self._is_solved
            or self._fast_candidates
            or not budget.allows(tasks * INSERTION_MOVES, tasks * INSERTION_SECONDS)
        ):
            return self.best
        is_fresh = np.mean(self._instance.tasks["previous_mode"] == NONE) > 0.5
        is_wanted = (is_fresh and self._has_tied_tasks) or (
            _has_jobs(self._instance) and self._may_race(budget)
        )
        may_lead = (
            is_fresh
            and _has_many_jobs(self._instance)
            and budget.allows(tasks * PROBE_MOVES, tasks * PROBE_SECONDS)
        )
        if not (is_wanted or may_lead):
            return self.best
        # A plan that breaks rules needs the time for a repair, and gets no network.
        inserted = (self._timetable.dispatch() if self._by_order else self._timetable.best).rank
        leads = inserted.valid and inserted <= self._leader.found.rank
        if is_wanted or leads:
            is_short = not budget.allows(tasks * FORGETTING_MOVES, tasks * FORGETTING_SECONDS)
            is_guided = leads and is_fresh and is_short and tasks >= FEWEST_REVISED
            self._keep_inserted(self._timetable.tune(budget, weights() if is_guided else None))
        return self.best

    def _keep_inserted(self, found: Found) -> None:
        if found.rank.valid or self._by_order is None:
            self._leader.keep(found)

    def triage(self, budget: Budget, weights: Weights | None = None) -> Found:
        """If tasks are left out, makes more passes, by rule or network, that favour important ones."""
        if self._by_order and self._leader.found.rank.lost:
            self._leader.keep(self._by_order.triage(budget, weights))
        return self.best

    def in_turn(self, found: Found) -> Found:
        """Rearranges a solve's final plan to first come, first served, where that costs nothing."""
        if self._by_order is None:
            return self._timetable.in_turn(found)
        if found is not self.best:
            return self._by_order.in_turn(found)
        return self._remainder.of_whole(self._by_order.in_turn(self._leader.found))

    def follow(self, guide: Plan) -> None:
        """One pass that repeats a plan's choices where they work."""
        self._leader.keep((self._by_order or self._timetable).follow(guide))

    def rollout(self, weights: Weights, rounds: int = GREEDY_ROUNDS) -> Found:
        """Plans by the networks alone: a rollout of the dispatch network, or rounds of the plan network."""
        if self._by_order:
            self._leader.keep(self._by_order.rollout(weights))
        if weights.plan and is_planned_by_jobs(self._instance):
            self._timetable.dispatch()
            self._keep_inserted(self._timetable.revise(weights, rounds))
        return self.best

    def gains_by_network(self, budget: Budget) -> bool:
        """Whether the budget allows a rollout, and is short enough for the first plan to matter."""
        if self._by_order is None or self._by_order.best is not self._leader.found:
            return False
        return not self._is_solved and self._by_order.gains_by_network(budget)

    def rollout_beside_rule(self, weights: Weights, budget: Budget) -> Found:
        assert self._by_order
        return self._kept(self._by_order.rollout_beside_rule(weights, budget))

    def search_disrupted(self, budget: Budget) -> None:
        """After `dispatch`, searches only the part of the previous plan that changes have disrupted."""
        if self._by_order:
            self._leader.keep(self._by_order.search_disrupted(budget))

    def repair(self, budget: Budget) -> None:
        """Looks for a valid plan, after `dispatch`, and returns as soon as there is one."""
        if not self._leader.found.rank.valid:
            self._leader.keep((self._by_order or self._timetable).repair(budget))

    def search(self, budget: Budget, is_last: bool = True) -> None:
        """Improves on the best plan so far, valid or not, after `dispatch`. It can be called again."""
        if not (self._is_solved or budget.spent):
            self._portfolio.run(budget, is_last and self._may_race(budget))

    def _may_race(self, budget: Budget) -> bool:
        tasks, shortest = (
            len(self._instance.tasks),
            SHORTEST_RACE if self._has_tied_tasks else SHORTEST_RACE_UNTIED,
        )
        moves = RACE_MOVES if self._by_order else TIMETABLE_RACE_MOVES
        return budget.allows(tasks * moves, max(shortest, tasks * RACE_SECONDS))

    def _kept(self, found: Found) -> Found:
        self._leader.keep(found)
        return self.best

    @property
    def _is_solved(self) -> bool:
        """Whether the tasks that can be placed have a plan that none can beat."""
        rank = self._leader.found.rank
        return rank.valid and rank.cost <= self.lower_bound

    @cached_property
    def _timetable(self) -> TimetablePlanner:
        return TimetablePlanner(
            self._remainder, self._makespan, self._threads, self._seed, self._leader.report
        )

    @cached_property
    def _portfolio(self) -> Portfolio:
        """Where the problem is wholly of a fast operator's kind, no other can keep up with it."""
        candidates = self._fast_candidates.copy()
        if not (candidates and self._leader.found.rank.valid):
            on_timetable = self._timetable.candidates(makes_best_efforts=self._by_order is None)
            on_orders = [Candidate("order", self._by_order.reporting_to)] if self._by_order else []
            if on_orders and len(self._instance.tasks) <= MOST_LEFT_TO_ORDERS:
                return Portfolio(candidates + on_orders, (), self._leader)
            candidates += on_timetable + on_orders if self._insertion_leads else on_orders + on_timetable
        outsiders = (
            () if self._fast_candidates else _relaxed_candidates(self._instance, self._timetable, self._seed)
        )
        return Portfolio(candidates, outsiders, self._leader)

    @property
    def _insertion_leads(self) -> bool:
        """A near tie goes to the annealing on orders, whose moves are far cheaper."""
        if self._by_order is None or self._leader.found is not self._timetable.best:
            return self._by_order is None
        rival = self._by_order.best.rank
        return self._leader.found.rank < rival._replace(cost=rival.cost - CLEAR_LEAD * abs(rival.cost))

    @cached_property
    def _fast_candidates(self) -> list[Candidate]:
        operators = _fast_operators(self._instance, self._makespan, self._threads, self._seed)
        return [Candidate(name, make, needs_all_tasks=True) for name, make in operators]


def is_planned_by_jobs(instance: Instance) -> bool:
    """Whether it is one for the plan network."""
    is_shop = as_line(instance) or as_shop(instance)
    return has_tied_tasks(instance) or (_has_many_jobs(instance) and not is_shop)


def _has_jobs(instance: Instance) -> bool:
    return len(instance.job_releases) < len(instance.tasks)


def _has_many_jobs(instance: Instance) -> bool:
    return _has_jobs(instance) and len(instance.tasks) >= FEWEST_REVISED


def _fast_operators(
    instance: Instance, makespan: int, threads: Threads, seed: int
) -> Iterator[tuple[str, Maker]]:
    if line := as_line(instance):
        yield "sequence", partial(SequenceSearch, instance, line, threads, seed)
    if shop := as_shop(instance):
        yield "shop", partial(MemeticSearch, instance, shop, makespan, threads, seed)


def _relaxed_candidates(instance: Instance, timetable: TimetablePlanner, seed: int) -> Iterator[Candidate]:
    if len(instance.holds) > MOST_RELAXED * len(instance.tasks) or has_floor_rules(instance):
        return
    copy = relaxed(instance)
    carry = partial(relaxed_plan, instance, copy)
    for name, make in _fast_operators(copy, 0, timetable.threads, seed):
        yield Candidate(
            f"relaxed {name}", partial(OnCopy, make, instance, carry, timetable.follow), True, False
        )


class _Leader:
    """The best plan so far."""

    def __init__(self, remainder: Remainder, report: Report) -> None:
        self._remainder, self._report = remainder, report
        self.found = NO_PLAN

    def keep(self, found: Found) -> None:
        if found.rank < self.found.rank:
            self.found = found

    def report(self, found: Found) -> None:
        self.keep(found)
        self._report(self._remainder.of_whole(self.found))
