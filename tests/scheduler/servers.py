"""A real `cotakt serve` on a free loopback port."""

import asyncio
import contextlib
import re
import subprocess
import sys
import time
import urllib.request

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from cotakt.client import Client
from tests.scheduler.forking import Fork, can_fork

COMMAND = [sys.executable, "-m", "cotakt_scheduler"]
Health = health_pb2.HealthCheckResponse


def wait_until(condition, seconds=240):
    """The limit is far above need: the first run ever compiles the engine."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return result


async def until(condition):
    while not (result := condition()):
        await asyncio.sleep(0.01)
    return result


class Server:
    def __init__(self, process, log):
        self.process, self._log = process, log
        self.address = self.logged(r"Listening on (\S+)\.")
        self.channel = grpc.insecure_channel(self.address)
        self.client = Client(self.address)

    def logged(self, pattern):
        def found():
            assert self.process.poll() is None, self._log.read_text()
            return re.search(pattern, self._log.read_text())

        return wait_until(found)[1]

    def metric(self, name):
        """For a server with --metrics."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.logged(r'Metrics are at (http://[^"]+)')) as page:
            return float(re.search(rf"^{name} (.*)", page.read().decode(), re.MULTILINE)[1])

    def workers(self):
        """The process ids of all the workers that it has ever had."""
        return [int(pid) for pid in re.findall(r"Worker (\d+) is warm", self._log.read_text())]

    def health(self, service=""):
        request = health_pb2.HealthCheckRequest(service=service)
        return health_pb2_grpc.HealthStub(self.channel).Check(request, timeout=30).status

    def until_serving(self):
        self.logged("(Serving) on")
        return self


@contextlib.contextmanager
def running_server(folder, *options, beside=None, cold=False):
    """In a test, it and its workers are forks of a warm process, as in `Fork`, unless it is `cold`."""
    log = folder / "server.log"
    arguments = ["serve", "--listen", "127.0.0.1:0", *map(str, options)]
    with log.open("w") as output:
        if cold or not can_fork():
            process = subprocess.Popen([*COMMAND, *arguments], stderr=output, cwd=folder)
        else:
            process = Fork([COMMAND[-1], *arguments], [0, 1, output.fileno()], folder, beside)
    with process:
        try:
            server = Server(process, log)
            with server.channel, server.client:
                yield server
        finally:
            process.kill()


def running_command(*arguments, output=1, beside=None):
    """A `cotakt` command in a process of its own, which is a fork of the warm one where that can be."""
    if can_fork():
        return Fork([COMMAND[-1], *arguments], [0, output, 2], beside=beside)
    return subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=output)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")
