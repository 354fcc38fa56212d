"""Timestamps and durations as seconds on a plan's own clock."""

import math

from google.protobuf.timestamp_pb2 import Timestamp

from cotakt.v1 import TimeWindow
from cotakt_models.instance.tables import NEVER

Span = tuple[int, int]


class Clock:
    """Counts from the problem's start, rounded up. Far-off instants, such as the year 9999, become NEVER."""

    def __init__(self, start: Timestamp) -> None:
        self.origin = start.seconds + (start.nanos > 0)
        self.lead = -self.exact(start)

    def exact(self, instant: Timestamp) -> float:
        return min(instant.seconds - self.origin + instant.nanos / 1e9, NEVER)

    def down(self, instant: Timestamp) -> int:
        return min(instant.seconds - self.origin, NEVER)

    def up(self, instant: Timestamp) -> int:
        return min(instant.seconds - self.origin + (instant.nanos > 0), NEVER)

    def span(self, window: TimeWindow) -> tuple[float, float]:
        return self.exact(window.start_time), self.exact(window.end_time)


def inward(span: tuple[float, float]) -> Span:
    return math.ceil(span[0]), math.floor(span[1])
