"""The engine's front: a first plan, and the search that suits the problem."""

from functools import cached_property

import numpy as np

from cotakt_models.instance import NONE, Instance, Plan, empty_plan
from cotakt_scheduler.engine.bounds import least_makespan, lower_bound
from cotakt_scheduler.engine.budget import Budget
from cotakt_scheduler.engine.found import Found, Report
from cotakt_scheduler.engine.general.choosing import Brief, Rule
from cotakt_scheduler.engine.general.layouts import dispatched, found_in, previous_plan
from cotakt_scheduler.engine.general.search import Annealing
from cotakt_scheduler.engine.shop.search import Breeding
from cotakt_scheduler.engine.shop.structure import as_shop
from cotakt_scheduler.engine.survey import surveyed_network
from cotakt_scheduler.engine.threads import Threads

# Tasks that are new to a guide go wherever they can start, between those that it places.
AS_SOON_AS_POSSIBLE = Rule(urgency=0.0, waste=0.0)


class Planner:
    def __init__(self, instance: Instance, threads: Threads, seed: int, report: Report) -> None:
        self._instance, self._network = instance, surveyed_network(instance)
        self._makespan = least_makespan(instance, self._network)
        self.lower_bound = lower_bound(instance, self._network, self._makespan)
        self._threads, self._seed, self._report = threads, seed, report
        self._annealing = Annealing(instance, self._network, threads, seed, report)

    def dispatch(self) -> Found:
        """One pass of the rule, which follows the previous assignments where there are any."""
        previous = previous_plan(self._instance)
        if np.any(previous.mode != NONE):
            return self.follow(previous)
        return self._dispatch(Rule(), empty_plan(self._instance))

    def follow(self, guide: Plan) -> Found:
        """One pass that repeats a plan's choices where they work. The search goes on from it if it is the best."""
        return self._dispatch(AS_SOON_AS_POSSIBLE, guide)

    def search(self, budget: Budget, until_valid: bool = False) -> None:
        """Improves on the best plan so far. It can be called again."""
        if budget.spent:
            return
        if self._breeding:
            self._breeding.offer(self._annealing.best.result().plan)
            self._breeding.run(budget)
        else:
            self._annealing.run(budget, until_valid)

    @property
    def best_pass(self) -> Found:
        """Before any search, the best of the passes so far."""
        return self._annealing.best

    @cached_property
    def _breeding(self) -> Breeding | None:
        shop = as_shop(self._instance)
        return shop and Breeding(
            self._instance, shop, self._makespan, self._threads, self._seed, self._report
        )

    def _dispatch(self, rule: Rule, guide: Plan) -> Found:
        layout, rank = dispatched(self._instance, self._network, Brief(rule, guide, float(self._makespan)))
        self._annealing.offer(layout, rank)
        return found_in(self._instance, self._network, layout, rank)
