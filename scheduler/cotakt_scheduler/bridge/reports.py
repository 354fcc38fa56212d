"""The events about one robot that the site is to get."""

import logging
import math

from cotakt.v1 import Agent, Event, EventResult, ReportEventsResponse
from cotakt_scheduler.bridge.states import one_line
from cotakt_scheduler.sites.events.outages import ROBOT

log = logging.getLogger("cotakt.bridge")
_BATTERY_STEP, _BATTERY_SECONDS, _POSITION_SECONDS = 2.0, 10.0, 1.0  # Each reading makes the site replan.
_REMEMBERED = 100


class Reports:
    """An event about work has an id that a restarted bridge gives it too, so the site takes it once."""

    def __init__(self, name: str, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        self._name, self.unsent = name, list[Event]()
        self._nanos = 0
        self.forget()

    def forget(self) -> None:
        """For a site that may have lost events, as by a restore."""
        self.revision = 0  # The plan has to account for this before the robot is told anything new.
        self.trouble: str | None = None  # As last reported: empty for a robot that can work.
        self._told: dict[str, None] = {}
        self._level, self._location = math.inf, ""
        self._level_at = self._location_at = self._down_at = -math.inf

    def once(self, event_id: str, now: float, words: str = "", **kind: object) -> bool:
        """Whether it is new to this bridge. `words` are for the log."""
        if event_id in self._told:
            return False
        self._told = dict.fromkeys([*self._told, event_id][-_REMEMBERED:])
        self._add(event_id, now, kind)
        if words:
            self._say(logging.INFO, f"{self._name}: {one_line(words)}")
        return True

    def availability(self, trouble: str, now: float, pause: float) -> None:
        """An outage lasts at least `pause`, so that a robot that keeps changing its mind is no burden."""
        trouble = one_line(trouble)
        if trouble == self.trouble or now < self._down_at + pause:
            return
        if trouble:
            self._add("", now, {"went_down": {"agent": self._name, "reason": trouble, "source": ROBOT}})
            self._down_at = now
            self._say(logging.WARNING, f"{self._name} is out: {trouble}")
        else:
            self._add("", now, {"came_back": {"agent": self._name, "source": ROBOT}})
            self._say(logging.INFO, f"{self._name} is available")
        self.trouble = trouble

    def battery(self, agent: Agent, per_cent: float, now: float) -> None:
        """It goes along with any other event, or alone after a large enough change."""
        change = abs(per_cent - self._level)
        is_due = change >= _BATTERY_STEP and now >= self._level_at + _BATTERY_SECONDS
        if (
            agent.HasField("battery")
            and change
            and (is_due or self.unsent)
            and len(self.unsent) < _REMEMBERED
        ):
            self._level, self._level_at = per_cent, now
            level = round(per_cent * agent.battery.capacity / 100, 6)
            self._add("", now, {"battery_read": {"agent": self._name, "level": level}})

    def position(self, location: str, now: float, is_urgent: bool) -> None:
        is_due = now >= self._location_at + _POSITION_SECONDS / (10 if is_urgent else 1)
        if location != self._location and is_due and not self.unsent:
            self._location, self._location_at = location, now
            self._add("", now, {"position_read": {"agent": self._name, "location": location}})

    def on_answer(self, response: ReportEventsResponse) -> None:
        """CONFLICT means that an earlier bridge sent the same event with another time."""
        results = {each.id: each for each in response.results}
        for event in self.unsent:
            if (result := results[event.id]).outcome in (EventResult.INVALID, EventResult.TOO_OLD):
                kind = event.WhichOneof("kind")
                log.error("%s: the site refused %s: %s", self._name, kind, one_line(result.description))
        self.unsent, self.revision = [], response.revision

    def _say(self, level: int, line: str) -> None:
        log.log(logging.DEBUG if self._is_quiet else level, "%s", line)

    def _add(self, event_id: str, now: float, kind: dict[str, object]) -> None:
        self._nanos = max(self._nanos + 1000, int(now * 1e6) * 1000)  # They take effect in this order.
        event = Event(id=event_id or f"vda5050/{self._name[:100]}/{self._nanos}", **kind)  # type: ignore[arg-type]
        event.time.FromNanoseconds(self._nanos)
        self.unsent.append(event)
