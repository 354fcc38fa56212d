"""A real `mosquitto` on a free loopback port."""

import contextlib
import os
import socket
import subprocess

import pytest

from examples.robots import demo
from tests.scheduler.servers import wait_until


def require(is_there, advice):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)


class Mosquitto:
    def __init__(self, folder, options):
        self.port, self._file = demo.free_port(), folder / "broker.conf"
        self.url = f"mqtt://127.0.0.1:{self.port}"
        # Started by root, it would otherwise become a user who cannot read the folder.
        self._file.write_text("\n".join(["user root", f"listener {self.port} 127.0.0.1", *options, ""]))

    def start(self):
        self._process = subprocess.Popen([demo.MOSQUITTO, "-c", self._file], stderr=subprocess.DEVNULL)
        wait_until(self._answers, seconds=30)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, "mosquitto ended"
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@contextlib.contextmanager
def running_mosquitto(folder, options=("allow_anonymous true",)):
    require(demo.MOSQUITTO, "mosquitto is missing: `apt-get install mosquitto` or `brew install mosquitto`")
    broker = Mosquitto(folder, options)
    try:
        broker.start()
        yield broker
    finally:
        broker.kill()
