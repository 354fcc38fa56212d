"""How long a solve may go on."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np

from cotakt_models.instance import Table
from cotakt_scheduler.solving.kernels import loading_seconds


class Budget:
    """A deadline, a number of moves, or both, and a way to be told to stop.

    With a number of moves, nothing but the deadline itself depends on the clock, so runs can be repeated.
    """

    def __init__(self, deadline: float, moves: int | None, stop: threading.Event, whole: Self | None = None):
        self.moves, self.stop, self._closed = moves, stop, False
        self._deadline, self._whole = deadline - loading_seconds(), whole

    @property
    def deadline(self) -> float:
        """On the clock of `time.monotonic`. It is put back by the time spent loading compiled code."""
        return self._deadline + loading_seconds()

    @property
    def seconds(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def spent(self) -> bool:
        if self._closed or self.stop.is_set() or self.moves == 0 or self.seconds == 0:
            return True
        return self._whole is not None and self._whole.spent

    def allows(self, moves: int, seconds: float) -> bool:
        """Whether there is room for something that takes this long, by the measure that counts here."""
        return not self.spent and (self.seconds >= seconds if self.moves is None else self.moves >= moves)

    @contextmanager
    def alarm(self) -> Iterator[Table]:
        """One flag, which is raised when the time is up, for a kernel that cannot be run in epochs."""
        flag = np.zeros(1, bool)
        timer = threading.Timer(min(self.seconds, threading.TIMEOUT_MAX), flag.fill, [True])
        timer.start()
        try:
            yield flag
        finally:
            timer.cancel()

    def close(self) -> None:
        """There is nothing more to find."""
        self._closed = True

    def spend(self, moves: int) -> None:
        if self.moves is not None:
            self.moves = max(0, self.moves - moves)
        if self._whole:
            self._whole.spend(moves)

    def postpone(self, seconds: float) -> None:
        self._deadline += seconds
        if self._whole:
            self._whole.postpone(seconds)

    def part(self, share: float, most_seconds: float = math.inf) -> "Budget":
        """A share of what is left. Moves spent on it are spent on this budget too."""
        if self.moves is not None:
            return Budget(self.deadline, math.ceil(share * self.moves), self.stop, self)
        return Budget(time.monotonic() + min(share * self.seconds, most_seconds), None, self.stop, self)

    def up_to(self, moves: int, seconds: float) -> "Budget":
        """All that is left, but no more than this, by the measure that counts here."""
        return self.part(min(1.0, moves / (self.moves or 1)) if self.moves is not None else 1.0, seconds)


class Throughput:
    """Turns what is left of a budget into a search's own measure of effort, by how it has gone so far."""

    def __init__(self, effort_per_second: float, effort_per_move: float) -> None:
        # The first guesses count for as much as two milliseconds of running.
        self._seconds = 0.002
        self._effort = self._seconds * effort_per_second
        self._moves = self._effort / effort_per_move

    def note(self, effort: float, moves: int, seconds: float) -> None:
        memory = 0.8
        self._effort = memory * self._effort + effort
        self._moves = memory * self._moves + moves
        self._seconds = memory * self._seconds + seconds

    def effort_left(self, budget: Budget) -> float:
        if budget.moves is not None:
            return budget.moves * self._effort / self._moves
        return budget.seconds * self._effort / self._seconds
