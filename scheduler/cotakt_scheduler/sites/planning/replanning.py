"""Asks the resident solver for a site's next plan."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from cotakt.v1 import Rule, ScheduleSummary, Violation
from cotakt_models.indexed import IndexedProblem, Placement
from cotakt_models.mappings import patched
from cotakt_models.replans import Frozen, Replan, Replanned, Replanner, Step
from cotakt_models.subproblems import without_pins
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.displacements import Guide
from cotakt_scheduler.sites.planning.entries import MOST_LISTED, next_plan
from cotakt_scheduler.sites.planning.frozen_window import frozen_in
from cotakt_scheduler.sites.planning.infeasible_tasks import Obstacles, solve_feasible_part
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.work_in_hand import with_work_in_hand
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.values.dispatcher import planned_by

_TAKING_TIME = frozenset(  # Frees none.
    {"task_added", "order_added", "went_down", "job_changed", "tick", "task_reserved", "lease_renewed"}
)


def request_for(site_problem: SiteProblem, step: Step = Step.REPAIR) -> Replan:
    """By the site's settings. A repair restores the places of the site's guide, if it has any.

    A plan that is to be kept or restored is not held to the frozen window.
    """
    config, guide = site_problem.config, site_problem.guide if step is Step.REPAIR else Guide()
    places: dict[str, Placement | None] = {
        n: at for n, at in guide.places.items() if (task := site_problem.open.get(n)) and not task.is_started
    }
    step = Step.RESTORE if places else step
    if places:  # Started work that has given way takes what gaps there are after that.
        previous, now = site_problem.indexed.previous, site_problem.now
        places |= {n: None for n in site_problem.remainders if n in previous and previous[n].start > now}
    return Replan(
        step,
        config.setting("repair_time"),
        config.settings.iteration_limit,
        frozen=Frozen()
        if step in (Step.KEEP, Step.RESTORE) or site_problem.is_new
        else frozen_in(site_problem),
        stability=0.0
        if site_problem.is_new
        else site_problem.preferences.stability(config, site_problem.indexed),
        cost=site_problem.previous.summary.cost,
        guide=places,
        guide_holders={name: agent for name, agent in guide.holders.items() if name in site_problem.holds},
        frees_time=not site_problem.news <= _TAKING_TIME,
        touched=site_problem.touched,
        with_risk=site_problem.wants_risk,
        outlook=site_problem.outlook,
    )


def replan(site_problem: SiteProblem, replanner: Replanner, request: Replan | None = None) -> PublishedPlan:
    """The next plan, which has no version number yet. By default it is a repair."""
    return next_plan(site_problem, replanned(site_problem, replanner, request or request_for(site_problem)))


def replanned(site_problem: SiteProblem, replanner: Replanner, request: Replan) -> Replanned:
    """Solves what can be done. What is frozen gives way if it would break a rule that the last plan kept."""
    if (tree := site_problem.preferences.tree) and request.step is Step.REPAIR:
        replanner = partial(planned_by, tree, replanner)
    endless = {
        name: f"ends with {quote(each.lacking)}, which the site lacks"
        for name, each in site_problem.holds.items()
        if each.lacking
    }
    known = Obstacles(site_problem.stalled, site_problem.ruled_out, endless)

    def attempt(problem: IndexedProblem, request: Replan = request._replace(frozen=Frozen())) -> Replanned:  # noqa: B008
        cache = site_problem.config.validations

        def solve(given: IndexedProblem) -> Replanned:
            return solve_feasible_part(given, lambda part: replanner(part, request), known, cache)

        return with_work_in_hand(site_problem, problem, request.step, solve)

    answer = attempt(site_problem.indexed, request)
    may_thaw = any(request.frozen) and request.step is not Step.IMPROVE
    if may_thaw and breaks_more(answer.violations, site_problem.previous.summary):
        answer = min(answer, attempt(site_problem.indexed), key=lambda each: len(each.violations))
    return _relax_overrides(answer, site_problem, attempt) if answer.violations else answer


def breaks_more(violations: Sequence[Violation], before: ScheduleSummary) -> bool:
    known = {(each.rule, *each.tasks) for each in before.violations}
    new = any((each.rule, *each.tasks) not in known for each in violations[:MOST_LISTED])
    return new or len(violations) > before.violation_count


def _relax_overrides(
    answer: Replanned, site_problem: SiteProblem, attempt: Callable[[IndexedProblem], Replanned]
) -> Replanned:
    """Solves again without the overrides that leave their tasks unplaced, and takes that if it places any."""
    problem = site_problem.indexed
    lost = {
        name
        for name in site_problem.open.keys() - answer.applied(problem).previous.keys()
        if (task := site_problem.open[name]).override and not task.is_started
    }
    if not lost:
        return answer
    other = attempt(without_pins(problem, lost))
    if not (saved := lost & other.applied(problem).previous.keys()):
        return answer
    advice = "cannot be followed, so it is planned without. Change or withdraw it."
    notes = [
        Violation(rule=Rule.RULE_PINNED_AGENTS, description=f"The override of {name} {advice}", tasks=[name])
        for name in sorted(saved)
    ]
    return other._replace(violations=[*notes, *other.violations])


def after_plan(site_problem: SiteProblem, plan: PublishedPlan) -> SiteProblem:
    """The problem as if `plan`, which may be for fewer facts, were the one in hand."""
    holders = {**site_problem.indexed.previous_holders, **{each.id: each.agent for each in plan.holders()}}
    previous = patched(plan.placements, site_problem.remainders_in(plan))
    indexed = replace(site_problem.indexed, previous=previous, previous_holders=holders)
    return replace(site_problem, indexed=indexed, previous=plan)
