"""One agent's loop: sense, receive, decide by the schedule or the policy, and act within the rules."""

import hashlib
import logging
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cotakt.v1 import Event, Site, TaskReference, TaskStart
from cotakt_models.fleet import weights
from cotakt_models.fleet.network import PolicyNetwork
from cotakt_models.fleet.percepts import TICK
from cotakt_scheduler.fleet.runtime.body import Body, Sensed, Work
from cotakt_scheduler.fleet.runtime.datagrams import (
    LONGEST_PAYLOAD,
    Authenticator,
    Datagram,
    Topic,
    Transceiver,
)
from cotakt_scheduler.fleet.runtime.fallback import Fallback
from cotakt_scheduler.fleet.runtime.floor import FloorMap
from cotakt_scheduler.fleet.runtime.journal import Journal
from cotakt_scheduler.fleet.runtime.knowledge import HASH_BYTES, TaskKnowledge, task_hash
from cotakt_scheduler.fleet.runtime.rules import Rules
from cotakt_scheduler.fleet.runtime.schedule_follower import Intent, ScheduleFollower
from cotakt_scheduler.fleet.runtime.uplink import SiteUpdate, Uplink

_log = logging.getLogger("cotakt")


@dataclass(frozen=True)
class AgentParts:
    name: str
    body: Body
    network: PolicyNetwork
    journal: Journal
    uplink: Uplink
    radio: Transceiver
    key: bytes
    tick: float = TICK
    skew: float = 5.0


class Agent:
    def __init__(self, parts: AgentParts, site: Site, now: float) -> None:
        self._parts, self._knowledge = parts, TaskKnowledge(parts.journal, now)
        self._update: SiteUpdate | None = None
        self._work: Work | None = None
        self._follower, self._context = ScheduleFollower(), b""
        self._fallback: Fallback | None = None
        self._was_up: bool | None = None
        self._define(site, now)

    def run(self, stop: threading.Event) -> None:
        """Step once a tick until `stop` is set. However it ends, the robot is told to stop driving."""
        try:
            while not stop.is_set():
                began = time.monotonic()
                self.step(time.time())
                stop.wait(began + self._parts.tick - time.monotonic())
        finally:
            self._parts.body.head_for(None, None)
        self._record(self._parts.body.sense().work, time.time())

    def step(self, now: float) -> None:
        body = self._parts.body
        sensed = body.sense()
        self._record(sensed.work, now)
        self._take_update(now)
        messages = self._receive(now)
        rules = Rules(self._floor, self._knowledge, now)
        self._send(
            Topic.ASKING, {task_hash(link.before) for job in sensed.jobs for link in rules.holding(job)}, now
        )
        place, job, crew = self._decide(sensed, messages, rules)
        if sensed.work is None or sensed.work.is_over:
            body.head_for(place, job.task.id if job else None)
            if job and crew:
                body.claim(job.task.id, crew.mode, crew.agents)

    def _decide(self, sensed: Sensed, messages: list[Datagram], rules: Rules) -> Intent:
        uplink = self._parts.uplink
        if (is_up := uplink.is_up) != self._was_up:
            self._was_up = is_up
            if is_up:
                _log.info("Following the service's schedule.")
            else:
                _log.warning("Working with peers alone. The service: %s", uplink.last_error)
        if is_up:
            self._fallback = None
            return self._follower.intend(sensed, rules._replace(is_planned=True))
        self._fallback = self._fallback or Fallback(self._parts.network, self._floor, TICK / self._parts.tick)
        intent, message = self._fallback.intend(sensed, messages, rules)
        if message:
            self._parts.radio.send(self._authenticator.sign(Topic.POLICY, message, rules.now))
        return intent

    def _define(self, site: Site, now: float) -> None:
        parts = self._parts
        self._floor, self._etag, self._fallback = FloorMap(site.definition, parts.name), site.etag, None
        parts.journal.keep(site)
        weights_hash = hashlib.sha256(weights.dump(parts.network, {})).digest()
        if (context := weights_hash + self._floor.fingerprint() + site.id.encode()) != self._context:
            self._context = context
            self._authenticator = Authenticator(parts.key, context, self._floor.number, parts.skew, now)

    def _take_update(self, now: float) -> None:
        if (update := self._parts.uplink.update) is None or update is self._update:
            return
        self._update, self._follower = update, ScheduleFollower()
        if update.site.etag != self._etag:
            self._define(update.site, now)
        self._knowledge.adopt(update.schedule, self._parts.uplink.is_reconciled(update.schedule), now)

    def _record(self, work: Work | None, now: float) -> None:
        if work is None or work == self._work:
            return
        for event in events_of(work):
            self._parts.journal.post(event)
        if work.is_over and not work.has_failed:
            self._knowledge.close([task_hash(work.task)], now)
            self._send(Topic.DONE, [task_hash(work.task)], now)
        if self._work is None or (work.start, work.is_over) != (self._work.start, self._work.is_over):
            _log.info(
                "%s %r.",
                "Failed" if work.has_failed else "Finished" if work.is_over else "Started",
                work.task,
            )
        self._work = work

    def _receive(self, now: float) -> list[Datagram]:
        """Answers questions about tasks, and returns the policy's messages."""
        heard = [
            each for data in self._parts.radio.receive() if (each := self._authenticator.verify(data, now))
        ]
        self._knowledge.close(_hashes(heard, Topic.DONE), now)
        self._send(Topic.DONE, self._knowledge.closed_among(set(_hashes(heard, Topic.ASKING))), now)
        return [each for each in heard if each.topic == Topic.POLICY]

    def _send(self, topic: Topic, hashes: Iterable[bytes], now: float) -> None:
        payload = b"".join(hashes)
        for start in range(0, len(payload), LONGEST_PAYLOAD):
            self._parts.radio.send(
                self._authenticator.sign(topic, payload[start : start + LONGEST_PAYLOAD], now)
            )


def events_of(work: Work) -> Iterator[Event]:
    """The start and end events of some work. A crew's members give the same ids, so each counts once."""
    attempt = f"fleet/{task_hash(work.task).hex()}/{round(1000 * work.start)}"
    start = Event(
        id=f"{attempt}/start", task_started=TaskStart(task=work.task, agents=work.crew, mode=work.mode)
    )
    start.time.FromMilliseconds(round(1000 * work.start))
    yield start
    if work.is_over:
        end = Event(id=f"{attempt}/end")
        (end.task_failed if work.has_failed else end.task_finished).CopyFrom(TaskReference(task=work.task))
        end.time.FromMilliseconds(round(1000 * work.end))
        yield end


def _hashes(heard: Iterable[Datagram], topic: Topic) -> Iterator[bytes]:
    for datagram in heard:
        if datagram.topic == topic:
            for start in range(0, len(datagram.payload), HASH_BYTES):
                yield datagram.payload[start : start + HASH_BYTES]
