"""Jobs that are given to robots, and those that the site gets while a robot is away."""

import pytest

from cotakt_models.errors import InputError
from tests.scheduler.fleet.floors import Floor, clinic, delivery


def tasks_done(floor):
    return [task for task, _ in floor.done]


def test_a_task_waits_for_a_job_that_a_cut_off_robot_has_yet_to_report():
    floor = Floor(clinic("a", "b"), bidder=None)
    floor.run(6)
    floor["b"].is_linked = False
    floor.submit("b", "one", release_time={"seconds": int(floor.now) + 40})
    floor.add("two", after=["one-drop"])
    floor.until(lambda: floor.doer("one-drop"))
    assert "which the site lacks and" in str(floor.site.state.plan.summary.violations)
    floor["b"].is_linked = True
    floor.finish()
    assert tasks_done(floor) == ["one-pick", "one-drop", "two-pick", "two-drop"]


def test_a_link_from_a_task_that_no_robot_has_holds_nothing_up_for_long():
    floor = Floor(clinic("a"))
    floor.run(6)
    floor.add("two", after=["never-added"])
    floor.until(lambda: floor["a"].loads, 50)


def test_jobs_whose_events_have_the_ids_of_others_are_not_lost():
    floor = Floor(clinic("a"))
    floor.report(*(first := delivery("one", floor.now)))
    floor.outage(["one-drop"])
    for job in "two", "three":
        events = delivery(job, floor.now)
        for event, other in zip(events, first, strict=True):
            event.id = other.id
        floor["a"].controller.accept(events, floor.now)
    floor.finish()
    assert len(floor.done) == 6 and floor.site.state.task("three-drop").crew == ("a",)


def test_a_new_job_in_one_file_with_a_finished_one_is_refused():
    floor = Floor(clinic("a"))
    floor.outage()
    floor["a"].controller.accept(old := delivery("one", floor.now), floor.now)
    floor.until(lambda: floor.doer("one-drop"))
    floor.finish()
    floor.step()
    with pytest.raises(InputError, match=r"given .one-pick. before"):
        floor["a"].controller.accept([*old, *delivery("two", floor.now)], floor.now)


def test_a_cut_off_robots_reports_do_not_finish_a_later_task_of_the_same_id():
    floor = Floor(clinic("a"))
    floor.add("one")
    floor.outage(["one-drop"])
    for name in "one-pick", "one-drop":
        floor.report(task_cancelled={"task": name})
    floor.now += 2
    floor.add("one", "lab", "theatre")
    floor.until(lambda: floor.doer("one-drop"))
    floor.done.clear()
    floor.finish()
    assert tasks_done(floor) == ["one-pick", "one-drop"] and floor["a"].status.location == "theatre"


def test_a_week_later_the_journal_has_nothing_left_of_a_job():
    floor = Floor(clinic("a"))
    floor.run(6)
    before = set(floor["a"].disk)
    floor.submit("a", "one")
    floor.until(lambda: floor.doer("one-drop"))
    floor.finish()
    floor.step()
    floor.now += 8 * 86_400
    floor.run(6)
    assert {key for key in floor["a"].disk if "/" in key} <= before
