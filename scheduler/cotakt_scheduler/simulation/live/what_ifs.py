"""Turns a request to simulate a live site into scenarios that differ only by what is asked about."""

import copy
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cotakt.v1 import Scenario, SimulateSiteRequest, Study, WhatIf
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.replans import Replanner
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.simulation.arms import changed
from cotakt_scheduler.simulation.live.past_arrivals import past_days
from cotakt_scheduler.simulation.live.snapshots import Snapshot, snapshot
from cotakt_scheduler.simulation.reading import faults_of
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import replan_time
from cotakt_scheduler.sites.planning.replanning import after_plan, replan
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.wording import counted
from cotakt_sim.scenarios import defaults
from cotakt_sim.scenarios.days import date_of, dates_of, end_of_days, zone_of
from cotakt_sim.scenarios.expansion import DAY

NO_CHANGE = "no change"
RUNS, MOST_WHAT_IFS, LONGEST_NAME, HORIZONS = 10, 5, 100, (60, 14 * DAY)
_KEPT = ("jobs", "lists", "measuring", "rule", "informed_rule", "missed_limit_cost")


class Arm(NamedTuple):
    state: SiteState
    problem: SiteProblem
    entry: StoredEntry


class Present(NamedTuple):
    """A site at one moment, as it is and with each change. Later events do not alter it."""

    arms: dict[str, Arm]  # By name, the one with no change first.
    is_current: bool  # As `previews.Change.is_current`.


class Prepared(NamedTuple):
    study: Study  # Of the scenario with no change.
    snapshots: dict[str, Snapshot]
    arrivals: str  # A sentence on where further work comes from.


def present_of(
    state: SiteState,
    request: SimulateSiteRequest,
    clock: float,
    basis: SiteProblem | None = None,
    entry_for: Callable[[WhatIf], StoredEntry] | None = None,
) -> Present:
    """The only step that reads the site itself. `entry_for` makes each change. Raises InputError."""
    if faults := list(_faults(request)):
        raise InputError(faults)
    entries = {NO_CHANGE: StoredEntry()}
    for index, each in enumerate(request.what_ifs):
        try:
            entries[each.name] = entry_for(each) if entry_for else entry_of(state, each, clock)
        except InputError as error:
            raise InputError(
                Fault(f"what_ifs[{index}].{field}", why) for field, why in error.faults
            ) from None
    states = {name: state.assuming(entry) for name, entry in entries.items()}
    now = max(each.now(clock) for each in states.values())  # With an event clock, events may move it on.
    unchanged = build_problem(state, now, basis)
    arms = {
        name: Arm(own, unchanged if name == NO_CHANGE else build_problem(own, now, unchanged), entries[name])
        for name, own in states.items()
    }
    return Present(arms, replan_time(state) > now <= state.plan.next_milestone)


def entry_of(state: SiteState, what_if: WhatIf, clock: float) -> StoredEntry:
    """An event needs no id, and happens now unless it says otherwise."""
    events = [copy.deepcopy(each) for each in what_if.events]
    for number, event in enumerate(events):
        event.id = event.id or f"what if {number:04}"
        if not event.HasField("time"):
            event.time.FromSeconds(state.now(clock))
    definition = what_if.definition if what_if.HasField("definition") else None
    return previews.assumed(state, events, definition, clock)


def prepared(present: Present, request: SimulateSiteRequest, replanner: Replanner) -> Prepared:
    """Each scenario starts with the plan that the site would publish for its change. Raises InputError."""
    first = present.arms[NO_CHANGE]
    before = first.problem.previous if present.is_current else replan(first.problem, replanner)
    further, arrivals = _further(first, request)
    snapshots = {}
    for name, (state, problem, entry) in present.arms.items():
        in_hand = after_plan(problem, before)
        if previews.is_change(entry):
            in_hand = after_plan(in_hand, replan(in_hand, replanner))
        snapshots[name] = snapshot(in_hand, state, further)
        if faults := faults_of(snapshots[name].scenario):
            raise InputError(_restated(fault, name, request) for fault in faults)
    study = copy.deepcopy(request.study)
    study.scenario.CopyFrom(snapshots[NO_CHANGE].scenario)
    study.ClearField("changes")
    study.report = False  # Its runs would show each person's pace.
    study.policies[:] = study.policies or ["adaptive"]
    if not any(map(study.HasField, ("runs", "max_runs", "time_limit"))):
        study.runs = RUNS
    return Prepared(study, snapshots, arrivals)


def _faults(request: SimulateSiteRequest) -> Iterator[Fault]:
    study, names = request.study, {NO_CHANGE}
    if len(request.what_ifs) > MOST_WHAT_IFS:
        yield Fault("what_ifs", f"has {len(request.what_ifs):,} entries; give at most {MOST_WHAT_IFS}")
    for index, each in enumerate(request.what_ifs[:MOST_WHAT_IFS]):
        if not 0 < len(each.name) <= LONGEST_NAME or each.name in names:
            cause = f"{quote(each.name)} is taken, empty or too long; give each a short name of its own"
            yield Fault(f"what_ifs[{index}].name", cause)
        if not each.events and not each.HasField("definition"):
            yield Fault(f"what_ifs[{index}]", "changes nothing; give events, a definition or both")
        names.add(each.name)
    if request.HasField("horizon") and not HORIZONS[0] <= request.horizon.seconds <= HORIZONS[1]:
        yield Fault("horizon", "must be from a minute to 14 days")
    if request.past_arrivals and (study.scenario.jobs or study.scenario.lists):
        yield Fault("past_arrivals", "is set, and the study's scenario has jobs; give one or the other")
    for field in ("variation", "staffing", "events", "work_log"):
        if any(each.name == field for each, _ in study.ListFields()):
            yield Fault(f"study.{field}", "is not for a live site; ask for its scenarios, and study those")
    if study.scenario.HasField("fleet"):
        yield Fault("study.scenario.fleet", "is not for a live site; give a scenario without it")


def _further(first: Arm, request: SimulateSiteRequest) -> tuple[Scenario, str]:
    """All of a scenario that is not the site's own, and a sentence on its arrivals."""
    try:
        given, _ = changed(request.study)
    except InputError as error:
        raise InputError(Fault(f"study.{field}", cause) for field, cause in error.faults) from None
    now, config = first.problem.now, first.state.config
    further = Scenario(**{field.name: value for field, value in given.ListFields() if field.name in _KEPT})
    further.name, further.site.time_zone = f"{config.site.id} from now on", config.definition.time_zone
    further.site.start_time.FromSeconds(now)
    further.people.noise = defaults.overlaid(defaults.PEOPLE, given.people).noise  # Where none is learnt.
    further.stop_after.FromSeconds(
        request.horizon.seconds or max(HORIZONS[0], end_of_days(_one_day(further)) - now)
    )
    further.days = (date_of(further, now + further.stop_after.seconds - 1) - date_of(further, now)).days + 1
    for field in "warm_up", "window":
        further.measuring.ClearField(field)
    if request.past_arrivals:
        return further, _add_past_days(further, first)
    if not further.jobs:
        return further, "No further work arrives."
    _fit_arrivals(further, given, first)
    return (
        further,
        f"Further jobs arrive as in the scenario {quote(given.name)}, from the present time of day.",
    )


def _one_day(scenario: Scenario) -> Scenario:
    return Scenario(site=scenario.site, days=1)


def _fit_arrivals(further: Scenario, given: Scenario, first: Arm) -> None:
    """Moves them to the present, at the given scale, and keeps their ids apart from the site's own."""
    passed, scale = first.problem.now - given.site.start_time.seconds, given.scale or 1
    taken = {re.sub(r"-\d+(/[^/]*)?$", "", name) for name in first.problem.indexed.tasks}
    taken |= {re.sub(r"-\d+$", "", each.task.job) for each in first.problem.indexed.tasks.values()}
    names = {kind.id: f"new {kind.id}"[:60] if kind.id in taken else kind.id for kind in further.jobs}
    for kind in further.jobs:
        kind.id = names[kind.id]
        for arrivals in kind.arrivals:
            arrivals.count, arrivals.counts[:] = arrivals.count * scale, [n * scale for n in arrivals.counts]
            if arrivals.after.seconds:
                arrivals.after.FromSeconds(max(0, arrivals.after.seconds - passed))
    for booking in (each for listed in further.lists for plan in listed.plans for each in plan.bookings):
        booking.job = names.get(booking.job, booking.job)
    for milestone in further.measuring.milestones:
        milestone.jobs[:] = [names.get(name, name) for name in milestone.jobs]


def _add_past_days(further: Scenario, first: Arm) -> str:
    dates = dates_of(further)
    kinds, booked, days = past_days(
        first.state, dates[0], {each.isoweekday() for each in dates}, zone_of(further)
    )
    if not days:
        raise InputError(
            [Fault("past_arrivals", "the site remembers no earlier day; give a scenario's jobs")]
        )
    further.jobs.extend(kinds)
    further.lists.append(booked)
    total = sum(len(plan.bookings) for plan in booked.plans)
    while faulty := _faulty_kinds(snapshot(first.problem, first.state, further).scenario):
        for index in sorted(faulty, reverse=True):
            del further.jobs[index]
        known = {kind.id for kind in further.jobs}
        for plan in further.lists[0].plans:
            for index in reversed([n for n, each in enumerate(plan.bookings) if each.job not in known]):
                del plan.bookings[index]
    lost = total - sum(len(plan.bookings) for plan in further.lists[0].plans)
    span = " to ".join(dict.fromkeys(f"{day.day} {day:%b}" for day in (days[0], days[-1])))
    source = f"one of {len(days)} earlier days ({span})" if len(days) > 1 else span
    left_out = (
        f" Of {counted(total, 'job')}, {lost:,} cannot be done again, and are left out." if lost else ""
    )
    return f"Each day brings the jobs that came on {source}, at their times.{left_out}"


def _faulty_kinds(scenario: Scenario) -> set[int]:
    found = (re.match(r"jobs\[(\d+)\]", fault.field) for fault in faults_of(scenario))
    return {int(match[1]) for match in found if match}


def _restated(fault: Fault, name: str, request: SimulateSiteRequest) -> Fault:
    if fault.field == "jobs" and not (request.study.scenario.jobs or fault.cause.startswith("about")):
        return Fault(
            "", "The site has no open work, and none arrives. Give a scenario's jobs, or use its past."
        )
    if name == NO_CHANGE:
        return Fault(f"study.scenario.{fault.field}", fault.cause)
    index = [each.name for each in request.what_ifs].index(name)
    return Fault(f"what_ifs[{index}]", f"with it, {fault}")
