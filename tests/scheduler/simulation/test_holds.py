"""Holds, materials, optional jobs and earliness in the simulated world, under each policy."""

import pytest

from cotakt.v1 import Hold, Scenario
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.measures import measure
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial
from cotakt_sim.world.running import World
from cotakt_sim.world.things import Order
from tests.support.builder import (
    equipment,
    hold,
    human,
    job,
    link,
    make,
    material,
    mode,
    problem,
    seat,
    skill,
    task,
)
from tests.support.scenarios import RULE, exact, ruled, shipped, story

POLICIES = ShopFloor.policies[:5]


def run(scenario, policy, seed=0):
    scenario.settings.iteration_limit = 100
    result = ShopFloor().run(Trial(scenario, policy, seed, detailed=True), lambda share: None)
    assert result.violations == [] and result.undone == []
    return result.measures


def crossing():
    """Two parts pass two machines in opposite order, and each stays on its first until the second is free."""
    tasks, links, holds = [], [], []
    for name, (here, there) in {"A": ("M1", "M2"), "B": ("M2", "M1")}.items():
        one, two = f"{name}1", f"{name}2"
        tasks += [task(step, 10, seat(step), job=name) for step in (one, two)]
        links.append(link(one, two))
        holds += [hold(one, one, two, agent=here, until=Hold.START), hold(two, two, two, agent=there)]
    return problem([equipment("M1"), equipment("M2")], tasks, links, holds=holds, objective={"makespan": 1})


class Eager:
    """Gives every task at once to its first candidates, whatever is held or in stock."""

    def direct(self, floor, mail):
        for work in [work for work in floor.open.values() if not work.order]:
            way = work.pattern.ways[0]
            holders = {each: each.candidates[0] for each in work.begins if not each.stock}
            crew = tuple(each.candidates[0] for each in way.seats)
            floor.assign(Order(work, way, crew, way.standard, floor.now, holders=holders))
        return float("inf")


def eager(site):
    world = World(exact(site), 0)
    world.run(Eager())
    assert inspect(world).violations == []
    return world


def test_a_held_agent_takes_no_other_work_and_a_task_waits_for_its_material():
    tasks = [task("in", 10, "Ann"), task("clean", 5, "Bed", release_time=1), task("out", 10, "Ann")]
    tasks.append(task("mix", mode(5, "Bob", consumes={"resin": 2})))
    site = problem(
        [human("Ann"), human("Bob"), equipment("Bed")],
        tasks,
        [link("in", "out", min_gap=20)],
        holds=[hold("stay", "in", "out", agent="Bed")],
        materials=[material("resin", 1, (15, 0.5), (25, 0.5))],
    )
    assert {name: start for name, _, start, _ in story(eager(site))} == {
        "in": 0,
        "mix": 25,
        "out": 30,
        "clean": 40,
    }


def test_the_safety_check_sees_what_a_faulty_world_lets_through(monkeypatch):
    tasks = [task("in", 10, "Ann"), task("clean", mode(5, "Bed", consumes={"soap": 1}), release_time=1)]
    site = problem(
        [human("Ann"), equipment("Bed")],
        [*tasks, task("needed", 5, "Ann", job="J", release_time=500)],
        holds=[hold("stay", "in", "in", agent="Bed")],
        materials=[material("soap", 0, (100, 1))],
    )
    world = World(exact(site), 0)
    monkeypatch.setattr(type(world.floor.occupancy), "admits", lambda self, order: True)
    world.floor.skipped = {work for work in world.works if work.job}
    world.run(Eager())
    found = " ".join(inspect(world).violations)
    assert "the hold stay keeps it" in found and "of soap" in found and "is not optional" in found


@pytest.mark.parametrize(("policy", "minutes"), [("rule", 40), *((name, 20) for name in POLICIES[1:])])
def test_a_plan_swaps_two_parts_at_one_instant_and_the_rule_lets_one_pass(policy, minutes):
    assert run(exact(crossing()), policy)["makespan"] * 60 == pytest.approx(minutes)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_cart_carries_as_many_as_its_capacity(policy):
    names = "ABC"
    tasks = [task(f"{n}{step}", 1, seat(n), job=n) for n in names for step in ("on", "off")]
    site = problem(
        [equipment("Cart", "cart", capacity=2)],
        tasks,
        [link(f"{n}on", f"{n}off", min_gap=10) for n in names],
        holds=[hold(n, f"{n}on", f"{n}off", skill="cart") for n in names],
    )
    assert 24 <= round(run(exact(site), policy)["makespan"] * 60) <= 26


def test_the_rule_does_not_lend_two_materials_to_jobs_that_would_each_wait_for_the_other():
    tasks, links = [], []
    for name, (one, other) in {"A": ("tray", "lid"), "B": ("lid", "tray")}.items():
        steps = [{"consumes": {one: 1}}, {"consumes": {other: 1}}, {"produces": {one: 1, other: 1}}]
        tasks += [
            task(f"{name}{n}", mode(5, skill("fit"), **flows), job=name) for n, flows in enumerate(steps)
        ]
        links += [link(f"{name}{n}", f"{name}{n + 1}") for n in range(2)]
    stock = [material("tray", 1), material("lid", 1)]
    site = problem([human("Ann", "fit"), human("Bob", "fit")], tasks, links, materials=stock)
    assert run(exact(site), "rule")["makespan"] * 60 == pytest.approx(30)


@pytest.mark.parametrize("policy", ["rule", "adaptive"])
def test_costs_count_earliness_and_skipped_jobs(policy):
    tasks = [task("fresh", 10, "Ann", due_time=60), task("pinned", 10, "Bob", due_time=30, deadline=10)]
    tasks.append(task("hopeless", 60, "Ann", job="extra", due_time=10))
    objective = {"tardiness": 1, "earliness": 1}
    site = problem([human("Ann"), human("Bob")], tasks, jobs=[job("extra", 1800)], objective=objective)
    measures = run(exact(site), policy)
    assert (measures["skipped"], measures["unfinished"], measures["earliness"]) == (1, 0, 10)
    assert measures["cost"] * 3600 == pytest.approx(1800 + 20 * 60)


@pytest.mark.parametrize("policy", ["rule", "adaptive"])
def test_work_that_is_under_way_at_the_start_keeps_its_machine_and_its_material(policy):
    loaded = {"agents": ["M2"], "start_time": -5, "end_time": 5}
    tasks = [task("load", mode(10, seat("H"), consumes={"bar": 1}, produces={"blank": 1}), progress=loaded)]
    tasks += [
        task("run", mode(10, seat("H"), consumes={"blank": 1})),
        task("other", mode(1, "M2", consumes={"bar": 1})),
    ]
    site = problem(
        [equipment("M1", "mill"), equipment("M2", "mill")],
        tasks,
        [link("load", "run")],
        holds=[hold("H", "load", "run", skill="mill")],
        materials=[material("bar", 1), material("blank")],
    )
    assert run(exact(site), policy)["makespan"] * 60 == pytest.approx(16)


@pytest.mark.parametrize("name", ["machining-cell", "theatre-day"])
@pytest.mark.parametrize("policy", ["rule", "static", "adaptive"])
def test_the_shipped_scenarios_with_holds_run_to_their_end(name, policy):
    measures = run(shipped(name, days=1, equipment__breakdownInterval="6 h"), policy, seed=1)
    assert measures["tasks"] > 15 and 0 < measures["equipment_utilisation"] <= 100


@pytest.mark.parametrize("name", ["machining-cell", "theatre-day", "machining-plant", "theatre-week"])
def test_the_rule_keeps_clear_of_deadlock_when_overloaded(name):
    for seed in range(2):
        world = ruled(
            shipped(name, days=2, jobs__0__arrivals__0__count=12, site__materials__0__stock=1e4), seed
        )
        measures = measure(world, inspect(world))
        assert (measures["violations"], measures["unfinished"]) == (0, 0)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"holds": [hold("H", "lod", "run", skill="mill")]}, r"jobs\[0\].holds\[0\].first: .*load"),
        ({"holds": [hold("H", "load", "check", skill="mill")]}, r"holds\[0\].last: only some jobs"),
        ({"holds": [hold("H", "run", "load", skill="mill")]}, r"jobs\[0\].holds\[0\].last: links put"),
        ({"holds": [hold("H", "load", "run", skill="lathe")]}, r"jobs\[0\].holds\[0\].skill"),
        ({"holds": []}, r"jobs\[0\].steps\[0\].modes\[0\].crew\[0\].hold"),
        ({"skip_cost": -1}, r"jobs\[0\].skip_cost"),
        ({"arrivals": [{"start": "06:00", "count": 9}]}, r"site.materials\[0\]: the work needs about 9"),
    ],
)
def test_a_scenario_that_cannot_run_is_refused_with_the_cause(changes, fault):
    steps = [
        {"id": "load", "modes": [mode(5, seat("H"), consumes={"bar": 1})]},
        {"id": "run", "modes": [mode(5, seat("H"))]},
        {"id": "check", "share": 0.5, "modes": [mode(5)]},
    ]
    kind = {"id": "part", "arrivals": [{"start": "06:00", "count": 2}], "steps": steps}
    kind["holds"] = [hold("H", "load", "run", skill="mill")]
    site = problem([equipment("M1", "mill")], materials=[material("bar", 5)])
    validated(make(Scenario, site=site, jobs=[kind], rule=RULE))
    with pytest.raises(InputError, match=fault):
        validated(make(Scenario, site=site, jobs=[kind | changes], rule=RULE))


def test_the_rule_takes_slower_modes_where_the_quick_ones_would_use_up_two_budgets():
    ways = [(1, {"gas": 3, "oil": 3}), (5, {"gas": 2}), (6, {"oil": 2})]
    modes = [mode(minutes, "Ann", consumes=used) for minutes, used in ways]
    tasks = [*(task(name, *modes) for name in "AB"), task("C", mode(9, "Ann", consumes={"gas": 2}))]
    site = problem([human("Ann")], tasks, materials=[material("gas", 3), material("oil", 5)])
    assert run(exact(site), "rule")["makespan"] * 60 == pytest.approx(21)
