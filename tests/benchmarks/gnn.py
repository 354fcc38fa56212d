"""The graph network's first plans: `make bench NAME=gnn`. One greedy pass with no search, unless stated."""

import argparse
import csv
import time
from pathlib import Path
from statistics import fmean, geometric_mean, median

from cotakt.v1 import SolveOptions
from cotakt_scheduler import solve
from cotakt_scheduler.formats import read_problem
from cotakt_scheduler.solving import warm_up
from cotakt_sim.generators import factory, hospital
from tests.benchmarks.engine import data_folder, shops
from tests.benchmarks.report import console, run_parts

# What `cotakt train --no-graph` makes: the same head, problems and steps, with no message passing.
NO_GRAPH = Path(__file__).with_name("no_graph.safetensors")
SETS = {"brandimarte": 10, "hurink_edata": None, "hurink_rdata": None, "hurink_vdata": None}
TARGETS = {
    "classic_gap": (None, 4.8),
    "cost_vs_tuned_rule": (None, 0.97),
    "cost_vs_no_graph": (None, 0.98),
    "auto_gain": (3, None),
    "plan_1000_ms": (None, 150),
    "plan_10000_ms": (None, 2000),
}
PLOT_SIZES, PLOT_SECONDS = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000), 1


def cost(problem, **options):
    schedule = solve(problem, **options)
    assert not schedule.violations and not schedule.warnings, (problem.name, options)
    assert options.get("solver") != "gnn" or schedule.solver == SolveOptions.GNN
    return schedule.cost


def classic(options):
    figures = {}
    for label, planner in {
        "rule_": {"solver": "rule"},
        "no_graph_": {"solver": "gnn", "model": NO_GRAPH},
        "": {"solver": "gnn"},
    }.items():
        gaps = {
            name: fmean(
                100 * (cost(shop, **planner) / best - 1)
                for shop, best in list(shops(options, name, True))[:count]
            )
            for name, count in SETS.items()
        }
        console.print(f"{label or 'gnn_':10}", *(f"{name} {gap:5.2f}%" for name, gap in gaps.items()))
        figures[f"{label}classic_gap"] = fmean(gaps.values())
    return figures | {f"{name}_gap": gap for name, gap in gaps.items()}


def large_problems(options):
    with (options.data / "problems" / "reference.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["tuned_rule_cost"] and int(row["tasks"]) >= 1000]
    for row in rows:
        yield (
            read_problem(options.data / "problems" / f"{row['problem']}.json"),
            float(row["tuned_rule_cost"]),
        )


def teams(options):
    ratios, milliseconds = [], {1000: [], 10_000: []}
    for problem, tuned in large_problems(options):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            ours = cost(problem, solver="gnn")
            times.append(1000 * (time.perf_counter() - began))
        milliseconds[round(len(problem.tasks), -3)].append(median(times))
        others = tuned, cost(problem, solver="gnn", model=NO_GRAPH), cost(problem, solver="rule")
        ratios.append([ours / other for other in others])
        console.print(
            f"{problem.name:16} {ours:8.0f}, over",
            *(f"{each:.3f}" for each in ratios[-1]),
            f"{median(times):.0f} ms",
        )
    names = "cost_vs_tuned_rule", "cost_vs_no_graph", "cost_vs_rule"
    figures = {
        name: geometric_mean(column) for name, column in zip(names, zip(*ratios, strict=True), strict=True)
    }
    return figures | {f"plan_{size}_ms": max(times) for size, times in milliseconds.items()}


def auto(options):
    ratios = []
    for problem, _ in large_problems(options):
        seconds, seeds = (0.5, range(8)) if len(problem.tasks) < 2000 else (5, range(3))
        pairs = [
            [cost(problem, time_limit=seconds, seed=seed, model=model) for model in (None, "none")]
            for seed in seeds
        ]
        with_it, without = map(geometric_mean, zip(*pairs, strict=True))
        ratios.append(with_it / without)
        console.print(
            f"{problem.name:16} {seconds:g} s: {with_it:8.0f} with the model, {without:8.0f} without"
        )
    return {"auto_gain": 100 * (1 - geometric_mean(ratios))}


def sizes(options):
    """Draws build/bench/gnn.png, from generated sites in which neighbouring units share agents."""
    from matplotlib import pyplot

    planners = {
        "rule": "rule",
        "GNN": "gnn",
        f"search, {PLOT_SECONDS} s": "search",
        f"CP-SAT, {10 * PLOT_SECONDS} s": "cpsat",
    }
    curves = {label: {} for label in planners}
    for size in PLOT_SIZES:
        problems = [site(size, seed, shared=True) for site in (factory, hospital) for seed in (101, 102)]
        rules = [solve(problem, solver="rule").cost for problem in problems]
        for label, solver in planners.items():
            if solver != "cpsat" or size <= 500:
                seconds = PLOT_SECONDS * (10 if solver == "cpsat" else 1)
                costs = [solve(problem, solver=solver, time_limit=seconds).cost for problem in problems]
                curves[label][size] = geometric_mean(
                    ours / rule for ours, rule in zip(costs, rules, strict=True)
                )
        console.print(
            f"{size:6}", *(f"{label} {curve[size]:.3f}" for label, curve in curves.items() if size in curve)
        )
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for (label, curve), marker in zip(curves.items(), "os^D", strict=True):
        axes.semilogx(list(curve), list(curve.values()), marker=marker, label=label)
    axes.set(
        xlabel="tasks",
        ylabel="cost over the rule's",
        xticks=PLOT_SIZES,
        xticklabels=[f"{n:,}" for n in PLOT_SIZES],
    )
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    Path("build/bench").mkdir(parents=True, exist_ok=True)
    figure.savefig("build/bench/gnn.png", dpi=110)
    return {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=data_folder, default="../shared", help="holds benchmarks and problems")
    warm_up()
    run_parts("gnn", {"classic": classic, "teams": teams, "auto": auto, "sizes": sizes}, TARGETS, parser)
