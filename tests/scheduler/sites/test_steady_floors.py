"""A floor that keeps to its plan, or nearly, is left with that plan."""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from random import Random

import pytest

from cotakt.v1 import Activity, PlannedTask
from cotakt_scheduler.formats import read_problem
from cotakt_scheduler.sites.local import LocalSite
from cotakt_sim.generators import busy_plant, theatre_week
from tests.support.builder import human, problem, task
from tests.support.events import event, site, started
from tests.support.following import Follower
from tests.support.live_floor import live, parts, span, valid

TEMPLATES = Path(str(files("cotakt_scheduler.formats"))) / "templates"
SITES = {
    "busy plant": lambda: busy_plant(60, 0),
    "theatre week": lambda: theatre_week(60, 0),
    "plant template": lambda: read_problem(TEMPLATES / "plant.yaml"),
    "theatre template": lambda: read_problem(TEMPLATES / "theatre.yaml"),
}
STEPS = 16


def follower(name):
    """Its plan has been searched, and so has no slack that would hide a loss. Its repairs do not search."""
    definition = SITES[name]()
    definition.plain_plan = True
    local = LocalSite(site(definition, learning_disabled=True), 0)
    local.improve(0, moves=10_000)
    return Follower(local)


def turns(plan, names):
    """The tasks that each agent works on or sets up for, in order."""
    pieces, found = [], defaultdict(list)
    for name in names:
        place = plan.placements[name]
        own = [each for each in place.activities if each.kind in (Activity.PART, Activity.SETUP)]
        own += [place] * all(each.kind != Activity.PART for each in own)
        pieces += [(each.start, each.end, name, each.agents) for each in own]
    for _, _, name, agents in sorted(pieces):
        for agent in agents:
            found[agent] += [name] * (found[agent][-1:] != [name])
    return found


@pytest.mark.parametrize("name", SITES)
def test_following_the_plan_exactly_never_raises_its_cost(name):
    floor = follower(name)
    for _ in range(STEPS):
        before = floor.local.plan(0).summary
        assert floor.step(longest=1800)
        after = floor.local.plan(0).summary
        assert after.cost <= before.cost * (1 + 1e-9)
        assert after.violation_count == 0


@pytest.mark.parametrize("name", SITES)
def test_work_that_is_minutes_off_changes_little_but_times(name):
    floor, random, seen, rises, kept = follower(name), Random(0), set(), [], []
    for _ in range(STEPS):
        floor.step(longest=1800)
        for running in sorted(floor.local.plan(0).tasks):
            entry = floor.local.plan(0).tasks[running]
            if entry.state != PlannedTask.RUNNING or running in seen:
                continue
            seen.add(running)
            before = floor.local.plan(0)
            end = max(floor.now + 1, entry.assignment.end_time.seconds + random.randint(-120, 240))
            after = floor.report(
                floor.event("task_progressed", task=running, expected_end_time={"seconds": end})
            )
            rises.append(after.summary.cost / before.summary.cost - 1)
            names = before.placements.keys()
            kept.append(names == after.placements.keys() and turns(before, names) == turns(after, names))
    assert len(rises) >= 5
    assert max(rises) < 0.1
    assert sum(rises) / len(rises) < 0.015
    assert sum(kept) >= 0.75 * len(kept)


def test_a_task_between_the_parts_of_another_keeps_its_turn_after_a_delay():
    tasks = [
        task("first", 10, "Nurse", due_time=10, weight=100),
        task("round", 60, "Nurse", interruptible=True, due_time=80),
        task("call", 10, "Nurse", release_time=30, due_time=40, weight=100),
    ]
    local = live(problem([human("Nurse")], tasks))
    assert parts(valid(local, started("first", 0, "Nurse")), "round") == [
        (10, 30, "Nurse"),
        (40, 80, "Nurse"),
    ]
    plan = valid(local, event("task_progressed", 5, task="first", expected_end_time=13))
    assert span(plan, "call") == (30, 40)
    assert parts(plan, "round") == [(13, 30, "Nurse"), (40, 83, "Nurse")]
