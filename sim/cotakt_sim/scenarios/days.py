"""The calendar days on which a scenario's jobs arrive."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from cotakt.v1 import Arrivals, BookedList, Case, JobKind, Scenario
from cotakt_models.timing.shifts import DAY_MINUTES, local_instant, minutes_of


def zone_of(scenario: Scenario) -> ZoneInfo:
    return ZoneInfo(scenario.site.time_zone or "UTC")


def date_of(scenario: Scenario, time: int) -> date:
    return datetime.fromtimestamp(time, zone_of(scenario)).date()


def days_of(scenario: Scenario) -> int:
    times = () if scenario.days else [case.time.seconds for kind in scenario.jobs for case in kind.cases]
    if not times:
        return scenario.days or 1
    span = date_of(scenario, max(times)) - date_of(scenario, scenario.site.start_time.seconds)
    return max(1, span.days + 1)


def dates_of(scenario: Scenario) -> list[date]:
    first = date_of(scenario, scenario.site.start_time.seconds)
    return [first + timedelta(days) for days in range(days_of(scenario))]


def end_of_days(scenario: Scenario) -> int:
    """The midnight that ends the last day."""
    last = date_of(scenario, scenario.site.start_time.seconds) + timedelta(days_of(scenario) - 1)
    return local_instant(last, DAY_MINUTES, zone_of(scenario))


def end_of_arrivals(scenario: Scenario) -> int:
    """That midnight, or the end of a span that runs past it."""
    last, spans = dates_of(scenario)[-1], [each for kind in scenario.jobs for each in kind.arrivals]
    ends = [sum(span_of(each)) for each in spans if not each.days or last.isoweekday() in each.days]
    return local_instant(last, max([DAY_MINUTES, *ends]), zone_of(scenario))


def misses_first_arrivals(scenario: Scenario) -> bool:
    """Whether jobs may arrive earlier in the day than the scenario starts."""
    times = [each.start for kind in scenario.jobs for each in kind.arrivals]
    times += [each.time for listed in scenario.lists for plan in listed.plans for each in plan.bookings]
    start, zone = scenario.site.start_time.seconds, zone_of(scenario)
    minutes = [*map(minutes_of, times)]
    for moment in (
        datetime.fromtimestamp(each.time.seconds, zone) for kind in scenario.jobs for each in kind.cases
    ):
        minutes.append(60 * moment.hour + moment.minute)
    return local_instant(date_of(scenario, start), min(minutes, default=DAY_MINUTES), zone) < start


def span_of(arrivals: Arrivals) -> tuple[int, int]:
    """When it opens, in minutes from midnight, and its length in minutes."""
    opens = minutes_of(arrivals.start)
    return opens, (minutes_of(arrivals.end) - opens - 1) % DAY_MINUTES + 1 if arrivals.end else 0


def cases_within(scenario: Scenario, kind: JobKind) -> list[Case]:
    if not kind.cases:
        return []
    start, end = scenario.site.start_time.seconds, end_of_days(scenario)
    return [case for case in kind.cases if start <= case.time.seconds < end]


def plans_on(booked: BookedList, weekday: int) -> tuple[Sequence[BookedList.DayPlan], list[float]]:
    """The plans that a day may have, and their chances."""
    plans = [plan for plan in booked.plans if _weight(plan) > 0 and (not plan.days or weekday in plan.days)]
    total = sum(map(_weight, plans))
    return plans, [_weight(plan) / total for plan in plans]


def _weight(plan: BookedList.DayPlan) -> float:
    return plan.weight if plan.HasField("weight") else 1.0
