"""Writes a plan as its differences from the previous one, and has it checked."""

from collections.abc import Sequence

import numpy as np

from cotakt.v1 import Rule, Terms, Violation
from cotakt_models.indexed import Placement
from cotakt_models.instance import NEVER, NONE, Plan, Table
from cotakt_models.instance.plan import activities_by_task, calls, stated_modes
from cotakt_models.replans import Replanned
from cotakt_scheduler.checker import IncrementalChecker
from cotakt_scheduler.solving.incumbent import require_accepted
from cotakt_scheduler.solving.resident.compiled_problem import LAST_TURN
from cotakt_scheduler.solving.resident.situation import Situation


def answer(
    situation: Situation,
    checker: IncrementalChecker,
    plan: Plan,
    is_valid: bool,
    losses: Sequence[Violation] = (),
) -> Replanned:
    """`losses` say why tasks are left out. Raises PlanRejectedError if the checker does not accept it."""
    problem, instance, agents = situation.problem, situation.instance, list(situation.problem.agents)
    holders = _holders(situation, plan, agents)
    names = situation.task_names(np.flatnonzero(plan.skipped[instance.tasks["job"]]))
    skipped = list(dict.fromkeys(problem.tasks[name].task.job for name in names))
    change = Replanned(_placements(situation, plan, agents), holders, skipped, Terms(), ())
    after = change.applied(problem)
    verdict = checker.check(problem, after.previous, after.previous_holders, skipped)
    require_accepted(verdict, is_valid)
    violations = [*losses, *(each for each in verdict.violations if each.rule != Rule.RULE_PLACEMENT)]
    return change._replace(terms=verdict.terms, violations=violations)


def _holders(situation: Situation, plan: Plan, agents: list[str]) -> dict[str, str]:
    holds, members = situation.instance.holds, np.append(situation.instance.members["key"], NONE)
    # Started work may have settled the agent of a hold that the plan leaves out.
    is_settled = (plan.holder == NONE) & (holds["members_to"] - holds["members_from"] == 1)
    holders = np.where(is_settled, members[holds["members_from"]], plan.holder)
    moved = np.flatnonzero((holders != holds["previous_agent"]) & (holders != NONE))
    return dict(zip(situation.hold_names(moved), [agents[each] for each in holders[moved]], strict=True))


def _placements(situation: Situation, plan: Plan, agents: list[str]) -> dict[str, Placement | None]:
    tasks, previous, turns = situation.instance.tasks, situation.previous, _turns(situation, plan)
    had = np.where(previous.turn == LAST_TURN, 0, previous.turn)
    is_changed = situation.differs(plan, previous) | situation.waiting & (plan.mode != NONE) & (turns != had)
    # The previous plan's arrays cannot hold a mode that is gone, an agent that has left, or too large a crew.
    size = np.bincount(situation.seat_tasks, previous.crew != NONE, len(tasks))
    is_cut = (previous.mode == NONE) | (size != tasks["previous_to"] - tasks["previous_from"])
    numbers = np.flatnonzero(is_changed | is_cut & (tasks["previous_start"] < NEVER))
    crew, origin = plan.crew.tolist(), situation.instance.origin
    added = activities_by_task(plan, situation.instance, numbers, agents, list(situation.problem.resources))
    modes, overtime = stated_modes(plan, situation.instance)
    columns = (
        plan.start + origin,
        plan.end + origin,
        modes,
        overtime,
        tasks["crew_from"],
        tasks["crew_to"],
        turns,
    )
    rows = zip(
        situation.task_names(numbers),
        numbers.tolist(),
        *(each[numbers].tolist() for each in columns),
        strict=True,
    )
    return {
        name: None
        if mode == NONE
        else Placement(
            start,
            end,
            mode,
            tuple([agents[each] for each in crew[first:last] if each != NONE]),
            turn,
            is_overtime,
            added.get(task, ()),
        )
        for name, task, start, end, mode, is_overtime, first, last, turn in rows
    }


def _turns(situation: Situation, plan: Plan) -> Table:
    """Numbers the calls in each second from 0."""
    turns, tied = np.zeros(len(plan.turn), np.int64), np.flatnonzero(calls(plan, situation.instance))
    tied = tied[np.lexsort((plan.turn[tied], plan.start[tied]))]
    turns[tied] = np.arange(len(tied)) - np.searchsorted(plan.start[tied], plan.start[tied])
    return turns
