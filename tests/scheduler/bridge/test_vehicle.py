"""An agent's controller driving a VDA 5050 robot, with a real site, on a simulated clock."""

import json

import pytest

from cotakt_scheduler.bridge.broker import Received
from cotakt_scheduler.bridge.settings import Settings
from cotakt_scheduler.bridge.vehicle import Vehicle
from cotakt_scheduler.fleet.site_link import reservation
from cotakt_scheduler.formats.documents.files import parse
from examples.robots import demo
from tests.scheduler.bridge import vehicles
from tests.scheduler.bridge.wards import hospital
from tests.scheduler.fleet.floors import TICK, Floor

CARRIED = [("pick", "pharmacy"), ("drop", "ward-a")]


class Tug:
    """One robot with its agent and its broker."""

    connections = 1

    def __init__(self, name, charge=100.0, **settings):
        self.floor = Floor(problem := hospital([name]), retry=4)
        self.settings = Settings.model_validate(
            parse(demo.HERE / "robots.yaml") | {"retrySeconds": 1} | settings
        )
        location = next(each for each in problem.locations if each.id == problem.agents[0].location)
        self.name, self.robot, self.kept = name, self.floor[name], []
        self.vehicle = vehicles.Vehicle(self.settings.robots[name], location, 2)
        self.vehicle.charge, self.robot.move = charge, lambda: self.vehicle.advance(TICK)
        self.restart()

    def restart(self):
        self.inbox = list(self.kept)
        self.robot.attach(Vehicle("clinic", self.name, self.settings, self, self.floor.now))

    def publish(self, topic, payload):
        if self.floor.random.random() >= self.floor.loss:
            self.vehicle.receive(topic.rpartition("/")[2], json.loads(payload))

    def take(self):
        state, (taken, self.inbox) = self.vehicle.news(self.floor.now), (self.inbox, [])
        return [*taken, Received("state", json.dumps(state).encode(), False)] if state else taken

    def deliver(self, job="a"):
        self.floor.add(job, "pharmacy", "ward-a", skill="towing")
        self.floor.outage([f"{job}-drop"])

    def work(self):
        kinds = [(each.WhichOneof("kind"), each) for each in self.floor.events]
        return [f"{kind[5:]} {getattr(each, kind).task}" for kind, each in kinds if kind in _WORK]


_WORK = ("task_started", "task_finished", "task_failed", "task_refused")
DELIVERED = ["started a-pick", "finished a-pick", "started a-drop", "finished a-drop"]


@pytest.mark.parametrize("name", ["tug-1", "tug-3"])
def test_it_charges_delivers_and_goes_home_with_no_server(name):
    tug = Tug(name, charge=18)
    tug.deliver()
    tug.floor.until(lambda: CARRIED[1] in tug.vehicle.done and tug.vehicle.last["nodeId"].startswith("park"))
    assert set(tug.vehicle.done) == {("startCharging", "dock"), *CARRIED} and tug.vehicle.charge > 10
    tug.floor.finish()
    assert tug.work() == DELIVERED and not any(tug.floor.site.state.outages.values())


@pytest.mark.parametrize("every", [5, 7, 8])
def test_restarts_of_the_agent_and_lost_orders_repeat_nothing(every):
    tug = Tug("tug-2")
    tug.deliver()
    tug.floor.loss = 0.2
    for _ in range(100):
        tug.floor.run(every * TICK)
        tug.restart()
        if len(tug.vehicle.done) > 1:
            break
    tug.floor.finish()
    assert tug.vehicle.done == CARRIED and tug.work()[-1] == "finished a-drop"


def test_a_failed_pick_is_tried_again_and_the_log_has_the_reason():
    tug, failures = Tug("tug-2"), iter([True])
    tug.vehicle.fails = lambda action: next(failures, False)
    tug.deliver()
    tug.floor.until(lambda: tug.vehicle.done == CARRIED)
    tug.floor.finish()
    assert tug.work() == ["started a-pick", "failed a-pick", *DELIVERED]
    assert "Failed at a-pick: the robot gives no reason." in tug.robot.notes


def test_a_robot_that_forgets_its_action_and_cannot_tell_waits_for_a_person():
    tug = Tug("tug-2")
    tug.vehicle.tells_loads = False
    tug.deliver()
    tug.floor.until(lambda: "RUNNING" in tug.vehicle.actions.values())
    tug.vehicle.restart()
    tug.floor.run(40)
    assert not tug.vehicle.done and "has no record" in tug.robot.notes[-1]
    tug.floor.is_up = True
    tug.floor.run(6)
    tug.floor.report(task_failed={"task": "a-pick"})
    tug.floor.finish()
    assert tug.vehicle.done == CARRIED


def test_it_picks_up_nothing_that_its_factsheet_cannot_drop():
    tug = Tug("tug-2")
    features = {"protocolFeatures": {"agvActions": [{"actionType": "pick", "actionScopes": ["NODE"]}]}}
    tug.kept = [Received("factsheet", json.dumps(tug.vehicle.header(0) | features).encode(), True)]
    tug.restart()
    tug.floor.add("a", "pharmacy", "ward-a", skill="towing")
    tug.floor.run(40)
    assert tug.work() == ["refused a-pick"] and not tug.vehicle.done
    assert 'Refused a-pick: its factsheet has no action "drop".' in tug.robot.notes


def test_a_drop_that_a_nurse_shares_waits_for_her_report():
    tug = Tug("tug-2")
    floor = tug.floor
    floor.site.state.config.site.definition.agents.add(id="nurse", kind="HUMAN", skills=["care"])
    floor.recreate()
    events = demo.delivery("a", "pharmacy", "ward-a", floor.now)
    events[1].task_added.task.modes[0].crew.add(skill="care")
    floor.report(*events)
    floor.until(lambda: tug.vehicle.last["nodeId"] == "ward-a")
    floor.is_up = False
    floor.run(20)
    assert (
        tug.vehicle.done == CARRIED[:1] and "It cannot go on: a-drop waits for its crew." in tug.robot.notes
    )
    floor.is_up = True
    floor.run(10)
    floor.report(task_started={"task": "a-drop", "agents": ["tug-2", "nurse"]})
    floor.until(lambda: tug.vehicle.done == CARRIED)
    floor.report(task_finished={"task": "a-drop"})
    floor.until(lambda: tug.vehicle.last["nodeId"] == "park-2")


def test_a_robot_that_returns_with_a_load_after_its_work_was_released_drops_it():
    tug = Tug("tug-2")
    floor = tug.floor
    floor.add("a", "pharmacy", "ward-a", skill="towing")
    floor.until(lambda: "a-pick" not in floor.site.state.open)
    tug.robot.is_on = False
    floor.report(reservation(tug.robot.controller.ledger.brief.tasks[0], 1000, ""))
    floor.run(70)
    tug.robot.is_on = True
    tug.restart()
    floor.finish()
    assert tug.vehicle.done == CARRIED
