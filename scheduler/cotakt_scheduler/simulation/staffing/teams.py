"""The teams of a search for staffing: their sizes, prices and scenarios."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence

from cotakt.v1 import Agent, Scenario, Staffing
from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.simulation.service_levels import aimed_at
from cotakt_scheduler.simulation.wages import rostered_hours
from cotakt_sim.scenarios.expansion import size_of

MOST_TEAMS, MOST_OPTIONS, LEAST_ADDED = 10, 200_000, 3
TOLERANCE, MOST_TOLERANCE = 2, 10  # In points.
TOLERATED_SHARE = 0.4  # Of the jobs that may miss: two points would triple them at a target of 99%.
_WEIGHT_OF_HOURS = 1e-4  # Beside that of a head: hours only break ties.


def sizes_of(staffing: Staffing, scenario: Scenario) -> dict[str, range]:
    teams, sizes = {team.id: team for team in scenario.teams}, {}
    for given in staffing.teams:
        own, is_human = size_of(teams[given.team]), teams[given.team].each.kind == Agent.HUMAN
        least = given.least if given.HasField("least") else min(own, int(is_human))
        most = max(2 * max(own, least), max(own, least) + LEAST_ADDED)
        if given.HasField("most"):
            most, least = given.most, least if given.HasField("least") else min(least, given.most)
        sizes[given.team] = range(least, most + 1)
    return sizes


def tolerance_of(staffing: Staffing, scenario: Scenario) -> float:
    if staffing.HasField("tolerance"):
        return staffing.tolerance
    highest = max(each.share for each in aimed_at(scenario))
    return min(TOLERANCE, round(TOLERATED_SHARE * 100 * (1 - highest), 6))


def staffing_faults(staffing: Staffing, scenario: Scenario) -> list[Fault]:
    if scenario.HasField("fleet") or not scenario.teams:
        return [Fault("staffing", "needs a scenario of a site that has `teams`")]
    if not 1 <= len(staffing.teams) <= MOST_TEAMS:
        return [Fault("staffing.teams", f"has {len(staffing.teams)} teams; give 1 to {MOST_TEAMS}")]
    if not 0 <= staffing.tolerance <= MOST_TOLERANCE:
        return [Fault("staffing.tolerance", f"is {staffing.tolerance:g}; give 0 to {MOST_TOLERANCE} points")]
    if faults := list(_team_faults(staffing, [team.id for team in scenario.teams])):
        return faults
    if (count := math.prod(map(len, sizes_of(staffing, scenario).values()))) > MOST_OPTIONS:
        return [Fault("staffing.teams", f"has {count:,} options, over {MOST_OPTIONS:,}; narrow the sizes")]
    return []


def with_counts(scenario: Scenario, counts: Mapping[str, int]) -> Scenario:
    resized = copy.deepcopy(scenario)
    for team in resized.teams:
        team.count = counts.get(team.id, size_of(team))
    return resized


def prices_of(scenario: Scenario, names: Sequence[str], start: int, end: int) -> tuple[list[float], bool]:
    """What a member of each team weighs, and whether that is money. If any has no rate, it is heads."""
    members, _ = rostered_hours(scenario, start, end)
    own = {
        team.id: (team.each.hourly_cost, hours) for team, hours in zip(scenario.teams, members, strict=True)
    }
    rates, hours = zip(*(own[name] for name in names), strict=True)
    if all(rates) and all(hours):
        return [rate * each for rate, each in zip(rates, hours, strict=True)], True
    return [1 + _WEIGHT_OF_HOURS * each / (max(hours) or 1) for each in hours], False


def _team_faults(staffing: Staffing, known: Sequence[str]) -> Iterator[Fault]:
    for index, given in enumerate(staffing.teams):
        path, name = f"staffing.teams[{index}]", quote(given.team)
        if given.team not in known:
            advice = Suggester(known).advice(given.team, f"use one of {', '.join(known[:20])}")
            yield Fault(f"{path}.team", f"there is no team {name}; {advice}")
        elif any(other.team == given.team for other in staffing.teams[:index]):
            yield Fault(f"{path}.team", f"{name} is given twice")
        elif min(given.least, given.most) < 0:
            yield Fault(path, f"the sizes of {name} must not be negative")
        elif given.HasField("most") and given.least > given.most:
            yield Fault(path, f"the least size of {name}, {given.least}, is above the most, {given.most}")
