"""The fallbacks through 30-minute outages, on maps and kinds of robot that no training or tuning has seen.

Each seed makes up a loaded site, a factory or a hospital in turn. The service plans for two minutes, is away
for thirty, and then finishes the work. Policies meet the same sites. Intervals are 95%, by resampling.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from rich.table import Table

from cotakt.v1 import Scenario
from cotakt_models.fleet import weights
from cotakt_models.fleet.auction import Auction, Tuning
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.simulation.fleet.policies import bidders_of
from cotakt_scheduler.simulation.fleet.simulator import run_with
from cotakt_scheduler.simulation.trials import Trial
from tests.benchmarks.report import console, report

UNLIMITED = "auction, no budget"
WITHOUT_BUDGET = Tuning(
    interval=30.0, margin=10.0
)  # With bytes to spare, it pays to hand jobs over more often.
# The outages of each policy, by the number of robots. A plan for each event makes "central" slow.
OUTAGES = {
    6: {"fleet": 190, "auction": 190, UNLIMITED: 24, "central": 24, "silent": 12, "plan": 12, "halt": 12},
    30: {"fleet": 10, "auction": 10, UNLIMITED: 4, "central": 4, "silent": 2, "plan": 2, "halt": 2},
}
TARGETS = {
    "time_vs_auction": (None, 0.95),
    "outage_throughput": (0.85, None),
    "stranded_loads": (None, 0),
    "jobs_done_twice": (None, 0),
    "decision_ms": (None, 5),
}


class TimedController(Controller):
    def __init__(self, times, *arguments):
        super().__init__(*arguments)
        self._times = times

    def step(self, *arguments):
        began = time.thread_time()
        output = super().step(*arguments)
        self._times.append(time.thread_time() - began)
        return output


def outage(policy, robots, seed, bidders=None, is_unlimited=False):
    """The run's measures, with `decisions`: the seconds of each step of a controller."""
    fleet = {"layout": ("FACTORY", "HOSPITAL")[seed % 2], "agents": robots, "length": {"seconds": 1920}}
    fleet["outages"] = [{"after": {"seconds": 120}, "length": {"seconds": 1800}}]
    fleet["radio"] = {"byte_budget": 1_000_000} if is_unlimited else {}
    bidders, times = bidders or bidders_of(policy), []

    def controller(name, now, options):
        return TimedController(times, name, bidders(), {}, now, options)

    result = run_with(Trial(Scenario(fleet=fleet), policy, seed), bidders and controller)
    return result.measures | {"decisions": np.array(times, np.float32)}


def measured(policy, robots, seed, own_weights):
    if policy == UNLIMITED:
        return outage(policy, robots, seed, lambda: Auction(WITHOUT_BUDGET), is_unlimited=True)
    return outage(policy, robots, seed, bidders_of(policy, own_weights))


def ratio(above, below):
    """Of two sums over the outages that both have: as it is, and then for each resample."""
    count = min(len(above), len(below))
    samples = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(4000, count))])
    return np.array(above)[samples].sum(axis=1) / np.array(below)[samples].sum(axis=1)


def spelt(samples):
    low, high = np.percentile(samples[1:], [2.5, 97.5])
    return f"{samples[0]:.3f} ({low:.3f} to {high:.3f})"


def figures_of(robots, runs):
    def each(policy, measure):
        return [run.get(measure, 0) for run in runs[policy]]

    waits = {policy: [run["completion"] * run["tasks"] for run in own] for policy, own in runs.items()}
    on_time = {policy: each(policy, "delivered_on_time") for policy in runs}
    heads = "Outages", "Time, over the auction's", "On time, over central's", "Bytes", "Stranded", "Twice"
    table = Table(f"{robots} robots", *heads)
    for policy, own in runs.items():
        ratios = ratio(waits[policy], waits["auction"]), ratio(on_time[policy], on_time["central"])
        counts = (f"{sum(each(policy, name)):.0f}" for name in ("stranded_loads", "done_twice"))
        table.add_row(
            policy, str(len(own)), *map(spelt, ratios), f"{np.mean(each(policy, 'bytes')):.0f}", *counts
        )
    console.print(table)
    figures = {
        "time_vs_auction": ratio(waits["fleet"], waits["auction"]),
        "time_vs_auction_no_budget": ratio(waits["fleet"], waits[UNLIMITED]),
        "outage_throughput": ratio(on_time["fleet"], on_time["central"]),
    }
    decisions, jobs = 1000 * np.concatenate(each("fleet", "decisions")), sum(each("fleet", "tasks"))
    console.print(
        *(f"{name}: {spelt(samples)}" for name, samples in figures.items()),
        f"fleet: {jobs:.0f} jobs, which took {sum(waits['fleet']) / jobs:.0f} s on average",
        f"central: {sum(on_time['central']) / sum(each('central', 'delivered')):.0%} on time",
        f"a decision: {np.median(decisions):.2f} ms at the median, {decisions.max():.1f} ms at most",
        sep="\n",
    )
    worst = {name: float(samples[0]) for name, samples in figures.items()}
    return worst | {"decision_ms": float(np.percentile(decisions, 99))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=weights.SHIPPED)
    parser.add_argument("--seed", type=int, default=0, help="the first; those below 500,000 are unseen")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    own_weights, results, every = options.weights.read_bytes(), [], []
    with ProcessPoolExecutor(options.processes) as pool:
        for robots, counts in OUTAGES.items():
            calls = {
                policy: [
                    pool.submit(measured, policy, robots, options.seed + n, own_weights) for n in range(count)
                ]
                for policy, count in counts.items()
            }
            runs = {policy: [call.result() for call in own] for policy, own in calls.items()}
            results.append(figures_of(robots, runs))
            every += runs["fleet"]
    worse = {
        name: (min if name == "outage_throughput" else max)(each[name] for each in results)
        for name in results[0]
    }
    counted = {
        "stranded_loads": "stranded_loads",
        "jobs_done_twice": "done_twice",
        "jobs_never_done": "unfinished",
    }
    counted["safety_violations"] = "violations"
    report("fleet", worse | {name: sum(run[key] for run in every) for name, key in counted.items()}, TARGETS)


if __name__ == "__main__":
    main()
