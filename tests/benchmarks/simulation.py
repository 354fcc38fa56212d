"""What learning and replanning gain over a tuned dispatch rule. All of it is simulated.

The product is tuned on seeds below 1,000, and the rules on worlds that no seed gives.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from google.protobuf.json_format import MessageToDict, ParseDict
from rich.table import Table

from cotakt_scheduler.simulation.informed_rule import ruled_world
from cotakt_scheduler.simulation.reading import read_scenario, with_value
from cotakt_scheduler.simulation.shop_floor import RULES, ShopFloor
from cotakt_scheduler.simulation.tuning import tuned_rule
from cotakt_scheduler.support.limits import cores
from cotakt_scheduler.workers.local_runner import LocalRunner
from cotakt_sim.scenarios import BENCHMARKED
from tests.benchmarks.paired_runs import Arm, Runs, bands, calibration_error, ratio
from tests.benchmarks.report import console, report

TUNED_RULES = Path(__file__).with_name("simulation_rules.json")
TUNING_WORLDS, TUNING_PASSES = 8, 2
FIRST_SEED, SAMPLE_MINUTES = 1000, 13
MARGIN, LEAST_RUNS, MOST_RUNS = 0.1, 10, 400  # Of a full run. Fewer runs can have a narrow interval by luck.
FIRST_DAYS = (("days", "2"),)
EXPLORATION = "site.objective.exploration"
POLICIES = ("rule", "informed-rule", "replan", "adaptive")
RATIOS = {
    "cost_vs_informed_rule": ("adaptive", "informed-rule"),
    "replan_vs_rule": ("replan", "rule"),
    "cost_vs_rule": ("adaptive", "rule"),
    "informed_rule_vs_rule": ("informed-rule", "rule"),
    "cost_vs_static": ("adaptive", "static"),
    "cost_vs_oracle": ("adaptive", "oracle"),
}
TARGETS = {
    "cost_vs_informed_rule": (None, 0.80),
    "replan_vs_rule": (None, 0.95),
    "first_days_ratio": (None, 0.90),
    "on_time_calibration": (None, 5),
    "exploration_gain": (0, None),
    "widest_margin": (None, MARGIN),
    "tasks_per_s": (10_000, None),
    "safety_violations": (None, 0),
}


class Comparison(NamedTuple):
    figure: str
    arm: Arm
    baseline: Arm

    def ratio(self, runs):
        return ratio(runs.values(self.arm), runs.values(self.baseline))

    def is_open(self, runs):
        """Whether a full run still owes it more seeds."""
        found = self.ratio(runs)
        is_loose = found.margin > MARGIN and (self.figure in TARGETS or self.figure == "exploring_ratio")
        return found.runs < LEAST_RUNS or (is_loose and found.runs < MOST_RUNS)


def comparisons(name, scenario, options):
    for figure, pair in RATIOS.items():
        if set(pair) <= set(options.policy):
            yield Comparison(figure, *(Arm(name, policy) for policy in pair))
    if {"adaptive", "rule"} <= set(options.policy):
        yield Comparison("first_days_ratio", Arm(name, "adaptive", FIRST_DAYS), Arm(name, "rule", FIRST_DAYS))
    if scenario.site.objective.exploration and "adaptive" in options.policy:
        yield Comparison(
            "exploring_ratio", Arm(name, "adaptive"), Arm(name, "adaptive", ((EXPLORATION, "0"),))
        )


def run_rounds(runs, arms, compared, options):
    """Adds a seed at a time: up to `--runs`, while a sample has time left, or while intervals are wide."""
    began, rounds, wanted = time.monotonic(), 0, arms
    while wanted:
        rounds += 1
        runs.extend(dict.fromkeys(wanted, rounds))
        seconds = time.monotonic() - began
        console.print(f"Round {rounds} ended after {seconds / 60:.1f} minutes.")
        if options.full:
            wanted = [arm for each in compared if each.is_open(runs) for arm in (each.arm, each.baseline)]
        elif options.runs:
            wanted = arms if rounds < options.runs else []
        elif rounds < MOST_RUNS:
            wanted = affordable(runs, wanted, seconds, 60 * options.minutes, options.processes)
        else:
            return


def affordable(runs, arms, spent, allowed, processes):
    """The arms for which a further round has time. Compared ones stay together, the quickest first."""
    groups = defaultdict(list)
    for arm in dict.fromkeys(arms):
        groups[arm.scenario, arm.changes == FIRST_DAYS].append(arm)
    # Seconds on the clock for one of a run, which allows for start-up, idle processes and other load.
    pace = spent / sum(sum(runs.values(arm, "seconds")) for arm in runs.results)
    chosen = []
    for group in sorted(groups.values(), key=lambda group: sum(runs.mean(arm, "seconds") for arm in group)):
        seconds = [runs.mean(arm, "seconds") for arm in (*chosen, *group)]
        if spent + pace * max(sum(seconds), processes * max(seconds)) <= allowed:
            chosen += group
    return chosen


def tasks_per_second(scenario):
    """Of processor time, for drawing a world of twice the size and running it under the rule."""
    large = with_value(scenario, "scale", "2")
    ruled_world(large, large.rule, 0, lambda share: None)
    began = time.process_time()
    tasks = sum(ruled_world(large, large.rule, FIRST_SEED + n, lambda share: None).finished for n in range(3))
    return tasks / (time.process_time() - began)


def tune(names, runner):
    stored = json.loads(TUNED_RULES.read_text())
    keys = [(name, policy) for name in names for policy in RULES]
    calls = [
        partial(
            tuned_rule, read_scenario(n), worlds=TUNING_WORLDS, informed=p != "rule", passes=TUNING_PASSES
        )
        for n, p in keys
    ]
    for (name, policy), rule in zip(keys, runner(calls, lambda share: None), strict=True):
        stored.setdefault(name, {})[policy] = MessageToDict(rule)
    TUNED_RULES.write_text(json.dumps(stored, indent=2, sort_keys=True) + "\n")


def with_tuned_rules(name, changes=()):
    """The shipped scenario with its stored rules, and with `changes` of the form FIELD=VALUE."""
    scenario, rules = read_scenario(name), json.loads(TUNED_RULES.read_text())[name]
    ParseDict(rules["rule"], scenario.rule)
    ParseDict(rules["informed-rule"], scenario.informed_rule)
    for change in changes:
        scenario = with_value(scenario, *change.split("=", 1))
    return scenario


def show_arms(runs):
    table = Table("Scenario", "Policy", "Cost", "Of the first runs", "On time", "Limits missed", "CPU s")
    for arm in sorted(runs.results):
        table.add_row(
            arm.scenario,
            " ".join([arm.policy, *(f"{field.rpartition('.')[2]}={value}" for field, value in arm.changes)]),
            f"{runs.mean(arm, 'cost'):,.0f}",
            " ".join(f"{cost:.0f}" for cost in runs.values(arm)[:6]),
            f"{runs.mean(arm, 'on_time'):.1f}%",
            *(f"{runs.mean(arm, measure):.1f}" for measure in ("limits_missed", "seconds")),
        )
    console.print(table)


def ratio_figures(runs, compared):
    """Each ratio in its worst scenario."""
    by_figure, figures = {}, {}
    for each in compared:
        by_figure.setdefault(each.figure, {})[each.arm.scenario] = each.ratio(runs)
    table = Table("Ratio", "Scenario", "With its 95% interval (and paired runs)")
    for figure, own in by_figure.items():
        table.add_row(figure, "\n".join(own), "\n".join(map(str, own.values())), end_section=True)
        figures[figure] = max(each.value for each in own.values())
    console.print(table)
    # Where no scenario explores, exploring neither gains nor loses.
    figures["exploration_gain"] = 100 * (1 - figures.pop("exploring_ratio", 1))
    margins = [each.margin for figure in TARGETS for each in by_figure.get(figure, {}).values()]
    return figures | ({"widest_margin": max(margins)} if margins else {})


def calibration_figures(runs, names):
    """The calibration error of `adaptive` in its worst scenario, for due times, deadlines and either."""
    table, errors = Table("Scenario", "Of", "Error", "Stated > met, in percent (forecasts)"), {}
    for name in names:
        stated = [each for run in runs.results.get(Arm(name, "adaptive"), ()) for each in run.forecasts]
        for kind, is_deadline in ("due_time", False), ("deadline", True):
            if own := [each for each in stated if each.is_deadline == is_deadline]:
                figure, error = f"{kind}_calibration", calibration_error(own)
                errors[figure] = max(error, errors.get(figure, 0))
                cells = (f"{each.stated:.0f}>{each.met:.0f}({each.count})" for each in bands(own).values())
                table.add_row(name, kind, f"{error:.1f}", " ".join(cells))
    if not errors:
        return {}
    console.print(table)
    return errors | {"on_time_calibration": max(errors.values())}


def parsed_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", action="append", choices=BENCHMARKED, help="may be repeated")
    parser.add_argument("--policy", action="append", choices=ShopFloor.policies, help="may be repeated")
    parser.add_argument("--first-days", action="store_true", help="make only the runs of two days")
    parser.add_argument("--set", action="append", default=[], metavar="FIELD=VALUE", help="of each scenario")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first; tune on those below 1,000")
    parser.add_argument("--processes", type=int, default=cores())
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, default=SAMPLE_MINUTES, help="for a sample")
    length.add_argument(
        "--runs", type=int, choices=range(1, MOST_RUNS + 1), metavar="N", help="of each policy"
    )
    length.add_argument("--full", action="store_true", help=f"until each ratio is known to within {MARGIN}")
    length.add_argument("--tune", action="store_true", help=f"only tune the rules, into {TUNED_RULES.name}")
    options = parser.parse_args()
    options.scenario, options.policy = options.scenario or BENCHMARKED, options.policy or POLICIES
    return options


def main():
    options = parsed_options()
    with LocalRunner(options.processes) as runner:
        if options.tune:
            return tune(options.scenario, runner)
        scenarios = {name: with_tuned_rules(name, options.set) for name in options.scenario}
        compared = [each for pair in scenarios.items() for each in comparisons(*pair, options)]
        arms = [Arm(name, policy) for name in scenarios for policy in options.policy]
        if options.first_days:
            compared = [each for each in compared if each.arm.changes == FIRST_DAYS]
            arms = [arm._replace(changes=FIRST_DAYS) for arm in arms]
        runs = Runs(scenarios, options.seed, runner)
        run_rounds(runs, [*arms, *(arm for each in compared for arm in each[1:])], compared, options)
    show_arms(runs)
    figures = ratio_figures(runs, compared) | calibration_figures(runs, scenarios)
    figures["safety_violations"] = sum(sum(runs.values(arm, "violations")) for arm in runs.results)
    if "rule" in options.policy:
        speeds = {name: tasks_per_second(scenario) for name, scenario in scenarios.items()}
        console.print("Tasks a second:", ", ".join(f"{name} {speed:,.0f}" for name, speed in speeds.items()))
        figures["tasks_per_s"] = statistics.fmean(speeds.values())
    return report("simulation", figures, TARGETS)


if __name__ == "__main__":
    main()
