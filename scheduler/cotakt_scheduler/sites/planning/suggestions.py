"""Searches for a better plan for the same facts, and decides whether it is worth the change."""

from collections.abc import Iterable
from typing import NamedTuple

from cotakt_models.indexed import Placement
from cotakt_models.objective import weighted_cost, with_default
from cotakt_models.replans import SOON, Replan, Replanner, Step
from cotakt_models.values.trust import Proposal, Trust
from cotakt_scheduler.sites.planner_records import is_moved
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.replanning import breaks_more, replan, request_for
from cotakt_scheduler.sites.plans import PublishedPlan

SMALL_CHANGE = 2  # Tasks. A change of no more needs no smaller one beside it, and is always allowed.
MOVE_PENALTY = 1.5  # In a small change, each must save this many times what those of the large one do.
MOST_REASSIGNED = 0.1  # Of the tasks that start soon, by all the searches between two pieces of news.


class Suggestion(NamedTuple):
    plan: PublishedPlan | None  # If it is worth publishing.
    draft: PublishedPlan | None  # The best that was found, for the next search to go on from.


def suggestion(
    site_problem: SiteProblem,
    replanner: Replanner,
    seconds: float,
    seed: int = 0,
    draft: PublishedPlan | None = None,
    moves: int = 0,
) -> Suggestion:
    """Searches for `seconds` or `moves`. A planner on duty gets a change that they are likely to follow."""
    if site_problem.preferences.tree:
        return Suggestion(None, None)
    outcomes = site_problem.preferences.outcomes
    request = request_for(site_problem, Step.IMPROVE)._replace(
        seconds=seconds if outcomes is None else seconds / 2,
        moves=moves,
        seed=seed,
        with_hazards=True,
        most_reassigned=_allowance(site_problem),
        were_soon=_were_soon(site_problem),
    )
    large = replan(
        site_problem, replanner, _starting_from(draft, request, site_problem) if draft else request
    )
    if not is_worth_publishing(large, site_problem):
        return Suggestion(None, large)
    if outcomes is None or large.summary.violation_count < site_problem.previous.summary.violation_count:
        return Suggestion(large, None)
    plans, proposal = [large], _proposal(large, site_problem)
    if proposal.size > SMALL_CHANGE:
        penalty = MOVE_PENALTY * proposal.gain * len(site_problem.previous.placements) / proposal.size
        small = replan(site_problem, replanner, request._replace(stability=request.stability + penalty))
        plans += [small] if is_worth_publishing(small, site_problem) else []
    chosen = Trust(outcomes).choose([_proposal(plan, site_problem) for plan in plans])
    return Suggestion(None if chosen is None else plans[chosen], None)


def caught_up(found: PublishedPlan, site_problem: SiteProblem, replanner: Replanner) -> PublishedPlan | None:
    """Retimes a plan that was found for older facts. None unless it is still worth publishing."""
    request = _starting_from(found, request_for(site_problem, Step.RETIME), site_problem)
    plan = replan(site_problem, replanner, request._replace(with_hazards=True))
    return plan if is_worth_publishing(plan, site_problem) else None


def _starting_from(found: PublishedPlan, request: Replan, site_problem: SiteProblem) -> Replan:
    """Tasks that have since been frozen with another crew stay as they are."""
    guide: dict[str, Placement | None] = {**dict.fromkeys(found.unplanned), **found.placements}
    guide |= site_problem.remainders_in(found)
    for name in request.frozen.crews:
        if not (place := guide.get(name)) or place.agents != site_problem.indexed.previous[name].agents:
            guide.pop(name, None)
    return request._replace(guide=guide, guide_holders={each.id: each.agent for each in found.holders()})


def is_worth_publishing(plan: PublishedPlan, site_problem: SiteProblem) -> bool:
    """Whether `plan` keeps all the rules that the last one did, and keeps more or saves over `min_gain`."""
    new, old = plan.summary, site_problem.previous.summary
    if breaks_more(new.violations, old) or new.violation_count > old.violation_count:
        return False
    if new.violation_count < old.violation_count:
        return True
    allowance = _allowance(site_problem)
    if allowance is not None:
        soon = _soon(site_problem.previous, site_problem) | _were_soon(site_problem)
        if _reassigned(soon, site_problem.previous, plan) > allowance:
            return False
    return gain(plan, site_problem) > site_problem.config.setting("min_gain")


def gain(plan: PublishedPlan, site_problem: SiteProblem) -> float:
    """The share of the last plan's cost that `plan` should save, if no event has come between them."""
    new, old = plan.summary, site_problem.previous.summary
    # Costs are counted from the plan's time, so they fall as time passes with no gain at all.
    passed, objective = (
        new.plan_time.seconds - old.plan_time.seconds,
        with_default(site_problem.indexed.objective),
    )
    waited = passed * objective.makespan
    if passed and objective.flow_time:
        jobs = {task.job or name for name, task in plan.by_id.items() if task.state != task.SKIPPED}
        waited += passed * objective.flow_time * len(jobs)
    before = weighted_cost(old.terms, objective) - objective.reassignment * old.terms.reassignment
    before -= objective.displacement * old.terms.displacement
    saved = before - new.cost - waited + new.risk_saving
    # A plan with nothing late may cost nothing, and still be worth making safer.
    scale = before + max(0.0, new.risk_saving)
    return saved / scale if scale else -float(saved < 0)


def _allowance(site_problem: SiteProblem) -> int | None:
    """How many more of the tasks that start soon may get another crew. None if there is no limit."""
    if site_problem.is_new or not site_problem.config.setting("stability"):
        return None
    soon = _were_soon(site_problem)
    used = _reassigned(soon, _last_repair(site_problem), site_problem.previous)
    return max(0, max(SMALL_CHANGE, int(MOST_REASSIGNED * len(soon))) - used)


def _last_repair(site_problem: SiteProblem) -> PublishedPlan:
    return site_problem.versions.first_of(site_problem.previous.summary.revision)


def _were_soon(site_problem: SiteProblem) -> frozenset[str]:
    """They count though a search has since put them off, or the next could give them other crews freely."""
    return _soon(_last_repair(site_problem), site_problem)


def _soon(plan: PublishedPlan, site_problem: SiteProblem) -> frozenset[str]:
    until = site_problem.now + SOON
    return frozenset([name for name, place in plan.placements.items() if place.start < until])


def _reassigned(tasks: Iterable[str], before: PublishedPlan, after: PublishedPlan) -> int:
    pairs = ((before.placements.get(name), after.placements.get(name)) for name in tasks)
    return sum({*old.agents} != {*new.agents} for old, new in pairs if old and new)


def _proposal(plan: PublishedPlan, site_problem: SiteProblem) -> Proposal:
    before, after = site_problem.previous.by_id, plan.by_id
    size = sum(
        is_moved(before[name], after[name])
        for name in (before.keys() & after) - site_problem.preferences.unseen
    )
    return Proposal(size, gain(plan, site_problem))
