"""Changeovers, tasks of no length and long waits, as the simulated floor carries them out."""

import pytest

from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial
from tests.scheduler.solving.rules.paper_cases import CASES, CORRIDOR, WALKER, press
from tests.support.builder import human, link, mode, problem, task
from tests.support.scenarios import exact, ruled, story

DAY = 1440


def red_then_blue(changeover, minutes, **fields):
    tasks = [task("A", 480, "P", type="red"), task("B", minutes, "P", type="blue", **fields)]
    return problem([press(changeover)], tasks, [link("A", "B")])


def in_one_second():
    tasks = [task(name, length, "R", location="near") for name, length in [("a", 5), ("b", 0), ("c", 0)]]
    return problem([WALKER], tasks, [link("c", "b"), link("b", "a")], locations=CORRIDOR)


LAST_ENDS = {
    "a changeover in working time": (red_then_blue(180, 240), DAY + 420),
    "a changeover and a task that fill more than a shift": (red_then_blue(300, 240), 2 * DAY + 240),
    "a long changeover before a task that pauses": (red_then_blue(180, 600, pausable=True), 2 * DAY + 300),
    "a pick-up and a drop": (CASES["a pick-up and a drop"].problem, 20),
    "a step whose follower has begun": (
        problem(
            [human("Ann")],
            [task("A", 5, "Ann"), task("B", 5, "Ann", progress={"agents": ["Ann"], "start_time": -1})],
            [link("A", "B")],
        ),
        9,
    ),
    "tasks in one second": (in_one_second(), 15),
    "a holiday of a month": (
        problem([human("Ann", absences=[(0, 30 * DAY)])], [task("A", 5, "Ann")]),
        30 * DAY + 5,
    ),
    "strain of someone always at work": (
        problem([human("Ann", strain_limit=10)], [task(name, mode(5, "Ann", strain=6)) for name in "AB"]),
        18 * 60 + 5,
    ),
}


@pytest.mark.parametrize("policy", ["rule", "replan"])
@pytest.mark.parametrize(("site", "last_end"), LAST_ENDS.values(), ids=LAST_ENDS)
def test_all_is_done_as_on_paper(site, last_end, policy):
    outcome = ShopFloor().run(Trial(scenario=exact(site), policy=policy, seed=0), lambda share: None)
    assert (outcome.violations, outcome.undone) == ([], [])
    assert outcome.measures["makespan"] * 60 == pytest.approx(last_end)


def test_the_safety_check_finds_a_changeover_made_overnight():
    world = ruled(exact(red_then_blue(180, 240)))
    assert story(world)[1] == ("B", "P", DAY + 180, DAY + 420)
    world.attempts[1].start -= 3600
    world.attempts[1].end -= 3600
    (violation,) = inspect(world).violations
    assert "3 h of changeover" in violation
