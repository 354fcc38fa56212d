"""The robots through one outage: their controllers, the radio between them, and the jobs that reach them."""

import heapq
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from random import Random

from cotakt.v1 import Event, RobotBrief
from cotakt_models.errors import InputError
from cotakt_scheduler.fleet.commands import Options
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.fleet.runtime.datagrams import OVERHEAD_BYTES
from cotakt_scheduler.simulation.fleet.audit import Audit
from cotakt_scheduler.simulation.fleet.bodies import Body, wanted_action
from cotakt_sim.fleet.radio import Radio, Transmitter, is_heard, positions_of
from cotakt_sim.fleet.robot_jobs import robot_jobs
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import FloorTask, Order, Worker

Controllers = Callable[[str, float, Options], Controller]  # From a robot's id, the time and the options.
_OPTIONS = Options(charges=False)  # The world does that.


@dataclass(slots=True, eq=False)
class Robot:
    controller: Controller
    body: Body
    transmitter: Transmitter
    inbox: list[bytes] = field(default_factory=list)
    wake: float = 0.0


class Robots:
    """Each starts from the site's last brief. A new job reaches only the working robot that is nearest."""

    def __init__(
        self,
        floor: Floor,
        workers: Iterable[Worker],
        brief: RobotBrief,
        controllers: Controllers,
        radio: Radio,
        random: Random,
        audit: Audit,
    ) -> None:
        self._floor, self._radio, self._random, self._audit = floor, radio, random, audit
        self._positions, self._tasks = positions_of(floor.layout.site), dict(floor.open)
        self.robots = [
            Robot(
                controllers(each.name, floor.now, _OPTIONS),
                Body(floor, each, self._positions, self._tasks),
                Transmitter(radio),
            )
            for each in workers
        ]
        self._bits = sum(each.body.worker.bit for each in self.robots)
        self._known, self._accepted = len(floor.known), set[tuple[int, ...]]()
        self._in_flight: list[tuple[float, int, Robot, bytes]] = []
        self._numbers = count()
        self._reserve(brief)

    @property
    def orders(self) -> list[Order]:
        return [each.body.order for each in self.robots if each.body.order]

    @property
    def wake(self) -> float:
        wake = min(min(each.wake, each.body.wake) for each in self.robots)
        return min(wake, self._in_flight[0][0]) if self._in_flight else wake

    def step(self) -> bool:
        """Returns whether the `orders` have changed."""
        now, have_changed = self._floor.now, False
        changed = {robot for robot in self.robots if robot.body.sense()}
        if len(self._floor.known) > self._known:
            self._hand_in(self._floor.known[self._known :])
        while self._in_flight and self._in_flight[0][0] <= now:
            self._deliver(*heapq.heappop(self._in_flight)[2:])
        for robot in self.robots:
            if robot.inbox or robot.wake <= now or robot in changed:
                have_changed |= self._decide(robot, now)
        return have_changed

    def _decide(self, robot: Robot, now: int) -> bool:
        body, status = robot.body, robot.body.status
        output, robot.inbox = robot.controller.step(now, status, robot.inbox), []
        if (action := wanted_action(output.command)) and action.task:
            self._audit.note_command(body.worker, self._tasks[action.task.id])
        has_changed = body.follow(output.command, output.next)
        robot.wake = output.wake if body.status is status or body.status.is_moving else now + 1
        for message in output.messages:
            if (leaves := robot.transmitter.send(now, len(message) + OVERHEAD_BYTES)) is not None:
                arrives = math.ceil(leaves + self._radio.delay)
                heapq.heappush(self._in_flight, (arrives, next(self._numbers), robot, message))
        return has_changed

    def _deliver(self, sender: Robot, message: bytes) -> None:
        origin = sender.body.position
        for robot in self.robots:
            if robot is not sender and is_heard(self._radio, origin, robot.body.position, self._random):
                robot.inbox.append(message)

    def _reserve(self, brief: RobotBrief) -> None:
        """Grants each robot's claims on its planned work, as the site did while it answered."""
        now, granted = self._floor.now, RobotBrief.FromString(brief.SerializeToString())
        tasks = {each.task.id: each for each in granted.tasks}
        for controller in (each.controller for each in self.robots):
            controller.on_brief(brief, now)
            for event in controller.reports(now):
                if event.HasField("task_reserved"):
                    tasks[event.task_reserved.task].reservation.CopyFrom(event.task_reserved)
        for robot in self.robots:
            robot.controller.on_brief(granted, now)

    def _hand_in(self, works: list[FloorTask]) -> None:
        """Of each job, the first steps that robots can do alone. The rest waits for the service."""
        self._known = len(self._floor.known)
        self._tasks |= {work.id: work for work in works}
        for steps in robot_jobs(works, self._bits).values():
            job: list[FloorTask] = []
            for work in steps:
                job += [work] * all(tie.before in job for tie in work.ties)
            if not job:
                continue
            there = self._positions[job[0].location]
            robot = min(
                self.robots, key=lambda r: (bool(r.body.status.trouble), r.body.position.distance(there))
            )
            time, kind = {"seconds": self._floor.now}, tuple(id(work.pattern) for work in job)
            events = [Event(id=work.id, time=time, task_added=work.announcement()) for work in job]
            try:
                robot.controller.accept(events, self._floor.now, is_checked=kind in self._accepted)
            except InputError:
                continue
            robot.wake = 0
            self._accepted.add(kind)
