"""As many robots as a bridge may have."""

import threading

import pytest
from pydantic import ValidationError

from cotakt_scheduler.bridge.broker import Broker, BrokerOptions
from cotakt_scheduler.bridge.settings import Settings
from tests.scheduler.bridge.brokers import running_mosquitto
from tests.scheduler.bridge.wards import Ward, hospital
from tests.scheduler.servers import wait_until

MOST = 500


def fleet(count):
    return {
        f"tug-{n}": {"manufacturer": "Acme", "serialNumber": str(n), "version": "2.1.0"} for n in range(count)
    }


def test_the_most_robots_all_report_and_deliver_and_one_more_is_refused():
    problem, robots = hospital(["tug-1"]), fleet(MOST)
    tug = problem.agents.pop()
    for name in robots:
        problem.agents.append(tug)
        problem.agents[-1].id = name
    ward = Ward(*robots, problem=problem, robots=robots)
    for number in range(20):
        ward.deliver(f"job-{number}", "pharmacy", "kitchen")
    ward.finish()
    assert {each.agent for each in ward.of_kind("battery_read")} == robots.keys() and not ward.outages()
    done = [each for vehicle in ward.vehicles.values() for each in vehicle.done]
    assert sorted(done) == [("drop", "kitchen")] * 20 + [("pick", "pharmacy")] * 20
    with pytest.raises(ValidationError, match="at most 500"):
        Settings.model_validate({"robots": fleet(MOST + 1)})


def test_a_real_broker_brings_the_states_of_the_most_robots(tmp_path):
    prefixes = [each.prefix for each in Settings.model_validate({"robots": fleet(MOST)}).robots.values()]
    with running_mosquitto(tmp_path) as mosquitto:
        broker, heard = Broker(BrokerOptions(mosquitto.url), "bridge", prefixes, threading.Event()), set()
        broker.open()
        for prefix in prefixes:
            broker.publish(f"{prefix}/state", b"{}")
        wait_until(lambda: heard.update(each.topic for each in broker.take()) or len(heard) == MOST)
        broker.close()
