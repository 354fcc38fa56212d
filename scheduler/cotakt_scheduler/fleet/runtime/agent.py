"""One agent's loop: sense, hear, decide by the schedule or the policy, and act within the rules."""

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
from cotakt_scheduler.fleet.runtime.datagrams import LONGEST_PAYLOAD, Datagram, Seal, Topic, Transceiver
from cotakt_scheduler.fleet.runtime.fallback import Fallback
from cotakt_scheduler.fleet.runtime.floor import FloorMap
from cotakt_scheduler.fleet.runtime.following import Intent, ScheduleFollower
from cotakt_scheduler.fleet.runtime.journal import Journal
from cotakt_scheduler.fleet.runtime.knowledge import MARK_BYTES, TaskKnowledge, mark
from cotakt_scheduler.fleet.runtime.rules import Rules
from cotakt_scheduler.fleet.runtime.uplink import News, Uplink

_log = logging.getLogger("cotakt")


@dataclass(frozen=True)
class Equipment:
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
    def __init__(self, equipment: Equipment, site: Site, now: float) -> None:
        self._kit, self._knowledge = equipment, TaskKnowledge(equipment.journal, now)
        self._news: News | None = None
        self._work: Work | None = None
        self._follower, self._context = ScheduleFollower(), b""
        self._fallback: Fallback | None = None
        self._was_up: bool | None = None
        self._define(site, now)

    def run(self, stop: threading.Event) -> None:
        """However it ends, the robot is told to stop driving."""
        try:
            while not stop.is_set():
                began = time.monotonic()
                self.step(time.time())
                stop.wait(began + self._kit.tick - time.monotonic())
        finally:
            self._kit.body.head_for(None, None)
        self._record(self._kit.body.sense().work, time.time())

    def step(self, now: float) -> None:
        body = self._kit.body
        sensed = body.sense()
        self._record(sensed.work, now)
        self._take_news(now)
        notes = self._listen(now)
        rules = Rules(self._floor, self._knowledge, now)
        self._tell(
            Topic.ASKING, {mark(link.before) for job in sensed.jobs for link in rules.holding(job)}, now
        )
        place, job, crew = self._decide(sensed, notes, rules)
        if sensed.work is None or sensed.work.is_over:
            body.head_for(place, job.task.id if job else None)
            if job and crew:
                body.claim(job.task.id, crew.mode, crew.agents)

    def _decide(self, sensed: Sensed, notes: list[Datagram], rules: Rules) -> Intent:
        uplink = self._kit.uplink
        if (is_up := uplink.is_up) != self._was_up:
            self._was_up = is_up
            if is_up:
                _log.info("Following the service's schedule.")
            else:
                _log.warning("Working with peers alone. The service: %s", uplink.trouble)
        if is_up:
            self._fallback = None
            return self._follower.intend(sensed, rules._replace(is_planned=True))
        self._fallback = self._fallback or Fallback(self._kit.network, self._floor, TICK / self._kit.tick)
        intent, message = self._fallback.intend(sensed, notes, rules)
        if message:
            self._kit.radio.send(self._seal.close(Topic.NOTES, message, rules.now))
        return intent

    def _define(self, site: Site, now: float) -> None:
        kit = self._kit
        self._floor, self._etag, self._fallback = FloorMap(site.definition, kit.name), site.etag, None
        kit.journal.keep(site)
        language = hashlib.sha256(weights.dump(kit.network, {})).digest()
        if (context := language + self._floor.fingerprint() + site.id.encode()) != self._context:
            self._context, self._seal = context, Seal(kit.key, context, self._floor.number, kit.skew, now)

    def _take_news(self, now: float) -> None:
        if (news := self._kit.uplink.news) is None or news is self._news:
            return
        self._news, self._follower = news, ScheduleFollower()
        if news.site.etag != self._etag:
            self._define(news.site, now)
        self._knowledge.adopt(news.schedule, self._kit.uplink.is_reconciled(news.schedule), now)

    def _record(self, work: Work | None, now: float) -> None:
        if work is None or work == self._work:
            return
        for event in events_of(work):
            self._kit.journal.post(event)
        if work.is_over and not work.has_failed:
            self._knowledge.close([mark(work.task)], now)
            self._tell(Topic.DONE, [mark(work.task)], now)
        if self._work is None or (work.start, work.is_over) != (self._work.start, self._work.is_over):
            _log.info(
                "%s %r.",
                "Failed" if work.has_failed else "Finished" if work.is_over else "Started",
                work.task,
            )
        self._work = work

    def _listen(self, now: float) -> list[Datagram]:
        """Answers questions about tasks, and returns the policy's messages."""
        heard = [each for data in self._kit.radio.receive() if (each := self._seal.open(data, now))]
        self._knowledge.close(_marks(heard, Topic.DONE), now)
        self._tell(Topic.DONE, self._knowledge.closed_among(set(_marks(heard, Topic.ASKING))), now)
        return [each for each in heard if each.topic == Topic.NOTES]

    def _tell(self, topic: Topic, marks: Iterable[bytes], now: float) -> None:
        payload = b"".join(marks)
        for start in range(0, len(payload), LONGEST_PAYLOAD):
            self._kit.radio.send(self._seal.close(topic, payload[start : start + LONGEST_PAYLOAD], now))


def events_of(work: Work) -> Iterator[Event]:
    """Each of a crew gives them the same ids, so the site takes them once."""
    attempt = f"fleet/{mark(work.task).hex()}/{round(1000 * work.start)}"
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


def _marks(heard: Iterable[Datagram], topic: Topic) -> Iterator[bytes]:
    for datagram in heard:
        if datagram.topic == topic:
            for start in range(0, len(datagram.payload), MARK_BYTES):
                yield datagram.payload[start : start + MARK_BYTES]
