"""Tunes the auction, on other seeds than the benchmark's.

`prices` fits a response surface to pairs of random settings in the training market. `offers` tries how often
to offer a job again with the real controllers and radio, with the byte budget and without.
"""

import argparse
import math

import numpy as np

from cotakt_models.fleet.auction import Auction, Tuning
from cotakt_scheduler.training.fleet.sources import GeneratedSites
from cotakt_sim.fleet.market import Market
from tests.benchmarks.fleet import outage
from tests.benchmarks.report import console

# Wider ranges, up to 1.2 for the first two and 0.7 for the third, have their best inside these.
RANGES = {
    "busy_weight": (-0.3, 0.5),
    "end_weight": (-0.3, 0.5),
    "delay_weight": (-0.7, 0.1),
    "margin": (0, 40),
}
FIRST_SEED = 500_000


def tuning_at(point):
    """Each coordinate is from -1 to 1."""
    spans = zip(RANGES.items(), point, strict=True)
    return Tuning(**{name: low + (high - low) * (at + 1) / 2 for (name, (low, high)), at in spans})


def terms(points):
    """Of a quadratic. The first two weights price much the same thing, so their product is among them."""
    return np.hstack([points, points**2, points[:, :1] * points[:, 1:2]])


def prices(options):
    rng, rows, costs = np.random.default_rng(0), [], []
    for number in range(options.sites or 200):
        shift, points = (
            GeneratedSites().shift(f"auction {number}"),
            rng.choice([-1.0, 0, 1], (3, len(RANGES))),
        )
        own = [math.log(Market(shift, lambda _, at=at: Auction(tuning_at(at))).play().cost) for at in points]
        rows.append(terms(points) - terms(points).mean(axis=0))
        costs += list(np.array(own) - np.mean(own))
    surface = np.linalg.lstsq(np.vstack(rows), np.array(costs))[0]
    tried = rng.uniform(-1, 1, (100_000, len(RANGES)))
    console.print(
        f"The surface: {surface.round(3)}", tuning_at(tried[(terms(tried) @ surface).argmin()].tolist())
    )


def offers(options):
    seeds = range(FIRST_SEED, FIRST_SEED + (options.sites or 16))
    for is_unlimited in options.budgets:
        for interval in options.intervals:
            tuning = Tuning(interval=interval)
            runs = [
                outage("auction", options.robots, seed, lambda t=tuning: Auction(t), is_unlimited)
                for seed in seeds
            ]
            seconds = math.exp(np.mean([math.log(run["completion"]) for run in runs]))
            sent = np.mean([run["bytes"] for run in runs])
            console.print(
                f"{'No budget' if is_unlimited else 'Budget'}, {tuning}: {seconds:.1f} s, {sent:.0f} bytes"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["prices", "offers"])
    parser.add_argument("--sites", type=int)
    parser.add_argument("--robots", type=int, default=6)
    parser.add_argument("--intervals", type=float, nargs="+", default=[20, 45, 90, 180])
    parser.add_argument(
        "--budget-only", dest="budgets", action="store_const", const=[False], default=[False, True]
    )
    arguments = parser.parse_args()
    {"prices": prices, "offers": offers}[arguments.part](arguments)
