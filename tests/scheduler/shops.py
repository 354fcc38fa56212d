"""Problems for the tests of the command line, the service and the chart."""

import random
from datetime import UTC, datetime, timedelta

from cotakt.v1 import Agent, Mode, Problem, Role, Task

START = datetime(2027, 1, 4, 6, tzinfo=UTC)


def at(minutes):
    return START + timedelta(minutes=minutes)


def task(name, minutes, *agents, **fields):
    mode = Mode(duration=timedelta(minutes=minutes), crew=[Role(agent=agent) for agent in agents])
    return Task(id=name, modes=[mode], **fields)


def two_steps(**second_task):
    """A (10 min) and then B (10 min), by one person in Berlin."""
    return Problem(
        start_time=START,
        time_zone="Europe/Berlin",
        agents=[Agent(id="fitter", kind=Agent.HUMAN)],
        tasks=[task("A", 10, "fitter"), task("B", 10, "fitter", **second_task)],
        links=[{"before": "A", "after": "B"}],
    )


def job_shop(jobs, robots=15):
    """Each job visits every robot in its own order. From 15 jobs, no solve ends early with a proof."""
    draw = random.Random(jobs)
    names = [f"robot{number}" for number in range(robots)]
    problem = Problem(start_time=START, agents=[Agent(id=name, kind=Agent.ROBOT) for name in names])
    problem.objective.flow_time = 1
    for job in range(jobs):
        for step, robot in enumerate(draw.sample(names, robots)):
            problem.tasks.append(task(f"job{job}-{step}", draw.randint(1, 99), robot, job=f"job{job}"))
            if step:
                problem.links.add(before=f"job{job}-{step - 1}", after=f"job{job}-{step}")
    return problem
