import itertools
import math
import re
import subprocess
import sys

import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt.v1 import Problem
from cotakt_models.errors import InputError
from cotakt_models.validation import find_faults, validate
from cotakt_models.validation.limits import MAX_ENTRIES

START = 1_800_000_000
NEVER = 253_402_300_799
ALWAYS = -62_135_596_800
BASE = f"""
    start_time {{ seconds: {START} }}
    agents {{ id: "welder" kind: HUMAN skills: ["welding", "carrying"] }}
    agents {{ id: "cart" kind: ROBOT skills: "carrying" }}
    resources {{ id: "booth" }}
    tasks {{ id: "cut" modes {{ duration {{ seconds: 60 }} crew {{ skill: "welding" }} }} }}
    tasks {{ id: "weld" modes {{ duration {{ seconds: 60 }} }} }}
"""


def faults_of(addition):
    """The faults of a sound problem with more text merged into it. `@5` is five seconds after its start."""
    text = re.sub(r"@(-?\d+)", lambda match: f"{{ seconds: {START + int(match[1])} }}", addition)
    return find_faults(text_format.Merge(text, text_format.Parse(BASE, Problem())))


def task(fields="", mode=""):
    return f'tasks {{ id: "t" {fields} modes {{ duration {{ seconds: 5 }} {mode} }} }}'


def agent(fields):
    return f'agents {{ id: "a" kind: HUMAN {fields} }}'


def link(fields):
    return f'links {{ before: "cut" after: "weld" {fields} }}'


def shift(fields, pattern=""):
    night = 'days: MONDAY start: "22:00" end: "06:00"'
    return f'shift_patterns {{ id: "p" {pattern} shifts {{ {night} {fields} }} }}'


REFUSED = [
    ('time_zone: "Europe/Berln"', "time_zone", 'did you mean "Europe/Berlin"'),
    ('time_zone: "../etc"', "time_zone", "not an IANA"),
    ("start_time { seconds: 1800000000000 }", "start_time", "years 1 to 9999"),
    (f"start_time {{ seconds: {NEVER} }}", "start_time", "9999-12-31"),
    ("objective { travel: nan }", "objective.travel", "nan"),
    ("objective { makespan: -1 }", "objective.makespan", "-1"),
    ('agents { id: "cart" kind: ROBOT }', "agents[2].id", "agents[1]"),
    ("agents { kind: ROBOT }", "agents[2].id", "missing"),
    ('agents { id: "a" }', "agents[2].kind", "HUMAN, ROBOT"),
    ('agents { id: "a" kind: 7 }', "agents[2].kind", "7"),
    (agent("speed: inf"), "agents[2].speed", "inf"),
    (agent('skills: ""'), "agents[2].skills[0]", "empty"),
    (agent('location: "dock"'), "agents[2].location", '"dock"'),
    (agent('shift_pattern: "late"'), "agents[2].shift_pattern", '"late"'),
    (agent('duration_factors { key: "x" value: 0 }'), 'agents[2].duration_factors["x"]', "above 0"),
    (agent("changeover { seconds: 1 nanos: -1 }"), "agents[2].changeover", "not a duration"),
    (agent("availability { start_time @5 end_time @5 }"), "agents[2].availability[0].end_time", "not after"),
    (agent("absences { end_time @5 }"), "agents[2].absences[0].start_time", "missing"),
    (agent('skills: "s" certificates { skill: "s" }'), "agents[2].certificates[0].skill", "also"),
    (agent("strain_limit: -1"), "agents[2].strain_limit", "-1"),
    ('agents { id: "a" kind: ROBOT strain_limit: 0 }', "agents[2].strain_limit", "robot"),
    ('shift_patterns { id: "p" }', "shift_patterns[0].shifts", "empty"),
    (shift("days: 9"), "shift_patterns[0].shifts[0].days[1]", "9"),
    (shift('start: "24:00"'), "shift_patterns[0].shifts[0].start", '"24:00"'),
    (shift('breaks { start: "05:45" end: "06:15" }'), "shift_patterns[0].shifts[0].breaks[0]", "not inside"),
    (shift("", 'days_off: "20271225"'), "shift_patterns[0].days_off[0]", "2027-12-25"),
    ('resources { id: "r" capacity: -1 }', "resources[1].capacity", "-1"),
    ('resources { id: "r" downtime { start_time @0 } }', "resources[1].downtime[0].end_time", "missing"),
    ('changeovers { from_type: "a" } changeovers { from_type: "a" }', "changeovers[1]", "changeovers[0]"),
    ('changeovers { agents: "Cart" }', "changeovers[0].agents[0]", 'did you mean "cart"'),
    ('tasks { id: "t" }', "tasks[2].modes", "0 ways"),
    (task("weight: 1e7"), "tasks[2].weight", "1,000,000"),
    (task("quantity: -2"), "tasks[2].quantity", "-2"),
    (task(f"release_time {{ seconds: {NEVER} }}"), "tasks[2].release_time", "100 years"),
    (task(f"due_time {{ seconds: {ALWAYS} }}"), "tasks[2].due_time", "100 years"),
    (task("deadline { nanos: -1 }"), "tasks[2].deadline", "not an instant"),
    (task(f"pinned_start_time {{ seconds: {START} nanos: 5 }}"), "tasks[2].pinned_start_time", "whole"),
    (task('paces { agent: "cart" }'), "tasks[2].paces[0].factor", "above 0"),
    (task('paces { agent: "cart" factor: 1 } ' * 2), "tasks[2].paces[1].agent", "twice"),
    (task("progress { }"), "tasks[2].progress.start_time", "missing"),
    (task("progress { start_time @1 }"), "tasks[2].progress.start_time", "after the plan's start"),
    (task("progress { start_time @-1 end_time @-2 }"), "tasks[2].progress.end_time", "before"),
    (task("progress { start_time @0 mode: 1 }"), "tasks[2].progress.mode", "index 1"),
    (task(mode="duration { seconds: -5 }"), "tasks[2].modes[0].duration", "-5s"),
    (
        task("quantity: 4000", "unit_duration { seconds: 86400 }"),
        "tasks[2].modes[0].unit_duration",
        "10 years",
    ),
    (task(mode="strain: nan"), "tasks[2].modes[0].strain", "nan"),
    (task(mode="crew { }"), "tasks[2].modes[0].crew[0]", "neither"),
    (task(mode='crew { agent: "cart" count: 2 }'), "tasks[2].modes[0].crew[0].count", "2 seats"),
    (task(mode='crew { skill: "s" count: 2000000000 }'), "tasks[2].modes[0].crew", "limit"),
    (task(mode='crew { agent: "wleder" }'), "tasks[2].modes[0].crew[0].agent", 'did you mean "welder"'),
    (task(mode='crew { skill: "weldng" }'), "tasks[2].modes[0].crew[0].skill", 'did you mean "welding"'),
    (task(mode='crew { skill: "carrying" count: 3 }'), "tasks[2].modes[0].crew[0].count", "of 2"),
    (task(mode='crew { agent: "welder" } crew { skill: "welding" }'), "tasks[2].modes[0].crew", "different"),
    (task('pinned_agents: "cart"', 'crew { skill: "welding" }'), "tasks[2].pinned_agents", '"cart"'),
    (task(mode='resources { key: "booth" value: 2 }'), 'tasks[2].modes[0].resources["booth"]', "capacity"),
    (task(mode='resources { key: "both" value: 1 }'), 'tasks[2].modes[0].resources["both"]', '"booth"?'),
    ('links { before: "cut" after: "wled" }', "links[0].after", 'did you mean "weld"'),
    ('links { before: "cut" after: "cut" }', "links[0].after", "itself"),
    (link("crews: 5"), "links[0].crews", "SAME"),
    (link("min_gap { seconds: 2 } max_gap { seconds: 1 }"), "links[0].max_gap", "below"),
    (link("kind: UNORDERED max_gap { }"), "links[0].max_gap", "UNORDERED"),
    (link("") + 'links { before: "weld" after: "cut" }', "links[1]", '"cut" -> "weld" -> "cut"'),
    ('previous_assignments { task: "cut" }', "previous_assignments[0].start_time", "missing"),
]
ACCEPTED = [
    agent(f"availability {{ start_time {{ seconds: {ALWAYS} }} end_time {{ seconds: {NEVER} }} }}"),
    agent(f'certificates {{ skill: "s" end_time {{ seconds: {NEVER} }} }}')
    + task(mode='crew { skill: "s" }'),
    task(f"release_time {{ seconds: {ALWAYS} }} deadline {{ seconds: {NEVER} }}"),
    task("release_time @10 deadline @5"),  # Infeasible, which is for the solvers to say.
    task('modes { crew { skill: "flying" } }'),
    task("progress { start_time @-5 }", 'crew { skill: "flying" }'),
    task(mode='crew { skill: "flying" count: 0 }'),
    task(mode='duration { seconds: 0 } resources { key: "booth" value: 2 }'),
    task('pinned_agents: "cart"', 'crew { skill: "carrying" } crew { skill: "welding" }'),
    link("") + 'links { before: "weld" after: "cut" kind: UNORDERED crews: SAME }',
    shift('breaks { start: "23:45" end: "00:15" } breaks { start: "05:30" end: "06:00" }'),
    'changeovers { from_type: "a" } changeovers { from_type: "a" agents: "cart" }',
    'previous_assignments { task: "gone" } previous_assignments { task: "cut" agents: "left" start_time @0 }',
]


@pytest.mark.parametrize(("addition", "field", "words"), REFUSED)
def test_a_fault_is_reported_once_at_its_field(addition, field, words):
    (fault,) = faults_of(addition)
    assert fault.field == field
    assert words in fault.cause


@pytest.mark.parametrize("addition", ACCEPTED)
def test_an_unusual_but_sound_problem_is_accepted(addition):
    assert faults_of(addition) == []


def test_only_a_problem_with_tasks_needs_a_start():
    assert find_faults(Problem()) == []
    assert [fault.field for fault in find_faults(Problem(tasks=[{"id": "a", "modes": [{}]}]))] == [
        "start_time"
    ]


def test_all_faults_come_at_once():
    problem = Problem(
        start_time={"seconds": START},
        locations=[{"id": "a", "x": math.nan}, {"id": "b"}],
        routes=[{"origin": "a", "destination": "b"}, {"origin": "b", "destination": "a", "one_way": True}],
        tasks=[{"id": "t", "modes": [{}]}],
    )
    with pytest.raises(InputError) as error:
        validate(problem)
    assert [fault.field for fault in error.value.faults] == [
        "locations[0].x",
        "routes[1]",
        "tasks[0].location",
    ]


def test_each_separate_cycle_is_named_however_long():
    names = [f"t{number}" for number in range(5000)]
    pairs = [*itertools.pairwise([*names, "t0"]), ("x", "y"), ("y", "x"), ("t7", "t3")]
    problem = Problem(
        start_time={"seconds": START},
        tasks=[{"id": name, "modes": [{}]} for name in [*names, "x", "y"]],
        links=[{"before": before, "after": after} for before, after in pairs],
    )
    long, short = find_faults(problem)
    assert '"t0" -> "t1"' in long.cause and "4,970 more" in long.cause
    assert '"x" -> "y" -> "x"' in short.cause


def test_thousands_of_wrong_ids_are_all_reported():
    problem = Problem(
        start_time={"seconds": START},
        tasks=[{"id": f"task-{number}", "modes": [{}]} for number in range(5000)],
        links=[{"before": f"TASK {number}", "after": f"tusk-{number}"} for number in range(5000)],
    )
    faults = find_faults(problem)
    assert len(faults) == 10_000
    assert faults[1].cause.endswith('did you mean "task-0"?')
    assert faults[-2].cause.endswith('did you mean "task-4999"?')


def test_too_many_agents_are_refused_without_looking_at_them():
    (fault,) = find_faults(Problem(agents=[{}] * (MAX_ENTRIES["agents"] + 1)))
    assert (fault.field, "limit" in fault.cause) == ("agents", True)


SKILLS = st.sampled_from("abc")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sets(SKILLS), min_size=4, max_size=4),
    st.lists(SKILLS, max_size=4),
    st.sets(st.integers(0, 3)),
)
def test_a_crew_is_refused_exactly_when_no_choice_of_agents_fills_it(skills, seats, pinned):
    problem = Problem(
        start_time={"seconds": START},
        agents=[
            {"id": str(number), "kind": "HUMAN", "skills": sorted(held)} for number, held in enumerate(skills)
        ],
        tasks=[
            {"id": "t", "pinned_agents": map(str, pinned), "modes": [{"crew": [{"skill": s} for s in seats]}]}
        ],
    )
    possible = any(
        pinned <= set(crew) and all(seat in skills[member] for seat, member in zip(seats, crew, strict=True))
        for crew in itertools.permutations(range(4), len(seats))
    )
    assert (not find_faults(problem)) == possible


def test_validation_imports_no_numeric_library():
    code = "import sys, cotakt_models.validation; sys.exit('numpy' in sys.modules or 'numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
