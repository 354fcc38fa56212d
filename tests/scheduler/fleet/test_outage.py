"""Real agent processes and a real server on loopback, with the server killed in mid-shift."""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import time
from collections import Counter

from google.protobuf.json_format import MessageToJson

from cotakt.v1 import Event, Site
from cotakt_scheduler.formats import write_problem
from tests.scheduler.proxies import listening_proxy
from tests.scheduler.servers import COMMAND, running_server, wait_until
from tests.support.builder import SECOND, link, problem, robot, skill, task

SKILLS = {"scout-1": "scout", "carrier-1": "carry", "arm-1": "arm"}
STEPS = {"fetch": ["carry"], "load": ["carry", "arm"], "inspect": ["scout"]}
UNITS = 3


def shift():
    """Twenty times as fast as life. The last task takes a resource, so it needs the service."""
    places = [{"id": f"p{number}", "x": 14 * (number % 4), "y": 16 * (number // 4)} for number in range(8)]
    agents = [robot(name, able, speed=30, location="p1") for name, able in SKILLS.items()]
    tasks = [
        task(f"{step}-{unit}", SECOND, *map(skill, crew), location=f"p{(3 * unit + 2 * index) % 8}")
        for unit in range(UNITS)
        for index, (step, crew) in enumerate(STEPS.items())
    ]
    links = [
        link(f"{one}-{unit}", f"{other}-{unit}")
        for unit in range(UNITS)
        for one, other in (("fetch", "load"), ("load", "inspect"))
    ]
    links += [link(f"inspect-{unit}", "sign-off") for unit in range(UNITS)]
    definition = problem(
        agents, [*tasks, task("sign-off", SECOND, skill("scout"), location="p0")], links, locations=places
    )
    definition.resources.add(id="desk")
    definition.tasks[-1].modes[0].resources["desk"] = 1
    definition.start_time.FromSeconds(int(time.time()))
    return definition


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]


@contextlib.contextmanager
def running_agents(folder, server, environment):
    (folder / "key").write_text("0123456789abcdef" * 4)
    addresses, processes = free_ports(len(SKILLS)), []
    common = ["--server", server, "--key", "key", "--simulate", "shift.json", "--state-dir", "robots"]
    common += ["--tick", "0.2", "--grace", "1.5", "--skew", "2", *(f"--peer={each}" for each in addresses)]
    try:
        for name, address in zip(SKILLS, addresses, strict=True):
            with (folder / f"{name}.log").open("w") as log:
                command = [*COMMAND, "agent", "cell", name, "--listen", address, *common]
                processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))

        def all_say(words, times=1):
            logs = [(folder / f"{name}.log").read_text() for name in SKILLS]
            assert all(process.poll() is None for process in processes), logs
            return all(log.count(words) >= times for log in logs)

        yield all_say, [f"--peer={each}" for each in addresses]
        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0] * len(SKILLS)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def history(folder):
    """By the floor's own record: the task, crew, start and end of each piece of work."""
    with contextlib.closing(sqlite3.connect(next(folder.glob("robots/simulated-*.sqlite3")))) as floor:
        return floor.execute("SELECT DISTINCT task, crew, start, end FROM work").fetchall()


def check_release(client, release):
    now, stuck = {"seconds": int(time.time())}, task("stuck", SECOND, "dead", location="p0")
    kinds = {
        "task_added": {"task": stuck},
        "task_reserved": {"task": "stuck", "agent": "dead", "turn": 1},
        "went_down": {"agent": "dead", "source": "link"},
    }
    client.report_events("cell", [Event(id=kind, time=now, **{kind: each}) for kind, each in kinds.items()])
    assert "stuck" in release().stdout
    assert [each.reservation.agent for each in client.get_brief("cell", "dead").tasks] == [""]


def test_a_fleet_works_through_an_outage_and_the_site_reconciles(tmp_path):
    def cotakt(*arguments):
        return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)

    definition = shift()
    write_problem(definition, tmp_path / "shift.json")
    urgent = task("urgent", SECOND, skill("carry"), location="p7")
    (tmp_path / "urgent.json").write_text(f"[{MessageToJson(added(urgent, definition))}]")
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(running_server(tmp_path, "--workers", 1)).until_serving()
        empty = problem(definition.agents, locations=definition.locations, resources=definition.resources)
        empty.agents.append(robot("dead", location="p0"))
        first.client.create_site(Site(id="cell", definition=empty, settings={"improve_time": {}}))
        proxy = stack.enter_context(listening_proxy())
        all_say, peers = stack.enter_context(
            running_agents(tmp_path, first.address, proxy.environment(os.environ))
        )
        submit = ["fleet", "submit", "cell", tmp_path / "urgent.json", "--key", tmp_path / "key", *peers]
        wait_until(lambda: all_say("") and len(first.client.get_brief("cell", "arm-1").fleet) == len(SKILLS))
        first.client.report_events("cell", [added(each, definition) for each in definition.tasks])

        wait_until(lambda: all_say("") and len(history(tmp_path)) >= 2)
        first.process.kill()
        wait_until(lambda: all_say("without the server"))
        assert [cotakt(*submit).returncode for _ in range(2)] == [0, 0]
        wait_until(lambda: all_say("") and len(history(tmp_path)) >= len(definition.tasks))
        assert "sign-off" not in [name for name, *_ in history(tmp_path)]

        second = stack.enter_context(running_server(tmp_path, "--workers", 1, "--listen", first.address))
        client = second.until_serving().client
        wait_until(lambda: all_say("Following", 2) and client.get_site("cell").open_task_count == 0)
        wait_until(lambda: client.get_site("cell", jobs=[""]).definition.tasks[-1].id == "urgent")
        events = {e.id: e for name in SKILLS for e in client.export_agent_data("cell", name).events}
        refused = cotakt("fleet", "release", "cell", "arm-1", "--server", first.address)
        assert refused.returncode == 2 and "is not cut off" in refused.stderr
        check_release(
            client, lambda: cotakt("fleet", "release", "cell", "dead", "--yes", "--server", first.address)
        )

    assert not proxy.requests
    tasks, work = [*definition.tasks, urgent], {name: rest for name, *rest in history(tmp_path)}
    names = Counter(each.id for each in tasks)
    assert Counter(name for name, *_ in history(tmp_path)) == names
    for kind in ("task_started", "task_finished"):
        assert Counter(getattr(each, kind).task for each in events.values() if each.HasField(kind)) == names
    crews = {
        e.task_started.task: e.task_started.agents for e in events.values() if e.HasField("task_started")
    }
    for each in tasks:
        assert crews[each.id] == json.loads(work[each.id][0])
        assert [SKILLS[agent] for agent in crews[each.id]] == [role.skill for role in each.modes[0].crew]
    assert all(work[each.before][2] <= work[each.after][1] for each in definition.links)


def added(task, definition):
    links = [each for each in definition.links if each.after == task.id]
    return Event(id=task.id, time=definition.start_time, task_added={"task": task, "links": links})
