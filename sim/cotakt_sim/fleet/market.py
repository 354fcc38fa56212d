"""The contract net alone, for training: robots keep to their own routers' times, and hand over at once.

It has the site's map, skills, loads, hours and batteries, and the radio's range and losses. It has no queues
at lifts, no breakdowns and no byte budget, so results are measured in the world, with the real controllers.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import NamedTuple

from cotakt.v1 import Agent, Scenario
from cotakt_models.fleet.bidding import Bidder, Peer, View
from cotakt_models.fleet.routes import Job, Router, Start, Stop, Visit
from cotakt_sim.fleet.radio import Radio, positions_of
from cotakt_sim.fleet.robot_jobs import robot_jobs
from cotakt_sim.world.running import World
from cotakt_sim.world.things import FloorTask

REVIEW = 20  # The seconds between two times at which a robot is asked for its offers.
_PATIENCE = 3600  # After the last arrival. A job that nobody has taken by then counts as ending then.


class Arrival(NamedTuple):
    time: float  # When it becomes known.
    job: Job


class Shift:
    """The robots of one run of a scenario, and the jobs that some of them can do alone."""

    def __init__(self, scenario: Scenario, seed: int | str, radio: Radio) -> None:
        world = World(scenario, seed)
        self.site, self.start, self.radio, self.seed = world.layout.site, world.start, radio, seed
        self.routers = {a.id: Router(self.site, a.id) for a in self.site.agents if a.kind == Agent.ROBOT}
        self.positions, self.arrivals = positions_of(self.site), list[Arrival]()
        robots = sum(world.floor.workers[name].bit for name in self.routers)
        notice = {kind.id: kind.notice.seconds for kind in scenario.jobs}
        for name, works in robot_jobs(world.works, robots).items():
            job = _job_of(name, works)
            time = max(self.start, works[0].release - notice.get(name.rpartition("-")[0], 0))
            if not all(each.objection(job) for each in self.routers.values()):
                self.arrivals.append(Arrival(time, job))
        self.arrivals.sort(key=lambda each: each.time)
        self._rests: dict[tuple[str, int], Job] = {}
        self.near = cache(self._in_range)

    def _in_range(self, place: str, metres: float) -> set[str]:
        here = self.positions[place]
        return {name for name, there in self.positions.items() if here.distance(there) <= metres}

    def rest_of(self, job: Job) -> Job:
        """After its first task. It is always the same object, which routers then know."""
        key = job.id, len(job.tasks)
        return self._rests.get(key) or self._rests.setdefault(key, job._replace(tasks=job.tasks[1:]))


def _job_of(name: str, works: list[FloorTask]) -> Job:
    told = [work.announcement() for work in works]
    names = {work.id for work in works}
    for each in told:
        for link in each.links:
            link.after = each.task.id
    holds = tuple(hold for each in told for hold in each.holds if not hold.resource and hold.last in names)
    links = tuple(link for each in told for link in each.links if link.before in names)
    return Job(name, tuple(each.task for each in told), holds, links)


@dataclass(slots=True, eq=False)
class Robot:
    name: str
    router: Router
    bidder: Bidder
    start: Start
    stops: list[Stop] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    unplaced: list[Job] = field(default_factory=list)  # It owns them, and cannot do them.
    peers: dict[str, Peer] = field(default_factory=dict)
    heard: dict[str, float] = field(default_factory=dict)

    def cost(self, stop: Stop, end: float, since: float) -> float:
        """What a stop adds to the site's objective, in a shift that began at `since`."""
        steps = self.router.steps(stop.job).by_task
        return self.router.cost(step := steps[stop.task.id], end, max(since, step.release))

    def planned_cost(self, since: float) -> float:
        ends = (each.end + _PATIENCE * bool(each.fault) for each in self.visits)
        return sum([self.cost(stop, end, since) for stop, end in zip(self.stops, ends, strict=True)])


class Entry(NamedTuple):
    """A change in the cost of all routes."""

    time: float
    cost: float


class Market:
    def __init__(self, shift: Shift, bidders: Callable[[str], Bidder], offers: bool = True) -> None:
        """`bidders` makes the one for a robot. Without `offers`, a job stays with its first taker."""
        self.shift, self.now, self._offers = shift, float(shift.start), offers
        self.robots: dict[str, Robot] = {}
        for name, router in shift.routers.items():
            level = router.agent.battery.level if router.agent.battery.HasField("level") else None
            start = Start(self.now, router.agent.location, level)
            peers = {other: Peer((), True) for other in shift.routers if other != name}
            self.robots[name] = Robot(name, router, bidders(name), start, peers=peers)
        self._random, self.ledger = Random(f"{shift.seed} radio"), list[Entry]()  # An entry for each call.

    @property
    def cost(self) -> float:
        """Of the jobs so far, in the site's objective."""
        return sum(each.cost for each in self.ledger)

    def play(self, takers: Mapping[str, str] | None = None) -> "Market":
        """A job that `takers` has a robot for goes to that one, whatever its call finds."""
        for owner, job in self.auctions():
            winner = self.call(owner, job)
            taker = self.robots.get(takers.get(job.id, "")) if takers else None
            self.give(owner, job, taker or winner)
        return self

    def auctions(self) -> Iterator[tuple[Robot, Job]]:
        """Goes through the shift, and stops at each job that its owner is to `call` and `give`."""
        arrivals, review = self.shift.arrivals[::-1], self.now + REVIEW
        robots, limit = self.robots.values(), (arrivals[0].time if arrivals else 0) + _PATIENCE
        while self.now < limit and (arrivals or any(len(r.stops) > 1 or r.unplaced for r in robots)):
            if arrivals and arrivals[-1].time < review:
                self._advance(arrivals[-1].time)
                job, places, review = arrivals.pop().job, self.shift.positions, min(review, self.now + REVIEW)
                there = places[job.tasks[0].location]
                owner = min(robots, key=lambda each: places[each.start.location].distance(there))
                owner.unplaced.append(job)
                yield owner, job
                continue
            self._advance(review)
            is_idle = arrivals and not any(each.stops or each.unplaced for each in robots)
            review = math.inf if is_idle else review + REVIEW
            for robot in robots:
                for job in [*robot.unplaced]:
                    yield robot, job
                for name in robot.bidder.offers(self.view(robot)) if robot.stops and self._offers else ():
                    yield robot, next(stop.job for stop in robot.stops if stop.job.id == name)
        for robot in robots:
            for job in robot.unplaced:
                cost = robot.cost(Stop(job, job.tasks[-1]), limit, self.shift.start)
                self.ledger.append(Entry(self.now, cost))

    def view(self, robot: Robot) -> View:
        start = robot.start if robot.start.time >= self.now else robot.start._replace(time=self.now)
        return View(
            self.now, robot.name, self.shift.site, robot.router, start, robot.stops, robot.peers, robot.heard
        )

    def call(self, owner: Robot, job: Job) -> Robot:
        """Takes bids from those who hear. Returns whom the owner names if that is in range, or the owner."""
        bids = {}
        for robot in self.broadcast(owner):
            bid = robot.bidder.bid(self.view(robot), job)
            if bid is not None and owner in self.broadcast(robot):
                bids[robot.name] = bid
        must_go = bool(owner.router.objection(job))
        winner = self.robots[owner.bidder.award(self.view(owner), job, bids, must_go)]
        is_reached = winner is owner or winner.name in bids or winner in self.broadcast(owner)
        return winner if is_reached else owner

    def give(self, owner: Robot, job: Job, winner: Robot) -> None:
        """Nothing changes if the winner cannot take the job."""
        view, cost = self.view(winner), 0.0
        is_new = any(each is job for each in owner.unplaced)
        if (is_new or winner is not owner) and (
            found := winner.router.insertion(view.start, view.stops, job, self.now)
        ):
            owner.unplaced = [each for each in owner.unplaced if each is not job]
            if not is_new:
                cost += self._follow(owner, [stop for stop in owner.stops if stop.job is not job])
            cost += self._follow(winner, found.stops)
        self.ledger.append(Entry(self.now, cost))

    def _follow(self, robot: Robot, stops: list[Stop]) -> float:
        """Returns the change in the cost of its route."""
        before, robot.start = robot.planned_cost(self.shift.start), self.view(robot).start
        robot.stops, robot.visits = stops, robot.router.timed(robot.start, stops)
        return robot.planned_cost(self.shift.start) - before

    def broadcast(self, sender: Robot) -> list[Robot]:
        """Returns those who hear it."""
        radio, random = self.shift.radio, self._random.random
        near, loss = self.shift.near(sender.start.location, radio.range), radio.loss
        others = [each for each in self.robots.values() if each.start.location in near and each is not sender]
        listeners = [each for each in others if random() >= loss]
        news = Peer([stop.job for stop in sender.stops if stop.task is stop.job.tasks[0]], True)
        for each in listeners:
            each.peers[sender.name], each.heard[sender.name] = news, self.now
        return listeners

    def _advance(self, now: float) -> None:
        """A robot that has set out for a stop is next free there, and one that has begun it, after it."""
        self.now = now
        for robot in self.robots.values():
            while robot.stops and robot.visits[0].leave <= now:
                (stop, *rest), visit = robot.stops, robot.visits[0]
                step = robot.router.steps(stop.job).by_task[stop.task.id]
                if visit.start > now:
                    robot.start = Start(visit.start, step.location, visit.battery + step.energy + 1e-6)
                    break
                job = self.shift.rest_of(stop.job)
                robot.start, robot.visits = Start(visit.end, step.location, visit.battery), robot.visits[1:]
                robot.stops = [Stop(job, each.task) if each.job is stop.job else each for each in rest]
