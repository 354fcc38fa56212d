"""Lengths that are sound as given, and too long once they are multiplied, divided or added up."""

import pytest

from cotakt_models.validation import find_faults
from tests.support.builder import assign, human, link, mode, problem, robot, skill, task

YEAR = 365 * 24 * 60
SLOW = [{"agent": "H", "factor": 1000}]
PLACES = [{"id": "here"}, {"id": "there", "x": 500}]


def fields(*parts, **more):
    return [fault.field for fault in find_faults(problem(*parts, **more))]


def test_a_pace_that_makes_a_task_too_long_is_named():
    tasks = [task("A", 10, "H", paces=SLOW), task("B", YEAR, skill("s"), paces=SLOW)]
    [fault] = find_faults(problem([human("H", "s")], tasks))
    assert fault.field == "tasks[1].paces[0].factor"
    assert "pace is over the limit of 10 years" in fault.cause


def test_an_agents_factor_counts_for_the_modes_that_it_can_work_in():
    agents = [human("H", "s", duration_factors={"weld": 1000}), robot("R")]
    ways = mode(YEAR, "R"), mode(0, skill("s"), unit_duration=60)
    assert fields(agents, [task("A", *ways, type="weld", quantity=1000)]) == ["tasks[0].modes[1].duration"]
    assert not fields(agents, [task("A", *ways, type="weld", quantity=10)])
    assert not fields(agents, [task("A", *ways, type="cut", quantity=1000)])
    assert not fields(agents, [task("A", YEAR, "H", type="weld", paces=[{"agent": "H", "factor": 2}])])


def test_started_work_is_too_long_only_if_its_end_has_to_be_worked_out():
    agents, running = [human("H"), robot("R")], {"agents": ["H"], "start_time": -5}
    assert fields(agents, [task("A", YEAR, "R", paces=SLOW, progress=running)]) == [
        "tasks[0].paces[0].factor"
    ]
    assert not fields(agents, [task("A", YEAR, "R", paces=SLOW, progress=running | {"end_time": 5})])


@pytest.mark.parametrize(
    ("speed", "distance", "refused"),
    [(1e-300, 1, True), (1e-6, 1, True), (0.01, 1e8, True), (0.01, 1, False), (0, 1e8, False)],
)
def test_a_speed_at_which_travel_would_not_end_is_refused(speed, distance, refused):
    routes = [{"origin": "here", "destination": "there", "distance": distance}]
    found = fields([robot("R", speed=speed)], locations=PLACES, routes=routes)
    assert found == ["agents[0].speed"] * refused


@pytest.mark.parametrize(
    "ways",
    [
        [mode(9 * YEAR, "H")],
        [mode(9 * YEAR, skill("s"))],
        [mode(9 * YEAR, "H"), mode(10 * YEAR, skill("s"))],
        [mode(9 * YEAR, resources={"oven": 2})],
    ],
)
def test_the_tasks_that_take_a_load_past_100_years_are_named(ways):
    tasks = [*(task(f"T{number}", *ways) for number in range(13)), task("short", 10, "H")]
    found = fields([human("H", "s")], tasks, resources=[{"id": "oven", "capacity": 2}])
    assert found == ["tasks[11].modes", "tasks[12].modes"]


def test_paces_count_towards_the_load():
    tasks = [task(f"T{number}", 9 * YEAR / 1000, "H", paces=SLOW) for number in range(12)]
    assert fields([human("H")], tasks) == ["tasks[11].modes"]


@pytest.mark.parametrize(("length", "gap"), [(9 * YEAR, 0), (4.5 * YEAR, 4.5 * YEAR)])
def test_a_chain_past_100_years_is_refused_once(length, gap):
    tasks = [task(f"T{number}", length) for number in range(30)]
    links = [link(f"T{number}", f"T{number + 1}", min_gap=gap) for number in range(29)]
    assert fields([], tasks, links) == ["tasks[11].modes"]


def test_long_work_that_can_run_side_by_side_passes():
    casks = [task(f"cask-{number}", mode(10 * YEAR, resources={"cellar": 1})) for number in range(200)]
    tasks = [task(f"T{number}", YEAR, skill("s")) for number in range(200)]
    links = [link(f"T{number}", f"T{number + 1}", kind="START_TO_START") for number in range(199)]
    agents = [robot(f"R{number}", "s") for number in range(5)]
    assert not fields(agents, casks + tasks, links, resources=[{"id": "cellar", "capacity": 50}])


def test_a_plan_that_runs_far_out_can_guide_the_next():
    far = assign("A", 900 * YEAR, 900 * YEAR + 10, "H")
    assert not fields(
        [human("H", absences=[(0, 900 * YEAR)])], [task("A", 10, "H")], previous_assignments=[far]
    )
