"""Starts a new site from a plan that it is given."""

import copy
import math
from collections.abc import Mapping, Sequence

from cotakt.v1 import Problem, Rule, Schedule, Violation
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.indexed import Placement, placements_of
from cotakt_models.replans import Replanner, Step
from cotakt_models.timing.holds import held_seats
from cotakt_scheduler.checker import check
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.orders.first_orders import as_tasks
from cotakt_scheduler.sites.planning.entries import MOST_LISTED
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import publication
from cotakt_scheduler.sites.planning.replanning import replan, request_for
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.wording import counted, length, listed


def has_first_plan(definition: Problem, approved: Schedule | None) -> bool:
    return approved is not None or bool(
        definition.previous_assignments and (definition.tasks or definition.orders)
    )


def publish_first_plan(
    state: SiteState, definition: Problem, approved: Schedule | None, clock: float, replanner: Replanner
) -> None:
    """Gives the `state` that was just created from `definition` its version 1. Raises InputError.

    With no `approved` plan, it is the definition's previous assignments. Those bind nobody: if they break a
    rule they are passed over, and searches may change all of them until the first report.
    """
    definition = as_tasks(definition, clock)
    given = _with_holders(_previous_plan(definition) if approved is None else approved, definition)
    broken = _own_violations(given, definition, None if state.config.settings.event_clock else clock)
    if approved is not None:
        if broken:
            raise InputError(Fault("plan", violation.description) for violation in broken)
        if not given.assignments and not given.skipped_jobs and definition.tasks:
            raise InputError([Fault("plan.assignments", "is empty; leave the plan out to have one made")])
        state.apply(StoredEntry())  # People go by the plan from now on, as after a first report.
    site_problem = build_problem(state, state.now(clock))
    if broken:
        plan = replan(site_problem, replanner)
        notes = [f"The previous assignments break a rule, so they were not used: {broken[0].description}"]
    else:
        waiting = {
            name for name, each in site_problem.indexed.tasks.items() if not each.task.HasField("progress")
        }
        guide = placements_of(each for each in given.assignments if each.task in waiting)
        plan = _kept(site_problem, guide, {each.id: each.agent for each in given.holds}, replanner)
        notes = _departures(plan, guide, site_problem.now)
    plan.summary.warnings[:] = [*notes, *plan.summary.warnings][:MOST_LISTED]
    entry = publication(state, site_problem, plan)
    assert entry  # Nothing else knows of the state yet.
    state.apply(entry)


def resume_plan(state: SiteState, definition: Problem, clock: float, replanner: Replanner) -> None:
    """As `publish_first_plan`, for previous assignments that people go by, even if they break a rule."""
    given = _with_holders(_previous_plan(definition), definition)
    state.apply(StoredEntry())
    site_problem = build_problem(state, state.now(clock))
    started = {task.id for task in definition.tasks if task.HasField("progress")}
    guide = placements_of(each for each in given.assignments if each.task not in started)
    plan = _kept(site_problem, guide, {each.id: each.agent for each in given.holds}, replanner)
    if entry := publication(state, site_problem, plan):
        state.apply(entry)


def _previous_plan(definition: Problem) -> Schedule:
    tasks, holds = {task.id for task in definition.tasks}, {hold.id for hold in definition.holds}
    return Schedule(
        assignments=[each for each in definition.previous_assignments if each.task in tasks],
        holds=[each for each in definition.previous_holds if each.id in holds],
    )


def _with_holders(given: Schedule, definition: Problem) -> Schedule:
    """Work lists show the agent of a hold only by the seats that it fills."""
    plan = Schedule(
        status=Schedule.FEASIBLE,
        assignments=given.assignments,
        holds=given.holds,
        skipped_jobs=given.skipped_jobs,
    )
    tasks = {task.id: task for task in definition.tasks} if definition.holds else {}
    holders = {
        hold: agent
        for work in plan.assignments
        if work.task in tasks
        for hold, agent in held_seats(tasks[work.task], work.mode, work.agents[:])
    }
    named = {each.id for each in plan.holds}
    for hold in definition.holds:
        if hold.id not in named and (agent := hold.agent or holders.get(hold.id)):
            plan.holds.add(id=hold.id, agent=agent)
    return plan


def _own_violations(plan: Schedule, definition: Problem, clock: float | None) -> list[Violation]:
    """Without those that come only of tasks that it lacks, of started work, or of the wall `clock`."""
    problem, planned = copy.deepcopy(definition), {work.task for work in plan.assignments}
    started = {task.id for task in problem.tasks if task.HasField("progress")}
    if clock is not None:
        starts = [work.start_time.seconds for work in plan.assignments if work.task not in started]
        first = min(starts, default=math.ceil(clock))
        if not 0 < problem.start_time.seconds <= first:
            problem.start_time.FromSeconds(max(0, min(first, math.ceil(clock)) - DAY))
    skipped = set(plan.skipped_jobs)
    lacking = [task for task in problem.tasks if task.id not in planned and task.job not in skipped]
    excused = started | {task.id for task in lacking}
    to_come = {name for task in lacking for mode in task.modes for name in mode.produces}
    unnamed = {hold.id for hold in problem.holds if hold.skill} - {each.id for each in plan.holds}
    return [
        each
        for each in check(problem, plan).violations
        if each.rule in (Rule.RULE_FORM, Rule.RULE_SKIPPING)
        or (
            excused.isdisjoint(each.tasks)
            and to_come.isdisjoint(each.materials)
            and unnamed.isdisjoint(each.holds)
        )
    ]


def _kept(
    site_problem: SiteProblem,
    guide: Mapping[str, Placement],
    holders: Mapping[str, str],
    replanner: Replanner,
) -> PublishedPlan:
    """Crews change only where putting tasks off would break a rule."""
    request = request_for(site_problem, Step.KEEP)._replace(guide=guide, guide_holders=holders)
    plans = [replan(site_problem, replanner, request)]
    if plans[0].summary.violation_count:
        plans.append(replan(site_problem, replanner, request._replace(step=Step.RESTORE)))
    return min(plans, key=lambda plan: plan.summary.violation_count)


def _departures(plan: PublishedPlan, guide: Mapping[str, Placement], now: int) -> list[str]:
    """Sentences on how version 1 differs from the plan that was given."""
    places, notes = plan.placements, []
    both = [name for name in guide if name in places]
    if inserted := [name for name in plan.tasks if name in places and name not in guide]:
        notes.append(f"The given plan lacks {_named(inserted)}, now inserted.")
    if passed := [name for name in guide if guide[name].start < now]:
        notes.append(f"The given start has passed for {_named(passed)}.")
    if shifts := {name: shift for name in both if (shift := places[name].start - guide[name].start)}:
        verb = "Put off" if min(shifts.values()) > 0 else "Moved"
        notes.append(f"{verb} by up to {length(max(map(abs, shifts.values())))}: {_named([*shifts])}.")
    if reassigned := [name for name in both if {*places[name].agents} != {*guide[name].agents}]:
        notes.append(f"Given another crew, to keep the rules: {_named(reassigned)}.")
    return notes


def _named(tasks: Sequence[str]) -> str:
    return f"{counted(len(tasks), 'task')} ({listed(tasks)})"
