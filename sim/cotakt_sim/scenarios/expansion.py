"""A scenario's teams and steps as the agents and tasks of a problem."""

from collections import Counter
from collections.abc import Iterator

from cotakt.v1 import Agent, Arrivals, JobKind, Problem, Scenario, Step, Task, Team
from cotakt_models.defaults import capacity_of
from cotakt_sim.scenarios.days import cases_within, dates_of, days_of, plans_on
from cotakt_sim.scenarios.routes import Routes

DAY = 86_400


def scale_of(scenario: Scenario) -> int:
    return scenario.scale or 1


def size_of(team: Team) -> int:
    return team.count if team.HasField("count") else 1


def members(scenario: Scenario) -> Iterator[tuple[str, Team]]:
    for team in scenario.teams:
        for number in range(1, size_of(team) * scale_of(scenario) + 1):
            yield f"{team.id}-{number}", team


def site_of(scenario: Scenario) -> Problem:
    """The site with its teams, at its scale."""
    site = Problem()
    site.CopyFrom(scenario.site)
    for resource in site.resources if scale_of(scenario) > 1 else ():
        capacity = capacity_of(resource)
        resource.capacity = min(capacity * scale_of(scenario), 2**31 - 1)
    for material in site.materials:
        material.stock *= scale_of(scenario)
        for delivery in material.deliveries:
            delivery.amount *= scale_of(scenario)
    site.agents.extend(_member(name, team, site.start_time.seconds) for name, team in members(scenario))
    return site


def pattern_task(kind: JobKind, step: Step) -> Task:
    """What all of a step's tasks have in common."""
    location = step.location or next(iter(kind.locations), "")
    task = Task(type=step.type or step.id, modes=step.modes, pausable=step.pausable, location=location)
    task.interruptible = step.interruptible
    if kind.HasField("early_weight"):
        task.early_weight = kind.early_weight
    return task


def expected_jobs(scenario: Scenario, kind: JobKind) -> float:
    """About how many jobs of a kind a run has."""
    return _drawn_jobs(scenario, kind) + len(cases_within(scenario, kind)) * scale_of(scenario)


def expected_steps(scenario: Scenario, kind: JobKind) -> list[float]:
    """About how many tasks of each of its steps a run has."""
    cases, scale = cases_within(scenario, kind), scale_of(scenario)
    drawn = _drawn_jobs(scenario, kind) + sum(not case.steps for case in cases) * scale
    given = Counter(visit.step for case in cases for visit in case.steps)
    return [
        drawn * visits + given[step.id] * scale
        for step, visits in zip(kind.steps, Routes(kind).visits, strict=True)
    ]


def expected_tasks(scenario: Scenario) -> float:
    """About how many tasks a run has."""
    return len(scenario.site.tasks) + sum(sum(expected_steps(scenario, kind)) for kind in scenario.jobs)


def count_of(arrivals: Arrivals) -> float:
    return arrivals.count + sum(arrivals.counts)


def _drawn_jobs(scenario: Scenario, kind: JobKind) -> float:
    days = days_of(scenario)

    def jobs(arrivals: Arrivals) -> float:
        weekdays = len(set(arrivals.days)) / 7 if arrivals.days and days >= 7 else 1
        return count_of(arrivals) * max(0, days - arrivals.after.seconds // DAY) * weekdays

    weekdays = Counter(day.isoweekday() for day in dates_of(scenario)) if scenario.lists else {}
    booked = sum(
        count * chance * sum(each.job == kind.id for each in plan.bookings)
        for listed in scenario.lists
        for weekday, count in weekdays.items()
        for plan, chance in zip(*plans_on(listed, weekday), strict=True)
    )
    return (sum(map(jobs, kind.arrivals)) + booked) * scale_of(scenario)


def _member(name: str, team: Team, start: int) -> Agent:
    agent = Agent()
    agent.CopyFrom(team.each)
    agent.id = name
    if team.joins_after.seconds > 0:
        agent.absences.add(
            start_time={"seconds": start - DAY}, end_time={"seconds": start + team.joins_after.seconds}
        )
    return agent
