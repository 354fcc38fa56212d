"""Whatever is lost, cut or restarted, no task is done twice, and all are done once the faults end.

`COTAKT_FLEET_SEEDS=100` tries more.
"""

import os
import random

import pytest

from cotakt.v1 import Event, Terms
from cotakt_models.fleet.auction import Auction
from cotakt_models.indexed import Placement
from cotakt_models.replans import Replanned
from tests.scheduler.fleet.floors import STATIONS, Floor, clinic

ROBOTS = ["a", "b", "c", "d"]


class Restless:
    """Offers every job all the time, and gives it to anyone, heard or not."""

    def __init__(self):
        self.random = random.Random(0)

    def offers(self, view):
        return [stop.job.id for stop in view.stops if self.random.random() < 0.2]

    def bid(self, view, job):
        return b"!"

    def award(self, view, job, bids, must_go):
        return self.random.choice(ROBOTS)


class Fickle:
    """A planner that often gives waiting jobs to other robots, in another order. It is quick, too."""

    def __init__(self, floor):
        self.random, self.site, self.fickleness = floor.random, floor.site, 0.2

    def __call__(self, problem, request):
        tasks, places, holders = problem.tasks, {}, {}
        waiting = {name for name, each in tasks.items() if not each.task.HasField("progress")}
        able = [name for name in ROBOTS if ("agent", name) not in self.site.state.down]
        later = {name: self.random.random() < self.fickleness for name in sorted(problem.holds)}
        holds = sorted(
            problem.holds.values(), key=lambda h: (h.first in waiting, later[h.id], tasks[h.first].position)
        )
        for hold in holds * len(holds):
            steps = [name for name in (hold.first, hold.last) if name in waiting and name not in places]
            named = [hold.agent] if hold.agent else tasks[hold.first].task.pinned_agents or ROBOTS
            robots = [name for name in named if name in able and name not in hold.barred_agents]
            before = {link.before for link in tasks[hold.first].links}
            if steps and robots and before & waiting <= places.keys():
                is_kept = (
                    problem.previous_holders.get(hold.id) in robots and self.random.random() > self.fickleness
                )
                holders[hold.id] = (
                    problem.previous_holders[hold.id] if is_kept else self.random.choice(robots)
                )
                for name in steps:
                    start = problem.now + len(places)
                    places[name] = Placement(start, start + 1, 0, (holders[hold.id],))
        return Replanned(dict.fromkeys(waiting) | places, holders, (), Terms(), ())


def upset(floor, jobs, links):
    chance, robot = floor.random.random, floor.random.choice(list(floor.robots.values()))
    floor.is_up ^= chance() < 0.04
    robot.is_linked ^= chance() < (0.1 if robot.is_linked else 0.3)
    robot.group = floor.random.randrange(2) if chance() < 0.15 else robot.group
    if chance() < (0.03 if robot.is_on else 0.3):
        robot.is_on = not robot.is_on
        robot.restart()
    if chance() < (0.05 if not robot.status.trouble else 0.3):
        robot.status = robot.status._replace(trouble="" if robot.status.trouble else "a wheel is stuck")
    if chance() < 0.1:
        job, places = f"job-{len(jobs)}", floor.random.sample(STATIONS, 2)
        if floor.is_up and chance() < 0.8:
            drops = [f"{each}-drop" for each in jobs]
            unreported = [name for name in drops if not floor.site.state.task(name)]
            links[f"{job}-pick"] = unreported[-1:] or drops[-1:] * (chance() < 0.2)
            floor.add(job, *places, after=links[f"{job}-pick"])
            jobs.append(job)
        elif robot.is_on:
            floor.submit(robot.name, job, *places)
            jobs.append(job)
    waiting = [name for name, task in floor.site.state.open.items() if "pick" in name and not task.attempt]
    if floor.is_up and waiting and chance() < 0.3:  # So that plans differ from one version to the next.
        pin = {"task": floor.random.choice(sorted(waiting)), "agents": [robot.name]}
        floor.site.report(
            [Event(id=f"pin-{floor.now}", time={"seconds": int(floor.now)}, task_pinned=pin)], floor.now
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("COTAKT_FLEET_SEEDS", 10))))
def test_each_task_is_done_exactly_once(seed):
    skews = [random.Random(seed).uniform(-1, 1) * size for size in (0, 1, 30, 4000)]
    floor = Floor(
        clinic(*ROBOTS, capacity=1 + seed % 2), seed, [Restless, Auction][seed % 3 == 2], skews, retry=6
    )
    chance, jobs = floor.random.random, [f"first-{number}" for number in range(5)]
    planner, links = Fickle(floor), {}
    floor.site.replanner = planner if seed % 20 else floor.site.replanner
    for job in jobs:
        floor.add(job, *floor.random.sample(STATIONS, 2))
    floor.run(4)
    floor.loss, floor.delay = floor.random.choice([0, 0.3, 0.7]), 0.1
    for robot in floor.robots.values():
        robot.fails = lambda task: chance() < 0.1

    for _ in range(150):
        upset(floor, jobs, links)
        if floor.is_up and chance() < 0.3:
            floor.site.plan(floor.now)
        for robot in floor.robots.values():
            if floor.is_up and robot.is_on and robot.is_linked and chance() < 0.6:
                floor.exchange(robot, loses=floor.random.choice([None, None, None, "answer", "brief"]))
        floor.step_robots(lambda robot: floor.random.choice(["before", "after"]) if chance() < 0.03 else None)
        assert floor.repeated() == []
        ledgers = [robot.controller.ledger for robot in floor.robots.values()]
        owned = [mark for each in ledgers for mark in each.owned[each.me]]
        assert len(owned) == len(set(owned)), "two robots each think that they own a task"

    for robot in floor.robots.values():
        robot.is_on = robot.is_linked = True
        robot.status, robot.fails = robot.status._replace(trouble=""), lambda task: False
    for name in [name for name, task in floor.site.state.open.items() if task.pin]:
        floor.report(task_pinned={"task": name})
    planner.fickleness = 0
    floor.finish()
    assert {task for task, _ in floor.done} == {f"{job}-{step}" for job in jobs for step in ("pick", "drop")}
    order = [task for task, _ in floor.done]
    assert all(order.index(first) < order.index(task) for task in links for first in links[task])
    assert not any(robot.loads for robot in floor.robots.values())
