"""Runs the drivers, and carries what they say and need to and from the site and the broker."""

import logging
import math
import queue
import threading
import time

import grpc

from cotakt.client import Client, may_retry
from cotakt.v1 import ScheduleChange, ScheduleSummary, Site
from cotakt_models.defaults import capacity_of
from cotakt_models.errors import InputError
from cotakt_scheduler.bridge.broker import Broker, BrokerOptions
from cotakt_scheduler.bridge.driver import Driver, Surroundings
from cotakt_scheduler.bridge.layout import Layout
from cotakt_scheduler.bridge.link import Link
from cotakt_scheduler.bridge.plans import Plan
from cotakt_scheduler.bridge.settings import Settings, mismatches
from cotakt_scheduler.bridge.states import one_line

log = logging.getLogger("cotakt.bridge")
_TICK, _LEAST_TICK, _RETRY, _DEFINITION_EVERY, _WAIT_CHECKED_EVERY = 0.2, 0.01, 1.0, 10.0, 2.0  # Seconds.


def run_bridge(
    client: Client, site: str, settings: Settings, options: BrokerOptions, stop: threading.Event
) -> None:
    """Until `stop` is set. Raises BrokerError, InputError, or an RpcError that no retry can mend.

    `client` should not retry, so that robots are still driven while the site is away.
    """
    news, changes = threading.Event(), queue.SimpleQueue[ScheduleChange | Exception]()
    broker = Broker(options, f"cotakt-{site}", [each.prefix for each in settings.robots.values()], news)

    def watch() -> None:
        last = ScheduleSummary()
        while not stop.is_set():
            try:
                for change in client.watch_schedule(
                    site, after_version=last.version, after_checksum=last.checksum
                ):
                    last = change.summary
                    changes.put(change)
                    news.set()
            except Exception as error:
                if not (isinstance(error, grpc.RpcError) and may_retry(error)):
                    changes.put(error)
                    return
            stop.wait(_RETRY)

    try:
        bridge = Bridge(client, client.get_site(site), settings, broker, time.time())
        broker.open()
        threading.Thread(target=watch, daemon=True).start()
        while not stop.wait(_LEAST_TICK):
            news.wait(_TICK)
            news.clear()
            while not changes.empty():
                if isinstance(change := changes.get(), Exception):
                    raise change
                bridge.on_change(change)
            bridge.step(time.time())
    finally:
        stop.set()
        broker.close()


class Bridge:
    def __init__(self, client: Client, site: Site, settings: Settings, broker: Broker, now: float) -> None:
        self._client, self._site, self._settings, self._broker = client, site.id, settings, broker
        self._plan, self._etag, self._defined_at, self._now = Plan(settings.robots), "", now, now
        self._connections, self._away_until, self._is_away = 0, -math.inf, False
        self._waits: dict[str, tuple[str, int, float]] = {}  # By task, with the version and time of asking.
        around = Surroundings(site.id, self._plan, settings, self._may_start, self._is_taken)
        self._drivers = {
            name: Driver(name, Link(name, robot, settings, broker.publish, now), around)
            for name, robot in settings.robots.items()
        }
        self._links = {robot.prefix: self._drivers[name].link for name, robot in settings.robots.items()}
        self._define(site)

    def on_change(self, change: ScheduleChange) -> None:
        self._plan.apply(change)
        for driver in self._drivers.values() if change.reset else ():
            driver.forget()

    def step(self, now: float) -> None:
        self._now = now
        if self._connections != (connections := self._broker.connections):
            self._connections = connections
            for link in self._links.values():
                link.doubt()
        for message in self._broker.take():
            prefix, _, topic = message.topic.rpartition("/")
            self._links[prefix].receive(topic, message.payload, message.is_retained, now)
        for driver in self._drivers.values() if self._plan.summary.version else ():
            driver.step(now)
        if now >= self._away_until:
            try:
                self._exchange(now)
            except grpc.RpcError as error:
                self._on_failure(error)

    def _exchange(self, now: float) -> None:
        reports = [driver.reports for driver in self._drivers.values() if driver.reports.unsent]
        if reports:
            response = self._client.report_events(self._site, [e for own in reports for e in own.unsent])
            for own in reports:
                own.on_answer(response)
        if self._is_away or now >= self._defined_at + _DEFINITION_EVERY:
            self._define(self._client.get_site(self._site))
            self._defined_at = now
        if self._is_away:
            self._is_away = False
            log.info("The site answers again")

    def _on_failure(self, error: grpc.RpcError) -> None:
        if not may_retry(error):
            raise error
        if not self._is_away:
            log.warning("The site does not answer (%s). No task is begun meanwhile", error.code().name)
        self._is_away, self._away_until = True, self._now + _RETRY

    def _define(self, site: Site) -> None:
        self._plan.horizon, before, self._etag = site.horizon_time.seconds, self._etag, site.etag
        if site.etag == before:
            return
        if faults := list(mismatches(self._settings, site)):
            if not before:
                raise InputError(faults)
            log.error("The site's last definition is kept. The new one does not fit: %s", faults[0])
            return
        agents = {each.id: each for each in site.definition.agents if each.id in self._drivers}
        layouts = {
            kind: Layout(site.definition, kind, self._settings) for kind in {a.kind for a in agents.values()}
        }
        for name, driver in self._drivers.items():
            driver.define(agents[name], layouts[agents[name].kind])

    def _may_start(self, task: str) -> bool:
        now, version = self._now, self._plan.summary.version
        before, asked_of, asked_at = self._waits.get(task, ("", 0, -math.inf))
        if self._is_away or (before and asked_of == version and now < asked_at + _WAIT_CHECKED_EVERY):
            return False
        try:
            wait = self._client.get_waits(self._site, [task]).get(
                task, "a server that is as new as the bridge"
            )
        except grpc.RpcError as error:
            self._on_failure(error)
            return False
        if wait and wait != before:
            log.info("%s", one_line(f"{task} waits for {wait}"))
        self._waits = {name: each for name, each in self._waits.items() if name in self._plan.tasks}
        self._waits[task] = wait, version, now
        return not wait

    def _is_taken(self, charger: str, robot: str) -> bool:
        users = sum(driver.charger == charger for name, driver in self._drivers.items() if name != robot)
        return users >= capacity_of(self._drivers[robot].layout.chargers[charger])
