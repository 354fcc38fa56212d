"""What a site still holds of an agent, and still learns, once their data is erased."""

import pytest

from cotakt.v1 import EventResult
from cotakt_scheduler.sites import definitions, privacy, snapshots
from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, problem, skill, task
from tests.support.events import added, at, event, finished, site, started, table

TEAM = problem(
    [human("Ann", "fit"), human("Bob", "fit")], [task(n, 10, skill("fit"), type="fit") for n in "AB"]
)


def erased(events, **options):
    local = LocalSite(site(TEAM), at(0))
    local.report(events, at(0))
    local.state = snapshots.load(privacy.erased(local.state, "Ann", **options))
    return local


@pytest.mark.parametrize("keep_learning", [False, True])
def test_learning_stops_unless_it_is_asked_to_go_on(keep_learning):
    local = erased([started("A", 0, "Ann"), started("B", 0, "Bob")], keep_learning=keep_learning)
    local.report([finished("A", 12), finished("B", 9)], at(0))
    assert {agent for agent, _ in local.state.estimator.pairs()} == {"Bob", "Ann" if keep_learning else "Bob"}


def test_the_erased_agent_can_then_leave_the_definition_without_a_trace():
    history = [
        event("went_down", 0, "sick", agent="Ann"),
        event("came_back", 5, "well", agent="Ann"),
        event("task_refused", 6, "no", task="A", agent="Ann"),
        event("task_pinned", 6, "pin", task="B", agents=["Ann"]),
        event("task_overridden", 7, "override", task="B", agents=["Ann"], reason="Ann asked", author="Pia"),
        event("task_cancelled", 8, task="A"),
        event("task_cancelled", 8, task="B"),
    ]
    local = erased(history)
    assert {each.outcome for each in local.report(history, at(0))} == {EventResult.DUPLICATE}
    changed = local.state.describe()
    del changed.definition.agents[0]
    local.state.apply(definitions.update(local.state, changed, at(0)))
    assert b"Ann" not in snapshots.dump(local.state)


def test_what_still_bears_on_the_plan_stays():
    outages = [event(kind, time, agent="Ann") for time, kind in enumerate(["went_down", "came_back"])]
    outages.append(event("went_down", 2, agent="Ann", expected_end_time=20))
    local = erased([*outages, event("task_pinned", 0, task="A", agents=["Ann"])])
    local.report([added(task("C", 1, "Bob"), 3)], at(0))
    assert table(local.plan(at(0)).tasks.values())["A"] == (20, 30, "Ann")
    assert [each.time.seconds for each in privacy.export(local.state, "Ann", 0).events] == [at(0), at(2)]
