"""What agents cost for their rostered hours, whether they are busy or not."""

from collections.abc import Sequence

from cotakt.v1 import Agent, Scenario
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.windows import intersection, merged, total_length
from cotakt_sim.scenarios.expansion import scale_of, size_of

HOUR = 3600


def rostered_hours(scenario: Scenario, start: int, end: int) -> tuple[list[float], list[float]]:
    """Between two epoch seconds: the hours of one member of each team, and of each of the site's agents.

    A robot or machine with no hours of its own counts while any team of people or person has hours.
    """
    timing, site = SiteTiming(scenario.site, end), scenario.site
    agents = [*(team.each for team in scenario.teams), *site.agents]
    people = [agent for agent in agents if agent.kind == Agent.HUMAN]
    staffed = merged(window for each in people for window in timing.working_windows(each))

    def hours(agent: Agent, joins: int) -> float:
        calendars = [timing.working_windows(agent)]
        if staffed and agent.kind != Agent.HUMAN and not (agent.shift_pattern or agent.availability):
            calendars.append(staffed)
        return total_length(intersection(calendars, joins, end)) / HOUR if joins < end else 0.0

    began = site.start_time.seconds
    members = [hours(team.each, max(start, began + team.joins_after.seconds)) for team in scenario.teams]
    return members, [hours(agent, start) for agent in site.agents]


def wages(scenario: Scenario, start: int, end: int) -> float | None:
    """Each agent's `hourly_cost` times its rostered hours. None if nobody has a rate."""
    rates = [team.each.hourly_cost for team in scenario.teams]
    own_rates = [agent.hourly_cost for agent in scenario.site.agents]
    if not any(rates + own_rates):
        return None
    members, agents = rostered_hours(scenario, start, end)
    team_rates = [rate * size_of(team) for rate, team in zip(rates, scenario.teams, strict=True)]
    return _product(team_rates, members) * scale_of(scenario) + _product(own_rates, agents)


def _product(rates: Sequence[float], hours: Sequence[float]) -> float:
    return sum(rate * each for rate, each in zip(rates, hours, strict=True))
