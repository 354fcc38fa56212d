"""Gives each worker the traits that its scenario and its team state."""

from cotakt.v1 import Agent, Scenario, Team
from cotakt_sim.scenarios import defaults
from cotakt_sim.scenarios.expansion import members
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.performance import PerformanceModel, Person, Robot
from cotakt_sim.world.things import Worker


def performance_models(
    scenario: Scenario, layout: SiteLayout, seed: int | str, people_seed: int | str | None = None
) -> dict[Worker, PerformanceModel]:
    teams, bodies = dict(members(scenario)), dict[Worker, PerformanceModel]()
    for name, worker in layout.workers.items():
        team = teams.get(name, Team())
        worker.team, worker.has_turnover = team.id, team.HasField("turnover")
        if worker.robot:
            bodies[worker] = Robot(defaults.robots_of(scenario, team, worker.agent.kind == Agent.EQUIPMENT))
            continue
        traits = defaults.people_of(scenario, team)
        if team.people.HasField("experience"):  # A newcomer is new to every type.
            for kind in scenario.people.experience_by_type.keys() - team.people.experience_by_type.keys():
                traits.experience_by_type[kind] = min(traits.experience_by_type[kind], team.people.experience)
        bodies[worker] = Person(name, traits, seed, layout.start, people_seed)
    return bodies
