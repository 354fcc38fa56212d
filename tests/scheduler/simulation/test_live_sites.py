"""Simulations that start from a live site's present state."""

import copy
import itertools
import math
import statistics
from collections import Counter

import pytest

from cotakt.v1 import Event, EventResult, SimulateSiteRequest
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.live.local import simulate_site
from cotakt_scheduler.simulation.live.what_ifs import prepared, present_of
from cotakt_scheduler.simulation.measures import measure
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.sites.local import LocalSite
from cotakt_sim.scenarios import SHIPPED, WITH_HOLDS
from cotakt_sim.world.running import World
from tests.support.bakery import NOW, bakery, event, history, ordered, today
from tests.support.builder import human, problem, robot, task
from tests.support.scenarios import exact, planned, ruled, shipped, story

OVEN_DOWN = {"name": "the oven down", "events": [Event(went_down={"agent": "oven-1"})]}


@pytest.fixture(scope="module")
def site():
    made = LocalSite(bakery(), 0)
    assert {each.outcome for each in made.report([*history(), *today()], 0)} == {EventResult.APPLIED}
    made.plan(0)
    return made


def scenarios(site, **fields):
    request = SimulateSiteRequest(**fields)
    ready = prepared(present_of(site.state, request, 0), request, site.replanner)
    return [each.scenario for each in ready.snapshots.values()]


def diary(world):
    """Of the tasks that had not ended by now: the crew, and the start and end in minutes."""
    return {
        each.order.work.id: (*(w.name for w in each.order.crew), *minutes(each.start, each.end))
        for each in world.attempts
        if each.end > world.start
    }


def minutes(*times):
    return [round((each - NOW.timestamp()) / 60) for each in times]


def test_with_no_variation_the_day_goes_just_as_the_site_has_planned_it(site):
    (scenario,) = scenarios(site)
    scenario.people.noise = 0
    for agent in scenario.site.agents:
        agent.ClearField("duration_spreads")
    world = planned(scenario)
    assert diary(world) == {
        name: (*work.agents, *minutes(work.start_time.seconds, work.end_time.seconds))
        for name, work in ((name, each.assignment) for name, each in site.state.plan.tasks.items())
    }
    assert not inspect(world).violations


def test_running_work_outages_holds_stock_charge_and_paces_carry_over(site):
    world = ruled(shipped_rule(scenarios(site)[0]))
    found = diary(world)
    assert found["rye/bake"] == ("oven-1", -30, 30)
    assert all(start >= 45 for agent, start, _ in found.values() if agent == "oven-2")
    assert sorted(found[f"{job}/knead"][1] for job in ("wheat", "spelt")) == [0, 120]  # Flour for one.
    assert world.holding.tenures[0].hold.id == "rye/rack" and minutes(world.holding.tenures[0].end) == [30]
    assert len(world.preparing.done) == 1  # The van has charge for one delivery.
    paces = {agent.id: agent.duration_factors.get("knead") for agent in world.layout.site.agents}
    assert paces["ada"] < 0.8 and paces["ben"] > 1.4


def shipped_rule(scenario):
    scenario.rule.CopyFrom(shipped("ward").rule)
    return scenario


def test_stated_spreads_and_failures_vary_running_and_waiting_work_in_a_plain_scenario_alone():
    spread = {"duration_spreads": [{"type": "cut", "spread": 0.3}]}
    agents = [human("ann", **spread), robot("arm", time_between_failures=30, time_to_repair=15)]
    running = {"start_time": -60, "end_time": 60, "agents": ["ann"]}
    tasks = [task("begun", 120, "ann", type="cut", progress=running), task("weld", 60, "arm")]

    def ends(plain):
        scenario = exact(problem(agents, tasks), plain=plain)
        return list(zip(*([end for *_, end in story(ruled(scenario, n))] for n in range(150)), strict=True))

    cut, weld = ends(plain=True)
    assert statistics.stdev(map(math.log, cut)) == pytest.approx(0.3, rel=0.2)
    assert statistics.median(cut) == pytest.approx(60, rel=0.1)
    assert statistics.fmean(weld) == pytest.approx(60 + 2 * 15, rel=0.08)
    assert set(itertools.chain(*ends(plain=False))) == {60}


def test_a_plan_is_gone_on_with_though_a_better_one_exists():
    definition = bakery()
    definition.definition.start_time.FromDatetime(NOW)
    site = LocalSite(definition, 0)
    site.report(ordered("rye", 0, 600), 0)
    site.plan(0)
    (scenario,) = scenarios(site)
    for oven in "oven-1", "oven-2":
        for each in scenario.site.previous_assignments:
            each.agents[:] = [oven] if each.task == "rye/bake" else each.agents[:]
        assert diary(planned(copy.deepcopy(scenario)))["rye/bake"][0] == oven


def test_work_that_arrives_finds_the_stock_and_the_paces_that_no_open_task_needs():
    site = LocalSite(bakery(), 0)
    site.report([*history(), event(0, tick={})], 0)
    (scenario,) = scenarios(site, past_arrivals=True)
    assert [(each.id, each.stock) for each in scenario.site.materials] == [("flour", 92)]
    assert scenario.site.agents[1].duration_factors["knead"] > 1.4 and len(scenario.jobs) == 1


def test_each_run_brings_the_rest_of_an_earlier_day_and_every_change_meets_the_same(site):
    worlds = [World(each, 1) for each in scenarios(site, past_arrivals=True, what_ifs=[OVEN_DOWN])]
    for world in worlds:
        new = [work for work in world.works if work.kind]
        assert Counter((work.type, *minutes(work.release)) for work in new) == {
            (kind, 120): 2 for kind in ("knead", "bake", "deliver")
        }
        assert minutes(new[-1].due) == [360] and new[0].begins[0].last is new[1]
    draws = [{work.id: own for work, own in world._demand.task_draws.items()} for world in worlds]
    assert draws[0] == draws[1]


def test_a_breakdown_is_compared_with_doing_nothing_and_leaves_the_site_as_it_was(site):
    before = site.state.revision, site.state.plan.version
    request = SimulateSiteRequest(what_ifs=[OVEN_DOWN], study={"runs": 1})
    findings = simulate_site(site, request, 0).findings
    same, broken = (arm.estimates for arm in findings.arms)
    assert (same["open_jobs"].value.mean, broken["open_jobs"].value.mean) == (0, 1)  # Rye is in that oven.
    assert broken["cost"].difference.mean > 5 and not any(arm.violations for arm in findings.arms)
    assert "With the oven down, 1 job is still open at midnight" in " ".join(findings.answer)
    assert "rye (100%)" in findings.answer[-1]
    assert before == (site.state.revision, site.state.plan.version)


def test_work_that_a_change_makes_impossible_is_named_and_not_taken_for_a_gain(site):
    refusals = [Event(task_refused={"task": "wheat/deliver", "agent": "van"})]
    request = SimulateSiteRequest(what_ifs=[{"name": "a refusal", "events": refusals}], study={"runs": 1})
    findings = simulate_site(site, request, 0).findings
    assert findings.arms[1].undone_tasks == ["wheat/deliver"] and not findings.arms[0].undone_tasks
    assert "cannot be done at all" in findings.answer[0]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        (
            {"what_ifs": [{"name": "x", "events": [Event(went_down={"agent": "eve"})]}]},
            "what_ifs[0].events[0]",
        ),
        ({"what_ifs": [{"name": "x"}]}, "what_ifs[0]"),
        ({"what_ifs": [OVEN_DOWN, OVEN_DOWN]}, "what_ifs[1].name"),
        ({"horizon": {"seconds": 15 * 86_400}}, "horizon"),
        ({"study": {"events": True}}, "study.events"),
        ({"study": {"scenario": shipped("ward")}}, "study.scenario.jobs[0].locations[0]"),
    ],
)
def test_a_request_that_cannot_be_run_is_refused_with_its_field(site, fields, field):
    with pytest.raises(InputError) as error:
        scenarios(site, **fields)
    assert error.value.faults[0].field == field


@pytest.mark.parametrize("name", [*SHIPPED, *WITH_HOLDS])
def test_a_run_that_is_stopped_is_the_start_of_the_whole_run_and_breaks_no_rule(name):
    whole, world = ruled(shipped(name, days=1)), ruled(shipped(name, days=1, stopAfter="4 h 7 min"))
    ended = [(a.order.work.id, a.end) for a in whole.attempts if a.end <= world.stop_time and not a.failed]
    assert ended == [(a.order.work.id, a.end) for a in world.attempts if a.order.work.done and not a.failed]
    found = measure(world, inspect(world))
    assert found["open_jobs"] > 0 == found["unfinished"] == found["violations"] and "makespan" not in found
