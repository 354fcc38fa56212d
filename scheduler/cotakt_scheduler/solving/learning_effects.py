"""Plans with learnt paces, which depend on the practice that the plan itself gives."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from os import PathLike

from cotakt.v1 import Agent, Problem, Schedule
from cotakt_models.instance import compile_problem
from cotakt_models.proficiency import Estimator
from cotakt_models.proficiency.pacing import Pacer
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.hedging import hedges, plan_with_hedges
from cotakt_scheduler.solving.runner import CheckedPlan, SolverRunner
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.support.wording import listed

DRAFT_SHARE, MAIN_SHARE = 0.25, 0.85  # Of the budget that is left.
# A round takes this many times as long as writing its paces, before any search. Three need room for more.
ROUND_COST, ROUNDS_NEEDED = 2.5, 4.0
FAR_FROM_STANDARD = 1.25
_log = logging.getLogger("cotakt")


def load_estimator(history: Estimator | str | PathLike[str], problem: Problem) -> Estimator:
    if isinstance(history, Estimator):
        return history
    from cotakt_scheduler.formats.logs.history import read_history
    from cotakt_scheduler.formats.logs.options import LogOptions

    robots = [agent.id for agent in problem.agents if agent.kind != Agent.HUMAN]
    return read_history(history, LogOptions(time_zone=problem.time_zone, robots=robots))


def plan_with_history(
    runner: SolverRunner, problem: Problem, estimator: Estimator, budget: Budget
) -> Schedule:
    """Iterates towards a plan that agrees with its own paces: a draft, the main search and a correction."""
    pacer = Pacer(problem, estimator)
    began = time.monotonic()
    effective = pacer.effective()
    instance = compile_problem(effective)
    overhead = ROUND_COST * (time.monotonic() - began) + risk.seconds_to_assess(effective, instance)
    _warn_of_unmatched_names(problem, estimator)
    if (factor := pacer.typical_factor()) and not 1 / FAR_FROM_STANDARD < factor < FAR_FROM_STANDARD:
        _log.warning(
            "The history's times are about %.2g of the problem's own. Check that both measure the same work.",
            factor,
        )

    def budget_after(rounds: float, share: float = 1.0) -> Budget:
        """A share of the budget, after reserving the overhead of this many rounds."""
        return budget.part(share, most_seconds=max(0.0, budget.seconds - rounds * overhead))

    first_runner = _with_effective(runner, effective)
    if not pacer.counts_practice:
        return _reported(plan_with_hedges(first_runner, effective, instance, budget_after(0.5)))
    if budget.moves is None and budget.seconds < ROUNDS_NEEDED * overhead:
        _log.warning("The time limit is too short to count the practice that the plan gives.")
        return _reported(plan_with_hedges(first_runner, effective, instance, budget_after(0.7)))
    draft = first_runner.run(effective, instance, budget_after(3, DRAFT_SHARE))
    if budget.stop.is_set():
        return _reported(draft)
    effective = pacer.effective(draft.schedule.assignments)
    instance = compile_problem(effective)
    share = 1.0 if hedges(runner, effective, instance) else MAIN_SHARE
    main = plan_with_hedges(
        _with_effective(runner, effective), effective, instance, budget_after(2, share), draft
    )
    if pacer.agrees(main.schedule.assignments, draft.schedule.assignments):
        return _reported(main)
    return _reported(_corrected(replace(runner, on_plan=None), pacer, main, budget_after, overhead))


def _corrected(
    runner: SolverRunner,
    pacer: Pacer,
    main: CheckedPlan,
    budget_after: Callable[[float], Budget],
    overhead: float,
) -> CheckedPlan:
    """Recomputes the paces from the main plan's crews and order, then retimes it and searches once more."""
    effective = pacer.effective(main.schedule.assignments)
    instance = compile_problem(effective)
    kept = runner.retime(effective, instance, budget_after(0), main)
    sound, budget = kept.valid and kept.shortfall <= main.shortfall, budget_after(0.5)
    # A short search would only give up the slack that the main one has found worth keeping.
    is_final = hedges(runner, effective, instance) or (budget.moves is None and budget.seconds < overhead)
    if budget.stop.is_set() or (sound and is_final):
        return kept
    last = plan_with_hedges(runner, effective, instance, budget, kept)
    if not kept.valid or not last.valid:
        return kept if kept.valid else last
    # A plan that is cheaper only by practice that it does not give is no better.
    consistent = pacer.agrees(last.schedule.assignments, main.schedule.assignments)
    better = last.shortfall < kept.shortfall or (consistent and last.shortfall == kept.shortfall)
    return last if better else kept.with_bound(last.schedule.lower_bound)


def _with_effective(runner: SolverRunner, effective: Problem) -> SolverRunner:
    """A runner whose intermediate plans carry the effective problem."""
    if not (on_plan := runner.on_plan):
        return runner

    def send(schedule: Schedule) -> None:
        schedule.effective_problem.CopyFrom(effective)
        on_plan(schedule)

    return replace(runner, on_plan=send)


def _reported(outcome: CheckedPlan) -> Schedule:
    schedule = outcome.reported()
    schedule.effective_problem.CopyFrom(outcome.problem)
    return schedule


def _warn_of_unmatched_names(problem: Problem, estimator: Estimator) -> None:
    """Warns of agents and types that the history spells otherwise, which would be ignored in silence."""
    agents, types = ({pair[side] for pair in estimator.pairs()} for side in (0, 1))
    if types.isdisjoint(task.type for task in problem.tasks):
        _log.warning("The history has none of the problem's task types, so the standard times are used.")
    elif agents.isdisjoint(agent.id for agent in problem.agents):
        _log.warning(
            "The history names none of the problem's agents, so each type's usual time is used. It has %s.",
            listed(sorted(agents)),
        )
    for known, used in (agents, {a.id for a in problem.agents}), (types, {t.type for t in problem.tasks}):
        unmatched = {fold(name): name for name in known - used}
        for name in sorted(used - known):
            if other := unmatched.get(fold(name)):
                _log.warning(
                    "%s has no history, but %s has. Spell them alike if they are one.",
                    quote(name),
                    quote(other),
                )
