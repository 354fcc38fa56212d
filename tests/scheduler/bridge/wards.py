"""The example's hospital in this process and on a simulated clock: a real site and bridge, and `Vehicle`s."""

import json
import random

import grpc

from cotakt.v1 import Event, EventResult, Problem, ReportEventsResponse, ScheduleChange, Site
from cotakt_scheduler.bridge.broker import Received
from cotakt_scheduler.bridge.loop import Bridge
from cotakt_scheduler.bridge.settings import Settings
from cotakt_scheduler.formats.documents.files import parse, read_messages
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.readiness import waits
from examples.robots import demo
from tests.scheduler.bridge.vehicles import Vehicle

START, TICK = 1_800_000_000, 1.0


class Unavailable(grpc.RpcError):
    def code(self):
        return grpc.StatusCode.UNAVAILABLE


def hospital(robots):
    (problem,) = read_messages(demo.HERE / "site.yaml", Problem)
    kept = [each for each in problem.agents if each.id in robots]
    del problem.agents[:]
    problem.agents.extend(kept)
    return problem


class Ward:
    """It is the bridge's client and its broker too."""

    connections = 1

    def __init__(self, *names, seed=0, problem=None, **settings):
        given = parse(demo.HERE / "robots.yaml")
        given["robots"] = {name: each for name, each in given["robots"].items() if name in names}
        self.settings, problem = Settings.model_validate(given | settings), problem or hospital(names)
        self.site = Site(id="hospital", definition=problem, settings={"iteration_limit": 50}, etag="1")
        self.now, self.local = START, LocalSite(self.site, START)
        locations = {each.id: each for each in problem.locations}
        self.vehicles = {
            each.id: Vehicle(self.settings.robots[each.id], locations[each.location], each.speed)
            for each in problem.agents
            if each.id in names
        }
        self.events, self.states, self.cut_off, self.inbox = [], [], set(), []
        self.random, self.loss, self.is_away = random.Random(seed), 0.0, False
        self.restart()

    def restart(self):
        self.bridge, self._shown = Bridge(self, self.site, self.settings, self, self.now), None
        self.inbox = []

    def restore(self, count):
        """The site has only its first events."""
        kept, self.events, self._shown = self.events[:count], [], None
        self.local = LocalSite(self.site, START)
        self.report_events("", kept)

    def get_site(self, _site):
        self._reach()
        return self.site

    def get_waits(self, _site, tasks):
        self._reach()
        return waits(self.local.state, tasks, self.now)

    def report_events(self, _site, events):
        self._reach()
        results = self.local.report(events, self.now)
        assert not [each for each in results if each.outcome == EventResult.INVALID]
        taken = {each.id for each in results if each.outcome in (EventResult.APPLIED, EventResult.HELD)}
        self.events += [each for each in events if each.id in taken]
        return ReportEventsResponse(results=results, revision=self.local.state.describe().revision)

    def _reach(self):
        if self.is_away:
            raise Unavailable

    def publish(self, topic, payload):
        for name, vehicle in self.vehicles.items():
            if topic.rpartition("/")[0] == vehicle.robot.prefix and self._arrives(name):
                vehicle.receive(topic.rpartition("/")[2], json.loads(payload))

    def take(self):
        taken, self.inbox = self.inbox, []
        return taken

    def _arrives(self, name):
        return name not in self.cut_off and self.random.random() >= self.loss

    def say(self, name, topic, message, is_retained=False):
        payload = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.inbox.append(Received(f"{self.vehicles[name].robot.prefix}/{topic}", payload, is_retained))

    def disconnect(self, name):
        self.cut_off.add(name)
        self.say(name, "connection", self.vehicles[name].header(self.now) | {"connectionState": "OFFLINE"})

    def report(self, **kind):
        self.now += 0.001
        event = Event(id=f"planner-{self.now}", **kind)
        event.time.FromNanoseconds(int(self.now * 1e9))
        self.report_events("", [event])
        return event.id

    def deliver(self, job, origin="pharmacy", destination="ward-a"):
        for event in demo.delivery(job, origin, destination, self.now, seconds=4):
            self.report(task_added=event.task_added)

    @property
    def plan(self):
        return self.local.plan(self.now)

    def step(self, with_bridge=True):
        self.now += TICK
        for name, vehicle in self.vehicles.items():
            vehicle.advance(TICK)
            if (state := vehicle.news(self.now)) and self._arrives(name):
                self.states.append(json.loads(json.dumps(state)))
                self.say(name, "state", state)
        if not with_bridge:
            return
        if not self.is_away and (plan := self.plan) is not (shown := self._shown):
            change = ScheduleChange(summary=plan.summary, reset=shown is None)
            change.tasks.extend(plan.by_id.values())
            change.holds.extend(plan.holds_by_id.values())
            change.removed_tasks.extend(shown.by_id.keys() - plan.by_id.keys() if shown else ())
            change.removed_holds.extend(shown.holds_by_id.keys() - plan.holds_by_id.keys() if shown else ())
            self.bridge.on_change(change)
            self._shown = plan
        self.bridge.step(self.now)

    def run(self, seconds, with_bridge=True):
        for _ in range(seconds):
            self.step(with_bridge)

    def until(self, condition, seconds=900, with_bridge=True):
        for _ in range(seconds):
            if condition():
                return
            self.step(with_bridge)
        raise AssertionError(f"waited in vain: {self.work()}, {self.outages()}")

    def finish(self):
        self.until(lambda: not self.local.state.open)

    def of_kind(self, kind):
        return [getattr(each, kind) for each in self.events if each.HasField(kind)]

    def work(self):
        """The bridge's reports about tasks, such as `started a-pick`."""
        kinds = [(each.WhichOneof("kind"), each) for each in self.events if not each.id.startswith("planner")]
        return [f"{kind[5:]} {getattr(each, kind).task}" for kind, each in kinds if kind.startswith("task_")]

    def outages(self):
        return [each.reason for each in self.of_kind("went_down")]

    def is_out(self, name):
        return ("agent", name) in self.local.state.down
