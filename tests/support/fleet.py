"""A corridor with a place every 10 m, robots that go 1 m/s, and deliveries along it."""

from cotakt.v1 import Hold, Link, Problem, Task
from cotakt_models.fleet.bidding import Peer, View
from cotakt_models.fleet.routes import Job, Router, Start

START = 1_800_000_000


def at(seconds):
    return {"seconds": START + seconds}


def robot(name="tug", place=0, **fields):
    return {"id": name, "kind": "ROBOT", "skills": ["tow"], "speed": 1, "location": f"p{place}"} | fields


def corridor(*agents, **fields):
    usual = {"objective": {"flow_time": 1, "tardiness": 1}, "resources": [{"id": "dock", "location": "p0"}]}
    places = [{"id": f"p{number}", "x": 10 * number} for number in range(21)]
    return Problem(start_time=at(0), agents=agents, locations=places, **usual | fields)


def delivery(name, origin, destination, release=0, due=None, gap=None, **of_hold):
    """Picking up and dropping take 10 s each. `gap` has the fields of the link between them."""
    modes = [{"duration": {"seconds": 10}, "crew": [{"hold": name}]}]
    pick = Task(id=f"{name}-pick", job=name, location=f"p{origin}", modes=modes, release_time=at(release))
    drop = Task(
        id=f"{name}-drop", job=name, location=f"p{destination}", modes=modes, release_time=at(release)
    )
    if due is not None:
        drop.due_time.seconds = START + due
    hold = Hold(id=name, first=pick.id, last=drop.id, **{"skill": "tow"} | of_hold)
    return Job(name, (pick, drop), (hold,), (Link(before=pick.id, after=drop.id, **gap or {}),))


def with_jobs(site, jobs):
    for job in jobs:
        site.MergeFrom(Problem(tasks=job.tasks, holds=job.holds, links=job.links))
    return site


def view(site, name, *jobs):
    """Of a robot that is where the site puts it, has these jobs, and has just heard all the others."""
    router, stops = Router(site, name), []
    battery = router.agent.battery
    start = Start(START, router.agent.location, battery.level if battery.HasField("level") else None)
    for job in jobs:
        stops = router.insertion(start, stops, job).stops
    others = [each.id for each in site.agents if each.id != name]
    peers, heard = dict.fromkeys(others, Peer((), True)), dict.fromkeys(others, START)
    return View(START, name, site, router, start, stops, peers, heard)
