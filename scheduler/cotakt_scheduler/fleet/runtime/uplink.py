"""The link to the service, kept by a thread of its own so that a dead one never holds up the robot."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

import grpc

from cotakt.client import Client, InvalidRequestError
from cotakt.v1 import ScheduleFilter
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.formats.files import refusal

_log = logging.getLogger("cotakt")
_NO_TASKS = ScheduleFilter(end_time={"seconds": 1})


class Uplink:
    """`using` lends the controller for one transaction. No call is made during that."""

    def __init__(
        self, client: Client, site: str, name: str, using: Callable[[], AbstractContextManager[Controller]]
    ) -> None:
        self._client, self._site, self._name, self._using = client, site, name, using
        self._seen: tuple[int, int] | None = None
        self._error = ""

    def try_exchange(self) -> bool:
        """Returns whether the site has answered."""
        try:
            if self.exchange():
                self.exchange()
            error = ""
        except grpc.RpcError as failure:
            error = f"{failure.code().name}: {failure.details()}"
        except InvalidRequestError as failure:
            error = failure.message
        if error and not self._error:
            _log.warning("The server does not answer: %s", error)
        self._error = error
        return not error

    def exchange(self) -> bool:
        """Reports, and fetches a brief if there is news. Polling also shows a link that died silently.

        Returns whether the brief has given the robot a task to reserve or to pass on.
        """
        with self._using() as controller:
            events = controller.reports(time.time())
        if events:
            self._seen, answer = None, self._client.report_events(self._site, events)
            with self._using() as controller:
                controller.on_answer(events, answer, time.time())
        summary = self._client.get_schedule(self._site, filter=_NO_TASKS).summary
        if (summary.version, summary.checksum) == self._seen:
            with self._using() as controller:
                controller.on_contact(time.time())
            return False
        brief = self._client.get_brief(self._site, self._name, sent_events=controller.link.outbox.unconfirmed)
        clock = time.time()
        if not brief.revision:
            raise refusal("is older than this agent; upgrade it first", "--server")
        self._seen = summary.version, summary.checksum
        with self._using() as controller:
            controller.on_brief(brief, clock)
            return any(each.HasField("task_reserved") for each in controller.reports(clock))
