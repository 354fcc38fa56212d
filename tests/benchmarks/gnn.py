"""What the graph networks gain: `make bench NAME=gnn`."""

import argparse
import csv
import math
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean, median

from cotakt.v1 import SolveOptions
from cotakt_models.instance import compile_problem
from cotakt_models.planning.weights import SHIPPED, load
from cotakt_scheduler import solve
from cotakt_scheduler.formats import read_problem
from cotakt_scheduler.solving import warm_up
from cotakt_scheduler.solving.search.engine import Engine
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_sim.generators import machining_plant
from tests.benchmarks.engine import data_folder, shops
from tests.benchmarks.report import console, run_parts
from tests.benchmarks.tuned_rules import tuned_rule_rank

# What `cotakt train --no-graph` makes: the same layers, problems and steps, with no message passing.
NO_GRAPH = Path(__file__).with_name("no_graph.safetensors")
SETS = {"brandimarte": 10, "hurink_edata": None, "hurink_rdata": None, "hurink_vdata": None}
TARGETS = {
    "speedup": (4, None),
    "cost_vs_no_graph": (None, 0.97),
    "cost_vs_tuned_rule": (None, 0.95),
    "classic_gap": (None, 4.8),
    "tuned_cost_ratio": (None, 1),
}
FEWEST_TASKS = 1000
SHORTEST, LONGEST = 0.25, 8  # Seconds. A speedup beyond either is given as that.
TIE = 1e-3
SEEN_PERIODS, HELD_OUT_PERIODS = 20, 60


def cost(problem, **options):
    schedule = solve(problem, **options)
    assert not schedule.warnings, (problem.name, options)
    assert options.get("solver") != "gnn" or schedule.solver == SolveOptions.GNN
    return math.inf if schedule.violations else schedule.cost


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
    """Yields each one's kind, name and problem, and the cost of a tuned rule if its table gives one."""

    def rows(table):
        with (options.data / table).open() as file:
            return [row for row in csv.DictReader(file) if int(row["tasks"]) >= FEWEST_TASKS]

    listed = [("plants", path, "") for path in sorted((options.data / "plants").glob("*.json.gz"))]
    for row in rows("problems/reference.csv"):
        listed.append(("sites", options.data / "problems" / f"{row['problem']}.json", row["tuned_rule_cost"]))
    for row in rows("families/best.csv"):
        listed.append(
            ("families", options.data / "families" / row["family"] / f"{row['problem']}.json.gz", "")
        )
    for kind, path, tuned in listed:
        if kind in (options.kind or [kind]):
            yield (
                kind,
                f"{path.parent.name}/{path.name.split('.')[0]}",
                read_problem(path),
                float(tuned or math.inf),
            )


def by_kind(name, values, mean):
    """The figure over all problems, and over each kind."""
    whole = {name: mean([value for own in values.values() for value in own])}
    return whole | {f"{name}_{kind}": mean(own) for kind, own in values.items()}


def time_to_reach(problem, wanted, seeds):
    """How long `auto` needs with no network, interpolated between solves, and its log excess at 1 s."""

    def excess(seconds):
        runs = range(seeds if seconds <= 2 else 1)
        without = fmean(cost(problem, time_limit=seconds, seed=seed, model="none") for seed in runs)
        return 0 if without == wanted else math.log(without) - math.log(wanted)

    seconds, first = 1, excess(1)
    factor, last = 2 if first > 0 else 0.5, first
    while abs(first) > TIE and SHORTEST < seconds < LONGEST:
        following = excess(seconds * factor)
        if (following > 0) != (first > 0):
            return seconds * factor ** (
                last / (last - following) if math.isfinite(last - following) else 1
            ), first
        seconds, last = seconds * factor, following
    return seconds, first


def speedup(options):
    speedups, ratios = defaultdict(list), defaultdict(list)
    for kind, name, problem, _ in large_problems(options):
        seeds = options.seeds if kind != "families" else 1
        cost(problem, solver="rule")  # The first solve of a problem is slower.
        with_it = fmean(cost(problem, time_limit=1, seed=seed) for seed in range(seeds))
        seconds, excess = time_to_reach(problem, with_it, seeds)
        speedups[kind].append(seconds)
        ratios[kind] += [math.exp(-excess)] * math.isfinite(excess)
        console.print(
            f"{name:45} {with_it:12.0f}, {math.exp(-excess):.3f} of that without: {seconds:.2f} times"
        )
    return by_kind("speedup", speedups, median) | by_kind("cost_vs_no_network", ratios, geometric_mean)


def greedy(options):
    """One pass is the dispatch network's, or one round of the plan network on the rule's plan."""
    shipped, no_graph, ratios = load(SHIPPED), load(NO_GRAPH), defaultdict(lambda: defaultdict(list))
    for kind, name, problem, listed in large_problems(options):
        instance = compile_problem(problem)

        def planned(*arguments, instance=instance):
            return Engine(instance, Threads(1, False), 0, lambda _: None).rollout(*arguments).rank

        one, whole, plain = planned(shipped, 1), planned(shipped), planned(no_graph)
        tuned = tuned_rule_rank(instance)
        tuned = min(tuned, tuned._replace(lost=0, late=0, cost=listed)) if listed < math.inf else tuned
        pairs = {
            "cost_vs_tuned_rule": (one, tuned),
            "gnn_vs_tuned_rule": (whole, tuned),
            "cost_vs_no_graph": (whole, plain),
        }
        for figure, (ours, other) in pairs.items():
            ratios[figure][kind].append(ours.cost / other.cost)
        marks = [
            f"{ours.cost / other.cost:.3f}" + " (breaks a rule)" * (not ours.valid)
            for ours, other in pairs.values()
        ]
        console.print(f"{name:45}", *marks)
    return {
        name: value
        for figure, own in ratios.items()
        for name, value in by_kind(figure, own, geometric_mean).items()
    }


def fine_tuning(options):
    """`cotakt train --on` one plant's order books, judged on others that it has not seen."""
    from cotakt_scheduler.training.gnn import tuning

    periods = [
        machining_plant(1, 1000, load=0.9, period=n + 1) for n in range(SEEN_PERIODS + HELD_OUT_PERIODS)
    ]
    weights, began = load(SHIPPED), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        for number, stage in enumerate(tuning.stages_for(periods[:SEEN_PERIODS], weights, 0, None)):
            weights = stage.train(weights, Path(folder, str(number)), Threads(1, True), lambda *_: None)
    seconds, result = time.monotonic() - began, tuning.judge(weights, load(SHIPPED), periods[SEEN_PERIODS:])
    return {
        "tuned_cost_ratio": result.ratio,
        "tuned_low": result.low,
        "tuned_high": result.high,
        "tuning_s": seconds,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=data_folder, default="../shared", help="default: ../shared")
    parser.add_argument(
        "--kind", action="append", choices=["plants", "sites", "families"], help="may be repeated"
    )
    parser.add_argument(
        "--seeds", type=int, default=4, help="for short solves of plants and sites; default: 4"
    )
    warm_up()
    run_parts(
        "gnn",
        {"speedup": speedup, "greedy": greedy, "classic": classic, "tuning": fine_tuning},
        TARGETS,
        parser,
    )
