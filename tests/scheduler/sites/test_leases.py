"""What a site does for robots that run the agent: claims, outages with a source, and briefs."""

import pytest

from cotakt.v1 import Event, EventResult
from cotakt_scheduler.fleet.site_link import reservation
from cotakt_scheduler.sites import privacy, snapshots
from cotakt_scheduler.sites.briefs import brief_for
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.readiness import waits
from tests.scheduler.fleet.floors import START, Floor, clinic
from tests.support.builder import problem, robot, task
from tests.support.events import at, finished, site, started


@pytest.fixture
def floor():
    floor = Floor(clinic("a", "b"))
    floor.add("one")
    floor.report(task_pinned={"task": "one-pick", "agents": ["a"]})
    floor.site.plan(floor.now)
    return floor


def listed(floor, name="one-pick"):
    return next(each for each in brief_for(floor.site.state, "a", floor.now).tasks if each.task.id == name)


def claim(floor, turn, robot, *before):
    result = floor.site.report([*before, reservation(listed(floor), turn, robot, is_claim=True)], floor.now)[
        -1
    ]
    return result.description if result.outcome == EventResult.INVALID else ""


def test_a_task_is_granted_once_and_only_to_its_planned_robot(floor):
    assert 'does not give it to "b"' in claim(floor, 1, "b")
    assert "changed hands" in claim(floor, 2, "a")
    assert not claim(floor, 1, "a")
    floor.report(task_pinned={"task": "one-pick", "agents": ["b"]})
    floor.site.plan(floor.now)
    assert '"a" has reserved it' in claim(floor, 2, "b")
    assert waits(floor.site.state, ["one-pick"], floor.now) == {"one-pick": "a to hand it over"}
    floor.report(reservation(listed(floor), 2, ""))
    assert "changed hands" in claim(floor, 3, "b", reservation(listed(floor), 4, "a"))


def test_a_late_claim_does_not_take_a_later_task_of_the_same_id(floor):
    late = reservation(listed(floor), 1, "a", is_claim=True)
    for name in "one-pick", "one-drop":
        floor.report(task_cancelled={"task": name})
    floor.now += 5
    floor.add("one")
    assert "added at the event's time" in floor.site.report([late], floor.now)[0].description


@pytest.mark.parametrize(
    ("reports", "spans"),
    [
        ([("went_down", ""), ("went_down", "robot"), ("came_back", "robot")], [(0, float("inf"))]),
        (
            [("went_down", "link"), ("went_down", "robot"), ("came_back", "link"), ("came_back", "robot")],
            [(0, 3)],
        ),
        ([("went_down", "link"), ("went_down", "robot"), ("came_back", "")], [(0, 2)]),
    ],
)
def test_an_agent_is_down_while_any_source_has_it_down(floor, reports, spans):
    events = [
        Event(
            id=f"report-{second}",
            time={"seconds": START + second},
            **{kind: {"agent": "b", "source": source}},
        )
        for second, (kind, source) in enumerate(reports)
    ]
    floor.report(*reversed(events))
    assert [(first - START, last - START) for first, last in floor.site.state.outages["agent", "b"]] == spans


def test_an_erasure_keeps_an_outage_that_outlasts_that_of_another_source(floor):
    floor.report(went_down={"agent": "b"})
    floor.report(went_down={"agent": "b", "source": "link"})
    floor.report(came_back={"agent": "b", "source": "link"})
    assert ("agent", "b") in snapshots.load(privacy.erased(floor.site.state, "b")).down


def test_a_lease_lapses_once_so_that_a_person_can_take_the_robot_back(floor):
    floor.report(lease_renewed={"agent": "b", "duration": {"seconds": 10}})
    for seconds, is_down in (9, False), (2, True):
        floor.now += seconds
        floor.site.plan(floor.now)
        assert bool(floor.site.state.down) == is_down
    floor.report(came_back={"agent": "b"})
    floor.site.plan(floor.now + 100)
    assert not floor.site.state.down


def test_a_brief_has_refusals_and_pins_written_in_and_no_persons_paces():
    problem = clinic("a", "b")
    problem.agents.add(id="ann", kind="HUMAN", skills=["tow", "care"], duration_factors={"pick": 0.7})
    floor = Floor(problem)
    floor.add("one", paces=[{"agent": "ann", "factor": 2}, {"agent": "a", "factor": 3}])
    floor.report(
        task_added={"task": {"id": "wash", "location": "ward", "modes": [{"crew": [{"skill": "care"}]}]}}
    )
    floor.report(task_refused={"task": "one-pick", "agent": "b"})
    floor.report(task_overridden={"task": "one-pick", "agents": ["a"], "start_time": {"seconds": START + 50}})
    brief, pick = brief_for(floor.site.state, "a", floor.now), listed(floor)
    assert {each.task.id for each in brief.tasks} == {"one-pick", "one-drop"} and "ann" not in str(brief)
    assert (pick.task.pinned_agents, pick.task.release_time.seconds) == (["a"], START + 50)
    assert pick.holds[0].barred_agents == ["b"] and [each.agent for each in pick.task.paces] == ["a"]


def test_robots_readings_do_not_push_the_record_of_work_out_of_a_sites_memory():
    local = LocalSite(site(problem([robot("tug")], [task("carry", 1, "tug")])), at(0), memory=10)
    local.report([started("carry", 0, "tug"), finished("carry", 1)], at(1))
    for minute in range(2, 60):
        lease = {"agent": "tug", "duration": {"seconds": 120}}
        local.report(
            [Event(id=f"{minute}", time={"seconds": int(at(minute))}, lease_renewed=lease)], at(minute)
        )
    assert len(local.state.event_index.by_id) < 25 and not local.state.event_index.horizon
    assert local.report([finished("carry", 1)], at(60))[0].outcome == EventResult.DUPLICATE
