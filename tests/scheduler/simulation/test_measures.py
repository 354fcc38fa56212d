"""Measures over a period, on runs and on logs, the causes of undone work, and a scenario's assumptions."""

import csv
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from cotakt.v1 import Agent, Measuring, People, Reporting, Robots
from cotakt_scheduler.simulation.log_measures import log_measures
from cotakt_scheduler.simulation.measure_names import described, in_order
from cotakt_scheduler.simulation.measures import measure
from cotakt_scheduler.simulation.periods import Period, period_of
from cotakt_scheduler.simulation.reading import with_value
from cotakt_scheduler.simulation.run_log import work_log
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.undone import undone_causes
from cotakt_scheduler.simulation.work_log import (
    CaseRecord,
    StaffRecord,
    StepRecord,
    WorkLog,
    work_log_text,
    write_work_log,
)
from cotakt_sim.scenarios.assumptions import assumptions
from tests.support.builder import human, link, problem, task
from tests.support.scenarios import CLINIC, exact, ruled, shipped, written

# Each day one nurse admits two patients at 08:00, for an hour each, and the other one at 16:00.
WARD = """
plain: true
days: 4
rule: {priority: LONGEST_WAITING, crew: LONGEST_FREE, way: QUICKEST}
site:
  startTime: 2027-03-01 08:00
  shiftPatterns:
    - {id: early, shifts: [{days: &all [Mon, Tue, Wed, Thu, Fri, Sat, Sun], start: 08:00, end: 12:00}]}
    - {id: late/night, shifts: [{days: *all, start: 16:00, end: 20:00}]}
teams:
  - {id: early, each: {kind: HUMAN, skills: [nurse], shiftPattern: early, hourlyCost: 30}}
  - {id: late, each: {kind: HUMAN, skills: [nurse], shiftPattern: late/night, hourlyCost: 40}}
  - {id: bed, each: {kind: EQUIPMENT, skills: [bed]}}
measuring:
  milestones: [{id: seen, activities: [admit], within: 30 min}]
jobs:
  - id: day-case
    arrivals: [{start: 08:00, count: 2, exact: true}, {start: 16:00, count: 1, exact: true}]
    steps: [{id: admit, due: 90 min, modes: [{duration: 1 h, crew: [{skill: nurse}]}]}]
"""
LONG_STAY = """  - id: long-stay
    cases: [{time: 2027-03-04 10:00}]
    steps:
      - {id: lie, modes: [{duration: 500 h, crew: [{skill: bed}]}]}
      - {id: discharge, modes: [{duration: 10 min, crew: [{skill: nurse}]}]}
"""


def measured(scenario):
    world = ruled(scenario)
    return measure(world, inspect(world))


def test_measures_by_shift_pathway_team_and_milestone_are_those_worked_out_by_hand(tmp_path):
    found = measured(written(WARD, tmp_path))
    expected = {
        "jobs": 12,
        "throughput": 3,
        "flow_time": 80,
        "flow_time_p50": 60,
        "flow_time_p90": 120,
        "waiting": 20,
        "on_time": 200 / 3,
        "jobs_on_time/met": 8,
        "money": 400,
        "people_utilisation": 37.5,
        "team/early/utilisation": 50,
        "shift/early/flow_time": 90,
        "shift/late%2Fnight/people_utilisation": 25,
        "pathway/day-case/time_to_start_p90": 60,
        "activity/admit/duration": 60,
        "milestone/seen/service_level": 200 / 3,
        "shift/early/milestone/seen/met": 4,
        "shift/early/milestone/seen/of": 8,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert all(described(name).label != name and described(name).low == 0 for name in found)
    assert described("shift/late%2Fnight/flow_time_p90").groups == (("shift", "late/night"),)
    assert in_order(found)[0] == "cost" and in_order(found)[-1].startswith("activity/")


def test_one_long_stay_dilutes_neither_utilisation_nor_throughput(tmp_path):
    found = measured(written(WARD + LONG_STAY, tmp_path))
    assert (found["people_utilisation"], found["throughput"]) == (37.5, 3)
    assert found["pathway/long-stay/flow_time"] > 500 * 60


def test_nor_does_one_among_the_tasks_of_a_problem():
    tasks = [task("admit", 9 * 60, "ann"), task("lie", 20 * 24 * 60), task("discharge", 60, "ann")]
    site = problem([human("ann")], tasks, links=[link("admit", "lie"), link("lie", "discharge")])
    assert measured(exact(site))["people_utilisation"] == pytest.approx(100 * 10 / (18 + 16))


def test_a_warm_up_and_a_window_count_the_jobs_that_arrive_in_them_and_leave_the_cost_whole(tmp_path):
    whole = measured(written(WARD, tmp_path))
    found = measured(written(WARD, tmp_path, measuring__warmUp="6 h", measuring__window="10 h"))
    assert (found["jobs"], found["flow_time"], found["people_utilisation"], found["money"]) == (1, 60, 25, 40)
    assert found["cost"] == whole["cost"] > found["cost_in_window"]


def test_an_exported_log_gives_the_measures_of_its_run(tmp_path):
    world = ruled(written(CLINIC, tmp_path))
    write_work_log(work_log(world), tmp_path / "log.csv", ZoneInfo("Europe/London"))
    rows, cases = list(csv.DictReader((tmp_path / "log.csv").open())), {}
    for row in rows:
        arrival, *times = (
            int(datetime.fromisoformat(row[n]).timestamp()) for n in ("arrival", "start", "end")
        )
        case = cases.setdefault(row["case"], CaseRecord(row["case"], row["pathway"], arrival, []))
        case.steps.append(StepRecord(row["activity"], *times, row["resource"].split("+")))
    staff = [StaffRecord(name, name[:-2], Agent.HUMAN) for name in sorted({row["resource"] for row in rows})]
    from_log = log_measures(WorkLog(list(cases.values()), staff), period_of(world))
    assert from_log.items() <= measure(world, inspect(world)).items()
    assert {"flow_time_p90", "step_wait_p50", "team/nurse/utilisation", "throughput"} <= from_log.keys()
    assert all(row["equipment"].startswith("bay-") for row in rows)


def test_an_exported_name_is_never_a_formula():
    text = work_log_text(
        WorkLog([CaseRecord("=1+1", "", 0, [StepRecord("weld", 0, 60, ["ann", "bo"])])]), UTC
    )
    assert list(csv.reader(text.splitlines()))[1][:5] == ['"=1+1"', "", "weld", "ann+bo", ""]


def test_a_job_that_is_never_done_misses_its_service_level():
    cases = [
        CaseRecord("seen", "ill", 0, [StepRecord("treat", 60, 120)]),
        CaseRecord("sent home", "ill", 0, [StepRecord("triage", 0, 60)]),
        CaseRecord("stuck", "ill", 0, [], done=False, given_up=100),
    ]
    measuring = Measuring(milestones=[{"id": "m", "activities": ["treat"], "within": {"seconds": 600}}])
    found = log_measures(WorkLog(cases), Period(0, 1000), measuring)
    assert (found["milestone/m/met"], found["milestone/m/of"]) == (1, 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{duration: 1 h, crew", "{duration: 5 h, crew", "never there together for long enough"),
        (
            "[{skill: nurse}]}]}]",
            "[{skill: bed}]}]}, {id: sign, crews: DIFFERENT, modes: [{crew: [{skill: bed}]}]}]",
            'another crew than the step "sign"',
        ),
    ],
)
def test_work_that_is_never_done_has_its_cause(tmp_path, old, new, cause):
    causes = undone_causes(ruled(written(WARD.replace(old, new), tmp_path, days=1)))
    assert len(causes) >= 3 and any(cause in each for each in causes.values())


def test_a_material_that_runs_out_by_chance_is_named_and_so_is_what_waits_for_it(tmp_path):
    text = WARD.replace("site:", "site:\n  materials: [{id: gown, stock: 12}]").replace(", exact: true", "")
    more = "[{skill: nurse}], consumes: {gown: 1}}]}, {id: go, modes: [{duration: 1 min}]}]"
    scenario = written(text.replace("[{skill: nurse}]}]}]", more), tmp_path)
    assert {cause for seed in range(4) for cause in undone_causes(ruled(scenario, seed)).values()} == {
        'it needs 1 of "gown", and 0 was left',
        'it follows the step "admit", which was never done',
    }


def test_assumptions_name_each_default_in_force_by_the_field_that_changes_it(tmp_path):
    scenario = shipped("ward")
    found = {each.field: each for each in assumptions(scenario)}
    assert found["people.absence"][1:] == (
        "They miss 3% of their shifts without notice.",
        "people.absence",
        True,
    )
    assert (
        not found["people.coverAfter"].is_default
        and "10 times" in found["teams.new-nurse.people.experience"].text
    )
    for name, traits in ("people", People), ("robots", Robots), ("reporting", Reporting):
        listed = {field.partition(".")[2] for field in found if field.startswith(f"{name}.")}
        assert {each.json_name for each in traits.DESCRIPTOR.fields} - listed <= {"experienceByType"}
    changed = {each.field: each for each in assumptions(with_value(scenario, "people.absence", "0"))}
    assert changed["people.absence"].text == "Nobody is absent." and "people.coverAfter" not in changed
    plain = assumptions(written(WARD, tmp_path))
    assert [each.field for each in plain if each.is_default and each.topic == "People"] == ["people.stayOn"]
