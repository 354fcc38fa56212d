"""The exchange of messages with one robot. They may be lost, so only its state shows that one has arrived."""

import json
import logging
import math
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.bridge.orders import Json, digest, instant_action
from cotakt_scheduler.bridge.settings import RobotSettings, Settings
from cotakt_scheduler.bridge.states import (
    Connection,
    Error,
    Factsheet,
    Message,
    State,
    one_line,
    read_message,
)

Publish = Callable[[str, bytes], None]
log = logging.getLogger("cotakt.bridge")
# Those of versions 2 and 3 that need not name the order, without case and punctuation.
_REJECTIONS = {
    *("validationerror", "ordererror", "orderupdateerror", "norouteerror"),
    *("validationfailure", "unsupportedparameter", "insufficientmemory"),
}
_LOSSES = {"OFFLINE": "it has gone offline", "HIBERNATING": "it is hibernating"}
_WARN_EVERY = 60.0


class Rejection(NamedTuple):
    order: Json
    error: Error


class _Sent(NamedTuple):
    order: Json
    errors: list[Error]  # Those that the robot had before.


class Link:
    def __init__(
        self, name: str, robot: RobotSettings, settings: Settings, publish: Publish, now: float
    ) -> None:
        self._name, self._robot, self._settings, self._publish = name, robot, settings, publish
        self.state: State | None = None
        self.factsheet: Factsheet | None = None
        self._wants_factsheet = robot.version != "2.0.0"  # Which has no way to ask for it.
        self.unanswered = 0  # Orders and instant actions in a row that had no effect.
        self._is_fresh = self._hibernates = False
        self._headers = Counter[str]()
        self._sent: _Sent | None = None
        self._rejection: Rejection | None = None
        self._awaited: Callable[[State], bool] | None = None
        self._heard = now
        self._sent_at = self._asked_at = self._warned_at = -math.inf
        self._lost_from, self._loss, self._unreadable = math.inf, "", ""

    def receive(self, topic: str, payload: bytes, is_retained: bool, now: float) -> None:
        """`topic` is the last level. A retained state may be of any age, and is ignored."""
        try:
            if topic == "connection" and payload:
                self._on_connection(self._own(read_message(Connection, payload)), is_retained, now)
            elif topic == "factsheet":
                self.factsheet = self._own(read_message(Factsheet, payload)) if payload else None
            elif topic == "state" and not is_retained:
                self._on_state(self._own(read_message(State, payload)), now)
        except ValueError as error:
            fault = one_line(f"its {topic} message cannot be read: {error}")
            self._unreadable = fault if topic == "state" else self._unreadable
            if now >= self._warned_at + _WARN_EVERY:
                self._warned_at = now
                log.warning("%s: %s", self._name, fault)

    def doubt(self) -> None:
        """Messages may have been missed, as while the broker was away."""
        self._is_fresh, self._asked_at = False, -math.inf

    def expect_state_within(self, seconds: float, now: float) -> None:
        """Of the last one. A robot need not report a change in its battery's level."""
        if now >= self._heard + seconds:
            self.doubt()

    def loss(self, now: float) -> str:
        """Why the robot counts as cut off, if it does."""
        if now >= self._lost_from:
            return self._loss
        if now >= self._heard + self._settings.silence_seconds:
            return self._unreadable or f"it has sent no state for {self._settings.silence_seconds:g} s"
        return ""

    def current(self, now: float) -> State | None:
        """The state, if it is fit to act on. Otherwise the robot is asked for it, as far as it may be."""
        if self._awaited and now >= self._sent_at + self._settings.answer_seconds:
            self._awaited, self.unanswered = None, self.unanswered + 1
            self.doubt()
        is_wanted = not self._is_fresh or now >= self._heard + self._settings.silence_seconds * 2 / 3
        is_due = now >= self._asked_at + self._settings.answer_seconds
        if is_wanted and is_due and not self._hibernates and (not self.state or self.state.is_automatic):
            self._asked_at = now
            self._instant("stateRequest", now)
        if self._wants_factsheet and self._is_fresh and self.state and self.state.is_automatic:
            self._wants_factsheet = False
            if not self.factsheet:  # The broker has kept none.
                self._instant("factsheetRequest", now)
        return self.state if self._is_fresh and not self._awaited and not self.loss(now) else None

    def next_update(self, state: State) -> int:
        """One that was sent in vain may yet arrive, so its id is not used for other content."""
        sent = self._sent.order if self._sent else {}
        return 1 + max(
            state.order_update_id, sent["orderUpdateId"] if sent.get("orderId") == state.order_id else 0
        )

    def take_rejection(self) -> Rejection | None:
        rejection, self._rejection = self._rejection, None
        return rejection

    def send_order(self, order: Json, now: float) -> None:
        assert self.state
        self._sent, self._sent_at = _Sent(order, self.state.errors), now
        self._awaited = lambda state: _has(state, order)
        self._send("order", order, now)

    def send_instant(self, action_type: str, now: float, until: Callable[[State], bool]) -> None:
        """Nothing else is sent `until` the state shows its effect, or the time for that is over."""
        assert self.state
        states = (*self.state.action_states, *self.state.instant_action_states)
        self._awaited, self._sent_at = until, now
        if not any(each.action_id.startswith(f"{action_type}.") and not each.is_over for each in states):
            self._instant(action_type, now, self.state.order_id if action_type == "cancelOrder" else "")
        else:
            self.unanswered = 0  # It takes its time, as in driving to a node where it can stop.

    def tidy(self, state: State, now: float) -> None:
        """A robot of version 3 lists every instant action until it is told not to."""
        if sum(each.is_over for each in state.instant_action_states) >= 20:
            self.send_instant("clearInstantActions", now, lambda later: len(later.instant_action_states) < 20)

    def _own(self, message: Message) -> Message:
        if (message.manufacturer, message.serial_number) != (
            self._robot.manufacturer,
            self._robot.serial_number,
        ):
            raise ValueError(f"it is from {quote(message.manufacturer)} {quote(message.serial_number)}")
        return message

    def _on_connection(self, message: Connection, is_retained: bool, now: float) -> None:
        self.doubt()
        self._hibernates = message.connection_state == "HIBERNATING"
        if message.connection_state != "ONLINE":
            # Not every robot says ONLINE when it reconnects, so it gets the time to belie an old message.
            self._lost_from = min(self._lost_from, now + 2 * self._settings.answer_seconds * is_retained)
            self._loss = _LOSSES.get(message.connection_state, "its connection is broken")

    def _on_state(self, state: State, now: float) -> None:
        self.state, self._is_fresh, self._heard = state, True, now
        self._lost_from, self._unreadable, self._hibernates = math.inf, "", False
        if self._awaited and self._awaited(state):
            self._awaited, self.unanswered = None, 0
        elif self._awaited and self._sent and (error := _objection(state, self._sent)):
            self._awaited, self.unanswered, self._rejection = None, 0, Rejection(self._sent.order, error)
        if self._sent and _has(state, self._sent.order):
            self._sent = None

    def _instant(self, action_type: str, now: float, order: str = "") -> None:
        action_id = f"{action_type}.{digest(self._name, now, self._headers['instantActions'])}"
        self._send("instantActions", instant_action(self._robot, action_type, action_id, order), now)

    def _send(self, topic: str, content: Json, now: float) -> None:
        header = {
            "headerId": self._headers[topic] % 2**32,
            "timestamp": datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "version": self._robot.version,
            "manufacturer": self._robot.manufacturer,
            "serialNumber": self._robot.serial_number,
        }
        self._headers[topic] += 1
        self._publish(f"{self._robot.prefix}/{topic}", json.dumps(header | content).encode())


def _has(state: State, order: Json) -> bool:
    return bool(state.order_id == order["orderId"] and state.order_update_id >= order["orderUpdateId"])


def _objection(state: State, sent: _Sent) -> Error | None:
    """The error by which the robot rejects the order."""
    for error in reversed(state.errors):
        order, update = error.reference("orderId"), error.reference("orderUpdateId")
        if order == sent.order["orderId"] and update == str(sent.order["orderUpdateId"]):
            return error
        may_be_meant = order == sent.order["orderId"] or (not order and fold(error.error_type) in _REJECTIONS)
        if may_be_meant and not update and error not in sent.errors:
            return error
    return None
