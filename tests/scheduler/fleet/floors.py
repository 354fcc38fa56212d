"""Controllers, a real site and a radio on a simulated clock. The floor records what is done."""

import random
from collections import Counter

from cotakt.v1 import Event, EventResult, Problem, ReportEventsResponse, Site
from cotakt_models.fleet.auction import Auction
from cotakt_models.timing import SiteTiming
from cotakt_scheduler.fleet import local
from cotakt_scheduler.fleet.commands import Command, Options, Outcome, Status
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.sites import snapshots
from cotakt_scheduler.sites.local import LocalSite

START, TICK = 1_800_000_000, 2.0
PLACES = {"dock": (0, 0), "store": (10, 0), "lab": (0, 10), "lift-0": (10, 10)}
UPSTAIRS = {"lift-1": (10, 10), "ward": (20, 10), "theatre": (10, 20)}
SETTINGS = {"iteration_limit": 5}
STATIONS = ["store", "lab", "ward", "theatre"]


def clinic(*robots, **fields):
    agents = [
        {"id": name, "kind": "ROBOT", "skills": ["tow"], "location": "dock", "speed": 2} | fields
        for name in robots
    ]
    floors = {"ground": PLACES, "first": UPSTAIRS}
    return Problem(
        agents=agents,
        locations=[{"id": n, "floor": f, "x": x, "y": y} for f in floors for n, (x, y) in floors[f].items()],
        lifts=[{"stops": ["lift-0", "lift-1"], "duration": {"seconds": 4}, "resource": "lift"}],
        resources=[{"id": "lift", "capacity": 9}, {"id": "charger", "location": "dock"}, {"id": "hatch"}],
        objective={"tardiness": 2, "flow_time": 1},
    )


def delivery(job, now, origin="store", destination="ward", skill="tow", after=(), **of_pick):
    modes, time = [{"duration": {"seconds": 4}, "crew": [{"hold": job}]}], {"seconds": int(now)}
    pick = {"id": f"{job}-pick", "job": job, "type": "pick", "location": origin, "modes": modes} | of_pick
    drop = {"id": f"{job}-drop", "job": job, "type": "drop", "location": destination, "modes": modes}
    first = {"task": pick, "holds": [{"id": job, "skill": skill, "last": drop["id"]}]}
    first["links"] = [{"before": name} for name in after]
    second = {"task": drop | {"due_time": {"seconds": int(now) + 120}}, "links": [{"before": pick["id"]}]}
    return [Event(id=f"{each['task']['id']}@{now}", time=time, task_added=each) for each in (first, second)]


class Robot:
    """A body with its controller. Its journeys cannot be broken off."""

    def __init__(self, floor, agent, skew):
        self.floor, self.agent, self.name, self.skew = floor, agent, agent.id, skew
        self.disk, self.inbox, self.loads, self.notes = {}, [], set(), []
        self.status = Status(agent.location, agent.battery.level if agent.HasField("battery") else None)
        self.command, self.action, self.busy_until = Command(), None, 0.0
        self.fails, self.is_on, self.is_linked, self.group = (lambda task: False), True, True, 0
        self.body = None
        self.restart()

    def attach(self, body):
        """Starts the agent anew, with one of the product's bodies in place of this one."""
        self.body = body
        body.define(self.floor.site.state.config.definition)
        self.restart()

    def restart(self):
        bidder, options = self.floor.bidder and self.floor.bidder(), self.floor.options
        options = options._replace(objection=self.body.objection) if self.body else options
        self.controller = Controller(self.name, bidder, self.disk, self.clock, options)
        self.inbox = []

    @property
    def clock(self):
        return self.floor.now + self.skew

    def decide(self, crashes=None):
        """`crashes` is "before" or "after" the disk has the step's changes. Nothing else comes of it."""
        before = dict(self.disk) if crashes == "before" else None
        if not (status := self.body.status(self.clock) if self.body else self.status):
            return
        output, self.inbox = self.controller.step(self.clock, status, self.inbox), []
        if crashes:
            self.disk = before or self.disk
            self.restart()
            return
        if self.body:
            self.body.obey(output.command, self.clock)
        else:
            self.command = output.command
        self.notes += output.notes
        for message in output.messages:
            self.floor.broadcast(self, message)

    def move(self):
        now, status, command = self.floor.now, self.status, self.command
        if now < self.busy_until or status.trouble:
            return
        if status.is_moving:
            self.status = status._replace(is_moving=False)
        elif self.action:
            self._finish(self.action)
        elif command.action and command.action.id != status.action:
            assert command.action.location == status.location
            self.action, self.busy_until = command.action, now + command.action.end - command.action.start
            self.status = status._replace(action=command.action.id, outcome=Outcome.RUNNING)
            self.floor.starts.append((self.action.task.id if self.action.task else "charge", self.name, now))
        elif command.location not in ("", status.location):
            seconds = self.floor.timing.travel(self.agent, status.location, command.location)
            level = status.battery and status.battery - seconds * self.agent.battery.travel_per_hour / 3600
            assert level is None or level >= 0
            self.status = status._replace(location=command.location, is_moving=True, battery=level)
            self.busy_until = now + seconds

    def _finish(self, action):
        self.action, task = None, action.task
        if task and self.fails(task):
            self.status = self.status._replace(outcome=Outcome.FAILED, reason="the cart is askew")
            return
        self.status = self.status._replace(outcome=Outcome.DONE)
        if not task:
            self.status = self.status._replace(battery=action.level)
            return
        self.floor.done.append((task.id, self.name))
        if task.type == "pick":
            self.loads.add(task.job)
            assert len(self.loads) <= (self.agent.capacity or 1)
        elif task.type == "drop":
            self.loads.remove(task.job)


class Floor:
    def __init__(self, problem, seed=0, bidder=Auction, skews=(), **options):
        self.now, self.random, self.bidder, self.options = (
            START,
            random.Random(seed),
            bidder,
            Options(**options),
        )
        problem.start_time.seconds = START
        self.site = LocalSite(Site(id="clinic", definition=problem, settings=SETTINGS), START)
        self.timing, self.is_up, self.loss, self.delay = SiteTiming(problem), True, 0.0, 0.0
        self.done, self.starts, self.events, self.in_flight = [], [], [], []
        skews = [*skews, *[0] * len(problem.agents)]
        agents = [each for each in problem.agents if each.kind == each.ROBOT]
        self.robots = {each.id: Robot(self, each, skew) for each, skew in zip(agents, skews, strict=False)}

    def __getitem__(self, name):
        return self.robots[name]

    def broadcast(self, sender, message):
        """It may be lost, and may come late, out of order and twice."""
        for robot in self.robots.values():
            if robot is not sender and robot.group == sender.group and self.random.random() >= self.loss:
                self.in_flight.append((self.now, robot, message))
            if robot is not sender and self.random.random() < self.delay:
                self.in_flight.append((self.now + self.random.uniform(0, 200), robot, message))

    def report(self, *events, **kind):
        if kind:
            self.now += 0.01
            events = [Event(id=f"planner-{self.now}", **kind)]
            events[0].time.FromMilliseconds(round(1000 * self.now))
        results = self.site.report(events, self.now)
        assert all(each.outcome != EventResult.INVALID for each in results), results
        return events[0].id

    def add(self, job, *places, **fields):
        self.report(*delivery(job, self.now, *places, **fields))

    def submit(self, robot, job, *places, **fields):
        self[robot].controller.accept(delivery(job, self.now, *places, **fields), self[robot].clock)

    def backup(self):
        return snapshots.dump(self.site.state)

    def recreate(self):
        self.site = LocalSite(
            Site(id="clinic", definition=self.site.state.config.definition, settings=SETTINGS), self.now
        )

    def restore(self, backup):
        self.site = LocalSite(self.site.state.config.site, START)
        self.site.state = snapshots.load(backup)

    def exchange(self, robot, *, loses=None):
        """`loses` is the "answer" to the reports, or the "brief"."""
        if events := robot.controller.reports(robot.clock):
            results = self.site.report(events, self.now)
            for event, result in zip(events, results, strict=True):
                assert result.outcome != EventResult.INVALID or event.task_reserved.claim, result
                self.events += [event] * (result.outcome == EventResult.APPLIED)
            if loses != "answer":
                answer = ReportEventsResponse(results=results, revision=self.site.state.revision)
                robot.controller.on_answer(events, answer, robot.clock)
        if not loses:
            local.brief(robot.controller, self.site, self.now, robot.skew)

    def step_robots(self, crashes=lambda robot: None):
        self.now += TICK
        due = [each for each in self.in_flight if each[0] <= self.now]
        self.in_flight = [each for each in self.in_flight if each[0] > self.now]
        for _, robot, message in due:
            robot.inbox += [message] * robot.is_on
        for robot in self.robots.values():
            robot.move()
            if robot.is_on:
                robot.decide(crashes(robot))

    def step(self):
        if self.is_up:
            self.site.plan(self.now)
            for robot in self.robots.values():
                if robot.is_on and robot.is_linked:
                    self.exchange(robot)
        self.step_robots()

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.step()

    def until(self, condition, seconds=900):
        end = self.now + seconds
        while not condition():
            assert self.now < end, (self.done, {name: each.notes[-4:] for name, each in self.robots.items()})
            self.step()

    def finish(self):
        """With the server back, until the site has no open work."""
        self.is_up = True
        self.until(lambda: not self.site.state.open and not any(self.unsent()), 1800)
        assert self.repeated() == []

    def unsent(self):
        return [each.controller.link.outbox.unsent for each in self.robots.values() if each.is_on]

    def repeated(self):
        return [task for task, count in Counter(task for task, _ in self.done).items() if count > 1]

    def doer(self, task):
        return dict(self.done).get(task)

    def owner(self, task):
        reservation = self.site.state.open[task].reservation
        return reservation.agent if reservation else ""

    def outage(self, reserved=()):
        """Stops the server, once the site has had these tasks reserved and the robots know it."""
        self.run(2 * TICK)
        self.until(lambda: all(map(self.owner, reserved)))
        self.step()
        self.is_up = False
