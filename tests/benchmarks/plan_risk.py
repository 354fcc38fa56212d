"""How long it takes to replay a plan."""

import statistics
import time

from cotakt_models.instance import compile_problem
from cotakt_scheduler.solving.risk import assess
from cotakt_sim.generators import FACTORY, HOSPITAL, generate
from tests.support.spreads import plan_of, with_spreads


def risk_milliseconds():
    """1,000 replays of a generated plan of 1,000 tasks with all rules: the slower of factory and hospital."""
    return 1000 * max(map(_seconds, (FACTORY, HOSPITAL)))


def _seconds(blueprint):
    problem, witness = generate(blueprint, 1000, 0, all_rules=True)
    instance = compile_problem(with_spreads(problem, witness, 0.15, 0.08))
    plan, times = plan_of(witness, problem, instance), []
    for seed in range(8):
        began = time.perf_counter()
        assert assess(problem, instance, plan, seed).risk.samples == 1000
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])
