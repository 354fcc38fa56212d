"""Copies of a problem whose best plans keep slack: work is slower in them, or is due sooner."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Agent, DurationSpread, Pace, Problem, Task
from cotakt_models.defaults import weight_of
from cotakt_models.instance import NEVER
from cotakt_models.objective import with_default
from cotakt_models.validation.limits import MAX_FACTOR
from cotakt_models.validation.staffing import skills_of
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.runner import CheckedPlan

AT_RISK = 0.05  # The chance of missing a deadline from which it comes before a due time of the same task.


class Caution(NamedTuple):
    """In standard deviations. With neither, the problem stays as it is."""

    slowness: float = 0.0  # How far above its median each pace is taken to be.
    margin: float = 0.0  # Of each end in the replays, beyond its mean delay: how much sooner it is due.


def lateness_rate(plan: CheckedPlan) -> float:
    """What a second of lateness costs. If time has no price, it is the plan's cost over its makespan."""
    weights, schedule = plan.instance.weights, plan.schedule
    stated = weights.tardiness or max(weights.makespan, weights.flow_time)
    return stated or schedule.cost / max(1.0, schedule.terms.makespan) or 1.0


def cautious(guide: CheckedPlan, replays: risk.Outcomes, caution: Caution, rate: float) -> Problem:
    """A copy of the guide's problem. Deadlines count as due times too, at the weight of a hard limit."""
    problem = Problem()
    problem.CopyFrom(guide.problem)
    problem.objective.CopyFrom(with_default(problem.objective))
    tasks, ends = guide.instance.tasks[replays.tasks], replays.ends
    delays = ends.mean(axis=1) + caution.margin * ends.std(axis=1) - guide.plan.end[replays.tasks]
    margins = np.zeros(len(problem.tasks), np.int64)
    margins[replays.tasks] = np.maximum(delays, 0) * bool(caution.margin)
    at_risk = set(replays.tasks[(ends > tasks["deadline"][:, None]).mean(axis=1) > AT_RISK].tolist())
    has_deadlines = bool((guide.instance.tasks["deadline"] < NEVER).any())
    lateness_is_free = has_deadlines and not problem.objective.tardiness
    if lateness_is_free:
        problem.objective.tardiness = rate
    for number, (task, margin) in enumerate(zip(problem.tasks, margins.tolist(), strict=True)):
        if lateness_is_free:
            task.weight = 0.0
        if task.HasField("deadline"):
            hard = risk.HARD_WEIGHT * max(1.0, weight_of(guide.problem.tasks[number]))
            _soften(task, hard, number in at_risk)
            if caution.slowness:  # At slower paces it may be out of reach.
                task.ClearField("deadline")
        if task.HasField("due_time"):
            task.due_time.seconds -= margin
    if caution.slowness:
        _slow_down(problem, caution.slowness)
    return problem


def _soften(task: Task, weight: float, is_at_risk: bool) -> None:
    """Makes it due at its deadline, unless an earlier due time is what matters."""
    if not task.HasField("due_time"):
        task.weight, task.early_weight = weight, 0.0
    elif is_at_risk or task.deadline.seconds <= task.due_time.seconds or not weight_of(task):
        task.weight = weight + weight_of(task)
    else:
        return
    task.due_time.CopyFrom(task.deadline)


def _slow_down(problem: Problem, deviations: float) -> None:
    """Wide spreads, such as a newcomer's, count for most. A machine also loses time to repairs."""
    agents, types = {agent.id: agent for agent in problem.agents}, _types_of_machines(problem)

    def slower(factor: float, pace: Pace | DurationSpread | None, agent: Agent) -> float:
        spread, (between, repair) = pace.spread if pace else 0.0, risk.failures_of(agent)
        downtime = repair / between if between else 0.0
        return min(MAX_FACTOR, factor * math.exp(deviations * spread) * (1 + (1 + deviations) * downtime))

    for task in problem.tasks:
        if task.HasField("progress"):  # Its end may follow from its crew's paces, and must stay.
            for name in sorted({*task.progress.agents} - {pace.agent for pace in task.paces}):
                task.paces.add(agent=name, factor=agents[name].duration_factors.get(task.type, 1.0))
        else:
            for pace in task.paces:
                pace.factor = slower(pace.factor, pace, agents[pace.agent])
    for agent in problem.agents:
        spreads = {each.type: each for each in agent.duration_spreads}
        for kind in sorted({*spreads, *types.get(agent.id, ())}):
            factor = agent.duration_factors.get(kind, 1.0)
            agent.duration_factors[kind] = slower(factor, spreads.get(kind), agent)


def _types_of_machines(problem: Problem) -> dict[str, set[str]]:
    """For each agent that may fail, the types of the tasks that have a seat for it."""
    machines = [agent for agent in problem.agents if agent.HasField("time_between_failures")]
    holds, types = {hold.id: hold for hold in problem.holds}, defaultdict[tuple[str, str], set[str]](set)
    for task in problem.tasks if machines else ():
        for role in (role for mode in task.modes for role in mode.crew):
            who = holds[role.hold] if role.hold else role
            types[who.agent, who.skill].add(task.type)
    return {it.id: types[it.id, ""].union(*(types["", skill] for skill in skills_of(it))) for it in machines}
