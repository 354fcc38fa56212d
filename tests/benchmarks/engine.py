"""Plan quality against best known plans and CP-SAT, and latency: `make bench NAME=engine`."""

import argparse
import csv
from pathlib import Path
from statistics import fmean, geometric_mean

from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.formats import read_problem
from cotakt_scheduler.solving import warm_up
from tests.benchmarks import latency
from tests.benchmarks.report import console, run_parts
from tests.benchmarks.shop_baseline import cpsat_makespan

CLASSIC_SETS = "behnke", "brandimarte", "dauzere", "hurink_edata", "hurink_rdata", "hurink_vdata"
TARGETS = {
    "classic_gap": (None, 0.5),
    "sets_behind_cpsat": (None, 0),
    "taillard_gap": (None, 0.5),
    "workers_gap": (None, 2),
    "team_cost_ratio": (None, 0.98),
    "team_cost_ratio_worst": (None, 1.05),
    "first_plan_10000_s": (None, 1.5),
    "first_plan_10000_mb": (None, 1024),
    "first_plan_growth": (None, 15),
    "solve_overrun_ms": (None, 50),
    "cli_200_s": (None, 3),
    "cli_first_ever_s": (None, 60),
}


def data_folder(text):
    if not (Path(text) / "benchmarks" / "bounds.csv").is_file():
        raise argparse.ArgumentTypeError(f"{text} has no benchmarks/bounds.csv")
    return Path(text)


def checked_cost(problem, seconds):
    verdict = check(problem, solve(problem, time_limit=seconds))
    assert not verdict.violations, verdict.violations[0].description
    return verdict.cost


def shops(options, name, every_file=False):
    """A set's problems with their best known makespans: every fifth, unless the run is a full one."""
    folder = options.data / "benchmarks"
    with (folder / "bounds.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["set"] == name]
    for row in rows if every_file or options.full else rows[::5]:
        yield read_problem(folder / row["file"]), int(row["best_known"])


def gaps(label, problems, planner, seconds):
    """In percent, for the problems that get a plan."""
    found = [100 * (planner(problem, seconds) / best - 1) for problem, best in problems]
    console.print(
        f"{label:34} {seconds:4g} s: mean {fmean(found):6.2f}% of", *(f"{gap:.1f}" for gap in found)
    )
    return [gap for gap in found if gap < float("inf")], len(found)


def mean_gap(label, problems, planner, seconds):
    return fmean(gaps(label, problems, planner, seconds)[0])


def classic(options):
    by_set = {name: mean_gap(name, shops(options, name, True), checked_cost, 1) for name in CLASSIC_SETS}
    return {"classic_gap": fmean(by_set.values())} | {f"{name}_gap": gap for name, gap in by_set.items()}


def hundredth(options):
    figures, behind = {}, 0
    for name in CLASSIC_SETS:
        problems = list(shops(options, name))
        ours = figures[f"{name}_gap_100ms"] = mean_gap(name, problems, checked_cost, 0.1)
        theirs, count = gaps(f"{name}, CP-SAT", problems, cpsat_makespan, 10)
        figures[f"{name}_gap_cpsat_10s"] = fmean(theirs)
        behind += len(theirs) == count and ours > fmean(theirs) + 1e-9
    return {"sets_behind_cpsat": behind} | figures


def beside_cpsat(figure, name, seconds):
    def part(options):
        problems = list(shops(options, name))
        figures = {f"{figure}_gap": mean_gap(name, problems, checked_cost, seconds)}
        theirs, count = gaps(f"{name}, CP-SAT", problems, cpsat_makespan, seconds)
        figures[f"{figure}_unplanned_by_cpsat"] = count - len(theirs)
        return figures | ({f"{figure}_gap_cpsat": fmean(theirs)} if theirs else {})

    return part


def teams(options):
    ratios = []
    with (options.data / "problems" / "reference.csv").open() as table:
        for row in csv.DictReader(table):
            problem = read_problem(options.data / "problems" / f"{row['problem']}.json")
            # The problems of a nominal 200 tasks have a few more.
            cost = checked_cost(problem, 2 if len(problem.tasks) < 250 else 10)
            ratios.append(cost / float(row["reference_cost"]))
            console.print(f"{row['problem']:28} cost {cost:9.0f}, ratio {ratios[-1]:.3f}")
    return {"team_cost_ratio": geometric_mean(ratios), "team_cost_ratio_worst": max(ratios)}


PARTS = {
    "classic": classic,
    "hundredth": hundredth,
    "taillard": beside_cpsat("taillard", "taillard", 10),
    "workers": beside_cpsat("workers", "workers", 5),
    "large": beside_cpsat("large_shop", "dacol_known_optima", 10),
    "teams": teams,
    "first-plan": latency.first_plan,
    "service": latency.service,
    "cli": latency.command_line,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=data_folder, default="../shared", help="holds benchmarks and problems")
    parser.add_argument("--full", action="store_true", help="use every file, which takes about an hour")
    warm_up()
    run_parts("engine", PARTS, TARGETS, parser)
