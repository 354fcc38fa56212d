"""A real server, a real broker, and the virtual robots of vda-5050-lib: one for each version."""

import contextlib
import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from cotakt.client import Client
from cotakt.v1 import Event, Site
from cotakt_scheduler.bridge.broker import BrokerOptions
from cotakt_scheduler.bridge.loop import run_bridge
from cotakt_scheduler.bridge.settings import Settings
from cotakt_scheduler.formats.documents.files import parse
from examples.robots import demo
from tests.scheduler.bridge.brokers import require, running_mosquitto
from tests.scheduler.bridge.wards import hospital
from tests.scheduler.servers import running_server, wait_until

FASTER = 20
ERRANDS = {
    "drugs": ("pharmacy", "ward-a", "tug-1"),
    "meals": ("kitchen", "ward-b", "tug-2"),
    "samples": ("ward-a", "lab", "tug-3"),
}


@contextlib.contextmanager
def bridging(server, broker, settings):
    stop = threading.Event()
    with Client(server.address, retry_seconds=0) as client, ThreadPoolExecutor(1) as thread:
        running = thread.submit(run_bridge, client, "hospital", settings, BrokerOptions(broker.url), stop)
        try:
            yield lambda condition: wait_until(lambda: running.done() or condition(), seconds=120)
        finally:
            stop.set()
            running.result()


def delivery(job, origin, destination, robot):
    events = demo.delivery(job, origin, destination, time.time(), seconds=1)
    events[0].task_added.holds[0].agent = robot
    return events


def test_each_load_is_picked_and_dropped_once_through_a_replan_and_restarts(tmp_path):
    require((demo.HERE / "node_modules").exists(), "run `npm ci --prefix examples/robots`")
    given = parse(demo.HERE / "robots.yaml") | {"answerSeconds": 1, "retrySeconds": 1, "baseNodes": 2}
    for action in given["actions"].values():
        action["parameters"]["loadId"] = "$job"
    settings = Settings.model_validate(given)
    problem, log = hospital(settings.robots), tmp_path / "actions"

    def done():
        """By the robots' own record."""
        for action in map(json.loads, log.read_text().split("\n")[:-1]):
            values = {each["key"]: each["value"] for each in action.get("actionParameters", ())}
            at = tuple(action["position"][key] for key in ("mapId", "x", "y"))
            place = next((each.id for each in problem.locations if (each.floor, each.x, each.y) == at), at)
            yield f"tug-{int(action['serialNumber'])}", action["actionType"], values.get("loadId"), place

    with (
        running_mosquitto(tmp_path) as broker,
        running_server(tmp_path, "--workers", 1) as server,
        log.open("w") as output,
    ):
        command = demo.robots_command(
            broker.url, problem, settings, [90, 17, 90], timeLapse=FASTER, tickRate=50
        )
        for agent in problem.agents:
            agent.speed *= FASTER
            agent.battery.travel_per_hour *= FASTER
            agent.battery.charge_per_hour *= FASTER
        client = server.until_serving().client
        client.create_site(Site(id="hospital", definition=problem, settings={"iteration_limit": 50}))

        def has_done(*action):
            return lambda: any(each[: len(action)] == action for each in done())

        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output):
            with bridging(server, broker, settings) as until:
                wrong = delivery("wrong", "ward-b", "lab", "tug-1")
                wrong[0].task_added.task.modes[0].consumes["never"] = 1  # So that it cannot begin too soon.
                wrong.append(Event(id="due", time=wrong[0].time, material_expected={"material": "never"}))
                wrong[-1].material_expected.deliveries.add(time=wrong[0].time, amount=1)
                client.report_events("hospital", [*wrong, *delivery("meals", *ERRANDS["meals"])])
                until(has_done("tug-2", "startCharging"))
                now = {"seconds": int(time.time()) + 1}
                ends = [Event(id=f"no-{e.id}", time=now, task_cancelled={"task": e.id}) for e in wrong[:2]]
                news = [each for job in ("drugs", "samples") for each in delivery(job, *ERRANDS[job])]
                client.report_events("hospital", [*ends, *news])
                until(has_done("tug-1", "pick"))
            with bridging(server, broker, settings) as until:
                until(has_done("tug-1", "drop"))
                broker.kill()
                broker.start()
                until(lambda: not client.get_site("hospital").open_task_count)
        assert not client.get_site("hospital").open_task_count

    expected = [
        (robot, kind, job, place)
        for job, (*places, robot) in ERRANDS.items()
        for kind, place in zip(("pick", "drop"), places, strict=True)
    ]
    assert sorted((each for each in done() if each[2]), key=lambda each: each[0]) == expected
    assert ("tug-2", "startCharging", None, "dock") in done()
