"""Writes the resident solver's answer as a site's next plan, making anew only the entries that may differ."""

import copy
import math
from collections.abc import Collection, Mapping

from cotakt.v1 import Assignment, PlannedHold, PlannedTask, Risk, Schedule, ScheduleSummary
from cotakt_models.dispatch import not_before
from cotakt_models.indexed import Placement, patched
from cotakt_models.objective import weighted_cost, with_default
from cotakt_models.parts import is_divisible
from cotakt_models.replans import Replanned
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.planning.calibration import correct
from cotakt_scheduler.sites.planning.held_work import planned_holds
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.plans import PublishedPlan

MOST_LISTED = 100
_STATES = {TaskStage.RUNNING: PlannedTask.RUNNING, TaskStage.PAUSED: PlannedTask.PAUSED}
_MOVING_HOLDS = frozenset({"task_cancelled", "task_changed", "task_reopened", "retracted", "definition"})


def next_plan(site_problem: SiteProblem, answer: Replanned) -> PublishedPlan:
    """It has no version number yet."""
    previous, placements = site_problem.previous, patched(site_problem.indexed.previous, answer.placements)
    names = {*site_problem.touched, *site_problem.passed_over, *previous.unplanned}
    if site_problem.config.has_activities or site_problem.under_way:
        names.update(site_problem.under_way, previous.preparing)
    if site_problem.indexed.objective.earliness or "definition" in site_problem.news or not previous.version:
        names.update(site_problem.open, previous.by_id)
    skipped, had = set(answer.skipped_jobs), previous.placements
    moves = {
        name: place
        for name, place in answer.placements.items()
        if place and name not in names and (old := had.get(name)) and old.mode == place.mode
    }
    names.update(answer.placements)
    tasks = {
        name: _entry(name, site_problem, placements, skipped) if name in site_problem.open else None
        for name in names - moves.keys()
    }
    holds = _holds(site_problem, answer, placements, names)
    plan = previous.edited(_summary(site_problem, answer), tasks, holds, moves)
    if answer.risk:
        risk = copy.deepcopy(answer.risk)
        correct(risk, plan.by_id, site_problem.open, site_problem.now, site_problem.calibration_weights)
        plan.summary.risk.CopyFrom(_lowest_chances(risk))
    return plan


def _place_of(name: str, site_problem: SiteProblem, placements: Mapping[str, Placement]) -> Placement | None:
    if not (stated := site_problem.indexed.tasks.get(name)):
        return None
    remainder = site_problem.remainders.get(name)
    if not remainder and not stated.task.HasField("progress"):
        return placements.get(name)
    work, state = (remainder.whole if remainder else stated).task.progress, site_problem.open.get(name)
    start, overtime = work.start_time.seconds, name in site_problem.in_overtime
    if state and state.attempt:  # The problem may have only its last part.
        start = min(start, math.floor(state.attempt.start))
    if remainder and (rest := placements.get(name)):
        return remainder.joined(rest._replace(overtime=rest.overtime or overtime), start)
    return Placement(start, work.end_time.seconds, work.mode, tuple(work.agents), 0, overtime)


def _has_no_end(name: str, site_problem: SiteProblem, placements: Mapping[str, Placement]) -> bool:
    """Whether it is stalled, or stands still and the rest of it has no place."""
    remainder = site_problem.remainders.get(name)
    return name in site_problem.stalled or bool(
        remainder and not remainder.goes_on and name not in placements
    )


def _entry(
    name: str, site_problem: SiteProblem, placements: Mapping[str, Placement], skipped: set[str]
) -> PlannedTask:
    state = site_problem.open[name]
    if name in site_problem.passed_over:
        return passed_over_task(state)
    place = _place_of(name, site_problem, placements)
    entry = planned_task(state, place)
    entry.under_way.extend(site_problem.under_way.get(name, ()))
    if _has_no_end(name, site_problem, placements):
        entry.assignment.ClearField("end_time")
    elif skipped and entry.job in skipped:
        entry.state = PlannedTask.SKIPPED
    elif site_problem.indexed.objective.earliness and entry.state == PlannedTask.PLANNED:
        time = not_before(state.task, entry.assignment)
        if time > site_problem.now:
            entry.not_before_time.seconds = time
    return entry


def _holds(
    site_problem: SiteProblem, answer: Replanned, placements: Mapping[str, Placement], names: Collection[str]
) -> dict[str, PlannedHold | None]:
    """The holds that may differ, with None for those that are no longer planned."""
    holds, had = site_problem.holds, site_problem.previous.holds_by_id
    if site_problem.news.isdisjoint(_MOVING_HOLDS):
        holds = {
            name: each
            for name, each in holds.items()
            if each.since or each.is_over or each.hold.first in names or each.hold.last in names
        } | {name: holds[name] for name in answer.holders if name in holds}
    ends = {end for each in holds.values() for end in (each.hold.first, each.hold.last)}
    placed = {name: place for name in ends if (place := _place_of(name, site_problem, placements))}
    holders = patched(site_problem.indexed.previous_holders, answer.holders)
    gone = dict.fromkeys([*holds, *(had.keys() - site_problem.holds.keys())])
    endless = {name for name in ends if _has_no_end(name, site_problem, placements)}
    return gone | planned_holds(holds, placed, holders, endless)


def planned_task(state: TaskState, place: Placement | Assignment | None) -> PlannedTask:
    task = state.task
    entry = PlannedTask(
        state=_STATES.get(state.stage, PlannedTask.PLANNED) if place else PlannedTask.UNPLACED,
        job=task.job,
        type=task.type,
        location=task.location,
        remaining_quantity=min(math.ceil(state.units_left()), 2**31 - 1),
        due_time=task.due_time if task.HasField("due_time") else None,
        override=state.override,
    )
    if entry.remaining_quantity != state.units_left():
        entry.exact_remaining_quantity = state.units_left()
    work = entry.assignment
    if isinstance(place, Placement):
        work.mode, work.agents[:], entry.turn = place.mode, place.agents, place.turn
        work.start_time.seconds, work.end_time.seconds = place.start, place.end
        if place.overtime or place.activities:
            work.CopyFrom(place.assignment(task.id))
    elif place:
        work.CopyFrom(place)
    if place and place.mode < len(task.modes):
        mode = task.modes[place.mode]
        entry.divisible = is_divisible(task, mode)
        if resources := mode.resources:
            entry.resources.extend(sorted(resources))
    work.task = task.id
    return entry


def passed_over_task(state: TaskState) -> PlannedTask:
    entry = planned_task(state, None)
    entry.state = PlannedTask.PASSED_OVER
    return entry


def _summary(site_problem: SiteProblem, answer: Replanned) -> ScheduleSummary:
    return ScheduleSummary(
        revision=site_problem.revision,
        plan_time={"seconds": site_problem.now},
        status=Schedule.UNKNOWN if answer.violations else Schedule.FEASIBLE,
        cost=weighted_cost(answer.terms, with_default(site_problem.indexed.objective)),
        terms=answer.terms,
        risk_saving=-sum(answer.hazards.values()),
        violations=answer.violations[:MOST_LISTED],
        violation_count=len(answer.violations),
        warnings=[*answer.warnings, *site_problem.warnings][:MOST_LISTED],
        skipped_jobs=answer.skipped_jobs[:MOST_LISTED],
        skipped_job_count=len(answer.skipped_jobs),
    )


def _lowest_chances(risk: Risk) -> Risk:
    def lowest(chance: Risk.Chance) -> float:
        return min(getattr(chance, name) if chance.HasField(name) else 1 for name in ("due_time", "deadline"))

    brief = copy.deepcopy(risk)
    del brief.chances[:]
    brief.chances.extend(sorted(risk.chances, key=lowest)[:MOST_LISTED])
    return brief
