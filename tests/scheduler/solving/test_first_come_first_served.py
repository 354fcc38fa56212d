"""Among plans of equal cost, work is served in the order of its arrival."""

import itertools
import random

import pytest

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.solving.search.engine import Engine
from tests.support.builder import assign, human, link, mode, problem, robot, skill, spans, task
from tests.support.events import added, at, finished, site, started, table, tick
from tests.support.strategies import small_problem

ARRIVALS = list("mzakqc")
CARRY = skill("carry")
every_solver = pytest.mark.parametrize("solver", ["auto", "rule", "gnn", "search", "cpsat"])


def robots(count, **fields):
    return [robot(f"R{number}", "carry", **fields) for number in range(count)]


def arriving(lengths=(10,) * 6, **fields):
    """A minute apart and before the plan starts, listed by id."""
    tasks = [
        task(name, lengths[turn], CARRY, release_time=turn - 30, **fields)
        for turn, name in enumerate(ARRIVALS)
    ]
    return sorted(tasks, key=lambda each: each.id)


def starts(shop, solver, names=ARRIVALS):
    schedule = solve(shop, solver=solver, iteration_limit=3000)
    assert not check(shop, schedule).violations
    found = spans(schedule)
    return [found[name][0] for name in names]


@every_solver
@pytest.mark.parametrize("pool", [1, 2, 3])
def test_equal_tasks_go_by_release_time_even_if_that_is_past(solver, pool):
    assert starts(problem(robots(pool), arriving()), solver) == [10 * (turn // pool) for turn in range(6)]


@every_solver
def test_tasks_with_one_release_time_go_as_they_are_listed(solver):
    shop = problem(robots(2), [task(name, 10, CARRY) for name in ARRIVALS])
    assert starts(shop, solver) == [0, 0, 10, 10, 20, 20]


@every_solver
def test_a_long_task_is_not_passed_by_short_ones_for_nothing(solver):
    shop = problem(robots(1), arriving([40, 5, 30, 10, 20, 1]))
    assert starts(shop, solver) == [0, 40, 45, 75, 85, 105]


@every_solver
@pytest.mark.parametrize("lengths", [[10] * 6, [40, 5, 30, 10, 20, 1]])
def test_a_previous_order_that_costs_nothing_to_change_gives_way(solver, lengths):
    previous = [assign(name, 50 * turn, 50 * turn + 10, "R0") for turn, name in enumerate("kazm")]
    objective = {"makespan": 1, "reassignment": 50}
    found = starts(
        problem(robots(1), arriving(lengths), previous_assignments=previous, objective=objective), solver
    )
    assert found == sorted(found)


@pytest.mark.parametrize("objective", [{"makespan": 1, "displacement": 1}, {"reassignment": 1}])
def test_a_previous_order_that_is_priced_or_is_all_that_counts_stays(objective):
    previous = [assign(name, 10 * turn, 10 * turn + 10, "R0") for turn, name in enumerate(reversed(ARRIVALS))]
    shop = problem(robots(1), arriving(), previous_assignments=previous, objective=objective)
    assert starts(shop, "auto") == [50, 40, 30, 20, 10, 0]


@every_solver
@pytest.mark.parametrize("pool", [1, 2])
def test_equal_jobs_go_through_each_step_in_turn(solver, pool):
    checks = [task(f"{name}-check", 10, skill("check"), job=name) for name in sorted(ARRIVALS)]
    firsts = arriving()
    for each in firsts:
        each.job = each.id
    agents = [*robots(pool), *(human(f"H{number}", "check") for number in range(pool))]
    shop = problem(agents, checks + firsts, [link(name, f"{name}-check") for name in ARRIVALS])
    found = starts(shop, solver, ARRIVALS + [f"{name}-check" for name in ARRIVALS])
    assert found == [10 * (step + turn // pool) for step in (0, 1) for turn in range(6)]


@pytest.mark.parametrize("solver", ["auto", "search", "cpsat"])
def test_urgent_work_goes_first_and_the_rest_in_turn(solver):
    tasks = [*arriving([10, 10, 20, 10, 5, 10]), task("urgent", 10, CARRY, release_time=-1, due_time=10)]
    assert starts(problem(robots(1), tasks), solver, ["urgent", *ARRIVALS]) == [0, 10, 20, 30, 50, 60, 65]


@pytest.mark.parametrize("listing", itertools.permutations(range(3)))
def test_jobs_whose_like_steps_are_listed_in_another_order_keep_their_links(listing):
    tasks = [task(f"late{step}", 10, CARRY, release_time=-1) for step in range(3)]
    tasks += [task(f"early{step}", 10, CARRY, release_time=-9) for step in listing]
    links = [link(f"{job}{step}", f"{job}{step + 1}") for job in ("late", "early") for step in (0, 1)]
    names = [f"{job}{step}" for job in ("early", "late") for step in range(3)]
    assert starts(problem(robots(1), tasks, links), "rule", names) == [0, 10, 20, 30, 40, 50]


@pytest.mark.parametrize("solver", ["rule", "gnn", "search"])
@pytest.mark.parametrize("objective", [{}, {"flow_time": 1}])
def test_equal_jobs_that_a_previous_plan_has_crossed_are_in_turn_at_every_step(solver, objective):
    names = [first + second for first in "mz" for second in ARRIVALS]
    tasks = [task(name, 5, CARRY, job=name, release_time=turn - 30) for turn, name in enumerate(names)]
    tasks += [task(f"{name}-check", 15, skill("check"), job=name) for name in sorted(names)]
    agents = [*robots(3), *(human(f"H{number}", "check") for number in range(3))]
    previous = [
        assign(name, 10 * turn, 10 * turn + 5, f"R{turn % 3}") for turn, name in enumerate(names[:4:-1])
    ]
    links = [link(name, f"{name}-check") for name in names]
    shop = problem(agents, tasks, links, previous_assignments=previous, objective=objective)
    for step in "", "-check":
        found = starts(shop, solver, [name + step for name in names])
        assert found == sorted(found)


def test_a_cheaper_order_beats_the_order_of_arrival():
    shop = problem(robots(1), arriving([6, 5, 4, 3, 2, 1]), objective={"flow_time": 1})
    assert starts(shop, "auto") == [15, 10, 6, 3, 1, 0]


@every_solver
def test_those_who_came_last_are_left_out(solver):
    shop = problem(robots(2, availability=[(0, 20)]), arriving())
    schedule = solve(shop, solver=solver, iteration_limit=3000)
    assert spans(schedule) == {"m": (0, 10), "z": (0, 10), "a": (10, 20), "k": (10, 20)}
    assert sorted(each.tasks[0] for each in schedule.violations) == ["c", "q"]


@pytest.mark.parametrize("length_of", [lambda turn: 10, lambda turn: 1 + turn * 7 % 13])
def test_a_long_queue_on_a_resource_is_served_in_turn(length_of):
    turns = random.Random(1).sample(range(1500), 1500)
    tasks = [
        task(f"T{turn}", mode(length_of(turn), resources={"oven": 1}), release_time=turn - 2000)
        for turn in turns
    ]
    found = starts(
        problem([], tasks, resources=[{"id": "oven"}]), "rule", [f"T{turn}" for turn in range(1500)]
    )
    assert found == sorted(found)


@pytest.mark.parametrize("pool", [1, 2])
def test_the_oldest_task_of_a_live_site_is_next_however_many_arrive(pool):
    local, names = LocalSite(site(problem(robots(pool))), at(0)), [f"T{99 - turn}" for turn in range(24)]
    running, served = [], []
    for turn in range(0, len(names), 2 * pool):
        now = 5 * turn // pool
        events = [finished(name, now) for name in running]
        arrivals = enumerate(names[turn : turn + 2 * pool])
        events += [added(task(name, 10, CARRY), now - 1 + late / 10) for late, name in arrivals]
        events.append(tick(now))
        local.report(events, at(now))
        due = {name: row for name, row in table(local.plan(at(now)).tasks.values()).items() if row[0] == now}
        local.report([started(name, now, row[2]) for name, row in due.items()], at(now))
        served += (running := sorted(due, reverse=True))
    assert served == names[: len(served)]
    assert len(served) == 12


@pytest.mark.parametrize("seed", range(2))
def test_serving_in_turn_never_costs_more_or_breaks_a_rule(seed, monkeypatch):
    dice = random.Random(seed)
    shops = [_with_twins(small_problem(dice, 4), dice) for _ in range(40)]
    served = [solve(shop, solver="search", iteration_limit=200) for shop in shops]
    monkeypatch.setattr(Engine, "in_turn", lambda _, found: found)
    moved = 0
    for shop, schedule in zip(shops, served, strict=True):
        plain = solve(shop, solver="search", iteration_limit=200)
        moved += plain.assignments != schedule.assignments
        if plain.status != Schedule.UNKNOWN:
            assert not check(shop, schedule).violations
            assert schedule.cost <= plain.cost + 1e-6
    assert moved > 5


def _with_twins(shop, dice):
    """With a copy of all the waiting work that arrived earlier."""
    waiting = {each.id for each in shop.tasks if not each.HasField("progress")}
    for each in shop.tasks[:]:
        if each.id in waiting:
            shop.tasks.append(each)
            twin = shop.tasks[-1]
            twin.id, twin.job = f"{each.id}'", each.job and f"{each.job}'"
            twin.release_time.seconds = shop.start_time.seconds - dice.randint(1, 99)
    for each in shop.links[:]:
        shop.links.append(each)
        twin = shop.links[-1]
        twin.before, twin.after = (name + "'" * (name in waiting) for name in (each.before, each.after))
    return shop
