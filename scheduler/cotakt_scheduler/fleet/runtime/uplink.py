"""The link to the service, kept by a thread of its own so that a dead one never holds up the robot."""

import logging
import threading
import time
from typing import NamedTuple

import grpc

from cotakt.client import Client, InvalidRequestError
from cotakt.v1 import EventResult, GetScheduleResponse, ScheduleFilter, Site
from cotakt_scheduler.fleet.runtime.journal import Journal

_log = logging.getLogger("cotakt")
_NO_TASKS = ScheduleFilter(end_time={"seconds": 1})


class News(NamedTuple):
    site: Site
    schedule: GetScheduleResponse
    is_reconciled: bool  # Whether the schedule accounted for all that this agent had to report.


class Uplink:
    def __init__(self, client: Client, site: str, journal: Journal, grace: float) -> None:
        self._client, self._site, self._journal, self._grace = client, site, journal, grace
        self._answered_at, self._revision = -float("inf"), 0
        self._seen: tuple[int, int] | None = None
        self.news: News | None = None
        self.trouble = "no answer yet"

    @property
    def is_up(self) -> bool:
        return self.news is not None and time.monotonic() - self._answered_at <= self._grace

    def run(self, pause: float, stop: threading.Event) -> None:
        while not stop.wait(pause):
            self.try_exchange()

    def try_exchange(self) -> None:
        try:
            self.exchange()
        except grpc.RpcError as error:
            self.trouble = f"{error.code().name}: {error.details()}"
        except InvalidRequestError as error:
            self.trouble = error.message

    def exchange(self) -> None:
        """Report, then fetch the schedule if it has changed. Polling also shows a link that died silently."""
        self._report()
        summary = self._client.get_schedule(self._site, filter=_NO_TASKS).summary
        if (summary.version, summary.revision) != self._seen:
            site, schedule = self._client.get_site(self._site), self._client.get_schedule(self._site)
            is_reconciled = schedule.summary.revision >= self._revision and not self._journal.unsent()
            self.news = News(site, schedule, is_reconciled)
            self._seen = schedule.summary.version, schedule.summary.revision
        self._answered_at, self.trouble = time.monotonic(), "no answer"

    def _report(self) -> None:
        if events := self._journal.unsent():
            answer = self._client.report_events(self._site, events)
            for event, result in zip(events, answer.results, strict=True):
                if result.outcome in (EventResult.INVALID, EventResult.TOO_OLD):
                    _log.warning("The site refused %s: %s", " ".join(str(event).split()), result.description)
            self._revision = answer.revision
            self._journal.sent(events)
