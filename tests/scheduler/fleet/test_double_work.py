"""Whatever is lost, cut or restarted, no task is done twice, and all are done once the faults end.

`COTAKT_FLEET_SEEDS=500` tries more.
"""

import os
import random

import pytest

from cotakt.v1 import Event
from cotakt_models.fleet.auction import Auction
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


def upset(floor, jobs):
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
            floor.add(job, *places, after=[f"{each}-drop" for each in jobs[-1:] if chance() < 0.2])
            jobs.append(job)
        elif robot.is_on:
            floor.submit(robot.name, job, *places)
            jobs.append(job)
    waiting = [name for name, task in floor.site.state.open.items() if "pick" in name and not task.attempt]
    if floor.is_up and waiting and chance() < 0.3:  # So that plans differ from one version to the next.
        pin = {"task": floor.random.choice(waiting), "agents": [robot.name]}
        floor.site.report(
            [Event(id=f"pin-{floor.now}", time={"seconds": int(floor.now)}, task_pinned=pin)], floor.now
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("COTAKT_FLEET_SEEDS", 6))))
def test_each_task_is_done_exactly_once(seed):
    skews = [random.Random(seed).uniform(-1, 1) * size for size in (0, 1, 30, 4000)]
    floor = Floor(
        clinic(*ROBOTS, capacity=1 + seed % 2), seed, [Restless, Auction][seed % 3 == 2], skews, retry=6
    )
    chance, jobs = floor.random.random, [f"first-{number}" for number in range(5)]
    for job in jobs:
        floor.add(job, *floor.random.sample(STATIONS, 2))
    floor.run(4)
    floor.loss, floor.delay = floor.random.choice([0, 0.3, 0.7]), 0.1
    for robot in floor.robots.values():
        robot.fails = lambda task: chance() < 0.1

    for _ in range(150):
        upset(floor, jobs)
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
    floor.finish()
    assert {task for task, _ in floor.done} == {f"{job}-{step}" for job in jobs for step in ("pick", "drop")}
    assert not any(robot.loads for robot in floor.robots.values())
