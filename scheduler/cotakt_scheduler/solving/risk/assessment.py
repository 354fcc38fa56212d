"""Summarises many replays of a plan as a `Risk`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Agent, Problem, Risk
from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_scheduler.solving.kernels.random_numbers import new_rng
from cotakt_scheduler.solving.risk.pricing import Outcomes, costly_tasks, outcomes
from cotakt_scheduler.solving.risk.replay import replay
from cotakt_scheduler.solving.risk.state import ReplayState, replay_state
from cotakt_scheduler.solving.search.ranges import expand

# A plan of over 2,000 tasks gets fewer replays, so that they take about as long.
MOST_SAMPLES, LEAST_SAMPLES, MOST_STEPS = 1000, 200, 2_000_000
SECONDS_PER_STEP = 1e-7
STEPS_WITH_ACTIVITIES = 3  # A task takes as long as so many where there are parts, set-ups or rides.
MOST_NAMED = 10
TRIAL_SHARE = 0.4  # Of the replays. With the same draws for each plan, fewer are enough to choose.


class Assessment(NamedTuple):
    risk: Risk
    # Where a confidence is asked for: the unstarted tasks with a deadline, and their end in each replay.
    watched: Table
    ends: Table
    shortfall: float  # How far their chances fall short of that confidence, summed.


def has_spreads(instance: Instance) -> bool:
    return bool(instance.paces["spread"].any())


def is_uncertain(problem: Problem, instance: Instance) -> bool:
    """Whether replays can differ from the plan."""
    return has_spreads(instance) or any(agent.HasField("time_between_failures") for agent in problem.agents)


def failures_of(agent: Agent) -> tuple[float, float]:
    """Its mean seconds between failures and of a repair. Both are 0 if it never fails."""
    return agent.time_between_failures.ToNanoseconds() / 1e9, agent.time_to_repair.ToNanoseconds() / 1e9


def seconds_to_assess(problem: Problem, instance: Instance) -> float:
    steps = len(instance.tasks) * (STEPS_WITH_ACTIVITIES if len(instance.previous_activities) else 1)
    return SECONDS_PER_STEP * _samples(instance) * steps * is_uncertain(problem, instance)


def trial(problem: Problem, instance: Instance, plan: Plan, cost: float, seed: int) -> Outcomes:
    """Replays a plan that costs `cost`, to compare it with others. No `assess` has the same draws."""
    state, samples = _state(problem.agents, instance, plan), round(TRIAL_SHARE * _samples(instance))
    tasks = costly_tasks(instance, plan)
    last_ends, ends, _ = _replayed(state, tasks, samples, np.random.default_rng(seed).spawn(1)[0])
    return outcomes(instance, plan, cost, state, last_ends, tasks, ends)


def assess(
    problem: Problem, instance: Instance, plan: Plan, seed: int, cost: float | None = None
) -> Assessment:
    """Replays the plan, repeatably for one `seed`. A task that it fails to place has no chance.

    Given the plan's `cost`, the risk has its expected cost.
    """
    state, tasks, samples = _state(problem.agents, instance, plan), instance.tasks, _samples(instance)
    confidence = problem.deadline_confidence
    watched = np.flatnonzero((tasks["deadline"] < NEVER) & (confidence > 0))
    costly = watched[:0] if cost is None else costly_tasks(instance, plan)
    last_ends, ends, overtime = _replayed(
        state, np.append(watched, costly), samples, np.random.default_rng(seed)
    )
    ends, costly_ends = np.split(ends, [len(watched)])
    median, high = np.quantile(np.maximum(0, last_ends + instance.lead), [0.5, 0.9], method="inverted_cdf")
    risk = Risk(
        samples=samples, makespan_median=median, makespan_p90=high, overtime_chance=overtime / samples
    )
    if cost is not None:
        risk.expected_cost = outcomes(
            instance, plan, cost, state, last_ends, costly, costly_ends
        ).costs.mean()
    on_time, in_time = (state.steps[field][state.tails] / samples for field in ("on_time", "in_time"))
    kept = ~plan.skipped[tasks["job"]]
    due, bound = kept & (tasks["due"] < NEVER), kept & (tasks["deadline"] < NEVER)
    for task in np.flatnonzero(due | bound).tolist():
        risk.chances.add(
            task=problem.tasks[task].id,
            due_time=on_time[task] if due[task] else None,
            deadline=in_time[task] if bound[task] else None,
        )
    risk.missed_limit_chance = state.missed[0] / samples
    waits = np.bincount(state.steps["owner"], state.steps["kept_waiting"])
    worst = np.argsort(-waits, kind="stable")[: min(MOST_NAMED, np.count_nonzero(waits))]
    risk.missed_limit_tasks.extend(problem.tasks[task].id for task in worst.tolist())
    short = np.maximum(0, confidence - in_time[watched]) * kept[watched]
    risk.unsure_tasks.extend(problem.tasks[task].id for task in watched[short > 0].tolist())
    return Assessment(risk, watched, ends, float(short.sum()))


def sampled_ends(
    agents: Iterable[Agent],
    instance: Instance,
    plan: Plan,
    tasks: Table,
    samples: int,
    generator: np.random.Generator,
) -> Table:
    """For each of these tasks, its end in each replay.

    Work with no known spread varies as that of agents of the same kind typically does.
    """
    state = _state(agents, instance, plan)
    is_filled = state.seats["agent"] != NONE
    state.seats["own"][is_filled] = _typical_spreads(instance)[state.seats["agent"][is_filled]]
    return _replayed(state, tasks, samples, generator)[1]


def _state(agents: Iterable[Agent], instance: Instance, plan: Plan) -> ReplayState:
    failures = np.zeros((len(instance.agents), 2))
    for number, agent in enumerate(agents):
        if agent.HasField("time_between_failures"):
            failures[number] = failures_of(agent)
    return replay_state(instance, plan, failures)


def _replayed(
    state: ReplayState, tasks: Table, samples: int, generator: np.random.Generator
) -> tuple[Table, Table, int]:
    """Each replay's last end, the ends of these tasks in each, and how many replays needed overtime."""
    last_ends, ends = np.zeros(samples, np.int64), np.zeros((len(tasks), samples), np.int64)
    return last_ends, ends, replay(state, new_rng(generator), last_ends, tasks, ends)


def _typical_spreads(instance: Instance) -> Table:
    """For each agent, the median of the spreads that are known of its kind, or 0."""
    kinds, typical = instance.agents["kind"], np.zeros(len(instance.agents))
    owners, rows = expand(instance.agents["factors_from"], instance.agents["factors_to"])
    spreads = instance.paces["spread"][rows]
    for kind in np.unique(kinds[owners[spreads > 0]]):
        typical[kinds == kind] = np.median(spreads[(kinds[owners] == kind) & (spreads > 0)])
    return typical


def _samples(instance: Instance) -> int:
    return max(LEAST_SAMPLES, min(MOST_SAMPLES, MOST_STEPS // len(instance.tasks)))
