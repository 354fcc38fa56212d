"""The whole process of each command that works on files, on a small input and on ten times the usual size."""

import argparse
import csv
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from cotakt_scheduler import formats
from cotakt_sim.generators import FACTORY, generate
from tests.benchmarks.report import console, report
from tests.scheduler.servers import COMMAND

EXAMPLES = Path(__file__).parents[2] / "examples"
SIZES = (200, 10_000)  # In tasks. The usual size is 1,000.
JOBS_PER_TASK = 3  # In the work log.
TREE = "{when: SLACK_MINUTES, below: 0, then: {take: HIGHEST_WEIGHT}, otherwise: {take: SHORTEST}}"
SIZELESS = {
    "version": "--version",
    "help": "--help",
    "init": "init factory new.xlsx",
    "token": "token tokens.json mes --role read --site cell",
}
SIZED = {
    **{f"convert_to_{kind}": f"convert plant.json copy.{kind}" for kind in ("json", "yaml", "xlsx")},
    "convert_to_csv": "convert plant.json copy",
    **{f"check_{kind}": f"check plant.{kind} plan.{kind}" for kind in ("json", "yaml", "xlsx")},
    "check_csv": "check plant plan.csv",
    "solve_rule": "solve plant.json --solver rule",
    "solve_json": "solve plant.json --time-limit 1",
    "solve_chart": "solve plant.json --time-limit 1 --gantt",
    **{f"solve_{kind}": f"solve plant.{kind} --time-limit 1 --format {kind}" for kind in ("yaml", "xlsx")},
    "solve_csv": "solve plant --time-limit 1 --format csv",
    "solve_history": "solve plant.json --time-limit 1 --history log.csv",
    "explain_why": "explain plant.json plan.json --task {task}",
    "explain_why_not": "explain plant.json plan.json --task {task} --sooner",
    "proficiency_fit": "proficiency fit log.csv",
    "proficiency_show": "proficiency show log.csv",
    "proficiency_backtest": "proficiency backtest log.csv --out backtest.csv",
    "b2mml_import": "b2mml import b2mml/orders.xml --out orders.json",
    "b2mml_events": "b2mml events b2mml/performance.xml --out events.json",
    "b2mml_export": "b2mml export plant.json plan.json --out plan.xml",
    "values_dispatch": "values dispatch plant.json tree.yaml",
    "simulate": "simulate plant.json --policy static --runs 1",
}
# As after an installation, which compiles the Python sources.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def write_inputs(folder, tasks):
    """Returns the id of a task to ask about."""
    problem, plan = generate(FACTORY, tasks, 1)
    for suffix in (".json", ".yaml", ".xlsx", ""):
        formats.write_problem(problem, folder / f"plant{suffix}")
        formats.write_schedule(plan, folder / f"plan{suffix or '.csv'}", problem)
    write_log(folder / "log.csv", problem, plan)
    write_messages(folder / "b2mml", tasks)
    (folder / "tree.yaml").write_text(TREE)
    return max(plan.assignments, key=lambda each: each.end_time.seconds).task


def write_log(path, problem, plan):
    """The plan's work, as if it had been done several times before."""
    random, end = Random(0), datetime(2026, 1, 5)
    types = {task.id: task.type for task in problem.tasks}
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["end", "agent", "type", "seconds", "standard (s)"])
        for work in [each for each in plan.assignments if each.agents] * JOBS_PER_TASK:
            end += timedelta(minutes=5)
            standard = work.end_time.seconds - work.start_time.seconds
            seconds = round(standard * random.lognormvariate(0, 0.1))
            rows.writerow([end, work.agents[0], types[work.task], seconds, standard])


def write_messages(folder, tasks):
    """The example's orders and actuals, repeated under new ids to about this many segments."""
    shutil.copytree(EXAMPLES / "b2mml", folder)
    for name, element, segments in (("orders", "Request", 6), ("performance", "Response", 2)):
        path = folder / f"{name}.xml"
        pattern = rf"(<Operations{element}>.*</Operations{element}>)"
        head, body, tail = re.split(pattern, path.read_text(), flags=re.DOTALL)
        copies = (body.replace(">471", f">{number}-") for number in range(tasks // segments))
        path.write_text(head + "".join(copies) + tail)


def timed(line, folder):
    """The seconds by the clock, and those of processor time."""
    before, began = os.times(), time.perf_counter()
    done = subprocess.run(
        [*COMMAND, *shlex.split(line)], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    seconds, after = time.perf_counter() - began, os.times()
    assert done.returncode == 0, f"cotakt {line}\n{done.stdout}{done.stderr}"
    if "Compiling" in done.stderr:
        return timed(line, folder)
    return seconds, sum(after[2:4]) - sum(before[2:4])


def measure(commands, label, folder, **names):
    figures = {}
    for name, line in commands.items():
        seconds, processor = timed(line.format(**names), folder)
        console.print(f"{name + label:28}{seconds:6.2f} s, {processor:5.2f} s of processor time")
        figures[f"{name}{label}_s"] = seconds
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="time the commands whose name has it")
    wanted = re.compile(parser.parse_args().only).search
    sizeless, sized = ({name: each[name] for name in filter(wanted, each)} for each in (SIZELESS, SIZED))
    subprocess.run([*COMMAND, "--help"], env=ENVIRONMENT, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as top:
        figures = measure(sizeless, "", top)
        for tasks in SIZES:
            (folder := Path(top, str(tasks))).mkdir()
            figures |= measure(sized, f"_{tasks}", folder, task=write_inputs(folder, tasks))
    report("commands", figures, {"solve_json_200_s": (None, 3)})


if __name__ == "__main__":
    main()
