"""Whether a quiet site is offered a large change, a small one or none."""

import copy
from dataclasses import replace

from cotakt_models.values.terms import spelt_out
from cotakt_models.values.trust import Proposal, Trust
from cotakt_scheduler.sites.planner_records import is_moved
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.problem_builder import SiteProblem
from cotakt_scheduler.sites.replanning import Solver, gain, is_worth_publishing, replan
from cotakt_scheduler.sites.steering import HEAVIEST

SMALL_CHANGE = 2  # Tasks. A change of no more needs no smaller one beside it.
PRICE_OF_A_MOVE = 1.5  # In a small change, each must save this many times what those of the large one do.


def searches_needed(draft: SiteProblem) -> int:
    return 1 if draft.steering.outcomes is None else 2


def suggestion(draft: SiteProblem, solve: Solver) -> PublishedPlan | None:
    """A better plan for the same facts, if the planner on duty is likely enough to follow it."""
    if draft.steering.tree or not is_worth_publishing(large := replan(draft, solve), draft):
        return None
    if (
        draft.steering.outcomes is None
        or large.summary.violation_count < draft.previous.summary.violation_count
    ):
        return large
    plans, proposal = [large], _proposal(large, draft)
    if proposal.size > SMALL_CHANGE:
        small = replan(_priced(draft, proposal.gain * large.summary.cost / proposal.size), solve)
        plans += [small] if is_worth_publishing(small, draft) else []
    chosen = Trust(draft.steering.outcomes).choose([_proposal(plan, draft) for plan in plans])
    return None if chosen is None else plans[chosen]


def _proposal(plan: PublishedPlan, draft: SiteProblem) -> Proposal:
    before, after = draft.previous.tasks, plan.tasks
    size = sum(
        is_moved(before[name], after[name]) for name in (before.keys() & after) - draft.steering.unseen
    )
    return Proposal(size, gain(plan, draft))


def _priced(draft: SiteProblem, saving: float) -> SiteProblem:
    problem = copy.deepcopy(draft.problem)
    problem.objective.CopyFrom(spelt_out(problem.objective))
    problem.objective.reassignment = min(HEAVIEST, problem.objective.reassignment + PRICE_OF_A_MOVE * saving)
    return replace(draft, problem=problem)
