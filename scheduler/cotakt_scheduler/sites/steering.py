"""What planners' approved values and trust add to a draft."""

from typing import NamedTuple

from cotakt.v1 import DispatchTree, PlannerRecord, Problem
from cotakt_scheduler.sites.planners import Planners
from cotakt_scheduler.values.situations import circumstances

HEAVIEST = 1e6  # As for any weight.


class Steering(NamedTuple):
    tree: DispatchTree | None = None
    outcomes: tuple[PlannerRecord.Outcome, ...] | None = None  # Of the planner on duty, if there is one.
    unseen: frozenset[str] = frozenset()


UNSTEERED = Steering()


def steer(problem: Problem, planners: Planners) -> Steering:
    """Also weighs the problem's objective for the situation that it is in."""
    outcomes = planners.record(planners.on_duty).outcomes if planners.on_duty else None
    steering = Steering(None, outcomes, frozenset(planners.unseen(problem.start_time.seconds)))
    if not planners.approvals:
        return steering
    approval, objective = planners.approvals[-1], problem.objective
    if approval.dependences and approval.objective == objective:
        holding = circumstances(problem)
        for each in approval.dependences:
            if each.circumstance in holding:
                setattr(objective, each.term, min(HEAVIEST, each.factor * getattr(objective, each.term)))
    return steering._replace(tree=approval.tree) if approval.HasField("tree") else steering
