"""Creates a live site, reports work on it, and watches its schedule. It needs only `cotakt-client`.

python examples/site_client.py [HOST:PORT]     # COTAKT_TOKEN and COTAKT_CA_CERT for a server with TLS
"""

import os
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cotakt.client import Client
from cotakt.v1 import Agent, Event, EventResult, Link, Mode, PlannedTask, Problem, Role, Site, Task


def task(name: str, minutes: int, skill: str) -> Task:
    return Task(
        id=name, type=name, modes=[Mode(duration=timedelta(minutes=minutes), crew=[Role(skill=skill)])]
    )


site = Site(
    id=f"example-{uuid.uuid4()}",
    definition=Problem(
        agents=[
            Agent(id="fitter", kind=Agent.HUMAN, skills=["assembly"]),
            Agent(id="cobot", kind=Agent.ROBOT, skills=["fastening"]),
        ],
        tasks=[task("kit", 10, "assembly"), task("fasten", 15, "fastening")],
        links=[Link(before="kit", after="fasten")],
    ),
)
# Take each id from your own records, so that an event sent again, even after a restart, counts once.
now = datetime.now(UTC)
events = [
    Event(id="mes-1", time=now - timedelta(minutes=9), task_started={"task": "kit", "agents": ["fitter"]}),
    Event(id="mes-2", time=now, task_finished={"task": "kit"}),
]

trusted = Path(path).read_bytes() if (path := os.environ.get("COTAKT_CA_CERT")) else False
# The client repeats calls and resumes watches by itself.
with Client(*sys.argv[1:], token=os.environ.get("COTAKT_TOKEN"), tls=trusted) as client:
    client.create_site(site)
    answer = client.report_events(site.id, events)
    for result in answer.results:  # A refused event is a result, not an error.
        print(f"{result.id}: {EventResult.Outcome.Name(result.outcome)} {result.description}")

    plan: dict[str, PlannedTask] = {}
    for change in client.watch_schedule(site.id):
        if change.reset:
            plan.clear()
        for name in change.removed_tasks:
            del plan[name]
        plan |= {each.assignment.task: each for each in change.tasks}
        if change.summary.revision >= answer.revision:  # It accounts for our events. An MES would watch on.
            break

    for name, each in plan.items():
        print(f"{name}: {', '.join(each.assignment.agents)} at {each.assignment.start_time.ToJsonString()}")
    client.delete_site(site.id)
