"""The radio between robots: its range, losses and delay, and each sender's budget of bytes."""

import math
from random import Random
from typing import NamedTuple

from cotakt.v1 import Problem

TICK = 2.0  # The seconds for which `Radio.byte_budget` is given.
BURST = 10  # A sender can save up the budget of this many ticks.
LONGEST_WAIT = 10.0  # A message that would wait longer than this for the budget is dropped.
THROUGH_FLOORS = 0.5  # The share of the range that is left on another floor.


class Radio(NamedTuple):
    """As `Fleet.Radio`, with the delay in seconds."""

    range: float = 60.0
    loss: float = 0.1
    delay: float = 1.0
    byte_budget: float = 24


class Position(NamedTuple):
    x: float
    y: float
    floor: str

    def distance(self, other: "Position") -> float:
        """For the radio, to which another floor is further away."""
        metres = math.hypot(self.x - other.x, self.y - other.y)
        return metres if self.floor == other.floor else metres / THROUGH_FLOORS


NOWHERE = Position(0.0, 0.0, "")


def positions_of(site: Problem) -> dict[str, Position]:
    return {"": NOWHERE} | {each.id: Position(each.x, each.y, each.floor) for each in site.locations}


def is_heard(radio: Radio, sender: Position, listener: Position, random: Random) -> bool:
    return sender.distance(listener) <= radio.range and random.random() >= radio.loss


class Transmitter:
    """One robot's budget, as a token bucket. Messages wait for it in their order."""

    def __init__(self, radio: Radio) -> None:
        self._rate, self._paid_until = radio.byte_budget / TICK, -math.inf
        self.bytes = self.messages = 0

    def send(self, now: float, size: int) -> float | None:
        """When the message leaves, or None if it is dropped. One too long for the bucket runs a debt."""
        since = max(self._paid_until, now - BURST * TICK)
        if not self._rate or since - now > LONGEST_WAIT:
            return None
        self._paid_until = since + size / self._rate
        self.bytes, self.messages = self.bytes + size, self.messages + 1
        return max(now, since)
