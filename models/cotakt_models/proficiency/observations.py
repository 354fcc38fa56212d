"""What the estimator learns from."""

import enum
from collections.abc import Iterable
from typing import NamedTuple

Span = tuple[float, float]
# Outside this range a time, a standard time or a count is a slip, and its ratios could overflow.
SMALLEST, LARGEST = 1e-6, 1e12


class Doubt(enum.StrEnum):
    """Why an observation is set aside."""

    NO_TIME = "no time was booked"
    NO_UNITS = "no units were made"
    NO_CREW = "nobody is named"
    NO_TYPE = "it has no type"
    NO_STANDARD = "it has no standard time, unlike earlier work of its type"
    OUT_OF_RANGE = "a number is out of range"
    REPEAT = "it repeats an earlier report"
    CONFLICT = "its id was used for another report"
    TOGETHER = "it was booked together with another job"
    HANDED_OVER = "it was handed from one person to another"
    LEFT_OPEN = "far too long: probably a forgotten clock-out"
    TOO_LONG = "far longer than expected"
    TOO_SHORT = "far shorter than expected"


class Observation(NamedTuple):
    """One finished job. It counts as one repetition, whatever its quantity."""

    crew: tuple[str, ...]
    type: str
    worked: float  # Seconds, without pauses.
    quantity: float = 1.0
    standard: float | None = None  # Seconds for the whole job, set-up included.
    time: float | None = None  # When it ended, in seconds since 1970.
    id: str = ""
    robots: tuple[str, ...] = ()  # Those of the crew that do not learn.
    experience: float = 0.0  # Repetitions before the records began. Read at a person's first job of the type.
    doubt: Doubt | None = None  # Set where the caller knows that the time cannot be used.

    def flaw(self) -> Doubt | None:
        """What makes it unusable, whoever did it."""
        if self.doubt:
            return self.doubt
        if not self.crew:
            return Doubt.NO_CREW
        if not self.worked > 0:
            return Doubt.NO_TIME
        if not self.quantity > 0:
            return Doubt.NO_UNITS
        sound = (
            SMALLEST <= self.worked <= LARGEST
            and SMALLEST <= self.quantity <= LARGEST
            and SMALLEST <= (self.standard or 1.0) <= LARGEST
            and 0 <= self.experience <= LARGEST
            and abs(self.time or 0.0) <= LARGEST
        )
        return None if sound else Doubt.OUT_OF_RANGE


def time_worked(booked: Iterable[Span], blocked: Iterable[Span] = ()) -> float:
    """The length of time that is inside some booked span and outside every blocked one."""
    return sum([end - start for start, end in spans_worked(booked, blocked)], 0.0)


def spans_worked(booked: Iterable[Span], blocked: Iterable[Span] = ()) -> list[Span]:
    """The spans, in order and apart, that are inside some booked span and outside every blocked one."""
    edges = [
        (time, kind, step)
        for kind, spans in enumerate((booked, blocked))
        for start, end in spans
        if start < end
        for time, step in ((start, 1), (end, -1))
    ]
    worked, since, depths = list[Span](), 0.0, [0, 0]
    for time, kind, step in sorted(edges):
        if depths[0] and not depths[1] and since < time:
            worked.append((worked.pop()[0] if worked and worked[-1][1] == since else since, time))
        depths[kind] += step
        since = time
    return worked
