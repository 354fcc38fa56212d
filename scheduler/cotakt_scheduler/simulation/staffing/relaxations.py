"""What keeps an option from a service level, found by easing one thing at a time on the same seeds."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from functools import partial

from cotakt.v1 import Agent, Resource, Scenario, StaffingFindings, Team
from cotakt_models.defaults import capacity_of
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation import arm_names
from cotakt_scheduler.simulation.measure_names import prefix
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.replications import Arm, Replications
from cotakt_scheduler.simulation.service_levels import pooled, pooled_difference
from cotakt_sim.scenarios.expansion import size_of

MOST_EASED, PLENTY = 10, 4  # Teams, and resources, that are tried; and the multiple that is plenty.
Easing = Callable[[Scenario], None]


def add_relaxations(
    found: StaffingFindings, largest: Arm, replications: Replications, runs: int, tail: float
) -> None:
    """Says in `found` what each easing does for its `missed_level`."""
    plenty = f"{PLENTY} times every team and resource"
    arms = []
    for label, ease in [*_easings(largest), (plenty, _multiply_all)]:
        ease(scenario := copy.deepcopy(largest.scenario))
        with contextlib.suppress(InputError):  # Such as too many agents.
            arms.append(Arm(largest.policy, validated(scenario), label=label, is_shown=False))
    replications.extend([largest, *arms], runs)
    for arm in arms:
        if relaxation := _relaxation(arm, largest, found.missed_level, tail):
            (found.with_plenty if arm.label == plenty else found.relaxations.add()).CopyFrom(relaxation)
    found.relaxations.sort(key=lambda each: -each.gain.mean)


def _relaxation(arm: Arm, base: Arm, name: str, tail: float) -> StaffingFindings.Relaxation | None:
    pairs = list(zip(arm.results, base.results, strict=False))
    if not pairs or not (gain := pooled_difference(pairs, name, tail)):
        return None
    return StaffingFindings.Relaxation(label=arm.label, level=pooled(arm.results, name, tail), gain=gain)


def _easings(arm: Arm) -> Iterator[tuple[str, Easing]]:
    scenario, measures = arm.scenario, arm.results[0].measures
    teams = sorted(
        enumerate(scenario.teams),
        key=lambda each: -measures.get(prefix("team", each[1].id) + "utilisation", 0),
    )
    for index, team in teams[:MOST_EASED]:
        label = arm_names.members(team, max(1, 2 * size_of(team)))
        yield f"{label} in place of {size_of(team)}", partial(_double_team, index)
    for index, resource in enumerate(scenario.site.resources[:MOST_EASED]):
        yield f"twice the capacity of {resource.id}", partial(_double_resource, index)
    if any(each.shift_pattern or each.availability for each in _with_hours(scenario)):
        yield "everyone at work around the clock", _open_all_hours
    if not scenario.plain:
        yield "no absence and no breakdowns", _make_reliable


def _double_team(index: int, scenario: Scenario) -> None:
    _multiply_team(scenario.teams[index], 2)


def _double_resource(index: int, scenario: Scenario) -> None:
    _multiply_resource(scenario.site.resources[index], 2)


def _multiply_all(scenario: Scenario) -> None:
    for team in scenario.teams:
        _multiply_team(team, PLENTY)
    for resource in scenario.site.resources:
        _multiply_resource(resource, PLENTY)


def _multiply_team(team: Team, times: int) -> None:
    team.count = max(times // 2, times * size_of(team))


def _multiply_resource(resource: Resource, times: int) -> None:
    resource.capacity = min(times * capacity_of(resource), 2**31 - 1)


def _with_hours(scenario: Scenario) -> list[Agent | Resource]:
    return [*(team.each for team in scenario.teams), *scenario.site.agents, *scenario.site.resources]


def _open_all_hours(scenario: Scenario) -> None:
    if not scenario.measuring.shifts:  # Measures stay split by the shifts that were worked.
        worked = {each.shift_pattern for each in _with_hours(scenario)}
        scenario.measuring.shifts.extend(each for each in scenario.site.shift_patterns if each.id in worked)
    for each in _with_hours(scenario):
        each.shift_pattern = ""
        del each.availability[:]


def _make_reliable(scenario: Scenario) -> None:
    scenario.people.absence = 0
    for robots in scenario.robots, scenario.equipment:
        robots.breakdown_interval.FromSeconds(0)
    for team in scenario.teams:
        if team.HasField("people"):
            team.people.ClearField("absence")
        if team.HasField("robots"):
            team.robots.ClearField("breakdown_interval")
