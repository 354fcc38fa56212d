"""Generated problems that use every rule at once: `make bench NAME=rules`."""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import fmean, median

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.formats import read_problem, write_problem
from cotakt_scheduler.solving import warm_up
from cotakt_sim.generators import factory, hospital
from tests.benchmarks.report import console, run_parts
from tests.support.conflicts import KINDS, plant_conflict

TARGETS = {
    "valid_share": (1.0, None),
    "small_gap": (None, 1),
    "conflict_s": (None, 5),
    "workbook_10000_s": (None, 5),
}
PROOF_SECONDS = 15


def validity(options):
    """Each problem is built around a known plan, with hard limits planted minutes from it."""
    valid = {200: [], 1000: []}
    for tasks, site, shared, seed in product(valid, (factory, hospital), (False, True), range(5)):
        problem = site(tasks, options.first_seed + seed, all_rules=True, shared=shared)
        violations = check(problem, solve(problem, time_limit=2)).violations
        valid[tasks].append(not violations)
        if violations:
            console.print(
                f"{problem.name}, {'shared' if shared else 'separate'} units: {len(violations) - 1} broken"
            )
    shares = {f"valid_share_{tasks}": fmean(results) for tasks, results in valid.items()}
    return {"valid_share": fmean(shares.values())} | shares


def small(options):
    gaps, unproved = [], 0
    for site, seed in product((factory, hospital), range(10)):
        problem = site(20, options.first_seed + seed, all_rules=True)
        exact = solve(problem, solver="cpsat", time_limit=PROOF_SECONDS)
        if exact.status != Schedule.OPTIMAL:
            unproved += 1
            continue
        verdict = check(problem, solve(problem, solver="search", time_limit=1))
        assert not verdict.violations, verdict.violations[0].description
        gaps.append(100 * (verdict.cost / exact.cost - 1))
        console.print(f"{problem.name:20} gap {gaps[-1]:.2f}%")
    return {
        "small_gap": fmean(gaps),
        "small_gap_worst": max(gaps),
        "small_proved": len(gaps),
        "small_unproved": unproved,
    }


def conflicts(options):
    """The time until `auto`, at its default limit, first hands out the conflict."""
    times = []
    for site, kind in product((factory, hospital), KINDS):
        problem = plant_conflict(site(1000, options.first_seed, all_rules=True), kind, options.first_seed)
        times.append(_seconds_to_conflict(problem))
        console.print(f"{problem.name:20} {kind:12} {times[-1]:.2f} s")
    return {"conflict_s": max(times), "conflict_median_s": median(times)}


def _seconds_to_conflict(problem):
    """A conflict that is not named by the default limit gets a second try, and both are counted."""
    began, named = time.perf_counter(), []

    def note(schedule):
        if schedule.status == Schedule.INFEASIBLE:
            named.append(time.perf_counter() - began)

    for limit in None, 60:
        note(solve(problem, time_limit=limit, on_plan=note))
        if named:
            return named[0]
    raise AssertionError(f"no conflict was found in {problem.name}")


def workbook(options):
    problem = factory(10_000, options.first_seed, all_rules=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "problem.xlsx"
        write_problem(problem, path)
        began = time.perf_counter()
        read = read_problem(path)
        seconds = time.perf_counter() - began
    assert read == problem
    return {"workbook_10000_s": seconds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--first-seed", type=int, default=1000, help="the engine was tuned on seeds below 100"
    )
    warm_up()
    parts = {"validity": validity, "small": small, "conflicts": conflicts, "workbook": workbook}
    run_parts("rules", parts, TARGETS, parser)
