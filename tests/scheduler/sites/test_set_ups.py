"""Where an agent last was, and how much of its changeover it has had time for."""

from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import link, problem, robot, task
from tests.support.events import event, finished, started, tick

CORRIDOR = [{"id": "here"}, {"id": "near", "x": 600}, {"id": "far", "x": 1200}]
PORTER = robot("R", speed=1, location="here")
RED_THEN_BLUE = [task("A", 60, "P", type="red"), task("B", 60, "P", type="blue")], [link("A", "B")]


def test_an_agent_sets_out_from_a_drop_that_is_reported():
    tasks = [task("drop", 0, "R", location="far"), task("next", 5, "R", location="near")]
    local = planned(problem([PORTER], tasks, [link("drop", "next")], locations=CORRIDOR))
    assert after(local, started("drop", 25, "R"), finished("drop", 25)) == {"next": (35, 40, "R")}


def test_tasks_in_one_second_are_listed_as_they_are_to_be_done():
    tasks = [task(name, length, "R", location="here") for name, length in [("a", 5), ("b", 0), ("c", 0)]]
    local = planned(problem([PORTER], tasks, [link("c", "b"), link("b", "a")], locations=CORRIDOR))
    assert list(after(local).items()) == [("c", (0, 0, "R")), ("b", (0, 0, "R")), ("a", (0, 5, "R"))]


def test_a_changeover_begun_before_the_night_goes_on_after_it():
    press = robot("P", changeover=180, availability=[(0, 120), (1440, 1920)])
    local = planned(problem([press], *RED_THEN_BLUE))
    assert after(local, started("A", 0, "P"), finished("A", 60)) == {"B": (1560, 1620, "P")}
    assert after(local, tick(1500)) == {"B": (1560, 1620, "P")}


def test_no_changeover_goes_on_during_a_breakdown():
    local = planned(problem([robot("P", changeover=180)], *RED_THEN_BLUE))
    down = event("went_down", 120, agent="P", expected_end_time=500)
    assert after(local, started("A", 0, "P"), finished("A", 60), down) == {"B": (620, 680, "P")}
    assert after(local, event("came_back", 500, agent="P")) == {"B": (620, 680, "P")}


def test_a_milestone_with_no_location_does_not_hide_the_last_type():
    tasks, _ = RED_THEN_BLUE
    local = planned(
        problem([robot("P", changeover=180)], [*tasks, task("M", 0, "P")], [link("A", "M"), link("M", "B")])
    )
    events = started("A", 0, "P"), finished("A", 60), started("M", 70, "P"), finished("M", 70)
    assert after(local, *events) == {"B": (240, 300, "P")}
