"""A scenario's teams and steps as the agents and tasks of a problem."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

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


def expected_steps(scenario: Scenario) -> list[list[float]]:
    """For each kind of job, about how many tasks of each of its steps a run has."""
    days, scale, booked, found = days_of(scenario), scale_of(scenario), _booked_jobs(scenario), []

    def jobs(arrivals: Arrivals) -> float:
        weekdays = len(set(arrivals.days)) / 7 if arrivals.days and days >= 7 else 1
        return count_of(arrivals) * max(0, days - arrivals.after.seconds // DAY) * weekdays

    for kind in scenario.jobs:
        cases = cases_within(scenario, kind)
        drawn = sum(map(jobs, kind.arrivals)) + booked[kind.id] + sum(not case.steps for case in cases)
        given = Counter(visit.step for case in cases for visit in case.steps)
        steps = zip(kind.steps, Routes(kind).visits, strict=True)
        found.append([scale * (drawn * visits + given[step.id]) for step, visits in steps])
    return found


def expected_tasks(scenario: Scenario) -> float:
    """About how many tasks a run has."""
    return len(scenario.site.tasks) + sum(map(sum, expected_steps(scenario)))


def count_of(arrivals: Arrivals) -> float:
    return arrivals.count + sum(arrivals.counts)


def _booked_jobs(scenario: Scenario) -> defaultdict[str, float]:
    counts = defaultdict[str, float](float)
    weekdays = Counter(day.isoweekday() for day in dates_of(scenario)) if scenario.lists else Counter()
    for listed, (weekday, days) in product(scenario.lists, weekdays.items()):
        for plan, chance in zip(*plans_on(listed, weekday), strict=True):
            for booking in plan.bookings:
                counts[booking.job] += days * chance
    return counts


def _member(name: str, team: Team, start: int) -> Agent:
    agent = Agent()
    agent.CopyFrom(team.each)
    agent.id = name
    if team.joins_after.seconds > 0:
        agent.absences.add(
            start_time={"seconds": start - DAY}, end_time={"seconds": start + team.joins_after.seconds}
        )
    return agent
