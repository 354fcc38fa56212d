"""Parts of a problem that share nothing: each keeps its own best plan, and only the faulty are repaired."""

import math
import threading
from itertools import product
from random import Random

import numpy as np
import pytest

from cotakt.v1 import Schedule
from cotakt_models.instance import compile_problem, empty_plan, write_assignments
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.general.component_merge import ComponentMerger
from cotakt_scheduler.solving.search.general.dispatch_rule import Rule, RuleContext
from cotakt_scheduler.solving.search.general.search import Annealing
from cotakt_scheduler.solving.search.general.solutions import dispatched, found_in, previous_plan, rank_of
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_sim.generators import FACTORY, HOSPITAL, factory, generate, hospital
from tests.support.builder import problem, robot, task


def surveyed(shop):
    instance = compile_problem(shop)
    return instance, analysed_graph(instance)


def by_some_rule(instance, graph, seed):
    rule = Rule(*(weight * math.exp(Random(f"{seed} {weight}").gauss(0, 1)) for weight in Rule()))
    return dispatched(instance, graph, RuleContext(rule, empty_plan(instance), 20_000.0))[0]


@pytest.mark.parametrize(("site", "makespan"), list(product([factory, hospital], [1, 20])))
def test_a_merge_is_the_best_of_all_mixtures_and_the_checker_agrees(site, makespan):
    shop = site(200, 1, tasks_per_agent=8)
    shop.objective.makespan, shop.objective.travel = makespan, 0.5
    instance, graph = surveyed(shop)
    merger, mixed = ComponentMerger(instance, graph), 0
    for seed in range(6):
        first, second = (by_some_rule(instance, graph, 2 * seed + side) for side in range(2))
        ranks = []
        for taken in product([False, True], repeat=merger.count):
            merger.copy_components(solution := first.copy(), second, np.array(taken))
            ranks.append(rank_of(instance, graph, solution))
        if (merged := merger.merged(first, second)) is None:
            assert min(ranks[0], ranks[-1]) == pytest.approx(min(ranks))
            continue
        rank, schedule = rank_of(instance, graph, merged), Schedule(status=Schedule.FEASIBLE)
        write_assignments(schedule, found_in(instance, graph, merged, rank).result().plan, instance, shop)
        assert rank == pytest.approx(min(ranks))
        assert check(shop, schedule).cost == pytest.approx(rank.cost)
        assert rank.valid == (not check(shop, schedule).violations)
        mixed += 1
    assert mixed


@pytest.mark.parametrize("blueprint", [FACTORY, HOSPITAL])
def test_a_repair_leaves_sound_components_as_they_are(blueprint):
    shop, witness = generate(blueprint, 400, 3, all_rules=True)
    shop.ClearField("previous_assignments")
    shop.previous_assignments.extend(witness.assignments)
    instance, graph = surveyed(shop)
    merger, component = ComponentMerger(instance, graph), graph.nodes["component"][: len(shop.tasks)]
    solution, _ = dispatched(instance, graph, RuleContext(Rule(), previous_plan(instance), 0.0))
    merger.copy_components(solution, by_some_rule(instance, graph, 0), np.arange(merger.count) == 1)
    search = Annealing(instance, graph, Threads(1, repeatable=True), 0, lambda found: None)
    search.offer(solution, rank_of(instance, graph, solution))
    assert not search.best.rank.valid
    search.repair(Budget(math.inf, 400_000, threading.Event()))
    assert search.best.rank.valid
    moved = search.best.result().plan.start != solution.states["start"][: len(component)]
    assert set(component[moved]) == {1}


def test_separate_units_are_repaired_alike_on_any_number_of_threads():
    shop = factory(500, 2, all_rules=True)
    one, three = (solve(shop, solver="search", iteration_limit=150_000, threads=count) for count in (1, 3))
    assert one.status == Schedule.FEASIBLE
    assert one.assignments == three.assignments


def test_hundreds_of_small_components_each_get_a_turn():
    """The rule starts each robot on the task that is ready first, which makes the other late."""
    robots, tasks = [robot(f"R{number}") for number in range(300)], []
    for name in (each.id for each in robots):
        tasks += [task(f"{name}a", 60, name), task(f"{name}b", 10, name, release_time=55, deadline=65)]
    shop = problem(robots, tasks)
    assert solve(shop, solver="rule").status == Schedule.UNKNOWN
    assert not solve(shop, solver="search", iteration_limit=11_000).violations
