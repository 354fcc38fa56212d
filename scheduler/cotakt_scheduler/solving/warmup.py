"""Loads all that a solve may need, so that the first real one is as quick as the rest."""

from cotakt.v1 import Agent, Problem
from cotakt_scheduler.solving.entry import solve


def warm_up(*, risk: bool = False) -> None:
    """Compiles or loads the solvers. The first call ever takes up to a minute. `risk` adds the replays."""
    # No bound shows that three equal tasks on two robots take two turns, so each solver has to run.
    shop = Problem(start_time={}, agents=[Agent(id=name, kind=Agent.ROBOT, skills=["any"]) for name in "ab"])
    for name in "xyz":
        shop.tasks.add(id=name, modes=[{"duration": {"seconds": 10}, "crew": [{"skill": "any"}]}])
    solve(shop, solver="gnn")
    solve(shop, iteration_limit=100)
    if risk:
        shop.tasks[0].paces.add(agent="a", factor=1, spread=0.1)
    shop.agents[0].availability.add(start_time={}, end_time={"seconds": 60})
    shop.tasks[0].deadline.seconds = shop.tasks[1].deadline.seconds = shop.tasks[2].deadline.seconds = 15
    solve(shop, iteration_limit=100)
