"""Searches for staffing in the simulator, against queues whose answers are known."""

import copy

import pytest

from cotakt.v1 import Findings, StaffingFindings, Study
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.replications import Limits
from cotakt_scheduler.simulation.studies import run_study
from tests.support.queues import call_centre, erlang_c, punctual

LEVEL = "milestone/answer/service_level"
EVERY_DAY = list(range(1, 8))


def search(scenario, *teams, **fields):
    sizes = [{"team": name, "least": least, "most": most} for name, least, most in teams]
    return Study(scenario=scenario, staffing={"teams": sizes}, **fields)


def chosen(findings):
    return findings.staffing.options[findings.staffing.chosen]


def test_the_least_staff_and_their_levels_are_those_of_erlang_c():
    assert [round(erlang_c(servers, 72)) for servers in (2, 3)] == [80, 97]
    findings = run_study(search(call_centre(0.88, 72, days=5, count=2), ("clerk", 2, 6), max_runs=40))
    assert chosen(findings).counts == {"clerk": 3} and findings.ending == Findings.ANSWER_CLEAR
    for option in findings.staffing.options:
        assert option.levels[LEVEL].low < erlang_c(option.counts["clerk"], 72) < option.levels[LEVEL].high
    assert (
        findings.question == 'What is the least staffing with which 88% of jobs start "answer" within 10 min?'
    )
    assert findings.answer[0] == "The least staffing that meets the aim is 3 clerks."
    assert [(arm.label, arm.value) for arm in findings.arms] == [
        ("the present teams", "clerk=2"),
        ("a third clerk", "clerk=3"),
    ]


@pytest.mark.parametrize(
    ("rate", "counts", "wages"), [(10, (0, 3), 14_220), (40, (3, 0), 42_660), (0, None, 0)]
)
def test_the_cheapest_mix_of_teams_is_chosen_where_all_have_rates(rate, counts, wages):
    scenario = punctual(0.6)
    scenario.teams[0].each.hourly_cost = 30
    scenario.teams.add(id="robot", count=0, each={"kind": "ROBOT", "skills": ["calls"], "hourly_cost": rate})
    findings = run_study(search(scenario, ("clerk", 0, 3), ("robot", 0, 3), runs=2))
    best = chosen(findings)
    assert sum(best.counts.values()) == 3 and best.wages == wages and findings.ending == Findings.RUNS_MADE
    assert ("cheapest" in findings.question) == bool(rate)
    assert counts in (None, (best.counts["clerk"], best.counts["robot"]))


def test_a_quiet_shift_is_staffed_only_if_each_shift_must_meet_the_level():
    scenario = punctual(0.65)
    scenario.jobs[0].arrivals.add(start="22:00", count=1, exact=True)
    scenario.teams.append(copy.deepcopy(scenario.teams[0]))
    for team, (name, start, end) in zip(
        scenario.teams, [("day", "06:00", "18:00"), ("night", "18:00", "06:00")], strict=True
    ):
        scenario.site.shift_patterns.add(id=name, shifts=[{"days": EVERY_DAY, "start": start, "end": end}])
        team.id = team.each.shift_pattern = name
    scenario.teams[1].count = 0
    scenario.teams[1].each.hourly_cost, scenario.teams[0].each.hourly_cost = 100, 10
    study = search(scenario, ("day", 3, 5), ("night", 0, 1), runs=3)
    assert chosen(run_study(study)).counts == {"day": 4, "night": 0}
    study.each_shift = True
    findings = run_study(study)
    assert chosen(findings).counts == {"day": 3, "night": 1}
    assert chosen(findings).label == "3 people in day and 1 person in night"


def test_when_no_option_meets_the_level_the_study_says_what_limits_it():
    scenario = punctual(0.9)
    for name, capacity in ("desk", 9), ("line", 2):
        scenario.site.resources.add(id=name, capacity=capacity)
        scenario.jobs[0].steps[0].modes[0].resources[name] = 1
    findings = run_study(search(scenario, ("clerk", 1, 6), runs=2, report=True))
    found = findings.staffing
    assert not found.HasField("chosen") and not found.open_count and found.missed_level == LEVEL
    assert findings.answer[0].startswith("No option meets the aim. Even with 6 clerks, 50")
    assert (found.relaxations[0].label, found.relaxations[0].gain.mean) == ("twice the capacity of line", 50)
    assert not any(each.gain.mean for each in found.relaxations[1:])
    assert "twice the capacity of line" in findings.answer[1] and "What limits it" in findings.report


def test_an_option_that_cannot_do_the_work_misses_without_a_run():
    options = run_study(search(punctual(0.1), ("clerk", 0, 1), runs=2)).staffing.options
    assert [(each.verdict, each.runs) for each in options] == [
        (StaffingFindings.MISSES, 0),
        (StaffingFindings.MEETS, 2),
    ]
    assert "calls" in options[0].fault


def test_a_level_that_is_too_close_to_call_spends_the_budget_and_is_named():
    findings = run_study(search(punctual(0.5), ("clerk", 1, 4), max_runs=10))
    assert chosen(findings).counts == {"clerk": 3} and findings.ending == Findings.BUDGET_SPENT
    assert "sure to meet" in findings.answer[0] and "Less may do, such as 2 clerks" in findings.answer[-2]


def test_a_level_within_the_tolerance_is_said_to_be_borderline():
    study = search(punctual(0.49), ("clerk", 1, 4), max_runs=10)
    study.staffing.tolerance = 6
    findings = run_study(study)
    assert chosen(findings).counts == {"clerk": 2} and findings.ending == Findings.ANSWER_CLEAR
    assert chosen(findings).borderline and "may miss the aim, by at most 6" in findings.answer[2]


def test_a_search_ends_with_what_it_has_at_a_limit_of_tasks():
    findings = run_study(search(punctual(0.6), ("clerk", 1, 9), max_runs=5, report=True), limits=Limits(1000))
    assert findings.ending == Findings.BUDGET_SPENT and chosen(findings).counts == {"clerk": 9}
    assert sum(each.runs for each in findings.staffing.options) == 10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"staffing": {"teams": [{"team": "clerks"}]}},
            'teams\\[1\\].team: there is no team "clerks"; did you mean',
        ),
        ({"staffing": {"teams": [{"team": "clerk"}]}}, "given twice"),
        ({"staffing": {"tolerance": -1}}, "staffing.tolerance: is -1; give 0 to 10"),
        ({"policies": ["rule", "static"]}, "takes one policy"),
        ({"each_shift": True}, "each_shift: the scenario has no shifts"),
        ({"variation": {"field": "days", "values": ["1"]}}, "variation: cannot be combined"),
        ({"scenario": {"measuring": {"milestones": [{"id": "due", "share": 0.5}]}}}, "no job counts"),
        ({"scenario": {"measuring": {"milestones": [{"id": "all", "share": 1}]}}}, "100%"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(changes, message):
    study = search(punctual(), ("clerk", 1, 2), runs=1)
    study.MergeFrom(Study(**changes))
    with pytest.raises(InputError, match=message):
        run_study(study)
