"""Gives new jobs to the robots while the server is away."""

import contextlib
import secrets
import time
from collections.abc import Iterator, Sequence

from cotakt.v1 import Event, RadioMessage
from cotakt_scheduler.fleet.radio import decode, encode, fits
from cotakt_scheduler.fleet.runtime.datagrams import Address, Authenticator, Transceiver
from cotakt_scheduler.formats.files import refusal

_POLL, _REPEAT, _GATHER, _SKEW = 0.02, 0.5, 0.6, 300.0  # Seconds.
_SPARE_BYTES = 1000  # For the robot's name, and what robots add when they pass a task on.


class NotTakenError(RuntimeError):
    """No robot has answered, and none has the jobs. They may be sent again, or to the server."""


class UnconfirmedError(RuntimeError):
    """`robot` may have the jobs. They may be sent again only with `via` that robot."""

    def __init__(self, robot: str) -> None:
        super().__init__(f"{robot} has not answered, and may have the jobs; send them again via {robot} only")
        self.robot = robot


def submit(
    site: str,
    events: Sequence[Event],
    key: bytes,
    peers: Sequence[Address],
    via: str = "",
    seconds: float = 5,
) -> str:
    """Returns a robot that has the jobs on its disk. Raises InputError if the robots refuse them.

    `events` are the `task_added` events of whole jobs. Without `via`, the robots are first asked, and one is
    chosen. Each step waits for `seconds` at most.
    """
    request = RadioMessage(submission={"robot": via, "events": events})
    if not fits(request, _SPARE_BYTES):
        cause = "are too large for one datagram; send fewer jobs at a time, or keep a big one for the server"
        raise refusal(cause, "events")
    with contextlib.closing(Transceiver(("", 0), peers)) as radio:
        exchange = radio, Authenticator(key, site, _SKEW), request, seconds
        if not via:
            if not (answers := list(_answers(*exchange))):
                raise NotTakenError("no robot answers; check --peer, --key, the site's id and this clock")
            if known := [each.sender for each in answers if each.answer.robot]:
                return known[0]
            request.submission.robot = min(map(_unless_refused, answers), key=lambda m: m.is_unable).sender
        for answer in _answers(*exchange):
            return _unless_refused(answer).sender
    raise UnconfirmedError(request.submission.robot)


def _unless_refused(message: RadioMessage) -> RadioMessage:
    if message.answer.refusal:
        raise refusal(f"{message.sender} refuses the jobs: {message.answer.refusal}", "")
    return message


def _answers(
    radio: Transceiver, authenticator: Authenticator, request: RadioMessage, seconds: float
) -> Iterator[RadioMessage]:
    """Until a moment after the first."""
    request.submission.id = secrets.randbits(64)
    end, repeat_at = time.monotonic() + seconds, 0.0
    while (now := time.monotonic()) < end:
        if now >= repeat_at:
            radio.send(authenticator.sign(encode(request), time.time()))
            repeat_at = now + _REPEAT
        time.sleep(_POLL)
        for data, _ in radio.receive():
            if (
                message := decode(authenticator.verify(data, time.time()) or b"")
            ).answer.id == request.submission.id:
                end = min(end, now + _GATHER)
                yield message
