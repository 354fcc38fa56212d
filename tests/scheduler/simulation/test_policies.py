"""The policies, the safety check and the measures."""

import math
from random import Random

import pytest
from hypothesis import given

from cotakt.v1 import DispatchRule, Scenario
from cotakt_models.validation import find_faults
from cotakt_scheduler.checker.terms import weigh
from cotakt_scheduler.simulation.measures import measure, objective_of
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial
from cotakt_scheduler.simulation.tuning import tuned_rule
from cotakt_sim.generators import FACTORY, HOSPITAL, generate
from cotakt_sim.scenarios import SHIPPED
from cotakt_sim.world.running import World
from cotakt_sim.world.things import Order
from tests.support.builder import human, link, mode, problem, skill, task
from tests.support.scenarios import RULE, exact, ruled, shipped, story
from tests.support.strategies import examples, small_problem, small_problems

PACED_RULE = DispatchRule(priority="TRIAGE", crew="FASTEST", way="QUICKEST", tolerance=0.05, patience=1.2)


def run(scenario, policy, seed=0, **options):
    return ShopFloor().run(Trial(scenario, policy, seed, **options), lambda share: None)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_rule_finishes_each_shipped_scenario_safely_and_its_cost_is_the_checkers(name):
    world = ruled(shipped(name, days=8, site__objective__travel=0.5))
    inspection = inspect(world)
    assert not inspection.violations and world.finished == len(world.works) > 250
    cost = weigh(inspection.terms, objective_of(world)) / 3600
    assert measure(world, inspection)["cost"] == pytest.approx(cost)


@pytest.mark.parametrize(("name", "policy"), list(zip(SHIPPED, ShopFloor.policies[1:5], strict=True)))
def test_planning_policies_finish_safely_though_reports_are_bad(name, policy):
    faults = {"reporting__late": 0.3, "reporting__missing": 0.15, "reporting__repeated": 0.3}
    scenario = shipped(name, days=1, settings__iterationLimit=100, robots__breakdownInterval="3 h", **faults)
    for arrivals in (each for kind in scenario.jobs for each in kind.arrivals):
        arrivals.count /= 3
    outcome = run(scenario, policy)
    assert not outcome.violations and outcome.measures["unfinished"] == 0 < outcome.measures["plans"]


@pytest.mark.parametrize("blueprint", [FACTORY, HOSPITAL])
@pytest.mark.parametrize("policy", ["rule", "informed-rule", "static", "adaptive"])
def test_a_problem_with_every_rule_is_carried_out_safely(blueprint, policy):
    site = generate(blueprint, 30, 1, all_rules=True).problem
    outcome = run(
        Scenario(site=site, rule=RULE, informed_rule=PACED_RULE, settings={"iteration_limit": 100}), policy
    )
    assert not outcome.violations and outcome.measures["tasks"] >= 25


@examples(300)
@given(small_problems(most_tasks=4))
def test_the_rule_is_safe_on_any_problem(site):
    if not find_faults(site):
        assert not run(Scenario(site=site, rule=RULE), "rule", detailed=True).violations


@examples(40)
@given(small_problems(most_tasks=4))
def test_the_informed_rule_is_safe_on_any_problem(site):
    if not find_faults(site):
        assert not run(Scenario(site=site, informed_rule=PACED_RULE), "informed-rule").violations


@examples(40)
@given(small_problems(most_tasks=4))
def test_following_plans_is_safe_on_any_problem(site):
    if not find_faults(site):
        assert not run(Scenario(site=site, settings={"iteration_limit": 20}), "oracle").violations


class Reckless:
    """Gives everything to the first agent."""

    def direct(self, floor, mail):
        for work in floor.ready:
            if not work.order:
                floor.assign(Order(work, work.pattern.ways[0], (floor.workers["ann"],), 60, floor.now))
        return math.inf


def test_the_check_catches_work_by_someone_unqualified():
    world = World(exact(problem([human("ann"), human("bob", "weld")], [task("a", 5, skill("weld"))])), 0)
    world.run(Reckless())
    assert inspect(world).violations == ["a needs the skill weld, which ann does not have."]


@pytest.mark.parametrize(
    ("moved", "minutes", "complaint"),
    [
        ("b", -8, "before a ends"),
        ("c", -8, "capacity of 1"),
        ("c", 100, "is off"),
        ("a", -1, "earliest start"),
    ],
)
def test_the_check_catches_a_run_that_was_tampered_with(moved, minutes, complaint):
    agents = [human("ann"), human("bob"), human("cy", availability=[(0, 60)])]
    rig = {"resources": {"rig": 1}}
    tasks = [
        task("a", mode(10, "ann", **rig), due_time=0),
        task("b", 10, "bob"),
        task("c", mode(10, "cy", **rig)),
    ]
    world = ruled(exact(problem(agents, tasks, [link("a", "b")], resources=[{"id": "rig"}])))
    assert not inspect(world).violations
    (attempt,) = [each for each in world.attempts if each.order.work.id == moved]
    attempt.start, attempt.end = attempt.start + 60 * minutes, attempt.end + 60 * minutes
    assert complaint in "".join(inspect(world).violations)


def test_measures_of_a_run_on_paper():
    tasks = [task("a", 30, "ann", due_time=20, weight=2), task("b", 10, "ann", due_time=60, deadline=35)]
    tasks[1].release_time.CopyFrom(task("", 0, release_time=10).release_time)
    site = problem([human("ann"), human("bob")], tasks, objective={"tardiness": 6, "flow_time": 1})
    expected = {
        "cost": (6 * 2 * 10 + 30 + 30) / 60 + 4,
        "on_time": 50,
        "lateness": 5,
        "waiting": 10,
        "people_utilisation": 50,
        "unfairness": 100,
        "limits_missed": 1,
        "violations": 0,
    }
    measures = run(exact(site), "rule").measures
    assert {name: measures[name] for name in expected} == pytest.approx(expected)


def test_learning_and_the_truth_beat_standard_times_where_people_differ():
    teams = [
        {"id": "old", "each": {"kind": "HUMAN", "skills": ["s"]}},
        {"id": "new", "each": {"kind": "HUMAN", "skills": ["s"]}, "count": 2, "people": {"experience": 0}},
    ]
    arrivals = [{"start": f"{hour:02}:00", "count": 1, "exact": True} for hour in range(6, 24)]
    jobs = [{"id": "j", "arrivals": arrivals, "steps": [{"id": "x", "modes": [mode(10, skill("s"))]}]}]
    people = {"first_time": 4, "halving_repetitions": 1000, "experience": 1e6}
    site = problem(objective={"flow_time": 1, "exploration": 20})
    scenario = exact(site, teams=teams[::-1], jobs=jobs, people=people, settings={"iteration_limit": 50})
    outcomes = {name: run(scenario, name, detailed=True) for name in ("replan", "adaptive", "oracle")}
    replan, adaptive, oracle = (outcome.measures["flow_time"] for outcome in outcomes.values())
    assert oracle == pytest.approx(10, abs=0.2) and oracle <= adaptive < 0.8 * replan
    assert outcomes["adaptive"].learnt and not outcomes["replan"].learnt


def test_static_plans_a_problem_once():
    site = problem([human("ann", "s"), human("bob", "s")], [task(f"t{n}", 20, skill("s")) for n in range(8)])
    scenario = exact(site, people={"noise": 0.4}, settings={"iteration_limit": 50})
    assert run(scenario, "static").measures["plans"] == 1 < run(scenario, "replan").measures["plans"]


def test_tuning_finds_the_rule_that_suits_the_objective_and_keeps_what_is_given():
    tasks = [task(f"t{n}", 50 - 10 * n, "ann", due_time=n) for n in range(5)]
    scenario = exact(problem([human("ann")], tasks, objective={"flow_time": 1}))
    scenario.rule.CopyFrom(DispatchRule(crew="LONGEST_FREE"))
    scenario.rule.CopyFrom(tuned_rule(scenario, lambda share: None))
    assert scenario.rule.crew == DispatchRule.LONGEST_FREE
    assert [name for name, *_ in story(ruled(scenario))] == ["t4", "t3", "t2", "t1", "t0"]


def test_a_previous_plan_may_have_a_job_without_the_one_that_ends_its_hold():
    site = small_problem(Random(36664), 4, None)
    assert not run(Scenario(site=site, settings={"iteration_limit": 20}), "oracle").violations
