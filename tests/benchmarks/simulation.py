"""What learning and replanning gain in the shipped scenarios. All of it is simulated.

The product was tuned on seeds below 1,000, and the rule is tuned on worlds that no seed gives.
"""

import argparse
import os
import statistics
import time
from functools import partial

from rich.table import Table

from cotakt_scheduler.simulation.confidence_intervals import interval
from cotakt_scheduler.simulation.reading import read_scenario, with_value
from cotakt_scheduler.simulation.rule import ruled_world
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial
from cotakt_scheduler.simulation.tuning import describe, tuned_rule
from cotakt_scheduler.support.limits import cores
from cotakt_scheduler.workers.local_runner import LocalRunner
from cotakt_sim.scenarios import SHIPPED
from tests.benchmarks.report import console, report

FIRST_SEED, TUNING_WORLDS, SEASONAL, UNEXPLORING = 1000, 8, "seasonal-plant", "not exploring"
TARGETS = {
    "cost_vs_rule": (None, 0.80),
    "cost_vs_static": (None, 0.75),
    "oracle_gap_closed": (0.8, None),
    "exploration_gain": (3, None),
    "on_time_calibration": (-5, 5),
    "tasks_per_s": (10_000, None),
    "safety_violations": (None, 0),
}


def quietly(share):
    pass


def run_all(scenarios, runs, processes):
    """Each run's measures, by scenario and policy."""
    with LocalRunner(processes) as runner:
        rules = runner(
            [partial(tuned_rule, each, worlds=TUNING_WORLDS) for each in scenarios.values()], quietly
        )
        arms = {}
        for (name, scenario), rule in zip(scenarios.items(), rules, strict=True):
            console.print(name, describe(rule))
            scenario.rule.CopyFrom(rule)
            arms |= {(name, policy): (scenario, policy) for policy in ShopFloor.policies}
        arms[SEASONAL, UNEXPLORING] = (
            with_value(scenarios[SEASONAL], "site.objective.exploration", "0"),
            "adaptive",
        )
        # What exploring saves is small beside the luck of a run, so it gets more of them.
        counts = dict.fromkeys(arms, runs) | {
            (SEASONAL, each): 2 * runs for each in ("adaptive", UNEXPLORING)
        }
        trials = [
            Trial(*arm, FIRST_SEED + number) for key, arm in arms.items() for number in range(counts[key])
        ]
        outcomes = iter(runner([partial(ShopFloor().run, trial) for trial in trials], quietly))
    return {key: [next(outcomes).measures for _ in range(counts[key])] for key in arms}


def compare(results, name):
    def mean(policy, measure="cost"):
        return statistics.fmean(run[measure] for run in results[name, policy][: len(results[name, "rule"])])

    replan, adaptive, oracle = (
        mean(each, "cost_after_first_week") for each in ("replan", "adaptive", "oracle")
    )
    runs = results[name, "adaptive"]
    errors = [run["promised"] - run["promises_kept"] for run in runs]
    return {
        "cost_vs_rule": mean("adaptive") / mean("rule"),
        "cost_vs_static": mean("adaptive") / mean("static"),
        "oracle_gap_closed": (replan - adaptive) / (replan - oracle),
        "on_time_calibration": statistics.fmean(errors, [run["promises"] for run in runs]),
    }


def speeds(scenario):
    """Tasks a second of processor time: drawing and running a world, and that with the check and measures."""
    large, tasks, seconds = with_value(scenario, "scale", "2"), 0, [0.0, 0.0]
    ruled_world(large, large.rule, 0, quietly)
    for seed in range(FIRST_SEED, FIRST_SEED + 3):
        began = time.process_time()
        tasks += ruled_world(large, large.rule, seed, quietly).finished
        seconds[0] += (middle := time.process_time()) - began
        ShopFloor().run(Trial(large, "rule", seed), quietly)
        seconds[1] += time.process_time() - middle
    return {"tasks_per_s": tasks / seconds[0], "checked_tasks_per_s": tasks / seconds[1]}


def show(results, by_scenario):
    table = Table("Scenario", "Policy", "Cost of each run", "After week 1", "On time", "Promises")
    for (name, policy), runs in results.items():
        table.add_row(
            name,
            policy,
            " ".join(f"{run['cost']:.0f}" for run in runs),
            " ".join(f"{run['cost_after_first_week']:.0f}" for run in runs),
            f"{statistics.fmean(run['on_time'] for run in runs):.1f}%",
            f"{sum(run.get('promises', 0) for run in runs):.0f}",
        )
    console.print(table)
    table = Table("Figure", *by_scenario)
    for figure in by_scenario[SEASONAL]:
        table.add_row(figure, *(f"{own[figure]:,.2f}" for own in by_scenario.values()))
    console.print(table)


def exploration_gain(results):
    exploring, plain = (
        [run["cost"] for run in results[SEASONAL, each]] for each in ("adaptive", UNEXPLORING)
    )
    saved = interval([100 * (b - a) / statistics.fmean(plain) for a, b in zip(exploring, plain, strict=True)])
    console.print(f"Exploring saves {saved.mean:.1f}% (95% interval: {saved.low:.1f}% to {saved.high:.1f}%).")
    return saved.mean


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each policy in each scenario")
    parser.add_argument("--processes", type=int, default=cores())
    options = parser.parse_args()
    scenarios = {name: read_scenario(name) for name in SHIPPED}
    began = time.monotonic()
    results = run_all(scenarios, options.runs, options.processes)
    console.print(
        f"The runs took {time.monotonic() - began:.0f} s, and {sum(os.times()[:4]):.0f} s of processor time."
    )
    by_scenario = {name: compare(results, name) | speeds(scenario) for name, scenario in scenarios.items()}
    show(results, by_scenario)
    figures = {
        name: statistics.fmean(own[name] for own in by_scenario.values()) for name in by_scenario[SEASONAL]
    }
    figures["exploration_gain"] = exploration_gain(results)
    figures["safety_violations"] = sum(run["violations"] for runs in results.values() for run in runs)
    report("simulation", figures, TARGETS)


if __name__ == "__main__":
    main()
