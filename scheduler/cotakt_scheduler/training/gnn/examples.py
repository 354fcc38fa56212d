"""Examples for the dispatch network: problems compiled once for many rollouts."""

from collections.abc import Callable
from functools import cached_property
from random import Random

from cotakt.v1 import Problem
from cotakt_models.instance import Plan, compile_problem
from cotakt_scheduler.solving import solve
from cotakt_scheduler.solving.gnn.rollout import Constructor
from cotakt_scheduler.solving.search.bounds import least_makespan
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.general.solutions import previous_plan
from cotakt_scheduler.support.limits import NO_MODEL
from cotakt_sim.generators.shops import job_shop
from cotakt_sim.generators.varied_sites import varied_site

MOST_TASKS, SHOP_SHARE = 100, 0.4
EXPERT_MOVES = 8_000


class TrainingExample(Constructor):
    def __init__(self, problem: Problem) -> None:
        instance = compile_problem(problem)
        graph = analysed_graph(instance)
        self._problem = problem
        super().__init__(instance, graph, least_makespan(instance, graph))

    @cached_property
    def expert_plan(self) -> Plan:
        """The plan to imitate: that of the search and, where the problem is small enough, of CP-SAT."""
        solved = Problem()
        solved.CopyFrom(self._problem)
        schedule = solve(solved, iteration_limit=EXPERT_MOVES, threads=1, model=NO_MODEL)
        solved.ClearField("previous_assignments")
        solved.previous_assignments.extend(schedule.assignments)
        return previous_plan(compile_problem(solved))


def generated(seed: int, index: int) -> Problem:
    """The generated problem with this index in a seed's series."""
    random = Random(f"lesson {seed} {index}")
    generate: Callable[[int, int], Problem] = job_shop if random.random() < SHOP_SHARE else varied_site
    tasks = random.randint(12, 40) if random.random() < 0.08 else random.randint(60, MOST_TASKS)
    return generate(tasks, random.getrandbits(48))
