import contextlib
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

import cotakt_scheduler
from cotakt.v1 import Problem, Schedule
from cotakt_scheduler.checker import check
from cotakt_scheduler.formats import read_schedule, write_problem
from tests.scheduler.servers import COMMAND
from tests.scheduler.shops import at, job_shop, two_steps


def test_it_writes_the_plan_and_sums_it_up_in_the_problems_zone(cotakt):
    write_problem(two_steps(due_time=at(15)), "late.yaml")
    status, out, _ = cotakt("solve", "late.yaml", "--out-dir", "new/plans", "--gantt")
    assert status == 0
    assert read_schedule("new/plans/late.schedule.json").cost == 1500
    assert "<canvas" in Path("new/plans/late.gantt.html").read_text()
    for expected in ["OPTIMAL", "07:00 CET to 2027-01-04 07:20 CET", "1,500", "tardiness", "B by 5 min"]:
        assert expected in out


def test_an_infeasible_problem_gets_its_best_effort_and_the_reason(cotakt):
    write_problem(two_steps(deadline=at(15)), "tight.json")
    status, out, _ = cotakt("solve", "tight.json", "steps.json")
    schedule = read_schedule("tight.schedule.json")
    assert (status, schedule.status) == (1, Schedule.INFEASIBLE)
    assert schedule.violations[0].description in out
    assert schedule.conflict.description in out
    assert "tasks[1].deadline" in out


def test_a_conflict_in_a_workbook_names_its_cells(cotakt):
    shop = two_steps(deadline=at(30))
    shop.agents[0].availability.add(start_time=at(0), end_time=at(600))
    shop.agents[0].absences.add(start_time=at(0), end_time=at(60))
    write_problem(shop, "tight.xlsx")
    _, out, _ = cotakt("solve", "tight.xlsx")
    assert "sheet Tasks, row 3, column L (deadline)" in out
    assert "sheet Absences, row 2" in out


def test_each_format_asked_for_is_written(cotakt):
    cotakt("solve", "steps.json", "--format", "yaml", "--format", "csv")
    assert {path.suffix for path in Path().glob("steps.schedule.*")} == {".json", ".yaml", ".csv"}


def test_an_empty_problem_gets_an_empty_plan(cotakt):
    write_problem(Problem(), "empty.json")
    assert cotakt("solve", "empty.json", "--gantt").status == 0
    assert not read_schedule("empty.schedule.json").assignments


def test_bad_files_are_named_and_do_not_stop_the_others(cotakt):
    write_problem(two_steps(weight=-1, location="moon"), "bad.json")
    status, _, err = cotakt("solve", "missing.json", "bad.json", "steps.json")
    assert status == 2
    for expected in ["missing.json", "bad.json: tasks[1].weight", "bad.json: tasks[1].location"]:
        assert expected in err
    assert [path.name for path in Path().glob("*.schedule.json")] == ["steps.schedule.json"]


def test_a_fault_in_a_solver_is_reported_and_does_not_stop_the_others(cotakt, monkeypatch):
    solve = cotakt_scheduler.solve
    monkeypatch.setattr(
        cotakt_scheduler, "solve", lambda problem, **_: 1 / len(problem.tasks) and solve(problem)
    )
    write_problem(Problem(), "empty.json")
    status, _, err = cotakt("solve", "empty.json", "steps.json")
    assert status == 1
    assert "empty.json" in err and "ZeroDivisionError" in err
    assert read_schedule("steps.schedule.json").cost == 1200


def test_inputs_with_one_stem_keep_their_own_plans(cotakt):
    write_problem(two_steps(due_time=at(15)), "other/Steps.yaml")
    write_problem(two_steps(due_time=at(10)), "steps-2.json")
    status, _, err = cotakt("solve", "steps.json", "other/Steps.yaml", "steps-2.json")
    assert status == 0 and "Steps-3" in err
    costs = [read_schedule(f"{stem}.schedule.json").cost for stem in ["steps", "Steps-3", "steps-2"]]
    assert costs == [1200, 1500, 1800]


def test_the_previous_schedule_prices_change_and_is_not_overwritten(cotakt):
    cotakt("solve", "steps.json")
    before = Path("steps.schedule.json").read_bytes()
    problem = two_steps(release_time=at(12))
    problem.objective.displacement = 1
    write_problem(problem, "steps.json")
    assert cotakt("solve", "steps.json", "--previous", "steps.schedule.json").status == 0
    assert read_schedule("steps-2.schedule.json").terms.displacement == 120
    assert Path("steps.schedule.json").read_bytes() == before
    assert (
        "2 min"
        in cotakt("check", "steps.json", "steps-2.schedule.json", "--previous", "steps.schedule.json").out
    )


@pytest.mark.parametrize("extension", ["yaml", "xlsx", "csv"])
def test_a_further_copy_holds_the_same_plan(cotakt, extension):
    assert cotakt("solve", "steps.json", "--format", extension).status == 0
    copy, original = read_schedule(f"steps.schedule.{extension}"), read_schedule("steps.schedule.json")
    assert copy.assignments == original.assignments


def test_a_folder_of_csv_files_is_a_problem(cotakt):
    write_problem(two_steps(), "week")
    Path("week").rename("week.2")
    assert cotakt("solve", "week.2/").status == 0
    assert read_schedule("week.2.schedule.json").cost == 1200


def test_the_options_reach_the_solver(cotakt):
    write_problem(job_shop(15), "shop.json")
    cotakt(
        "solve",
        "shop.json",
        "--solver",
        "search",
        "--seed",
        "3",
        "--iteration-limit",
        "2000",
        "--threads",
        "1",
    )
    expected = cotakt_scheduler.solve(job_shop(15), solver="search", seed=3, iteration_limit=2000)
    assert read_schedule("shop.schedule.json") == expected


@pytest.mark.parametrize(
    "option",
    [
        ["--time-limit", "0"],
        ["--time-limit", "nan"],
        ["--solver", "oracle"],
        ["--threads", "0"],
        ["--out-dir", "steps.json"],
        ["--out-dir", "steps.json/plans"],
    ],
)
def test_a_bad_option_is_refused_before_solving(cotakt, option, monkeypatch):
    monkeypatch.setattr(cotakt_scheduler, "solve", lambda *_, **__: pytest.fail("it began to solve"))
    status, _, err = cotakt("solve", "steps.json", *option)
    assert status == 2
    assert option[0] in err


def test_ids_cannot_steer_the_terminal(cotakt):
    problem = two_steps(due_time=at(15))
    problem.tasks[1].id = problem.links[0].after = "[/red]:smile:\x1b[2J"
    write_problem(problem, "[bold].json")
    out = cotakt("solve", "[bold].json").out
    assert r"[/red]:smile:\x1b[2J by 5 min" in out
    assert "[bold].schedule.json" in out


def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_best_plan(cotakt):
    write_problem(job_shop(15), "shop.json")
    screen, device = pty.openpty()
    command = [*COMMAND, "solve", "shop.json", "steps.json", "--time-limit", "240"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=device, env=environment) as process:
        os.close(device)
        shown = b""
        while b"cost " not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            while os.read(screen, 4096):
                pass
        out, _ = process.communicate()
    os.close(screen)
    assert b"Valid plan" in out
    assert not check(job_shop(15), read_schedule("shop.schedule.json")).violations
    assert process.returncode == 1  # The second problem got no plan.
    assert not Path("steps.schedule.json").exists()
