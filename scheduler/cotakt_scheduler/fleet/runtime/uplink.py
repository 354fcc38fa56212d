"""The link to the service, kept by a thread of its own so that a dead one never holds up the robot."""

import logging
import threading
import time
from typing import NamedTuple

import grpc

from cotakt.client import Client, InvalidRequestError
from cotakt.v1 import Event, EventResult, GetScheduleResponse, PlannedTask, ScheduleFilter, Site
from cotakt_scheduler.fleet.runtime.journal import Journal, task_of

_log = logging.getLogger("cotakt")
_NO_TASKS = ScheduleFilter(end_time={"seconds": 1})
_STARTED = PlannedTask.RUNNING, PlannedTask.PAUSED
_REFUSAL_PAUSE = 60.0  # Seconds before an invalid report is sent again.


class SiteUpdate(NamedTuple):
    site: Site
    schedule: GetScheduleResponse


class Uplink:
    def __init__(self, client: Client, site: str, journal: Journal, grace: float) -> None:
        self._client, self._site, self._journal, self._grace = client, site, journal, grace
        self._answered_at, self._revision = -float("inf"), 0
        self._seen: tuple[int, int] | None = None
        self._refused_at: dict[str, float] = {}
        self.update: SiteUpdate | None = None
        self.last_error = "no answer yet"

    @property
    def is_up(self) -> bool:
        return self.update is not None and time.monotonic() - self._answered_at <= self._grace

    def is_reconciled(self, schedule: GetScheduleResponse) -> bool:
        """Whether a schedule accounts for all that this agent has to report, as of now."""
        # In this order: a report leaves the journal only once its revision is noted.
        return not self._journal.unsent() and schedule.summary.revision >= self._revision

    def run(self, pause: float, stop: threading.Event) -> None:
        while not stop.wait(pause):
            self.try_exchange()

    def try_exchange(self) -> None:
        try:
            self.exchange()
        except grpc.RpcError as error:
            self.last_error = f"{error.code().name}: {error.details()}"
        except InvalidRequestError as error:
            self.last_error = error.message

    def exchange(self) -> None:
        """Report, then fetch the schedule if it has changed. Polling also shows a link that died silently."""
        self._report()
        summary = self._client.get_schedule(self._site, filter=_NO_TASKS).summary
        if (summary.version, summary.checksum) != self._seen:
            site, schedule = self._client.get_site(self._site), self._client.get_schedule(self._site)
            self._report_again(site, schedule)
            self.update = SiteUpdate(site, schedule)
            self._seen = schedule.summary.version, schedule.summary.checksum
        self._answered_at, self.last_error = time.monotonic(), "no answer"

    def _report(self) -> None:
        """An invalid report is kept: it may only be ahead of the site's clock, or of its list of agents."""
        now, taken = time.monotonic(), []
        paused = {name for name, at in self._refused_at.items() if now < at + _REFUSAL_PAUSE}
        if not (events := [each for each in self._journal.unsent() if each.id not in paused]):
            return
        answer = self._client.report_events(self._site, events)
        for event, result in zip(events, answer.results, strict=True):
            if result.outcome == EventResult.INVALID:
                self._keep(event, result.description, now)
                continue
            if result.outcome in (EventResult.TOO_OLD, EventResult.CONFLICT):
                _log.warning("The site refused %s: %s", _one_line(event), result.description)
            taken.append(event)
        self._revision = answer.revision
        self._journal.sent(taken)

    def _report_again(self, site: Site, schedule: GetScheduleResponse) -> None:
        """Repeat the reports that a schedule does not show, since a restore may have lost them.

        Those from before the site was created were for another of its name. Those that it has forgotten were
        for earlier tasks of the same ids.
        """
        states = {task.assignment.task: task.state for task in schedule.tasks}
        events = self._journal.reported(states, max(site.create_time.seconds, site.horizon_time.seconds + 1))
        shown = {
            task_of(each): each.HasField("task_started") and states[task_of(each)] in _STARTED
            for each in events
        }
        if events := [each for each in events if not shown[task_of(each)]]:
            answer = self._client.report_events(self._site, events)
            if lost := sum(result.outcome == EventResult.APPLIED for result in answer.results):
                _log.warning("The site had lost %d reports, and has taken them again.", lost)
                self._revision = answer.revision

    def _keep(self, event: Event, cause: str, now: float) -> None:
        if event.id not in self._refused_at:
            _log.warning("The site refused %s: %s. It will be sent again.", _one_line(event), cause)
        self._refused_at[event.id] = now


def _one_line(event: Event) -> str:
    return " ".join(str(event).split())
