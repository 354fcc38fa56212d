"""The rules of a real floor in the simulator. The plan checker judges what really happened."""

import math
from collections import Counter
from random import Random

import pytest

from cotakt.v1 import Activity, Findings, Link, Rule, Scenario
from cotakt_scheduler.simulation.answers import answer
from cotakt_scheduler.simulation.measures import measure
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.report.run_sections import run_sections
from cotakt_scheduler.simulation.safety import inspect
from cotakt_sim.generators import busy_plant, theatre_week
from cotakt_sim.scenarios.validation import scenario_faults
from cotakt_sim.world.running import World
from cotakt_sim.world.things import Order
from tests.scheduler.solving.rules import floor_cases
from tests.scheduler.solving.rules.floor_cases import FLOOR_CASES
from tests.support.builder import START, human, link, mode, problem, task
from tests.support.floor_rules import RULES
from tests.support.scenarios import RULE, exact, planned, ruled, story
from tests.support.strategies import floor_problem

SOLVABLE = {name: case for name, case in FLOOR_CASES.items() if case.cost is not None}
# A policy that looks no further than the next task can miss these, however exact the times are.
TIME_LIMITS = (Rule.RULE_DEADLINE, Rule.RULE_MAX_GAP, Rule.RULE_PINNED_START)


class Reckless:
    """Gives each ready task at once to the first who could ever do it, and heeds no other rule."""

    def direct(self, floor, mail):
        for work in [each for each in floor.ready if not each.order]:
            way = work.pattern.ways[0]
            crew = []
            for seat in way.seats:
                crew += [each for each in seat.candidates if each not in crew][:1]
            if len(crew) == len(way.seats) and not (work.begins or work.seats or work.pattern.pinned):
                factor = max(map(work.stated_factor, crew), default=1)
                floor.assign(Order(work, way, tuple(crew), way.standard * factor, floor.now))
        return math.inf


def reckless(scenario):
    world = World(scenario, 0)
    world.run(Reckless())
    return world


def judged(world):
    """The measures of a run in which the checker finds nothing wrong."""
    inspection = inspect(world)
    assert inspection.violations == []
    return measure(world, inspection)


def minutes(time):
    return (time - START.timestamp()) / 60


def events_of(world, *kinds):
    events = [(each.WhichOneof("kind"), each) for each in world.mail().collect(math.inf)]
    return [(minutes(each.time.seconds), kind, getattr(each, kind)) for kind, each in events if kind in kinds]


@pytest.mark.parametrize("case", SOLVABLE.values(), ids=SOLVABLE)
def test_a_live_site_reaches_the_cost_on_paper(case):
    measures = judged(planned(exact(case.problem)))
    assert (measures["unfinished"], measures["limits_missed"]) == (0, 0)
    assert measures["cost"] * 3600 == pytest.approx(case.cost * case.unit)


@pytest.mark.parametrize("name", [name for name, case in SOLVABLE.items() if not case.skipped])
def test_the_rule_does_all_the_work_and_is_no_better_than_on_paper(name):
    case = SOLVABLE[name]
    measures = judged(ruled(exact(case.problem)))
    assert (measures["unfinished"], measures["limits_missed"]) == (0, 0)
    assert measures["cost"] * 3600 >= case.cost * case.unit - 1e-6


@pytest.mark.parametrize("rule", RULES)
def test_no_run_without_noise_breaks_a_rule(rule):
    """Alone, or a few at random. A problem may have no valid plan, but what is done keeps the rules."""
    done = Counter()
    for seed in range(8):
        random = Random(f"{rule} {seed}")
        site = floor_problem(random, 4, [rule] if seed % 2 else None)
        if scenario_faults(Scenario(site=site)):  # It lacks material.
            continue
        for run in (ruled, reckless, planned)[: 2 + (seed < 3)]:
            world = run(exact(site))
            inspection = inspect(world)
            assert inspection.violations == [], (seed, run.__name__)
            measures = measure(world, inspection)
            done[run] += measures["tasks"]
            attempts = [each for each in world.attempts if not each.failed]
            for attempt in [each for each in attempts if not each.order.work.pattern.started]:
                assert share_done(attempt) >= 1, (seed, run.__name__)
            if not (measures["unfinished"] or world.preparing.detours or has_overruns(world)):
                assert measures.get("money", 0) == pytest.approx(inspection.terms.money)
    assert min(done.values()) >= 2


def share_done(attempt):
    """Of its standard time, with half a second's rounding."""
    work, standard = attempt.order.work, attempt.order.way.standard
    factors = [max(map(work.stated_factor, each.order.crew), default=1) for each in attempt.pieces()]
    done = sum(each.worked / factor for each, factor in zip(attempt.pieces(), factors, strict=True))
    return (done + 0.501 / factors[-1]) / standard if standard else 1


def has_overruns(world):
    """The checker prices only the overtime that was on offer."""
    return any(w.offered for w in world.floor.workers.values()) and any(
        not any(opens < each.end <= closes for opens, closes in calendar.hours)
        for attempt in world.attempts
        for each in attempt.pieces()
        for calendar in each.order.calendars()
    )


@pytest.mark.parametrize("generate", [busy_plant, theatre_week])
@pytest.mark.parametrize("run", [ruled, planned])
def test_all_the_rules_at_once(generate, run):
    site = generate(14, 1)
    world = run(exact(site))
    assert judged(world)["unfinished"] == 0
    assert [each.description for each in inspect(world).missed if each.rule not in TIME_LIMITS] == []
    noisy = validated(Scenario(site=site, rule=RULE, robots={"breakdown_interval": {"seconds": 20_000}}))
    assert judged(run(noisy))["unfinished"] == 0


@pytest.mark.parametrize("run", [ruled, planned])
def test_a_hand_over_is_a_second_start(run):
    world = run(exact(floor_cases.long_lot()))
    starts = events_of(world, "task_started", "task_paused")
    assert [(time, list(each.agents)) for time, _, each in starts] == [(0, ["M", "Ann"]), (480, ["M", "Bob"])]
    assert judged(world)["people_utilisation"] == pytest.approx(100)


def test_a_crew_stays_on_if_nobody_comes_to_take_over():
    site = floor_cases.long_lot()
    site.tasks.append(task("other", 300, "Bob", release_time=480, due_time=481))
    world = World(exact(site), 0)

    class KeepsBobBusy:
        def direct(self, floor, mail):
            for work in [each for each in floor.ready if not (each.order or each.attempt)]:
                way = work.pattern.ways[0]
                crew = tuple(seat.candidates[0] for seat in way.seats)
                floor.assign(Order(work, way, crew, way.standard, floor.now, in_parts=True))
            return math.inf

    world.run(KeepsBobBusy())
    assert story(world)[0] == ("lot", "M+Ann", 0, 720)
    assert judged(world)["overtime"] == 240


def test_an_interruption_is_reported_as_a_pause():
    world = planned(exact(floor_cases.round_and_call()))
    events = {(time, kind, each.task) for time, kind, each in events_of(world, "task_started", "task_paused")}
    assert events == {
        (0, "task_started", "round"),
        (5, "task_paused", "round"),
        (5, "task_started", "call"),
        (15, "task_started", "round"),
    }


def test_a_charge_is_reported_with_the_level():
    world = planned(exact(floor_cases.three_trips()))
    (_, _, charge), *_ = events_of(world, "activity_started")
    assert (charge.kind, charge.resource) == (Activity.CHARGE, "free")
    assert events_of(world, "battery_read")[-1][2].level == pytest.approx(0, abs=0.02)
    assert judged(world)["charging"] == pytest.approx(10 / 60, abs=0.001)


def test_a_batch_ends_with_its_slowest_task():
    tasks = [task(name, mode(length, resources={"oven": 1})) for name, length in [("A", 30), ("B", 60)]]
    world = reckless(exact(problem([], tasks, resources=[{"id": "oven", "capacity": 2, "batch": True}])))
    assert story(world) == [("A", "", 0, 60), ("B", "", 0, 60)]


def test_work_that_may_not_finish_first_waits_with_its_crew():
    tasks = [task("A", 30, "Ann"), task("B", 10, "Bob")]
    site = problem(
        [human("Ann"), human("Bob")], tasks, [link("A", "B", kind=Link.FINISH_TO_FINISH, min_gap=5)]
    )
    assert story(reckless(exact(site))) == [("A", "Ann", 0, 30), ("B", "Bob", 0, 35)]


def test_the_safety_check_finds_a_missing_set_up():
    world = ruled(exact(floor_cases.two_set_ups()))
    assert judged(world)["set_ups"] == 1
    assert "Set-up for A" in run_sections(world, [])["Planned against actual"]
    world.attempts[-1].preparations = ()
    (violation,) = inspect(world).violations
    assert "needs a set-up of 30 min" in violation


def test_an_arriving_step_stops_for_a_break_if_it_is_interruptible():
    site = problem([human("Ann", availability=[(0, 60), (90, 600)])], [])
    step = {"id": "count", "modes": [mode(100, "Ann")], "interruptible": True}
    jobs = [{"id": "stock", "arrivals": [{"start": "06:00", "count": 1, "exact": True}], "steps": [step]}]
    (attempt,) = ruled(exact(site, jobs=jobs)).attempts
    assert [(minutes(each.start), minutes(each.end)) for each in attempt.stints] == [(0, 60), (90, 130)]


def test_a_cost_that_was_lowered_by_missing_limits_is_not_left_to_mislead():
    def arm(policy, cost, missed):
        estimates = {"cost": {"value": {"mean": cost}}, "limits_missed": {"value": {"mean": missed}}}
        estimates["cost"]["difference"] = {"mean": cost - 10}
        return {"label": policy, "estimates": estimates}

    measures = [{"name": "cost", "label": "Cost"}]
    unequal = Findings(measures=measures, measure="cost", arms=[arm("rule", 10, 27), arm("adaptive", 90, 3)])
    assert "missed 27 with rule and 3 with adaptive." in list(answer(unequal))[-1]
    unequal.arms[0].estimates["limits_missed"].value.mean = 3
    assert len(list(answer(unequal))) == 1
