"""The fleet policy against its baselines, on seeds that no training, validation or tuning uses.

Every policy meets the same shifts, half in the factory and half in the hospital, with no link throughout.
Intervals are 95%, by resampling the shifts.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from rich.table import Table

from cotakt_models.fleet import weights
from cotakt_models.fleet.percepts import FleetSetup, Inbox, Percept
from cotakt_scheduler.fleet.runtime.datagrams import OVERHEAD_BYTES
from cotakt_scheduler.simulation.fleet.episodes import play
from cotakt_scheduler.simulation.fleet.policies import fallback, learned
from cotakt_sim.fleet.radio import HEADER_BYTES
from cotakt_sim.fleet.scenarios import LAYOUTS, Radio, Scenario, generate_shift
from cotakt_sim.fleet.world import FleetWorld
from tests.benchmarks.report import console, report

RUNS = {6: 64, 30: 8}  # On each floor.
TARGETS = {
    "gap_closed": (0.7, None),
    "time_vs_auction": (None, 1.0),
    "bytes_vs_auction": (None, 0.5),
    "loss_slowdown": (None, 1.1),
    "decision_ms": (None, 5),
}


def outcome(policy, agents, seeds, **radio):
    shifts = [generate_shift(Scenario(layout, agents), seed) for layout in LAYOUTS for seed in seeds]
    return play(FleetWorld([Scenario(agents=agents, radio=Radio(**radio))] * len(shifts), shifts), policy)


def spelt(samples, digits):
    low, high = np.percentile(samples[1:], [2.5, 97.5])
    return f"{samples[0]:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def compare(policy, others, agents, seeds):
    outcomes = {
        name: outcome(fallback(name), agents, seeds) for name in ("central", "auction", "nearest", "silent")
    }
    outcomes["fleet"] = outcome(policy, agents, seeds)
    outcomes["fleet, no loss"] = outcome(policy, agents, seeds, loss=0)
    outcomes["fleet, 30% loss"] = outcome(policy, agents, seeds, loss=0.3)
    outcomes |= {path.stem: outcome(learned(path), agents, seeds) for path in others}
    count = len(LAYOUTS) * len(seeds)
    # The first sample is the shifts as they are.
    samples = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(4000, count))])
    seconds, sent, sealed = {}, {}, {}
    table = Table(
        f"{agents} agents, {count} shifts", "Completion (s)", "Unfinished", "Bytes/agent/min", "Messages"
    )
    for name, each in outcomes.items():
        minutes = agents * Scenario.seconds / 60
        seconds[name] = (each.completion_seconds * each.jobs)[samples].sum(axis=1) / each.jobs[samples].sum(
            axis=1
        )
        sent[name] = each.bytes[samples].mean(axis=1) / minutes
        messages = each.messages[samples].mean(axis=1) / minutes
        sealed[name] = sent[name] + (OVERHEAD_BYTES - HEADER_BYTES) * messages
        unfinished = f"{each.unfinished.sum()} of {each.jobs.sum()}"
        table.add_row(name, spelt(seconds[name], 1), unfinished, f"{sent[name][0]:.1f}", f"{messages[0]:.1f}")
    figures = {
        "gap_closed": (seconds["silent"] - seconds["fleet"]) / (seconds["silent"] - seconds["central"]),
        "time_vs_auction": seconds["fleet"] / seconds["auction"],
        "bytes_vs_auction": sent["fleet"] / sent["auction"],
        "sealed_bytes_vs_auction": sealed["fleet"] / sealed["auction"],
        "loss_slowdown": seconds["fleet, 30% loss"] / seconds["fleet, no loss"],
    }
    console.print(table)
    console.print(*(f"{name}: {spelt(values, 3)}" for name, values in figures.items()), sep="\n")
    for path in others:
        console.print(f"{path.stem} over fleet: {spelt(seconds[path.stem] / seconds['fleet'], 3)}")
    return {name: float(values[0]) for name, values in figures.items()}


def decision_ms(policy, agents, seed):
    """The 99th percentile for one agent alone, from its percept to its move and bytes, in a working fleet."""
    world, times = FleetWorld.generate(Scenario(agents=agents), [seed]), []
    team = policy(world)
    alone = type(team)(team.network, FleetSetup(*(each[:1] for each in world.setup[:-1]), Radio.byte_budget))
    for _ in range(400):
        percept = world.perceive()
        inbox = Inbox(*(each[percept.inbox.listener == 0] for each in percept.inbox))
        own = Percept(percept.time, *(each[:1] for each in percept[1:-1]), inbox)
        began = time.process_time()
        alone.act(own)
        times.append(time.process_time() - began)
        world.step(team.act(percept))
    return 1000 * float(np.percentile(times, 99))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=weights.SHIPPED)
    parser.add_argument("--also", type=Path, action="append", default=[], help="other weights to compare")
    parser.add_argument("--seed", type=int, default=0, help="the first; those below 500,000 are unseen")
    options = parser.parse_args()
    fleet = learned(options.weights)
    results = [
        compare(fleet, options.also, agents, range(options.seed, options.seed + runs))
        | {"decision_ms": decision_ms(fleet, agents, options.seed)}
        for agents, runs in RUNS.items()
    ]
    worse = {
        name: (min if name == "gap_closed" else max)(each[name] for each in results) for name in results[0]
    }
    report("fleet", worse, TARGETS)
