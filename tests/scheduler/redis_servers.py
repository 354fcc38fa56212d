"""A real `redis-server` on a free loopback port."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest
import redis

from tests.scheduler.servers import wait_until

DURABLE = ("--appendonly", "yes", "--appendfsync", "always")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class RedisServer:
    def __init__(self, folder, options):
        folder.mkdir(exist_ok=True)
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", folder]
        self._command += options

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers, seconds=30)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, "redis-server ended"
        with contextlib.suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return not client.info("persistence")["loading"]


@contextlib.contextmanager
def running_redis(folder, options=DURABLE):
    if not shutil.which("redis-server"):
        missing = "redis-server is missing: `apt-get install redis-server` or `brew install redis`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    server = RedisServer(folder, options)
    try:
        server.start()
        yield server
    finally:
        server.kill()
