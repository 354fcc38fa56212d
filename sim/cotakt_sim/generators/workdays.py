"""Problems in which every term of the cost is at stake, and no hard limit gets in the way."""

from random import Random

from cotakt.v1 import Problem
from cotakt_sim.generators import rota
from cotakt_sim.generators.blueprints import Blueprint
from cotakt_sim.generators.jobs import JobBuilder
from cotakt_sim.generators.site import SiteBuilder


def workday(
    blueprint: Blueprint, tasks: int, seed: int, *, units: int = 1, spread: float = 3, slack: float = 1
) -> Problem:
    """Work with due times, travel and strain, from the opening of a Monday. Everyone is always at work.

    Args:
        spread: Multiplies the distances.
        slack: Multiplies the time from the start to each due time.
    """
    random = Random(f"workday {blueprint.name} {seed}")
    problem = Problem(name=f"{blueprint.name}-{tasks}-{seed}", start_time={"seconds": rota.START})
    site = SiteBuilder(blueprint, units, False, random)
    site.build(problem)
    JobBuilder(problem, site, True, random).add(tasks)
    problem.ClearField("shift_patterns")
    for agent in problem.agents:
        agent.ClearField("shift_pattern")
    for place in problem.locations:
        place.x, place.y = spread * place.x, spread * place.y
    for task in problem.tasks:
        if task.HasField("due_time"):
            task.due_time.seconds = rota.START + round(slack * (task.due_time.seconds - rota.START))
    return problem
