"""When running work is expected to end."""

import itertools

import pytest

from cotakt.v1 import PlannedTask, Schedule, ScheduleFilter
from tests.scheduler.sites.test_awkward_histories import redefined
from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import human, link, mode, problem, robot, task
from tests.support.events import at, event, finished, started, tick

START = started("Run", 0, "Mill", "Ann")


def plant(*others, operator=None, links=(), jig=None, **fields):
    run = task("Run", mode(330, "Mill", "Ann", resources={"jig": 1}), type="cut", **fields)
    agents = [robot("Mill"), robot("Twin"), human("Ann", **operator or {}), human("Bob")]
    return planned(problem(agents, [run, *others], links, resources=[{"id": "jig", **(jig or {})}]))


def down(time, until=None, **subject):
    return event("went_down", time, expected_end_time=until, **subject or {"agent": "Mill"})


def end_after(local, *events):
    return after(local, *events)["Run"][1]


@pytest.mark.parametrize("subject", [{"agent": "Mill"}, {"agent": "Ann"}, {"resource": "jig"}])
def test_work_ends_later_by_an_outage_and_teaches_its_true_pace(subject):
    local = plant(task("Next", 10, "Bob"), links=[link("Run", "Next")])
    assert after(local, START, down(60, 540, **subject))["Next"][:2] == (810, 820)
    assert end_after(local, tick(400)) == 810
    assert end_after(local, event("came_back", 540, **subject)) == 810
    after(local, finished("Run", 810))
    assert local.state.estimator.outlook("Mill", "cut").estimate().median == pytest.approx(1, abs=0.02)


def test_an_early_return_and_an_overdue_one_move_the_end():
    assert end_after(plant(), START, down(60, 540), event("came_back", 100, agent="Mill")) == 370
    assert end_after(plant(), START, down(60, 540), tick(600)) == 602 + 270


def test_outages_and_a_pause_that_overlap_count_once():
    pause = event("task_paused", 80, task="Run", expected_resume_time=400)
    for events in itertools.permutations([down(60, 200), down(70, 300, resource="jig"), pause]):
        assert end_after(plant(), START, *events) == 400 + 270


def test_with_no_end_to_the_outage_work_has_no_end_and_nothing_that_waits_for_it_is_promised():
    others = [task("Next", 5, "Bob"), task("Last", 5, "Bob"), task("Hers", 5, "Ann"), task("Free", 5, "Bob")]
    jigged = task("Jigged", mode(5, "Twin", resources={"jig": 1}))
    local = plant(*others, jigged, links=[link("Run", "Next"), link("Next", "Last")])
    rows, plan = after(local, START, down(60)), local.state.plan
    assert [name for name, row in rows.items() if row] == ["Run", "Free"]
    assert plan.tasks["Run"].state == PlannedTask.RUNNING
    assert not plan.tasks["Run"].assignment.HasField("end_time")
    assert plan.summary.status == Schedule.UNKNOWN
    assert 'Run has no end: "Mill" is down' in plan.summary.violations[0].description
    assert "Run" in plan.select(ScheduleFilter(start_time={"seconds": int(at(9000))}))
    assert after(local, event("came_back", 100, agent="Mill"))["Next"][0] >= 370
    assert local.state.plan.summary.status == Schedule.FEASIBLE


def test_stalled_work_leaves_the_rest_of_a_shared_resource_free():
    others = [task(name, mode(5, who, resources={"jig": 1})) for name, who in (("A", "Bob"), ("B", "Twin"))]
    rows = after(plant(*others, jig={"capacity": 2}), START, down(60))
    assert sorted(rows[name][:2] for name in "AB") == [(60, 65), (65, 70)]


def test_a_hand_over_ends_the_wait_and_keeps_the_work_done():
    assert end_after(plant(), START, down(60), started("Run", 100, "Twin", "Ann")) == 370


def test_work_that_was_stopped_waits_for_its_operator_to_be_at_work():
    local = plant(operator={"availability": [(0, 480), (1440, 1920)]})
    assert end_after(local, START, down(60, 540)) == 1440 + 270
    assert end_after(local, event("came_back", 540, agent="Mill"), tick(1000)) == 1440 + 270
    assert end_after(local, tick(1500)) == 1440 + 270


def test_work_that_cannot_pause_runs_on_past_the_shift():
    local = plant(operator={"availability": [(0, 340), (1440, 1920)]})
    assert end_after(local, started("Run", 20, "Mill", "Ann")) == 350


@pytest.mark.parametrize("stops", [lambda d: d.resources[0].downtime, lambda d: d.agents[2].absences])
def test_stops_that_are_added_to_the_definition_move_the_end(stops):
    local, window = plant(), {"start_time": {"seconds": int(at(100))}, "end_time": {"seconds": int(at(160))}}
    after(local, START, tick(10))
    redefined(local, lambda definition: stops(definition).add(**window))
    assert end_after(local) == 390


def test_the_crews_own_estimate_moves_only_by_a_later_outage():
    estimate = event("task_progressed", 50, task="Run", expected_end_time=200)
    assert end_after(plant(), START, estimate, down(60, 540)) == 680
    assert end_after(plant(), START, estimate, down(60), event("came_back", 540, agent="Mill")) == 680
    assert end_after(plant(), START, estimate, down(40, 100)) == 200


def test_time_in_an_outage_does_not_make_work_overdue():
    local = plant()
    assert end_after(local, START, down(300), event("came_back", 900, agent="Mill"), tick(920)) == 930


def test_a_delayed_follower_does_not_hold_up_the_rest_of_the_frozen_window():
    others = [task("Next", 3, "Bob", due_time=333), task("Other", 3, "Bob", release_time=333, due_time=340)]
    local = plant(*others, links=[link("Run", "Next")])
    assert after(local, START, tick(328))["Other"][0] == 333
    assert after(local, down(329, 800))["Other"][0] == 333


LOTS = {"lump": mode(100, "R"), "by unit": mode(0, "R", unit_duration=1)}


def lot(way):
    return planned(problem([robot("R"), robot("S")], [task("Run", way, quantity=100, type="cut")]))


def counted(time, units):
    return event("task_progressed", time, task="Run", units_done=units)


@pytest.mark.parametrize("way", LOTS.values(), ids=LOTS)
@pytest.mark.parametrize("minutes", [15, 30, 60])
def test_the_rest_of_a_lot_is_expected_at_about_the_speed_seen(way, minutes):
    end = end_after(lot(way), started("Run", 0, "R"), counted(minutes, 30))
    assert end == pytest.approx(minutes * 100 / 30, rel=0.025)


def test_the_speed_seen_allows_for_the_set_up_and_for_outages():
    outage = [down(10, agent="R"), event("came_back", 110, agent="R")]
    local = lot(mode(20, "R", unit_duration=1))
    assert end_after(local, started("Run", 0, "R"), *outage, counted(150, 30)) == 220


def test_one_slow_unit_does_not_set_the_speed_of_the_lot():
    assert end_after(lot(LOTS["lump"]), started("Run", 0, "R"), counted(4, 1)) == pytest.approx(4 + 2 * 99)


def test_a_count_of_none_leaves_the_set_up_to_be_done():
    assert end_after(lot(mode(20, "R", unit_duration=1)), started("Run", 0, "R"), counted(5, 0)) == 120


def test_a_new_crew_is_not_held_to_the_speed_of_the_old():
    local = lot(LOTS["lump"])
    assert end_after(local, started("Run", 0, "R"), counted(90, 30), started("Run", 90, "S")) == 160


@pytest.mark.parametrize(("way", "left"), [(LOTS["lump"], 70), (mode(20, "R", unit_duration=1), 90)])
def test_a_failure_leaves_the_share_that_is_not_done_and_that_is_what_is_learnt_from(way, left):
    local, failed = lot(way), event("task_failed", 60, task="Run")
    assert after(local, started("Run", 0, "R"), counted(60, 30), failed) == {"Run": (60, 60 + left, "R")}
    assert end_after(local, started("Run", 60, "R")) == 60 + left
    after(local, finished("Run", 60 + left))
    [job] = local.state.estimator.export("R")["recent"]
    assert job["worked"] == job["standard"] == 60 * left
