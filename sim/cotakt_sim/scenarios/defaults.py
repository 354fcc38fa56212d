"""The values of fields that a scenario leaves out. docs/simulated-world.md says where they come from."""

from datetime import timedelta
from typing import TypeVar

from cotakt.v1 import People, Reporting, Robots, Scenario, Team

Traits = TypeVar("Traits", People, Robots, Reporting)

PEOPLE = People(
    experience=200,
    talent_spread=0.25,
    first_time=2.5,
    halving_repetitions=10,
    forgetting=timedelta(days=60),
    noise=0.135,
    day_spread=0.04,
    mishaps=0.02,
    fatigue=0.1,
    absence=0.03,
    stay_on=timedelta(minutes=30),
)
ROBOTS = Robots(
    noise=0.03,
    breakdown_interval=timedelta(days=3),
    repair=timedelta(minutes=45),
    charge=timedelta(minutes=45),
)
EQUIPMENT = Robots(noise=0, breakdown_interval=timedelta(0), repair=ROBOTS.repair, charge=ROBOTS.charge)
REPORTING = Reporting(late=0.03, delay=timedelta(minutes=10), repeated=0.02, missing=0.01)
MISSED_LIMIT_COST = 4 * 3600.0
PLAIN_PEOPLE = People(talent_spread=0, first_time=1, noise=0, day_spread=0, mishaps=0, fatigue=0, absence=0)
PLAIN_REPORTING = Reporting(late=0, repeated=0, missing=0)


def people_of(scenario: Scenario, team: Team) -> People:
    return overlaid(PEOPLE, PLAIN_PEOPLE if scenario.plain else People(), scenario.people, team.people)


def robots_of(scenario: Scenario, team: Team, is_equipment: bool) -> Robots:
    usual = EQUIPMENT if is_equipment or scenario.plain else ROBOTS
    return overlaid(usual, scenario.equipment if is_equipment else scenario.robots, team.robots)


def reporting_of(scenario: Scenario) -> Reporting:
    return overlaid(REPORTING, PLAIN_REPORTING if scenario.plain else Reporting(), scenario.reporting)


def overlaid(*layers: Traits) -> Traits:
    """Each field from the last layer that gives it."""
    traits = type(layers[0])()
    for layer in layers:
        for field, _ in layer.ListFields():
            if not field.is_repeated:  # Merging would not let a duration of 0 replace another.
                traits.ClearField(field.name)
        traits.MergeFrom(layer)
    return traits
