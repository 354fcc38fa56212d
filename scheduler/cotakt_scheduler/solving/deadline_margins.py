"""Meets `deadline_confidence` by planning for earlier deadlines, adjusted by Monte Carlo replays."""

import math
import time
from dataclasses import replace

import numpy as np

from cotakt.v1 import Problem, Schedule
from cotakt_models.instance import NEVER, Instance, Plan, Table
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.kernels import loading_seconds
from cotakt_scheduler.solving.runner import GREEDY_SOLVERS, CheckedPlan, SolverRunner
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.critical_path import analysed_graph

FIRST_SHARE = 0.25
SHARES = (0.3, 0.4, 0.5, 0.6, 1.0)  # Of the budget that is left, for each further round.
ROUND_MOVES = 50  # For each task. With fewer, a round is mostly checks and replays.
STANDARD_ERRORS = 1.5  # Margins aim this far above the confidence, to allow for sampling error.


def plan_with_margins(
    runner: SolverRunner,
    problem: Problem,
    instance: Instance,
    budget: Budget,
    guide: CheckedPlan | None = None,
) -> CheckedPlan:
    """The plan that is nearest to the confidence asked for, and of those the cheapest.

    Only runs with the real deadlines decide the status and the bound.
    """
    if not asks_for_margins(problem, instance):
        return runner.run(problem, instance, budget, guide)
    best = draft(runner, problem, instance, budget, FIRST_SHARE, guide)
    if not best.valid or (best.schedule.status == Schedule.OPTIMAL and not best.shortfall):
        return best
    bound, quiet = best.schedule.lower_bound, replace(runner, on_plan=None, on_progress=None)
    margins, latest, overhead = _Margins(best), best, 2 * risk.seconds_to_assess(problem, instance)
    known = [best]
    rounds = len(SHARES) if budget.moves is None else budget.moves // (ROUND_MOVES * len(instance.tasks))
    for share in SHARES[-max(2, rounds) :]:
        if budget.spent or (budget.moves is None and budget.seconds < overhead):
            break
        part = budget.part(share)
        latest = quiet.run(*margins.tightened(), part, latest)
        began = time.monotonic() - loading_seconds()
        # A round often ends where an earlier one did, and then has nothing new to check or replay.
        real = next((each for each in known if _are_alike(each.plan, latest.plan)), None)
        if not real and (real := best.with_plan_of(latest)):
            known.append(real)
        settled = not margins.adjust(latest, real) and latest.outline.status != Schedule.UNKNOWN
        if real and (real.shortfall, real.schedule.cost) < (best.shortfall, best.schedule.cost):
            best = real
        if settled and (latest.outline.status != Schedule.FEASIBLE or runner.solver in GREEDY_SOLVERS):
            break
        overhead = 2 * (time.monotonic() - loading_seconds() - began)
    return best.with_bound(bound)


def asks_for_margins(problem: Problem, instance: Instance) -> bool:
    has_deadlines = problem.deadline_confidence and (instance.tasks["deadline"] < NEVER).any()
    return bool(has_deadlines and risk.is_uncertain(problem, instance))


def draft(
    runner: SolverRunner,
    problem: Problem,
    instance: Instance,
    budget: Budget,
    share: float,
    guide: CheckedPlan | None,
) -> CheckedPlan:
    """A plan in a share of the budget, or in as much more as it takes to find a valid one."""
    best = runner.run(problem, instance, budget.part(share), guide)
    for further in (0.7, 1.0):
        if best.outline.status == Schedule.UNKNOWN and not budget.spent:
            best = runner.run(problem, instance, budget.part(further), best)
    return best


def _are_alike(plan: Plan, other: Plan) -> bool:
    return all(map(np.array_equal, plan, other))


class _Margins:
    """How long before its deadline each task is planned to end."""

    def __init__(self, first: CheckedPlan) -> None:
        self._problem, self._instance, self._tasks = first.problem, first.instance, first.assessment.watched
        self._deadlines = first.instance.tasks["deadline"][self._tasks]
        self._done = ~first.plan.skipped
        self._margins = np.zeros(len(self._tasks), np.int64)
        nodes = analysed_graph(first.instance).nodes[self._tasks]
        self._most = np.maximum(0, self._deadlines - nodes["earliest_start"] - nodes["least_work"])
        self._most[first.instance.tasks["started"][self._tasks]] = 0
        self.adjust(first, first)

    def adjust(self, run: CheckedPlan, real: CheckedPlan | None) -> bool:
        """Updates the margins from a run, and from `real`, its plan if that is valid. True if any changed."""
        before, slack = self._margins, self._deadlines - run.plan.end[self._tasks]
        skipped = run.plan.skipped[self._instance.tasks["job"][self._tasks]]
        slack[skipped] = NEVER
        # What a run could not give is not asked for again.
        self._most = np.where(slack < before, np.maximum(slack, before // 2 * (real is None)), self._most)
        if real is None:
            wanted = before if (slack < before).any() else before // 2
        else:
            # Delay builds up along the plan, so a task that moves forward needs less than it was late by.
            ends = run.plan.end[self._tasks]
            needed = np.ceil(self._deadlines * (1 - ends / np.maximum(self._end_quantiles(real), 1)))
            needed[skipped] = 0
            # Once all are sure, slack that was not needed is given back by halves.
            kept = before if real.shortfall else (before + needed.clip(0)) // 2
            wanted = np.maximum(kept, needed).astype(np.int64)
        self._margins = np.clip(wanted, 0, self._most)
        return bool((self._margins != before).any())

    def tightened(self) -> tuple[Problem, Instance]:
        """With the earlier deadlines. A job that the first plan does may not be skipped for their sake."""
        problem, instance, tasks = Problem(), self._instance, self._instance.tasks.copy()
        problem.CopyFrom(self._problem)
        tasks["deadline"][self._tasks] -= self._margins
        for task, margin in zip(self._tasks.tolist(), self._margins.tolist(), strict=True):
            problem.tasks[task].deadline.seconds -= margin
        done = {task.job for task, kept in zip(problem.tasks, self._done[tasks["job"]], strict=True) if kept}
        for job in problem.jobs:
            if job.id in done:
                job.ClearField("skip_cost")
        return problem, instance._replace(
            tasks=tasks,
            skip_costs=np.where(self._done, math.inf, instance.skip_costs),
            skip_links=instance.skip_links[~self._done[instance.skip_links["job"]]],
        )

    def _end_quantiles(self, outcome: CheckedPlan) -> Table:
        confidence, ends = self._problem.deadline_confidence, outcome.assessment.ends
        level = confidence + STANDARD_ERRORS * math.sqrt(confidence * (1 - confidence) / ends.shape[1])
        sure: Table = np.quantile(ends, min(level, 1.0), axis=1, method="higher")
        return sure
