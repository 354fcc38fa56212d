"""Runs the whole engine on a site's problem, with the prices of change and any hedges."""

import math
import threading
import time
from contextlib import closing
from functools import partial

import numpy as np

from cotakt.v1 import Rule, Schedule, SolveOptions
from cotakt_models.instance import Instance, Plan
from cotakt_scheduler.checker import Checker
from cotakt_scheduler.solving.deadline_margins import plan_with_margins
from cotakt_scheduler.solving.resident.hedging import HedgedRunner, Hedges, hedges_for
from cotakt_scheduler.solving.resident.situation import Situation, pin_crews
from cotakt_scheduler.solving.runner import CheckedPlan, SolverRunner
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.weights import WeightsLoader

FREE_SHARE = 0.6  # Of the budget, before the tasks that start soon are held to their limit.
PLAIN_SHARE = 0.3  # Of the budget for a first plan, before it is hedged.
FINISHING_SECONDS = 1e-5  # For each task.


def searched(
    situation: Situation,
    instance: Instance,
    start: Plan | None,
    hedges: Hedges | None,
    threads: int,
    stop: threading.Event,
    began: float,
) -> CheckedPlan:
    """Searches until the request's time from `began`, or its moves, are used up.

    `hedges` are only for a `start` that has all tasks, since they change the weights that say what to drop.
    """
    request, problem = situation.request, situation.problem.whole
    deadline = began + request.seconds - FINISHING_SECONDS * len(instance.tasks)
    budget = Budget(
        math.inf if request.moves else max(deadline, time.monotonic()), request.moves or None, stop
    )
    outline = Schedule(solver=SolveOptions.SEARCH)
    guide = start and CheckedPlan(problem, instance, start, outline, 0, partial(Checker, problem), Schedule)
    with closing(Threads(threads, repeatable=bool(request.moves))) as pool:
        options = "search", pool, request.seed % (1 << 31), None, None, WeightsLoader(None)
        runner = SolverRunner(*options)
        if hedges and not guide:  # The rules that make a first plan go by the real due times.
            guide = runner.run(problem, instance, budget.part(PLAIN_SHARE))
            if budget.spent:
                return guide
            hedges = _hedges_for(situation, guide)
        runner = HedgedRunner(*options, hedges) if hedges else runner
        previous, most, is_soon = situation.previous, request.most_reassigned, situation.soon
        if most is None or most >= is_soon.sum():
            return plan_with_margins(runner, problem, instance, budget, guide)
        changed = np.zeros(0, np.intp)
        if most:
            guide = plan_with_margins(runner, problem, instance, budget.part(FREE_SHARE), guide)
            changed = np.flatnonzero(is_soon & situation.has_other_crew(guide.plan, previous))
        # Of the crews that the search would change, those that are felt last stay free.
        free = changed[np.argsort(-previous.start[changed], kind="stable")][:most]
        spare = np.setdiff1d(np.flatnonzero(is_soon), free)
        spare = np.random.default_rng(request.seed).permutation(spare)
        instance = instance._replace(tasks=instance.tasks.copy())
        is_open = instance.tasks["pinned_from"] == instance.tasks["pinned_to"]
        pin_crews(instance, spare[is_open[spare]][most - len(free) :])
        return plan_with_margins(runner, problem, instance, budget, guide)


def _hedges_for(situation: Situation, first: CheckedPlan) -> Hedges | None:
    """They depend on when tasks start, which only a first plan shows."""
    outlook, rules = situation.request.outlook, {each.rule for each in first.outline.violations}
    if outlook is None or Rule.RULE_PLACEMENT in rules:
        return None
    return hedges_for(situation.problem, first.instance, analysed_graph(first.instance), first.plan, outlook)
