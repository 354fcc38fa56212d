"""Only the time in which a task was worked on is learnt."""

import copy
import itertools

import pytest

from cotakt.v1 import Site
from cotakt_scheduler.sites import definitions, snapshots
from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, make, mode, problem, robot, task
from tests.support.events import at, event, finished, site, started, tick


def plant(operator=None, jig=None, memory=50_000, **fields):
    run = task("Run", mode(330, "Mill", "Ann", resources={"jig": 1}), type="cut", **fields)
    agents = [robot("Mill"), human("Ann", **operator or {}), human("Bob")]
    resources = [{"id": "jig", **(jig or {})}, {"id": "oven"}]
    return LocalSite(site(problem(agents, [run], resources=resources)), at(0), memory=memory)


def outage(start, end, **subject):
    return [event("went_down", start, **subject), event("came_back", end, **subject)]


def minutes_learnt(local, *events):
    for each in events:
        local.report([each], at(0))
    return [job["worked"] / 60 for job in local.state.estimator.export("Mill")["recent"]]


START, FINISH = started("Run", 0, "Mill", "Ann"), finished("Run", 810)


@pytest.mark.parametrize("subject", [{"agent": "Mill"}, {"agent": "Ann"}, {"resource": "jig"}])
def test_an_outage_is_not_work_in_any_order_of_arrival(subject):
    for events in itertools.permutations([START, *outage(60, 540, **subject), FINISH]):
        assert minutes_learnt(plant(), *events) == [330]


@pytest.mark.parametrize("subject", [{"agent": "Bob"}, {"resource": "oven"}])
def test_the_outage_of_something_else_does_not_count(subject):
    assert minutes_learnt(plant(), START, *outage(60, 540, **subject), FINISH) == [810]


def test_stoppages_that_overlap_count_once():
    pause = [event("task_paused", 30, task="Run"), event("task_resumed", 50, task="Run")]
    outages = [*outage(50, 300, agent="Mill"), *outage(200, 400, resource="jig")]
    assert minutes_learnt(plant({"absences": [(350, 510)]}), START, *pause, *outages, FINISH) == [330]


def test_an_outage_that_begins_as_another_ends_goes_on():
    outages = [*outage(60, 300, agent="Mill"), *outage(300, 540, agent="Mill")]
    assert minutes_learnt(plant(), START, *outages, FINISH) == [330]


def test_a_retracted_outage_is_work_again():
    local, (down, back) = plant(), outage(60, 540, agent="Mill")
    assert minutes_learnt(local, START, down, back, FINISH, event("retracted", 900, event=down.id)) == [810]


def test_work_that_is_finished_during_an_outage_teaches_nothing():
    assert minutes_learnt(plant(), START, event("went_down", 60, agent="Mill"), FINISH) == []


def test_a_resumption_shows_that_work_went_on_though_no_return_was_reported():
    down, resumed = event("went_down", 60, agent="Mill"), event("task_resumed", 540, task="Run")
    assert minutes_learnt(plant(), START, down, resumed, FINISH) == [330]


@pytest.mark.parametrize("pausable", [False, True])
def test_a_night_in_the_middle_of_a_task_is_not_work(pausable):
    local = plant({"availability": [(0, 60), (540, 2000)]}, pausable=pausable)
    assert minutes_learnt(local, START, FINISH) == [330]


def test_staying_on_to_finish_is_work():
    assert minutes_learnt(plant({"availability": [(0, 320)]}), START, finished("Run", 330)) == [330]


def test_downtime_that_is_entered_afterwards_is_taken_off_and_stays_off():
    local = plant()
    assert minutes_learnt(local, START, FINISH) == [810]
    for windows in ([(60, 540)], []):
        definition = copy.deepcopy(local.state.config.definition)
        definition.resources[0].CopyFrom(make(type(definition.resources[0]), id="jig", downtime=windows))
        local.state.apply(definitions.update(local.state, Site(definition=definition), at(0)))
        assert minutes_learnt(local) == [330]


def test_outages_are_remembered_for_as_long_as_the_work_that_they_stopped():
    local = plant(memory=10)
    outages = [each for n in range(48) for each in outage(60 + 15 * n, 70 + 15 * n, agent="Mill")]
    minutes_learnt(local, START, *outages, *(tick(780 + n) for n in range(30)))
    local.state = snapshots.load(snapshots.dump(local.state), memory=10)
    assert minutes_learnt(local, FINISH) == [330]
    assert minutes_learnt(local, *(tick(900 + n) for n in range(30))) == [330]
    assert len(local.state.event_index.by_id) < 20
