"""The dispatch rule's care for hard limits, its use of paces, and the chances that a run records."""

import pytest

from cotakt.v1 import DispatchRule
from cotakt_scheduler.simulation.informed_rule import LearntPaces, ruled_world
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial
from cotakt_scheduler.simulation.tuning import tuned_rule
from cotakt_sim.world.running import World
from tests.benchmarks.paired_runs import ratio
from tests.support.builder import human, link, mode, problem, skill, task
from tests.support.scenarios import RULE, exact, ruled, shipped, story


def quietly(share):
    pass


def run(scenario, policy="rule", seed=0):
    return ShopFloor().run(Trial(scenario, policy, seed), quietly)


def under(site, **parts):
    scenario = exact(site)
    scenario.rule.MergeFrom(DispatchRule(**parts))
    return scenario


def test_a_near_deadline_comes_before_the_rules_own_priority_and_a_missed_one_has_its_price():
    tasks = [task("short", 10, "ann"), task("first", 20, "ann"), task("bound", 20, "ann", deadline=45)]
    site = problem([human("ann")], tasks, [link("first", "bound")], objective={"makespan": 1})
    assert run(under(site, priority="SHORTEST")).measures["cost"] == pytest.approx(50 / 60)
    careless = under(site, priority="SHORTEST", deadline_margin=0)
    assert run(careless).measures["cost"] == pytest.approx(50 / 60 + 4)
    careless.missed_limit_cost = 0
    assert run(careless).measures["cost"] == pytest.approx(50 / 60)


def test_a_task_that_may_not_wait_goes_next():
    tasks = [task("mix", 5, "ann"), task("pour", 30, "ann"), task("sweep", 10, "ann")]
    site = problem([human("ann")], tasks, [link("mix", "pour", max_gap=2)])
    assert [name for name, *_ in story(ruled(under(site, priority="SHORTEST")))] == ["mix", "pour", "sweep"]


@pytest.mark.parametrize(("weight", "order"), [(1, "acb"), (2, "abc")])
def test_tolerance_saves_a_changeover_but_keeps_no_weightier_task_waiting(weight, order):
    tasks = [
        task("a", 10, "ann", type="red", due_time=10),
        task("b", 10, "ann", type="blue", due_time=20, weight=weight),
        task("c", 10, "ann", type="red", due_time=30),
    ]
    world = ruled(under(problem([human("ann", changeover=15)], tasks), tolerance=0.2))
    assert "".join(name for name, *_ in story(world)) == order


@pytest.mark.parametrize(("patience", "second"), [(0, "slow"), (1, "quick")])
def test_patience_waits_for_one_who_would_finish_sooner(patience, second):
    agents = [human("slow", "s", duration_factors={"x": 3}), human("quick", "s")]
    tasks = [task("a", 10, skill("s"), type="x"), task("b", 10, skill("s"), type="x", release_time=1)]
    world = ruled(under(problem(agents, tasks), crew="FASTEST", patience=patience))
    assert story(world)[1][:2] == ("b", second)


def unequal_team(**fields):
    """Of two who are alike on paper, the one who is listed first takes four times as long."""
    each = {"kind": "HUMAN", "skills": ["s"]}
    teams = [{"id": "new", "each": each, "people": {"experience": 0}}, {"id": "old", "each": each}]
    arrivals = [{"start": f"{hour:02}:00", "count": 1, "exact": True} for hour in range(6, 24)]
    steps = [{"id": "x", "modes": [mode(10, skill("s"))], "due": 30, "deadline": 35}]
    people = {"first_time": 4, "halving_repetitions": 1000, "experience": 1e6}
    jobs = [{"id": "j", "arrivals": arrivals, "steps": steps}]
    return exact(problem(objective={"flow_time": 1}, **fields), teams=teams, jobs=jobs, people=people)


def test_the_informed_rule_is_tuned_to_use_what_it_learns_and_only_from_reports():
    scenario = unequal_team()
    scenario.informed_rule.CopyFrom(tuned_rule(scenario, quietly, worlds=1, informed=True))
    assert run(scenario, "informed-rule").measures["flow_time"] < 0.6 * run(scenario).measures["flow_time"]
    scenario.informed_rule.CopyFrom(RULE)
    scenario.informed_rule.crew, scenario.reporting.missing = DispatchRule.FASTEST, 1
    assert run(scenario, "informed-rule").measures["flow_time"] == run(scenario).measures["flow_time"]


def test_the_informed_rules_paces_are_estimates_and_better_than_standard_times():
    scenario = shipped("assembly-cell", days=1)
    paces = LearntPaces(scenario.settings)
    world = ruled_world(scenario, RULE, 0, quietly, paces=paces)
    truths, learnt = [], []
    for work in {each.type: each for each in world.works if each.type == "pack"}.values():
        for worker in work.pattern.ways[0].seats[0].candidates:
            truths.append(world.true_factor(worker, work))
            learnt.append(paces.factor(work, worker))
    assert learnt != pytest.approx(truths, rel=0.01)
    assert sum(abs(a - b) for a, b in zip(learnt, truths, strict=True)) < sum(abs(1 - b) for b in truths)


def test_a_steps_deadline_reaches_the_site_and_its_chances_are_scored():
    scenario = unequal_team(deadline_confidence=0.9)
    scenario.settings.iteration_limit = 50
    assert {work.deadline - work.release for work in World(scenario, 0).works} == {35 * 60}
    forecasts = run(scenario, "adaptive").forecasts
    assert {each.is_deadline for each in forecasts} == {False, True}
    assert all(each.was_met for each in forecasts[-4:])


def test_pairing_removes_the_luck_that_two_policies_share():
    luck = [100, 400, 50, 900]
    assert ratio([0.8 * each for each in luck], luck) == pytest.approx((0.8, 0, 4))
    # By hand: the residuals are -0.1 and 0.1, so the standard error is 0.1, and t is 12.706.
    assert ratio([9, 11], [10, 10]) == pytest.approx((1, 1.2706, 2), abs=1e-4)
