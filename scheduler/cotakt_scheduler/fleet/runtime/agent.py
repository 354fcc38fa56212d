"""One robot's loop: read the body and the radio, decide, write the journal, and only then act."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from cotakt.client import Client
from cotakt.v1 import Problem
from cotakt_models.fleet.bidding import Bidder
from cotakt_scheduler.fleet.commands import Command, Options
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.fleet.runtime.body import Robot
from cotakt_scheduler.fleet.runtime.datagrams import Authenticator, Transceiver
from cotakt_scheduler.fleet.runtime.journal import Journal
from cotakt_scheduler.fleet.runtime.uplink import Uplink

_log = logging.getLogger("cotakt")
_LONGEST_PAUSE = 0.2  # Seconds between two looks at the body and the radio.


class AgentParts(NamedTuple):
    site: str
    name: str
    robot: Robot
    journal: Journal
    client: Client
    radio: Transceiver
    authenticator: Authenticator
    bidder_for: Callable[[str], Bidder | None]  # Given the site's `fallback`.
    options: Options = Options()
    tick: float = 2.0  # Seconds between two calls to the server.


class Agent:
    def __init__(self, parts: AgentParts) -> None:
        self._parts, self._lock = parts, threading.Lock()
        options = parts.options._replace(joins=parts.robot.joins, objection=parts.robot.objection)
        self._controller = Controller(parts.name, None, parts.journal, time.time(), options)
        self.uplink = Uplink(parts.client, parts.site, parts.name, self._using)
        self._definition: Problem | None = None
        self._fallback: str | None = None
        self._command = Command()

    def run(self, stop: threading.Event) -> int:
        """Until `stop` is set. However it ends, the robot is told to stop. Returns how many reports are left.

        Only the very first start needs the service.
        """
        parts, is_known = self._parts, self._controller.ledger.brief.revision
        (self.uplink.try_exchange if is_known else self.uplink.exchange)()
        with ThreadPoolExecutor(1) as thread:
            calling = thread.submit(self._keep_calling, stop)
            try:
                while not stop.is_set() and not calling.done():
                    self.step(time.time())
                    stop.wait(min(parts.tick, _LONGEST_PAUSE))
            finally:
                stop.set()
                parts.robot.obey(Command(action=self._command.action, loads=self._command.loads), time.time())
            calling.result()
        if self.uplink.try_exchange():
            with self._using() as controller:
                controller.leave(time.time())
            self.uplink.try_exchange()
        return len(self._controller.link.outbox.unsent)

    def step(self, clock: float) -> None:
        parts, offset = self._parts, self._controller.link.offset
        self._follow_brief()
        if not (status := parts.robot.status(clock)):
            return
        datagrams = [
            (parts.authenticator.verify(data, clock + offset), at) for data, at in parts.radio.receive()
        ]
        heard = [(payload, source) for payload, source in datagrams if payload]
        with self._using() as controller:
            output = controller.step(clock, status, [payload for payload, _ in heard])
        for note in output.notes:
            _log.info("%s", note)
        for index, message in [*((None, each) for each in output.messages), *output.answers]:
            source = None if index is None else heard[index][1]
            parts.radio.send(parts.authenticator.sign(message, clock + offset), source)
        self._command = output.command
        parts.robot.obey(output.command, clock)

    @contextlib.contextmanager
    def _using(self) -> Iterator[Controller]:
        with self._lock:
            yield self._controller
            self._parts.journal.commit()

    def _keep_calling(self, stop: threading.Event) -> None:
        while not stop.wait(self._parts.tick):
            self.uplink.try_exchange()

    def _follow_brief(self) -> None:
        brief = self._controller.ledger.brief
        if brief.definition != self._definition:
            self._definition = brief.definition
            self._parts.robot.define(brief.definition)
        if brief.settings.fallback != self._fallback:
            self._fallback = brief.settings.fallback
            self._controller.negotiation.bidder = self._parts.bidder_for(self._fallback)
