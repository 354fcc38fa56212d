import json
from pathlib import Path

import pytest
import yaml
from google.protobuf import json_format

from cotakt.v1 import Problem
from cotakt_scheduler.formats import read_problem, write_problem
from tests.scheduler.formats.reporting import faults_of

START = "2027-01-04T06:00:00Z"
EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="problem.json", encoding="utf-8"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return tmp_path / name

    return save


def test_misspelt_fields_wrong_types_and_broken_rules_come_in_one_report(saved):
    tasks = [
        {"id": "a", "dedline": START, "modes": [{"duration": "-5s"}]},
        {"id": "b", "pausable": "yes", "modes": [{"duration": 60, "crew": [{"agent": "r2"}]}]},
        {"id": "c", "mods": [{"crew": [{"agent": "r1", "skill": "s"}]}]},
    ]
    agents = [{"id": "r1", "kind": "robot", "skills": "lifting"}]
    faults = faults_of(read_problem, saved({"startTime": START, "tasks": tasks, "agents": agents}))
    assert {place: cause.rpartition("; ")[2] for place, cause in faults.items()} == {
        "tasks[0].dedline": 'did you mean "deadline"?',
        "tasks[0].modes[0].duration": "use 0s or more",
        "tasks[1].pausable": "write true or false",
        "tasks[1].modes[0].duration": 'write seconds in quotes with an "s", such as "900s"',
        "tasks[1].modes[0].crew[0].agent": 'did you mean "r1"?',
        "tasks[2].mods": 'did you mean "modes"?',
        "tasks[2].modes[0].crew[0]": "keep one",
        "agents[0].kind": 'did you mean "ROBOT"?',
        "agents[0].skills": "write a list, in square brackets",
    }


def test_a_value_that_cannot_be_read_causes_no_further_faults(saved):
    task = {"id": "a", "modes": [{"crew": [{"agent": "7"}, {"skill": "s"}]}]}
    document = {"startTime": "2027-01-04", "agents": [{"id": 7, "kind": "ROBOT"}], "tasks": [None, task]}
    assert list(faults_of(read_problem, saved(document))) == ["start_time", "agents[0].id", "tasks[0]"]


@pytest.mark.parametrize(
    ("text", "name", "place"),
    [
        ('{"name": "a", "name": null}', "a.json", "name"),
        ('{"timeZone": "UTC", "time_zone": "UTC"}', "a.json", "time_zone"),
        ("name: a\nname: b", "a.yaml", "name"),
        (
            "agents: [{id: a, kind: ROBOT, durationFactors: {x: 1, x: 2}}]",
            "a.yml",
            'agents[0].duration_factors["x"]',
        ),
    ],
)
def test_a_repeated_key_is_refused(saved, text, name, place):
    assert faults_of(read_problem, saved(text, name)) == {place: "is given twice; keep one"}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("", "a.json", "empty"),
        ("[]", "a.json", "one object"),
        ('{"name": "a",}', "a.json", "not JSON"),
        ("[" * 100_000, "a.json", "nested"),
        ('{"name": "\\ud800"}', "a.json", "Unicode"),
        ('{"objective": {"travel": 1' + "0" * 400 + "}}", "a.json", "inf"),
        ('{"status": "FEASIBLE"}', "a.json", "holds a schedule"),
        ("[" * 100_000, "a.yaml", "nest"),
        ("[" * 40 + "]" * 40, "a.yaml", "deeper than 32"),
        (BOMB, "a.yaml", "aliases"),
        ("tasks: &t [*t]", "a.yaml", "not defined"),
        ("name: !!python/name:os.sep ''", "a.yaml", "tag"),
        ("name: a\n---\nname: b", "a.yaml", "second document"),
        ("name: \x00", "a.yaml", "not YAML"),
        ("{}", "a.txt", "extension"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unusable_file_is_refused_with_the_cause(saved, text, name, cause):
    (found,) = faults_of(read_problem, saved(text, name)).values()
    assert cause in found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_unicode_as_windows_saves_it(saved, encoding):
    assert read_problem(saved('{"name": "Süd"}', encoding=encoding)).name == "Süd"


def test_a_legacy_code_page_is_not_guessed(saved):
    assert (
        "UTF-8"
        in faults_of(read_problem, saved('{\n"name": "Süd"}', encoding="cp1252"))["problem.json, line 2"]
    )


def test_yaml_keeps_what_was_typed(saved):
    text = """
        start_time: 2027-01-04 07:00
        timeZone: Europe/Berlin
        shiftPatterns: [{id: 1.10, shifts: [{days: [mon], start: 22:00, end: 6:00}], daysOff: [2027-12-25]}]
        tasks:
          - &first {id: 007, job: no, pausable: yes, modes: [{duration: 0:15}]}
          - {<<: *first, id: "null"}
    """
    task = {"job": "no", "pausable": True, "modes": [{"duration": "900s"}]}
    shift = {"days": ["MONDAY"], "start": "22:00", "end": "06:00"}
    assert json_format.MessageToDict(read_problem(saved(text, "a.yaml"))) == {
        "startTime": START,
        "timeZone": "Europe/Berlin",
        "shiftPatterns": [{"id": "1.10", "shifts": [shift], "daysOff": ["2027-12-25"]}],
        "tasks": [task | {"id": "007"}, task | {"id": "null"}],
    }


@pytest.mark.parametrize("name", ["factory", "hospital"])
def test_written_yaml_means_the_same_to_another_reader(tmp_path, name):
    problem = read_problem(EXAMPLES / f"{name}.yaml")
    write_problem(problem, tmp_path / "a.yaml")
    assert json_format.ParseDict(yaml.safe_load((tmp_path / "a.yaml").read_bytes()), Problem()) == problem
