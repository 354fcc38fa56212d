"""Chooses a large improvement, a small one or none, by how likely the planner is to follow it."""

import copy
from dataclasses import replace

from cotakt_models.objective import with_default
from cotakt_models.validation.limits import MAX_WEIGHT
from cotakt_models.values.trust import Proposal, Trust
from cotakt_scheduler.sites.planner_records import is_moved
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.replanning import Solver, gain, is_worth_publishing, replan
from cotakt_scheduler.sites.plans import PublishedPlan

SMALL_CHANGE = 2  # Tasks. A change of no more needs no smaller one beside it.
MOVE_PENALTY = 1.5  # In a small change, each must save this many times what those of the large one do.


def searches_needed(site_problem: SiteProblem) -> int:
    return 1 if site_problem.preferences.outcomes is None else 2


def suggestion(site_problem: SiteProblem, solve: Solver) -> PublishedPlan | None:
    """A better plan for the same facts, if the planner on duty is likely enough to follow it."""
    if site_problem.preferences.tree:
        return None
    if not is_worth_publishing(large := replan(site_problem, solve), site_problem):
        return None
    outcomes = site_problem.preferences.outcomes
    if outcomes is None or large.summary.violation_count < site_problem.previous.summary.violation_count:
        return large
    plans, proposal = [large], _proposal(large, site_problem)
    if proposal.size > SMALL_CHANGE:
        saving = proposal.gain * large.summary.cost / proposal.size
        small = replan(_with_move_penalty(site_problem, saving), solve)
        plans += [small] if is_worth_publishing(small, site_problem) else []
    chosen = Trust(outcomes).choose([_proposal(plan, site_problem) for plan in plans])
    return None if chosen is None else plans[chosen]


def _proposal(plan: PublishedPlan, site_problem: SiteProblem) -> Proposal:
    before, after = site_problem.previous.tasks, plan.tasks
    size = sum(
        is_moved(before[name], after[name])
        for name in (before.keys() & after) - site_problem.preferences.unseen
    )
    return Proposal(size, gain(plan, site_problem))


def _with_move_penalty(site_problem: SiteProblem, saving: float) -> SiteProblem:
    problem = copy.deepcopy(site_problem.problem)
    problem.objective.CopyFrom(with_default(problem.objective))
    problem.objective.reassignment = min(MAX_WEIGHT, problem.objective.reassignment + MOVE_PENALTY * saving)
    return replace(site_problem, problem=problem)
