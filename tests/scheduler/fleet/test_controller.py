"""Robots' controllers and a real site, through each kind of outage."""

import pytest

from cotakt.v1 import Event, PlannedTask
from cotakt_models.errors import InputError
from cotakt_scheduler.fleet.site_link import reservation
from tests.scheduler.fleet.floors import START, Floor, clinic, delivery

DELIVERED = [("one-pick", "a"), ("one-drop", "a")]


def pinned(floor, job, robot, *places, **fields):
    floor.add(job, *places, **fields)
    floor.report(task_pinned={"task": f"{job}-pick", "agents": [robot]})


def said(robot, words):
    return any(words in note for note in robot.notes)


def reasons(floor):
    return [each.went_down.reason for each in floor.events if each.HasField("went_down")]


def break_down(robot, trouble="a wheel is stuck"):
    robot.status = robot.status._replace(trouble=trouble)


def waiting_for_b(*robots, **options):
    """`b` has one load on board and has reserved another, when the server stops."""
    problem = clinic(*robots)
    floor = Floor(problem, **options)
    for other in set(robots) - {"b"}:
        floor.report(went_down={"agent": other})
    floor.add("one")
    floor.add("two", "lab", "theatre")
    floor.until(lambda: floor.owner("one-drop") and floor.owner("two-drop"))
    for other in set(robots) - {"b"}:
        floor.report(
            agent_changed={"agent": {"id": other, "speed": 0.2}},
        )
        floor.report(came_back={"agent": other})
    floor.until(lambda: floor["b"].loads)
    floor.is_up = False
    (carried,) = floor["b"].loads
    return floor, carried, ({"one", "two"} - {carried}).pop()


def test_the_last_plan_is_done_without_the_server_and_the_site_learns_when():
    floor = Floor(clinic("a", "b"), bidder=None)
    for number, places in enumerate(
        [("store", "ward"), ("lab", "theatre"), ("ward", "lab"), ("store", "lab")]
    ):
        floor.add(f"job-{number}", *places)
    floor.outage(list(floor.site.state.open))
    plan = sorted(floor.site.state.plan.by_id.values(), key=lambda each: each.assignment.start_time.seconds)
    floor.run(200)
    for robot in "ab":
        planned = [each.assignment.task for each in plan if each.assignment.agents == [robot]]
        assert [task for task, doer in floor.done if doer == robot] == planned
    floor.finish()
    assert all(abs(floor.site.state.task(task).attempt.start - at) <= 2 for task, _, at in floor.starts)


def test_work_beyond_what_it_has_reserved_waits_for_the_server():
    floor = Floor(clinic("a"), reserve=100)
    floor.add("one", release_time={"seconds": START + 60})
    floor.add("two", release_time={"seconds": START + 200})
    floor.outage(["one-pick"])
    floor.run(400)
    assert floor.done == DELIVERED and floor.starts[0][2] >= START + 60
    assert said(floor["a"], "not reserved, and wait for the server: two-drop")
    floor.finish()


def test_a_new_job_goes_to_the_robot_that_can_do_it_and_reaches_the_site_later():
    problem = clinic("a", "b")
    problem.agents[0].skills.append("cold")
    floor = Floor(problem)
    floor.outage()
    floor.run(10)
    floor.submit("b", "one", skill="cold")
    floor.until(lambda: len(floor.done) == 2)
    floor["b"].is_on = False  # So that the site hears of it from the other.
    floor.finish()
    assert floor.done == DELIVERED and floor.site.state.task("one-drop").crew == ("a",)


def test_a_job_that_nobody_in_range_can_do_is_offered_until_someone_can():
    problem = clinic("a", "b")
    problem.agents[0].skills.append("cold")
    floor = Floor(problem)
    floor.outage()
    floor["a"].group = 1
    floor.run(10)
    floor.submit("b", "one", skill="cold")
    floor.run(100)
    assert not floor.done and said(floor["b"], 'lacks the skill "cold"')
    floor["a"].group = 0
    floor.until(lambda: floor.done == DELIVERED)


def changed(events, index, **fields):
    events[index].MergeFrom(Event(**fields))
    return events


@pytest.mark.parametrize(
    ("events", "fault"),
    [
        (delivery("new", START)[:1], "new-drop"),
        (delivery("new", START, "attic"), "attic"),
        (delivery("new", START, skill="flying"), "flying"),
        (delivery("new", START, after=["gone"]), 'knows no task "gone"'),
        (delivery("new", START - 2 * 86_400), r"events\[0\].time"),
        (delivery("old", START + 1), 'a task "old-pick" already'),
        (changed(delivery("new", START), 1, task_cancelled={"task": "old-pick"}), "only `task_added`"),
        (delivery("new", START, modes=[{"crew": [{"hold": "new"}], "resources": {"hatch": 1}}]), "hatch"),
    ],
)
def test_a_robot_takes_no_job_that_is_not_whole_and_sound(events, fault):
    floor = Floor(clinic("a"))
    floor.add("old")
    floor.exchange(floor["a"])
    with pytest.raises(InputError, match=fault):
        floor["a"].controller.accept(events, floor.now)


def test_a_broken_robot_hands_over_its_other_work_keeps_its_load_and_says_why():
    floor, carried, other = waiting_for_b("a", "b")
    break_down(floor["b"])
    floor.until(lambda: floor.doer(f"{other}-drop"))
    assert floor.doer(f"{other}-drop") == "a" and floor["b"].loads == {carried}
    assert said(floor["b"], "cannot go on: a wheel is stuck")
    break_down(floor["b"], "")
    floor.until(lambda: floor.doer(f"{carried}-drop"))
    floor.finish()
    assert reasons(floor) == ["a wheel is stuck"] and not floor.site.state.down


def test_a_lost_hand_over_is_passed_on_by_a_third_robot():
    floor, _, other = waiting_for_b("a", "b", "c")
    break_down(floor["b"])
    floor.until(lambda: said(floor["b"], "Handed"))
    winner = floor["b"].notes[-1][-2]
    floor.in_flight = [each for each in floor.in_flight if each[1].name != winner]
    floor["b"].is_on = False
    floor.until(lambda: floor.doer(f"{other}-drop") == winner)


def test_a_job_that_keeps_failing_goes_to_another_but_a_drop_is_never_given_up():
    floor = Floor(clinic("a", "b"), retry=4)
    floor.outage()
    floor["b"].fails = lambda task: True
    floor["a"].fails, floor["a"].group = (lambda task: task.type == "drop"), 1
    floor.submit("b", "one")
    floor.run(20)
    floor["a"].group = 0
    floor.until(lambda: said(floor["a"], "cannot go on: it keeps failing at one-drop"))
    floor["a"].fails = lambda task: False
    floor.finish()
    assert floor.done == DELIVERED and [robot for _, robot, _ in floor.starts].count("b") == 3
    assert floor.site.state.task("one-pick").refused_by == {"b"}


def test_a_robot_waits_for_what_another_must_do_first_and_asks_if_it_missed_the_news():
    floor = Floor(clinic("a", "b"))
    pinned(floor, "one", "a")
    pinned(floor, "two", "b", "lab", "store", after=["one-drop"])
    floor.outage(["one-pick", "two-pick"])
    floor.loss = 1
    floor.run(100)
    assert floor.done == DELIVERED and said(floor["b"], 'waits for "one-drop"')
    floor.loss = 0
    floor.until(lambda: floor.doer("two-drop"), 100)


def test_work_that_needs_the_server_is_passed_over_and_the_log_says_why():
    floor = Floor(clinic("a"))
    modes = [{"duration": {"seconds": 4}, "crew": [{"hold": "two"}], "resources": {"hatch": 1}}]
    floor.add("two", modes=modes, release_time={"seconds": START + 20})
    floor.add("one", release_time={"seconds": START + 100})
    floor.outage(["one-pick", "two-pick"])
    floor.run(200)
    assert floor.done == DELIVERED and said(floor["a"], 'takes the resource "hatch"')
    floor.finish()


def test_without_the_server_it_charges_and_keeps_to_its_hours():
    battery = {"capacity": 100, "level": 30, "reserve": 10, "travel_per_hour": 3600, "charge_per_hour": 7200}
    away = {"start_time": {"seconds": START + 150}, "end_time": {"seconds": START + 400}}
    floor = Floor(clinic("a", battery=battery | {"chargers": ["charger"]}, absences=[away]))
    floor.outage()
    for number in range(5):
        floor.submit("a", f"job-{number}")
    floor.until(lambda: len(floor.done) == 10)
    assert "charge" in [task for task, _, _ in floor.starts] and floor["a"].status.battery >= 10
    assert not [task for task, _, at in floor.starts if task != "charge" and 148 < at - START < 400]
    floor.finish()


def test_a_lift_that_is_down_is_not_used():
    floor = Floor(clinic("a"))
    floor.report(went_down={"resource": "lift"})
    floor.outage()
    floor.submit("a", "two")
    floor.submit("a", "one", "store", "lab")
    floor.run(100)
    assert floor.done == DELIVERED and said(floor["a"], 'no way to "ward"')


def test_the_site_plans_around_a_cut_off_robot_and_takes_it_back():
    floor, carried, other = waiting_for_b("a", "b", lease=12)
    floor.is_up, floor["b"].is_linked, floor["b"].group = True, False, 1
    floor.until(lambda: ("agent", "b") in floor.site.state.down, 14)
    floor.add("three")
    floor.until(lambda: floor.doer("three-drop") and floor.doer(f"{other}-drop"))
    assert [floor.doer(f"{job}-drop") for job in (carried, other, "three")] == ["b", "b", "a"]
    assert floor.site.state.plan.by_id[f"{other}-pick"].state == PlannedTask.UNPLACED
    assert "has reserved it, and is cut off" in str(floor.site.state.plan.summary.violations)
    floor["b"].is_linked = True
    floor.finish()
    assert not floor.site.state.down


def test_a_dead_robots_work_waits_until_a_person_releases_it():
    floor, carried, other = waiting_for_b("a", "b", lease=12)
    floor.is_up, floor["b"].is_on = True, False
    floor.run(60)
    assert floor.doer(f"{other}-pick") is None
    tasks = [each for each in floor["a"].controller.ledger.brief.tasks if each.reservation.agent == "b"]
    floor.report(*(reservation(each, 1000, "") for each in tasks))
    floor.until(lambda: floor.doer(f"{other}-drop") == "a")
    floor["b"].is_on = True
    floor.finish()
    assert floor.doer(f"{carried}-drop") == "b"


def test_a_robot_that_a_person_has_taken_out_stays_out_and_hands_over():
    floor = Floor(clinic("a", "b"))
    pinned(floor, "one", "b", release_time={"seconds": START + 40})
    floor.until(lambda: floor.owner("one-drop") == "b")
    floor.report(went_down={"agent": "b"})
    floor.report(task_pinned={"task": "one-pick"})
    for trouble in "a wheel is stuck", "":
        break_down(floor["b"], trouble)
        floor.run(6)
    floor.finish()
    assert floor.done == DELIVERED and ("agent", "b") in floor.site.state.down


@pytest.mark.parametrize("first", ["a", "b"])
def test_what_a_restore_lost_is_sent_again_and_not_done_again(first):
    floor = Floor(clinic("a", "b"))
    floor.add("one")
    backup = floor.backup()
    floor.finish()
    floor.is_up = False
    floor.submit("b", "two")
    floor.until(lambda: floor.doer("two-drop"))
    floor.finish()
    floor.restore(backup)
    (later,) = [each for name, each in floor.robots.items() if name != first]
    later.is_linked = False
    floor.run(30)
    later.is_linked = True
    floor.run(6)
    floor.finish()
    assert len(floor.done) == 4 and all(floor.site.state.task(task).crew == (by,) for task, by in floor.done)


def test_a_site_that_is_made_anew_gets_no_old_reports_and_its_work_is_done():
    floor = Floor(clinic("a"))
    events = delivery("one", START)
    floor.report(*events)
    floor.finish()
    floor.recreate()
    floor.report(*events)
    floor.until(lambda: floor.done == DELIVERED * 2)


def test_work_whose_reports_are_retracted_and_an_id_that_is_used_again_are_done_again():
    floor = Floor(clinic("a"))
    task = {
        "id": "sweep",
        "location": "lab",
        "modes": [{"duration": {"seconds": 4}, "crew": [{"skill": "tow"}]}],
    }
    for count in 1, 2:
        floor.report(task_added={"task": task})
        floor.until(lambda: not floor.site.state.open)
        assert len(floor.done) == count
    for event in [each for each in floor.events if each.task_started.task or each.task_finished.task][-2:]:
        floor.report(retracted={"event": event.id})
    floor.until(lambda: len(floor.done) == 3)


def test_a_stopped_agent_gives_back_what_it_has_not_begun():
    floor, carried, other = waiting_for_b("a", "b")
    floor["b"].controller.leave(floor.now)
    for _ in range(2):  # The second comes before the site has planned again.
        floor.exchange(floor["b"])
    floor.is_up, floor["b"].is_on = True, False
    floor.until(lambda: floor.doer(f"{other}-drop") == "a")
    assert floor.owner(f"{carried}-drop") == "b"


def test_a_restarted_robot_does_not_give_its_drop_away_by_a_plan_from_before_the_pick():
    floor = Floor(clinic("a", "b"))
    pinned(floor, "one", "a")
    floor.outage(["one-drop"])
    floor.report(task_pinned={"task": "one-pick", "agents": ["b"]})
    floor.site.plan(floor.now)
    floor.until(lambda: "Finished one-pick." in floor["a"].notes)
    floor.exchange(floor["a"], loses="brief")
    floor["a"].restart()
    floor.exchange(floor["a"])
    floor.until(lambda: floor.done == DELIVERED)


def test_a_load_that_a_person_has_moved_to_another_robot_is_dropped_by_that_one():
    floor, carried, _ = waiting_for_b("a", "b")
    break_down(floor["b"])
    floor.is_up = True
    floor.run(6)
    floor["a"].loads.add(floor["b"].loads.pop())
    floor.report(hold_assigned={"task": f"{carried}-pick", "hold": carried, "agent": "a"})
    floor.until(lambda: floor.doer(f"{carried}-drop") == "a")
