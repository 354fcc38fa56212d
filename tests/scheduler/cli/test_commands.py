import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from cotakt.v1 import Assignment, Schedule
from cotakt_scheduler.formats import read_problem, write_schedule
from tests.scheduler.shops import at, two_steps


def write_plan(start_of_b):
    assignments = [
        Assignment(task=name, agents=["fitter"], start_time=at(start), end_time=at(start + 10))
        for name, start in [("A", 0), ("B", start_of_b)]
    ]
    write_schedule(Schedule(status=Schedule.FEASIBLE, assignments=assignments), "plan.json")


def test_check_prints_the_cost_of_a_valid_plan(cotakt):
    write_plan(start_of_b=15)
    status, out, _ = cotakt("check", "steps.json", "plan.json")
    assert status == 0
    assert "1,500" in out and "25 min" in out


def test_check_prints_every_violation(cotakt):
    write_plan(start_of_b=5)
    status, out, _ = cotakt("check", "steps.json", "plan.json")
    assert status == 1
    assert "2 violations" in out and "min gap: " in out and "agent: " in out


def test_check_with_its_files_swapped_is_bad_input(cotakt):
    write_plan(start_of_b=10)
    status, _, err = cotakt("check", "plan.json", "steps.json")
    assert status == 2
    assert "holds a schedule" in err


def test_convert_keeps_the_problem(cotakt):
    assert cotakt("convert", "steps.json", "steps.yaml").status == 0
    assert read_problem("steps.yaml") == two_steps()


def test_convert_gives_work_lists_the_problems_zone(cotakt):
    write_plan(start_of_b=10)
    assert cotakt("convert", "plan.json", "plan.csv", "--problem", "steps.json").status == 0
    assert "07:10" in Path("plan.csv").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["convert", "steps.json", "steps.json"],
        ["convert", "plan.json", "steps.json", "--problem", "steps.json"],
        ["init", "factory", "steps.json"],
    ],
)
def test_a_problem_is_never_overwritten_by_accident(cotakt, arguments):
    write_plan(start_of_b=10)
    assert cotakt(*arguments).status == 2
    assert read_problem("steps.json") == two_steps()


@pytest.mark.parametrize(
    ("arguments", "path"), [(["factory"], "factory.xlsx"), (["hospital", "w.yaml"], "w.yaml")]
)
def test_init_writes_a_problem(cotakt, arguments, path):
    assert cotakt("init", *arguments).status == 0
    assert read_problem(path).tasks


def test_serve_refuses_a_malformed_address(cotakt):
    status, _, err = cotakt("serve", "--listen", "50051")
    assert status == 2
    assert "--listen" in err


def test_version(cotakt):
    assert cotakt("--version") == (0, f"cotakt {version('cotakt')}\n", "")


def test_check_loads_no_heavy_library(cotakt):
    write_plan(start_of_b=10)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "cotakt_scheduler",
        "check",
        "steps.json",
        "plan.json",
    ]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "numpy", "ortools", "grpc", "python_calamine", "xlsxwriter"}
