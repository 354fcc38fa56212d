"""The general engine: its incremental sums, its repairs and its starts."""

import math
import threading
from random import Random

import numpy as np
import pytest

from cotakt.v1 import Schedule
from cotakt_models.instance import compile_problem, empty_plan, write_assignments
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.cooling import Cooling
from cotakt_scheduler.solving.search.general.dispatch_rule import Rule, RuleContext
from cotakt_scheduler.solving.search.general.entries import UNWATCHED
from cotakt_scheduler.solving.search.general.search import Annealing
from cotakt_scheduler.solving.search.general.solutions import dispatched, found_in, previous_plan
from cotakt_scheduler.solving.search.general.thread_group import ThreadGroup, region_ends
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_sim.generators import FACTORY, HOSPITAL, factory, generate, hospital
from tests.support.builder import assign, human, link, problem, robot, spans, task
from tests.support.honesty import VALID
from tests.support.strategies import small_problem


def search_state_for(shop):
    instance = compile_problem(shop)
    graph = analysed_graph(instance)
    solution, _ = dispatched(instance, graph, RuleContext(Rule(), empty_plan(instance), 0.0))
    aside = np.zeros(len(graph.nodes), bool)
    group = ThreadGroup(instance, graph, solution, [len(aside)], np.random.default_rng(0), aside)
    cooling = Cooling(group.searches[0], 20_000)
    cooling.begin(group.searches[0])
    cooling.cool(group.searches[0], 0.3)
    group.review()
    return group.searches[0]


def mixed_problems():
    yield from (small_problem(Random(seed), most_tasks=5, job_rules=False) for seed in range(150))
    yield from (site(40, seed, all_rules=seed > 0) for site in (factory, hospital) for seed in range(4))


def test_moves_keep_times_and_costs_as_a_full_recomputation_and_the_checker_have_them():
    compared = 0
    for shop in mixed_problems():
        search = search_state_for(shop)
        for _ in range(5):
            entries.anneal(search, 300, 1 << 60, UNWATCHED)
            rank, states = Rank(*entries.review(search, False, False)), search.states.copy()
            if not rank.valid:
                continue
            compared += 1
            schedule = Schedule(status=Schedule.FEASIBLE)
            plan = found_in(search.instance, search.graph, search.solution, rank).result().plan
            write_assignments(schedule, plan, search.instance, shop)
            verdict = check(shop, schedule)
            assert verdict.violations == []
            assert rank.cost == pytest.approx(verdict.cost, abs=1e-6)
            assert entries.review(search, True, True) == pytest.approx(rank, abs=1e-6)
            assert (search.states["start"] == states["start"]).all()
    assert compared > 300


@pytest.mark.parametrize("site", [factory, hospital])
def test_the_rule_keeps_waiting_limits_in_one_pass(site):
    assert solve(site(1000, 3), solver="rule").status == Schedule.FEASIBLE


@pytest.mark.parametrize("site", [factory, hospital])
def test_the_search_repairs_hard_limits_that_the_rule_misses(site):
    shop = site(200, 5, all_rules=True)
    assert solve(shop, solver="rule").status == Schedule.UNKNOWN
    assert solve(shop, solver="search", iteration_limit=400_000).status == Schedule.FEASIBLE


def test_a_chain_with_no_waits_is_held_back_as_a_whole():
    agents = [robot("R1"), robot("R2"), human("H", availability=[(100, 500)])]
    tasks = [task("A", 10, "R1"), task("B", 10, "R2"), task("C", 10, "H")]
    shop = problem(agents, tasks, [link("A", "B", max_gap=0), link("B", "C", max_gap=0)])
    assert spans(solve(shop, solver="rule")) == {"A": (80, 90), "B": (90, 100), "C": (100, 110)}


def test_a_delay_does_not_outlast_its_cause():
    """While X comes first, B falls after the break and A is held back for it. Then A alone keeps B there."""
    agents = [robot("R"), human("H", availability=[(0, 50), (60, 500)])]
    tasks = [task("X", 45, "H"), task("A", 10, "R"), task("B", 10, "H", due_time=20, weight=9)]
    shop = problem(agents, tasks, [link("A", "B", max_gap=5)])
    shop.previous_assignments.extend(
        [assign("X", 0, 45, "H"), assign("A", 45, 55, "R"), assign("B", 60, 70, "H")]
    )
    instance = compile_problem(shop)
    graph = analysed_graph(instance)
    solution, _ = dispatched(instance, graph, RuleContext(Rule(), previous_plan(instance), 0.0))
    assert solution.states["start"][:3].tolist() == [0, 45 * 60, 60 * 60]
    search = Annealing(instance, graph, Threads(1, repeatable=True), 0, lambda found: None)
    search.offer(solution, Rank(0.0, 0.0, math.inf))
    search.run(Budget(math.inf, 2000, threading.Event()))
    assert search.best.result().plan.start.tolist() == [60 * 60, 0, 10 * 60]


def test_the_search_keeps_improving_at_10000_tasks():
    shop = hospital(10_000, 1)
    first, short, long = (
        solve(shop, solver="search", iteration_limit=moves) for moves in (1, 150_000, 900_000)
    )
    assert first.status in VALID
    assert long.cost < 0.97 * short.cost < 0.94 * first.cost


@pytest.mark.parametrize("blueprint", [FACTORY, HOSPITAL])
def test_a_valid_previous_plan_is_a_valid_first_plan(blueprint):
    shop, witness = generate(blueprint, 300, 2, all_rules=True)
    shop.ClearField("previous_assignments")
    shop.previous_assignments.extend(witness.assignments)
    schedule = solve(shop, solver="rule")
    assert schedule.status == Schedule.FEASIBLE
    assert schedule.cost <= check(shop, witness).cost


def test_a_warm_start_takes_in_a_new_task_and_an_absence():
    shop = factory(120, 4)
    before = solve(shop, solver="search", iteration_limit=100_000)
    shop.previous_assignments.extend(before.assignments[:-1])
    shop.objective.reassignment = 1000
    absent = next(old for old in before.assignments[60:] if old.agents)
    agent = next(agent for agent in shop.agents if agent.id == absent.agents[0])
    agent.absences.add(start_time=absent.start_time, end_time=absent.end_time)
    after = solve(shop, solver="search", iteration_limit=50_000)
    assert after.status == Schedule.FEASIBLE
    assert after.terms.reassignment <= 6


@pytest.mark.parametrize("site", [factory, hospital])
def test_a_short_search_replans_the_disrupted_unit_and_leaves_the_others(site):
    shop = site(500, 6)
    before = solve(shop, solver="search", iteration_limit=300_000)
    shop.previous_assignments.extend(before.assignments)
    down = next(agent for agent in shop.agents if agent.kind == agent.ROBOT)
    down.absences.add(start_time=shop.start_time, end_time={"seconds": shop.start_time.seconds + 7200})
    followed, mended = (solve(shop, solver="search", iteration_limit=moves) for moves in (1, 30_000))
    assert mended.status == Schedule.FEASIBLE
    assert mended.cost < 0.85 * followed.cost
    pairs = zip(before.assignments, mended.assignments, strict=True)
    changed = {old.agents[0] for old, new in pairs if old.agents != new.agents}
    assert {name.split("-")[0] for name in changed} == {down.id.split("-")[0]}


def test_threads_split_only_what_is_independent():
    def regions(shop, searches):
        return len(region_ends(analysed_graph(compile_problem(shop)).nodes, searches))

    assert regions(factory(800, 1), 4) == 4
    assert regions(factory(800, 1, shared=True), 4) == 1


def test_a_plan_that_is_beaten_by_a_challenger_is_still_searched():
    instance = compile_problem(hospital(400, 1, shared=True))
    graph, threads = analysed_graph(instance), Threads(1, repeatable=True)
    good, poor = (
        dispatched(instance, graph, RuleContext(rule, empty_plan(instance), 20_000.0))
        for rule in (Rule(), Rule(urgency=-1.0, speed=-1.0))
    )
    costs = []
    for take in Annealing.absorb, Annealing.challenge:
        search = Annealing(instance, graph, threads, 0, lambda found: None)
        search.offer(good[0], Rank(0.0, 0.0, math.inf))
        take(search, *poor)
        search.run(Budget(math.inf, 200, threading.Event()))
        costs.append(search.best.rank.cost)
    assert costs[1] < 1.1 * good[1].cost < costs[0]
