import json
import tempfile
from pathlib import Path

import pytest
from google.protobuf import json_format
from hypothesis import HealthCheck, given, settings

from cotakt.v1 import Problem, Schedule
from cotakt_scheduler.formats import read_problem, read_schedule, write_problem, write_schedule
from cotakt_scheduler.formats.tables import layout, order_layout
from tests.scheduler.formats.strategies import problems, schedules

QUICK = settings(derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck))
NAMES = ["a.json", "a.json.gz", "a.yaml", "a.xlsx", "folder"]


@QUICK
@given(problems())
def test_a_problem_comes_back_the_same_from_every_format(problem):
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            write_problem(problem, Path(folder, name))
            assert read_problem(Path(folder, name)) == problem, name
        assert json.loads(Path(folder, "a.json").read_bytes()) == json_format.MessageToDict(problem)


@QUICK
@given(schedules())
def test_a_schedule_comes_back_the_same_from_every_format(schedule):
    problem = Problem(time_zone="Europe/Berlin")
    with tempfile.TemporaryDirectory() as folder:
        for name in [*NAMES, "a.csv"]:
            write_schedule(schedule, Path(folder, name), problem)
        for name in NAMES:
            assert read_schedule(Path(folder, name)) == schedule, name
        plan = Schedule(
            status=schedule.status,
            assignments=schedule.assignments,
            holds=schedule.holds,
            skipped_jobs=schedule.skipped_jobs,
        )
        assert read_schedule(Path(folder, "a.csv")) == plan
        assert json.loads(Path(folder, "a.json").read_bytes()) == json_format.MessageToDict(schedule)


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_problem_comes_back_empty(tmp_path, name):
    write_problem(Problem(), tmp_path / name)
    assert read_problem(tmp_path / name) == Problem()


def leaves(message, prefix=""):
    """The path of each field that a cell can hold."""
    for field in message.fields:
        inner = field.message_type
        if inner and inner.full_name.startswith("cotakt.") and not inner.GetOptions().map_entry:
            yield from leaves(inner, f"{prefix}{field.name}.")
        elif not field.GetOptions().deprecated:
            yield prefix + field.name


def test_every_field_of_the_contract_has_a_place_in_the_tables():
    places = {"shift_patterns.id", "shift_patterns.days_off", "agents.duration_factors"}
    places |= {f"tasks.modes.{column.field}" for column in layout.MODE_COLUMNS}
    # A cell holds these whole, so a field that is new to them needs its own spelling.
    seats = ("agent", "skill", "hold", "count", "barred_agents", "handover", "name")
    places |= {f"tasks.modes.crew.{name}" for name in seats}
    places |= {f"shift_patterns.shifts.breaks.{name}" for name in ("start", "end", "duration")}
    for table in (layout.SETTINGS, *layout.LISTS, *order_layout.TABLES):
        places |= {".".join(filter(None, (table.owner, table.field, each.field))) for each in table.columns}
    assert set(leaves(Problem.DESCRIPTOR)) - places == set()


def test_a_quantity_from_before_fractions_is_kept(tmp_path):
    task = {"id": "a", "whole_quantity": 12, "modes": [{"unit_duration": {"seconds": 1}}]}
    write_problem(Problem(start_time={"seconds": 0}, tasks=[task]), tmp_path / "folder")
    assert read_problem(tmp_path / "folder").tasks[0].quantity == 12


def test_a_name_that_looks_like_a_number_does_not_set_the_decimal_mark(tmp_path):
    problem = Problem(name="2,5", objective={"tardiness": 1.234})
    write_problem(problem, tmp_path / "folder")
    assert read_problem(tmp_path / "folder") == problem
