"""Real agent processes and a real server on loopback, with the server killed in mid-shift."""

import contextlib
import os
import socket
import subprocess
import time
from collections import Counter

from cotakt.v1 import Event, Link, Site
from cotakt_scheduler.fleet.runtime.simulated import SimulatedBody
from cotakt_scheduler.formats import write_problem
from tests.scheduler.proxies import listening_proxy
from tests.scheduler.servers import COMMAND, running_server, wait_until
from tests.support.builder import SECOND, link, problem, robot, skill, task

SKILLS = {"scout-1": "scout", "carrier-1": "carry", "carrier-2": "carry", "arm-1": "arm"}
STEPS = {"fetch": ["carry"], "load": ["carry", "arm"], "inspect": ["scout"]}
UNITS = 5


def shift():
    """Twenty times as fast as life. The last task is tied to others' crews, so it needs the service."""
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
    links += [link(f"inspect-{unit}", "sign-off", crews=Link.SAME) for unit in range(UNITS)]
    definition = problem(
        agents, [*tasks, task("sign-off", SECOND, skill("scout"), location="p0")], links, locations=places
    )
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
    common += ["--tick", "0.1", "--grace", "1.5", "--skew", "2", *(f"--peer={each}" for each in addresses)]
    try:
        for name, address in zip(SKILLS, addresses, strict=True):
            with (folder / f"{name}.log").open("w") as log:
                command = [*COMMAND, "agent", "cell", name, "--listen", address, *common]
                processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))

        def all_say(words, times=1):
            logs = [(folder / f"{name}.log").read_text() for name in SKILLS]
            assert all(process.poll() is None for process in processes), logs
            return all(log.count(words) >= times for log in logs)

        yield all_say
        for process in processes:
            process.terminate()
        assert [process.wait(60) for process in processes] == [0] * len(SKILLS)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_fleet_works_through_an_outage_and_the_site_reconciles(tmp_path):
    definition = shift()
    write_problem(definition, tmp_path / "shift.json")
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(running_server(tmp_path, "--workers", 1)).until_serving()
        empty = problem(definition.agents, locations=definition.locations)
        first.client.create_site(Site(id="cell", definition=empty, settings={"improve_time": {}}))
        proxy = stack.enter_context(listening_proxy())
        all_say = stack.enter_context(running_agents(tmp_path, first.address, proxy.environment(os.environ)))
        wait_until(lambda: all_say("Following"))
        floor = SimulatedBody(definition, "arm-1", next(tmp_path.glob("robots/floor-*.sqlite3")))
        first.client.report_events("cell", [added(each, definition) for each in definition.tasks])

        wait_until(lambda: all_say("Following") and len(floor.history()) >= 3)
        first.process.kill()
        wait_until(lambda: all_say("peers alone"))
        done_before = len(floor.history())
        wait_until(
            lambda: all_say("peers alone") and len(floor.history()) >= min(max(done_before + 4, 12), 15)
        )
        assert "sign-off" not in [work.task for work in floor.history()]

        second = stack.enter_context(running_server(tmp_path, "--workers", 1, "--listen", first.address))
        client = second.until_serving().client
        wait_until(lambda: all_say("Following", 2) and client.get_site("cell").open_task_count == 0)
        events = {
            event.id: event for name in SKILLS for event in client.export_agent_data("cell", name).events
        }
        history = floor.history()

    assert not proxy.requests
    names = Counter(each.id for each in definition.tasks)
    for kind in ("task_started", "task_finished"):
        assert Counter(getattr(each, kind).task for each in events.values() if each.HasField(kind)) == names
    work = {each.task: each for each in history}
    starts = [each.task_started for each in events.values() if each.HasField("task_started")]
    assert {start.task: tuple(start.agents) for start in starts} == {
        name: each.crew for name, each in work.items()
    }
    for each in definition.tasks:
        assert [SKILLS[agent] for agent in work[each.id].crew] == [role.skill for role in each.modes[0].crew]
    assert all(work[each.before].end <= work[each.after].start for each in definition.links)


def added(task, definition):
    links = [each for each in definition.links if each.after == task.id]
    return Event(id=task.id, time=definition.start_time, task_added={"task": task, "links": links})
