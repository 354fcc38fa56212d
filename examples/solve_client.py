"""Builds a small problem in code and has `cotakt serve` plan it.

python examples/solve_client.py [HOST:PORT]
"""

import sys
from datetime import UTC, datetime, timedelta

from cotakt.client import Client, InvalidRequestError
from cotakt.v1 import Agent, Link, Mode, Problem, Role, Schedule, Task


def mode(minutes: int, *skills: str) -> Mode:
    return Mode(duration=timedelta(minutes=minutes), crew=[Role(skill=skill) for skill in skills])


problem = Problem(
    start_time=datetime(2027, 1, 4, 6, tzinfo=UTC),
    agents=[
        Agent(id="fitter", kind=Agent.HUMAN, skills=["assembly", "wiring"]),
        Agent(id="cobot", kind=Agent.ROBOT, skills=["fastening"]),
    ],
    tasks=[
        Task(id="fasten", modes=[mode(12, "assembly"), mode(15, "fastening")]),
        Task(id="wire", modes=[mode(20, "wiring")]),
        Task(id="join", modes=[mode(10, "assembly", "fastening")]),
    ],
    links=[Link(before="fasten", after="join"), Link(before="wire", after="join")],
)

with Client(*sys.argv[1:]) as client:
    try:
        schedule = client.solve(problem, time_limit=2, timeout=10)
    except InvalidRequestError as error:
        sys.exit("\n".join(f"{field}: {description}" for field, description in error.violations))

print(Schedule.Status.Name(schedule.status))
for each in schedule.assignments:
    start, end = each.start_time.ToDatetime(), each.end_time.ToDatetime()
    print(f"{start:%H:%M}-{end:%H:%M} UTC  {each.task}: {', '.join(each.agents)}")
