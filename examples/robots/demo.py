"""Shows `cotakt bridge` at work: a broker, three virtual robots, a server with its board, and deliveries.

It needs `mosquitto`, and `npm ci` in this folder. All of it is on loopback, and nothing is kept.
"""

import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cotakt.client import Client
from cotakt.v1 import Event, Problem, Site
from cotakt_scheduler.bridge.settings import Settings, read_settings
from cotakt_scheduler.formats.documents.files import read_messages

HERE = Path(__file__).parent
COTAKT = [sys.executable, "-m", "cotakt_scheduler"]
MOSQUITTO = shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
ERRANDS = [
    ("drugs", "pharmacy", "ward-a"),
    ("drugs", "pharmacy", "ward-b"),
    ("meals", "kitchen", "ward-b"),
    ("samples", "ward-a", "lab"),
    ("trays", "ward-b", "kitchen"),
]


def delivery(job: str, origin: str, destination: str, when: float, seconds: int = 6) -> list[Event]:
    """A pick and a drop, with a hold that keeps one robot from the one to the other."""
    now = {"seconds": int(when)}
    modes = [{"duration": {"seconds": seconds}, "crew": [{"hold": job}]}]
    pick = {"id": f"{job}-pick", "job": job, "type": "pick", "location": origin, "modes": modes}
    drop = {"id": f"{job}-drop", "job": job, "type": "drop", "location": destination, "modes": modes}
    drop["due_time"] = {"seconds": now["seconds"] + 180}
    hold = {"id": job, "skill": "towing", "last": drop["id"]}
    return [
        Event(id=pick["id"], time=now, task_added={"task": pick, "holds": [hold]}),
        Event(id=drop["id"], time=now, task_added={"task": drop, "links": [{"before": pick["id"]}]}),
    ]


def robots_command(
    broker: str, problem: Problem, settings: Settings, charges: list[int], **options
) -> list[str]:
    """Starts each robot at its agent's location, with its speed and battery. `options` are the adapter's."""
    locations, robots = {each.id: each for each in problem.locations}, []
    agents = [each for each in problem.agents if each.id in settings.robots]
    for agent, charge in zip(agents, charges, strict=True):
        at = locations[agent.location]
        adapter = {
            "initialPosition": {"x": at.x, "y": at.y, "theta": 0, "mapId": at.floor, "lastNodeId": at.id},
            "vehicleSpeed": agent.speed,
            "initialBatteryCharge": charge,
            "batteryMaxReach": 100 / agent.battery.travel_per_hour * 3600 * agent.speed,
            "fullBatteryChargeTime": 100 / agent.battery.charge_per_hour,
        }
        robots.append(settings.robots[agent.id].model_dump(by_alias=True) | {"adapter": adapter | options})
    return ["node", str(HERE / "robots.js"), broker, json.dumps(robots)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def main(stack: contextlib.ExitStack) -> None:
    def start(*command: object, **options) -> subprocess.Popen:
        process = stack.enter_context(
            subprocess.Popen([*map(str, command)], start_new_session=True, **options)
        )
        stack.callback(process.terminate)
        return process

    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    port, server, board = free_port(), f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    broker = f"mqtt://127.0.0.1:{port}"
    (folder / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n")
    parts = [start(MOSQUITTO, "-c", folder / "broker.conf")]
    print("Starting. The first time, the engine is compiled, for over a minute.", flush=True)
    log = stack.enter_context((folder / "server.log").open("w"))
    options = "--listen", server, "--board", board, "--data-dir", folder, "--workers", 1
    parts.append(start(*COTAKT, "serve", *options, stderr=log))

    client = stack.enter_context(Client(server, retry_seconds=600))
    (problem,) = read_messages(HERE / "site.yaml", Problem)
    client.wait_for_schedule("hospital", client.create_site(Site(id="hospital", definition=problem)).revision)
    robots = robots_command(broker, problem, read_settings(HERE / "robots.yaml"), [90, 60, 22])
    parts.append(start(*robots, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL))
    parts.append(
        start(*COTAKT, "bridge", "hospital", HERE / "robots.yaml", "--broker", broker, "--server", server)
    )
    print(
        f"The board is at http://{board}/",
        f"The broker is at {broker}",
        "Ctrl-C ends it.",
        sep="\n",
        flush=True,
    )

    numbers = itertools.count(1)
    while all(each.poll() is None for each in parts):
        if client.get_site("hospital").open_task_count < 12:
            load, origin, destination = random.choice(ERRANDS)
            client.report_events(
                "hospital", delivery(f"{load}-{next(numbers)}", origin, destination, time.time())
            )
        else:
            time.sleep(2)
    sys.exit("A part of the demo has ended.")


if __name__ == "__main__":
    if not MOSQUITTO or not shutil.which("node") or not (HERE / "node_modules").exists():
        sys.exit(f"Install mosquitto and Node.js, and run: npm ci --prefix {HERE}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        main(stack)
