"""Models of logs whose truth is known, from a queueing model that is not the simulator."""

from datetime import UTC, date, timedelta
from random import Random

import numpy as np
import pytest

from cotakt.v1 import Agent, DispatchRule, Event, Site
from cotakt_models.errors import InputError
from cotakt_scheduler.formats.case_logs.reader import read_case_log
from cotakt_scheduler.simulation.reading import read_scenario
from cotakt_scheduler.simulation.run_log import work_log
from cotakt_scheduler.simulation.work_log import work_log_text
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.twin import verdicts
from cotakt_scheduler.twin.distributions import fitted, within_bounds
from cotakt_scheduler.twin.figures import Key
from cotakt_scheduler.twin.history import history_of
from cotakt_scheduler.twin.models import build_model, calibrate_model, validate_model
from cotakt_scheduler.twin.options import ValidationOptions
from cotakt_scheduler.twin.report import report_of
from cotakt_scheduler.twin.scenario_file import scenario_text
from cotakt_scheduler.twin.validation import Verdict
from cotakt_sim.scenarios.distributions import mean_of
from cotakt_sim.scenarios.routes import Routes
from tests.support import clinic_log, garage_log
from tests.support.clinic_log import MONDAY
from tests.support.scenarios import ruled, shipped

REPLAY = ValidationOptions(date(2026, 2, 2), replay=True, runs=3)
BY_HAND = """
plain: true
site:
  startTime: 2030-01-07 00:00
  shiftPatterns:
    - {id: day, shifts: [{days: &all [Mon, Tue, Wed, Thu, Fri, Sat, Sun], start: 08:00, end: 16:00}]}
    - {id: late, shifts: [{days: *all, start: 14:00, end: 23:00}]}
teams:
  - {id: a, count: 2, each: {kind: HUMAN, skills: [nurse], shiftPattern: day}}
  - {id: b, each: {kind: HUMAN, skills: [nurse], shiftPattern: late}}
  - {id: c, count: 2, each: {kind: HUMAN, skills: [doctor], shiftPattern: day}}
  - {id: d, count: 2, each: {kind: HUMAN, skills: [doctor], shiftPattern: late}}
jobs:
  - id: patient
    arrivals: [{start: 08:00, end: 20:00, count: 48}]
    steps:
      - {id: triage, spread: 0.4, modes: [{duration: 6.5 min, crew: [{skill: nurse}]}]}
      - {id: consultation, spread: 0.4, modes: [{duration: 15 min, crew: [{skill: doctor}]}]}
      - {id: bloods, share: 0.3, modes: [{duration: 8 min, crew: [{skill: nurse}]}]}
      - {id: review, goesWith: bloods, modes: [{duration: 6 min, crew: [{skill: doctor}]}]}
      - {id: dressing, share: 0.25, modes: [{duration: 18 min, crew: [{skill: nurse}]}]}
"""


@pytest.fixture(scope="module")
def rows():
    return clinic_log.visits(days=43)


@pytest.fixture(scope="module")
def log(rows, tmp_path_factory):
    return read_case_log(clinic_log.write(tmp_path_factory.mktemp("logs") / "clinic.csv", rows))


@pytest.fixture(scope="module")
def model(log):
    return build_model(log, REPLAY)


@pytest.fixture
def drafted(tmp_path):
    def drafted(rows, header=clinic_log.HEADER):
        log = read_case_log(clinic_log.write(tmp_path / "log.csv", rows, header))
        return build_model(log, hold_out=False, calibrate=False)

    return drafted


def visits_of(kind):
    return dict(zip((step.id for step in kind.steps), Routes(kind).visits, strict=True))


def minutes(step):
    usual = step.modes[0].duration.seconds * np.exp(step.spread**2 / 2)
    return (mean_of(step.time) if step.HasField("time") else usual) / 60


def at(minutes):
    return MONDAY + timedelta(minutes=round(minutes))


def test_the_rota_is_found_though_people_rotate_through_it(model):
    hours = {each.id: each.shifts[0] for each in model.scenario.site.shift_patterns}
    found = [
        (*team.each.skills, hours[team.each.shift_pattern].start, team.count) for team in model.scenario.teams
    ]
    assert found == [
        ("doctor", "08:00", 2),
        ("doctor", "14:00", 2),
        ("nurse", "08:00", 2),
        ("nurse", "14:00", 1),
    ]
    assert all(len(each.days) == 7 for each in hours.values())


def test_pathways_times_and_priorities_are_found(model):
    standard, urgent = model.scenario.jobs
    expected = {"triage": 1, "consultation": 1, "bloods": 0.3, "review": 0.3, "dressing": 0.25}
    assert visits_of(standard) == pytest.approx(expected, abs=0.04)
    truth = {name.lower(): each for name, each in clinic_log.MINUTES.items()}
    assert {step.id: minutes(step) for step in standard.steps} == pytest.approx(truth, rel=0.08)
    assert (
        model.scenario.rule.priority == DispatchRule.WEIGHT_THEN_WAITING and urgent.weight > standard.weight
    )


def test_queueing_is_told_from_the_wait_for_the_laboratory(drafted, rows):
    scenario = drafted(rows).scenario
    waits = {step.id: mean_of(step.wait) / 60 for step in scenario.jobs[0].steps}
    assert waits.pop("review") == pytest.approx(clinic_log.LABORATORY, rel=0.15)
    assert max(waits.values()) < 4  # Though patients wait over 20 minutes for a doctor.
    lost = {team.each.skills[0]: mean_of(team.turnover) / 60 for team in scenario.teams}
    assert lost == pytest.approx(
        {"doctor": clinic_log.NOTES / 1.3, "nurse": 0}, abs=1
    )  # None after a review.


def test_it_agrees_with_the_held_out_weeks(model):
    found = model.validation.comparisons
    assert model.fitted.end <= model.validation.period.start
    assert all(abs(found[Key(name)].error) < 0.12 for name in ("throughput", "stay_p50", "people"))


def test_nothing_after_the_split_bears_on_the_scenario(rows, tmp_path):
    def built(rows):
        log = read_case_log(clinic_log.write(tmp_path / "log.csv", rows))
        return build_model(log, ValidationOptions(date(2026, 1, 19), runs=2), calibrate=False)

    early = [row for row in rows if row[2].month == 1 and row[2].day < 26]
    slow = [[*row[:7], row[7] + 2 * (row[7] - row[6]) * (row[6].day >= 19)] for row in early]
    usual, changed = built(early), built(slow)
    assert changed.scenario == usual.scenario
    assert not changed.validation.agrees
    assert "consultation takes" in (advice := " ".join(verdicts.advice(changed.validation)))
    assert "The site has changed" in advice


def test_a_scenario_by_hand_is_shown_to_wait_too_little_and_is_calibrated(log, tmp_path):
    (tmp_path / "by-hand.yaml").write_text(BY_HAND)
    scenario, key = read_scenario(tmp_path / "by-hand.yaml"), Key("time_to", "review")
    before = validate_model(scenario, log, REPLAY).validation
    assert before.comparisons[key].verdict is Verdict.DISAGREES and before.comparisons[key].error < -0.4
    assert "The wait before review" in " ".join(verdicts.advice(before))
    after = calibrate_model(scenario, log, REPLAY).validation
    assert abs(after.comparisons[key].error) < 0.12 and abs(after.comparisons[Key("stay_p50")].error) < 0.12
    for step in scenario.jobs[0].steps:
        step.id, step.goes_with = f"my-{step.id}", ""
    with pytest.raises(InputError, match="no step has the id"):
        validate_model(scenario, log)


def test_the_file_reads_back_as_the_scenario_and_no_output_names_anyone(model, tmp_path):
    (tmp_path / "model.yaml").write_text(text := scenario_text(model))
    assert read_scenario(tmp_path / "model.yaml") == model.scenario
    written = (text + report_of(model)).lower()
    assert not any(name.lower().strip("drn, ") in written for name in ("Adeyemi, N", "Dr Okoro", "Dr Moyo"))


def test_text_from_the_log_stays_text(drafted, rows, tmp_path):
    odd = [[row[0], "a: {b}\n# c", row[2], f"<i>{row[3]}/é", *row[4:]] for row in rows[:900]]
    model = drafted(
        odd, ["Visit No", "Acuity", "Arrived", "Activity", "Staff", "Role", "Started", "End (\n<b>)"]
    )
    (tmp_path / "model.yaml").write_text(scenario_text(model), encoding="utf-8")
    assert read_scenario(tmp_path / "model.yaml") == model.scenario
    assert "<b>" not in report_of(model) and "<i>" not in report_of(model)


def test_with_only_timestamps_the_times_are_estimated_and_it_says_so(drafted, rows):
    model = drafted([[*row[:6], row[7]] for row in rows], [*clinic_log.HEADER[:6], "Timestamp"])
    times = {step.id: minutes(step) for step in model.scenario.jobs[0].steps}
    assert times["triage"] == pytest.approx(7, rel=0.15) and times["dressing"] == pytest.approx(18, rel=0.25)
    assert any("no starts" in line for line in model.assumed)


def test_cases_that_the_logs_edges_cut_off_bias_nothing(drafted):
    random, rows = Random(0), []
    for case in range(2400):
        time, steps = case * 36 - 14_400, ["make", "test"]
        while random.random() < 0.4:
            steps += ["mend", "test"]
        for step in [*steps, "ship"]:
            rows.append([case, step, at(time), at(time + 30)])
            time += random.uniform(0.5, 1.5) * 1440
    kind = drafted(
        [row for row in rows if at(0) <= row[2] < at(40 * 1440)], ["case", "activity", "start", "end"]
    ).scenario.jobs[0]
    assert visits_of(kind) == pytest.approx(
        {"make": 1, "test": 1 / 0.6, "mend": 0.4 / 0.6, "ship": 1}, rel=0.08
    )
    assert sum(each.count + sum(each.counts) for each in kind.arrivals) == pytest.approx(40, rel=0.03)


def test_booked_rooms_get_lists_holds_and_their_turnover(drafted):
    random, rows = Random(0), []
    for day, room in ((day, room) for day in range(28) if day % 7 < 5 for room in (1, 2)):
        free = 0
        for slot in range(2 + room):
            booked = day * 1440 + 480 + 75 * slot
            start = max(booked, free)
            free = (end := start + random.uniform(50, 90)) + 20
            rows.append([len(rows), f"kind {room}", room, *map(at, (booked, start, start + 15, end))])
    scenario = drafted(rows, ["Case", "Procedure", "Theatre", "Scheduled", "In", "Knife", "Out"]).scenario
    assert [(each.id, len(each.plans[0].bookings), len(each.plans[0].days)) for each in scenario.lists] == [
        ("theatre-1", 3, 5),
        ("theatre-2", 4, 5),
    ]
    assert [mean_of(team.turnover) / 60 for team in scenario.teams] == pytest.approx([20, 20], abs=1)
    assert all(
        [(hold.first, hold.last) for hold in kind.holds] == [("in-to-knife", "knife-to-out")]
        for kind in scenario.jobs
    )


def test_steps_side_by_side_and_crews_of_two_are_found(drafted):
    random, rows = Random(0), []
    for case in range(200):
        time = case // 10 * 1440 + 480 + case % 10 * 50
        scan, test = (time + 10 + random.uniform(10, 25) for _ in range(2))
        work = [
            ("admit", "Ann+Bo", time, time + 10),
            ("scan", "Cy", time + 10, scan),
            ("test", "Di", time + 10, test),
        ]
        work.append(("decide", "Ann", max(scan, test), max(scan, test) + 5))
        rows += [[case, step, crew, at(start), at(end)] for step, crew, start, end in work]
    steps = {
        step.id: step
        for step in drafted(rows, ["case", "activity", "staff", "start", "end"]).scenario.jobs[0].steps
    }
    assert list(steps) == ["admit", "scan", "test", "decide"]
    assert (steps["test"].after, steps["decide"].after) == (["admit"], ["scan", "test"])
    assert sum(role.count or 1 for role in steps["admit"].modes[0].crew) == 2


def test_a_live_sites_history_is_a_log():
    world = ruled(shipped("assembly-cell", days=5))
    definition = Site(id="cell", definition=world.layout.site, settings={"event_clock": True})
    site, events = LocalSite(definition, world.start), list[Event](world.mail().collect(np.inf))
    for first in range(0, len(events), 1000):
        site.report(events[first : first + 1000], world.floor.now)
    scenario = build_model(history_of(site.state), hold_out=False, calibrate=False).scenario
    assert [step.id for step in scenario.jobs[0].steps] == ["kit", "build-pump", "seal-pump", "test", "pack"]
    assert {team.each.kind for team in scenario.teams} >= {Agent.HUMAN, Agent.ROBOT}
    assert scenario.site.time_zone == "Europe/Berlin"


@pytest.mark.parametrize("draw", ["lognormal", "exponential", "two kinds", "often none"])
def test_a_fitted_distribution_keeps_the_mean(draw):
    random = np.random.default_rng(0)
    values = {
        "lognormal": random.lognormal(7, 0.5, 500),
        "exponential": random.exponential(900, 500),
        "two kinds": random.choice([600, 6000], 500) * random.lognormal(0, 0.05, 500),
        "often none": random.choice([0, 1], 500) * random.lognormal(7, 1.5, 500),
    }[draw]
    assert mean_of(fitted(values)) == pytest.approx(values.mean(), rel=0.02)
    assert bool(fitted(values).quantiles) or draw != "two kinds"


def test_values_that_are_known_only_within_bounds_are_recovered():
    random = np.random.default_rng(0)
    values, is_seen = random.uniform(30, 50, 2000), random.random(2000) < 0.3
    low, high = np.where(is_seen, values, 0), np.where(is_seen, values, 200)
    assert within_bounds(low, high).mean() == pytest.approx(40, abs=1)


@pytest.mark.parametrize(("without_parts", "urgent"), [(0.4, 0), (0, 0), (0, 0.3)])
def test_a_wait_for_parts_is_found_behind_a_busy_crew_and_a_priority_is_no_wait(
    drafted, without_parts, urgent
):
    rows = garage_log.cards(without_parts=without_parts, urgent=urgent)
    waits = {
        step.id: mean_of(step.wait) / 60 for step in drafted(rows, garage_log.HEADER).scenario.jobs[0].steps
    }
    assert waits.pop("repair") == pytest.approx(120 * without_parts, abs=10)
    assert max(waits.values()) < 4


def test_those_who_finish_the_task_in_hand_begin_none_after_their_shift(drafted):
    scenario = drafted(garage_log.cards(), garage_log.HEADER).scenario
    mechanics = max(scenario.teams, key=lambda team: team.count)
    hours = {each.id: each.shifts[0] for each in scenario.site.shift_patterns}[mechanics.each.shift_pattern]
    assert (mechanics.count, hours.start, hours.end) == (3, "08:00", "17:00")
    repairs = [
        (step.start % 86_400 / 3600, step.end % 86_400 / 3600)
        for case in work_log(ruled(scenario)).cases
        for step in case.steps
        if step.step == "repair"
    ]
    assert 16.75 < max(start for start, _ in repairs) <= 17 and all(start < end for start, end in repairs)


@pytest.mark.parametrize("every_time", [False, True])
def test_set_ups_are_changeovers_if_only_a_change_of_product_needs_one(drafted, every_time):
    random, rows, last = Random(0), [], ""
    for case in range(120):
        time, product = case // 6 * 1440 + 480 + case % 6 * 80, random.choice(["pin", "nut"])
        work = [("Set-up", "Sam", time, time + 20)] * (every_time or product != last)
        work += [("load", "Ann", time + 20, time + 30), ("turn", "", time + 30, time + 70)]
        rows += [[case, product, step, who, "Lathe", at(start), at(end)] for step, who, start, end in work]
        last = product
    scenario = drafted(rows, ["case", "product", "activity", "staff", "machine", "start", "end"]).scenario
    *people, lathe = sorted(
        (team.each for team in scenario.teams), key=lambda each: each.kind == Agent.EQUIPMENT
    )
    assert [len(kind.steps) for kind in scenario.jobs] == [2 + every_time] * 2
    assert lathe.changeover.seconds == (0 if every_time else 1200)
    assert sum(lathe.setter in each.skills for each in people) == (not every_time)
    log = work_log(ruled(scenario))
    share = work_log_text(log, UTC).count(",set-up,") / len(log.cases)
    assert share == 1 if every_time else 0.25 < share < 0.65
