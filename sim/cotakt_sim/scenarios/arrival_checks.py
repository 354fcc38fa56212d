"""Checks a scenario's arrivals, cases and booked lists, and what it measures."""

import re
from collections.abc import Mapping

from cotakt.v1 import Arrivals, BookedList, Case, JobKind, Measuring, Milestone, Problem, Scenario
from cotakt_models.dispatch import skill_holders
from cotakt_models.validation.audit import Audit, is_instant
from cotakt_models.validation.shifts import check_minute, check_shift_patterns
from cotakt_models.validation.suggestions import quote
from cotakt_sim.scenarios.days import cases_within, days_of, end_of_days
from cotakt_sim.scenarios.field_checks import MOST_DAYS, check_ids, check_name, check_numbers
from cotakt_sim.scenarios.route_checks import check_case_steps

STARTS = range(31_536_000, 7_000_000_000)  # The years that a live site takes, with room to run.
_MOST = {"counts": 288, "percentiles": 5, "milestones": 20, "shifts": 8}
_LONGEST_CASE_ID = 100


def check_arrivals(audit: Audit, arrivals: Arrivals) -> None:
    check_numbers(audit, arrivals)
    _check_lengths(audit, arrivals)
    check_minute(audit, "start", arrivals.start, "23:59")
    if arrivals.end:
        check_minute(audit, "end", arrivals.end, "24:00")
    if arrivals.counts and arrivals.count:
        audit.refuse("count", "is given beside counts; give one or the other")
    if len(arrivals.counts) > 1 and not arrivals.end:
        audit.refuse("end", 'is missing, so counts have no span to divide; give one, such as "24:00"')


def check_case(audit: Audit, case: Case, kind: JobKind) -> None:
    if not case.HasField("time"):
        audit.refuse("time", "is missing; say when the case arrives")
    elif not is_instant(case.time) or case.time.seconds not in STARTS:
        audit.refuse("time", "must be in the years 1971 to 2190")
    if len(case.id) > _LONGEST_CASE_ID:
        audit.refuse("id", f"must have at most {_LONGEST_CASE_ID} characters")
    if case.location:
        audit.reference("location", case.location, audit.locations)
    if case.list and kind.HasField("skip_cost"):
        audit.refuse("list", "is set, but a list cannot wait for a job that may be skipped; remove it")
    check_case_steps(audit, case, kind)


def check_list(audit: Audit, booked: BookedList, kinds: Mapping[str, JobKind]) -> None:
    def check_booking(audit: Audit, booking: BookedList.Booking) -> None:
        check_minute(audit, "time", booking.time, "23:59")
        is_known = check_name(audit, "job", booking.job, kinds, "a kind of job")
        if is_known and booked.in_order and kinds[booking.job].HasField("skip_cost"):
            audit.refuse("job", "may be skipped, which a list in order cannot wait for; remove inOrder")

    if not booked.plans:
        audit.refuse("plans", "is empty; give at least one entry")
    audit.each("plans", booked.plans, check_numbers)
    audit.each(
        "plans", booked.plans, lambda audit, plan: audit.each("bookings", plan.bookings, check_booking)
    )


def check_bookings(audit: Audit, scenario: Scenario, site: Problem) -> None:
    """The scenario is otherwise valid, and the site has its teams."""
    holders, taken = skill_holders(site), {task.job for task in site.tasks}
    booked = {each.job for listed in scenario.lists for plan in listed.plans for each in plan.bookings}
    numbered = {k.id for k in scenario.jobs if k.arrivals or k.id in booked or not all(c.id for c in k.cases)}

    def check_agents(audit: Audit, given: Case | BookedList) -> None:
        for skill, name in sorted(given.agents.items()):
            field = f"agents[{quote(skill)}]"
            if check_name(audit, field, skill, holders, "a skill that an agent has"):
                check_name(audit, field, name, holders[skill], "an agent with that skill")

    def check_id(audit: Audit, case: Case) -> None:
        if case.id and case.id in taken:
            audit.refuse("id", f"{quote(case.id)} is the id of another job; rename one")
        elif (match := re.fullmatch(r"(.*)-\d+", case.id)) and match[1] in numbered:
            audit.refuse("id", "could be that of a job which is numbered as it arrives; rename it")
        taken.add(case.id)
        check_agents(audit, case)

    audit.each("lists", scenario.lists, check_agents)
    audit.each("jobs", scenario.jobs, lambda audit, kind: audit.each("cases", kind.cases, check_id))
    if (days := days_of(scenario)) > MOST_DAYS:
        audit.refuse("days", f"is missing, and the cases span {days:,} days; give at most {MOST_DAYS}")
    elif not (numbered or site.tasks or any(cases_within(scenario, kind) for kind in scenario.jobs)):
        audit.refuse("site.start_time", "no case arrives in the scenario's days; move the start to the first")
    if 0 < scenario.stop_after.seconds <= scenario.measuring.warm_up.seconds:
        audit.refuse("measuring.warm_up", "lasts until the run stops; shorten it")
    has_arrivals = scenario.jobs and not scenario.measuring.HasField("window")
    if has_arrivals and site.start_time.seconds + scenario.measuring.warm_up.seconds >= end_of_days(scenario):
        audit.refuse("measuring.warm_up", "leaves nothing of the scenario's days to measure; raise the days")


def check_measuring(audit: Audit, measuring: Measuring, kinds: list[str], types: list[str]) -> None:
    def check_milestone(audit: Audit, given: Milestone) -> None:
        check_numbers(audit, given)
        audit.each(
            "jobs", given.jobs, lambda audit, name: check_name(audit, "", name, kinds, "a kind of job")
        )
        audit.each(
            "activities",
            given.activities,
            lambda audit, name: check_name(audit, "", name, types, "a type of task"),
        )

    check_numbers(audit, measuring)
    _check_lengths(audit, measuring)
    check_ids(audit, "milestones", measuring.milestones)
    audit.each("milestones", measuring.milestones, check_milestone)
    for field, cause in audit.faults_of(check_shift_patterns, Problem(shift_patterns=measuring.shifts)):
        audit.refuse(field.replace("shift_patterns", "shifts", 1), cause)


def _check_lengths(audit: Audit, message: Arrivals | Measuring) -> None:
    for field, entries in message.ListFields():
        if field.name in _MOST and len(entries) > _MOST[field.name]:
            audit.refuse(field.name, f"has {len(entries):,} entries; give at most {_MOST[field.name]}")
