"""How long the first plan takes, and how closely each interface keeps to its time limit."""

import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from cotakt.v1 import Problem, Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.formats import read_problem
from cotakt_sim.generators import factory
from tests.benchmarks.report import console
from tests.scheduler.servers import COMMAND, running_server


def first_plan(options):
    """From a parsed problem to a checked plan by the rule, each size in a new, warm process."""
    given = [_in_new_process(read_problem(path), 3) for path in _problems(options, "*-10000-*")]
    small, large = _in_new_process(factory(10_000, 1), 3), _in_new_process(factory(100_000, 1), 1)
    seconds, megabytes = map(max, zip(*given, strict=True))
    return {
        "first_plan_10000_s": seconds,
        "first_plan_10000_mb": megabytes,
        "first_plan_100000_s": large[0],
        "first_plan_100000_mb": large[1],
        "first_plan_growth": large[0] / small[0],
    }


def _in_new_process(problem, repeats):
    # A process that is forked from this one would inherit its peak memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_time_first_plan, problem.SerializeToString(), repeats).result()


def _time_first_plan(wire, repeats):
    solve(factory(20, 0), solver="rule")
    problem, times = Problem.FromString(wire), []
    for _ in range(repeats):
        began = time.perf_counter()
        assert solve(problem, solver="rule").status == Schedule.FEASIBLE
        times.append(time.perf_counter() - began)
    return median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def service(options):
    """The latest reply to a warm Solve, against its limit plus 10% plus 50 ms."""
    margins = []
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder)) as server:
        server.until_serving()
        for path in _problems(options, "*-[13].json"):
            problem = read_problem(path)
            for limit in (0.1, 0.3, 1.0) if len(problem.tasks) < 2000 else ():
                began = time.perf_counter()
                server.client.solve(problem, time_limit=limit)
                took = time.perf_counter() - began
                console.print(f"{path.stem:28} limit {limit:.1f} s, reply in {took:.3f} s")
                margins.append(1000 * (took - 1.1 * limit))
    return {"solve_overrun_ms": max(margins)}


def command_line(options):
    """The whole process on 200 tasks with a 1 s limit, and the same with nothing compiled yet."""
    paths = _problems(options, "*-200-*")
    with tempfile.TemporaryDirectory() as folder:
        return {
            "cli_200_s": max(_time_command(path, folder, {}) for path in paths),
            "cli_first_ever_s": _time_command(paths[0], folder, {"NUMBA_CACHE_DIR": folder}),
        }


def _time_command(path, folder, environment):
    began = time.perf_counter()
    command = [*COMMAND, "solve", path, "--time-limit", "1", "--out-dir", folder]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - began


def _problems(options, pattern):
    return sorted((options.data / "problems").glob(pattern))
