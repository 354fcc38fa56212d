"""Problems on which the plan network is trained, with the plans that it starts from and imitates."""

import math
import threading
from collections.abc import Callable
from functools import cached_property
from random import Random

import numpy as np

from cotakt.v1 import Problem
from cotakt_models.instance import NONE, Instance, Plan, Table, compile_problem
from cotakt_scheduler.solving.gnn.rebuilding import Reading, Rebuilder
from cotakt_scheduler.solving.search.bounds import least_makespan
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.engine import Engine
from cotakt_scheduler.solving.search.remainder import Remainder, required_part
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.timetable.construction import InsertionRule
from cotakt_scheduler.solving.search.timetable.planner import TimetablePlanner
from cotakt_sim.generators import busy_plant, theatre_week
from cotakt_sim.generators.shops import job_shop
from cotakt_sim.generators.varied_sites import varied_site
from cotakt_sim.generators.varied_work import day_surgery, deliveries, projects, workshop

# In percent. Factories and wards are among the varied sites.
KINDS: dict[Callable[[int, int], Problem], int] = {
    workshop: 60,
    day_surgery: 12,
    deliveries: 6,
    varied_site: 6,
}
KINDS |= {busy_plant: 7, theatre_week: 5, projects: 2, job_shop: 2}
FEWEST_TASKS, MOST_TASKS = 90, 190
# For each task. Where there are only resources, a move is a whole pass.
EXPERT_MOVES, EXPERT_MOVES_WITHOUT_AGENTS = 300, 40


def generated(seed: int, index: int) -> Problem:
    """The generated problem with this index in a seed's series."""
    random = Random(f"plan {seed} {index}")
    [generate] = random.choices(list(KINDS), list(KINDS.values()))
    return generate(random.randint(FEWEST_TASKS, MOST_TASKS), random.getrandbits(48))


def expert_plan(instance: Instance) -> Plan:
    """The plan of a search that has about converged."""
    engine = Engine(instance, Threads(1, False), 0, lambda _: None)
    moves = len(instance.tasks) * (EXPERT_MOVES if len(instance.agents) else EXPERT_MOVES_WITHOUT_AGENTS)
    budget = Budget(math.inf, moves, threading.Event())
    engine.dispatch()
    engine.insert_jobs(budget)
    engine.repair(budget.part(0.3))
    engine.search(budget)
    return engine.best.result().plan


class PlanExample:
    def __init__(self, problem: Problem) -> None:
        self._instance = compile_problem(problem)
        remainder = Remainder(self._instance)
        horizon = least_makespan(*required_part(remainder.instance, remainder.graph))
        self.rebuilder: Rebuilder = TimetablePlanner(
            remainder, horizon, Threads(1, False), 0, lambda _: None
        ).new_rebuilder()
        self.rebuilder.read(
            *self.rebuilder.by_rule(InsertionRule())
        )  # The first plan that is read sets the clock.

    def draft(self, generator: np.random.Generator) -> Reading:
        """A plan by the rule, in half of the cases with random weights."""
        spread = generator.standard_normal(len(InsertionRule())) * (generator.random() < 0.5)
        self.rebuilder.reseed(generator)
        return self.rebuilder.read(*self.rebuilder.by_rule(InsertionRule(*np.exp(spread) * InsertionRule())))

    @cached_property
    def expert_order(self) -> Table:
        """The groups, by the mean start of their tasks in the expert's plan."""
        plan, groups = expert_plan(self._instance), self.rebuilder.table.model.groups
        assert self.rebuilder.reader
        starts = self.rebuilder.reader.targets.clock(np.where(plan.mode == NONE, plan.end.max(), plan.start))
        firsts, ends = groups.rows["tasks_from"], groups.rows["tasks_to"]
        return np.argsort(np.add.reduceat(starts[groups.tasks], firsts) / (ends - firsts), kind="stable")
