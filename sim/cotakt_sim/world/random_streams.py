"""Common random numbers: each person and task has its own stream, so all policies meet the same draws."""

from random import Random
from typing import NamedTuple


def stream(seed: int | str, *names: object) -> Random:
    """The generator for this seed and these names."""
    return Random(repr((seed, *names)))


class AttemptDraws(NamedTuple):
    """The random draws for one attempt at a task, whoever makes it."""

    noise: float  # Standard normal.
    mishap: float  # These two are uniform. The event happens if its draw is low.
    failure: float

    @classmethod
    def drawn(cls, random: Random) -> "AttemptDraws":
        return cls(random.gauss(), random.random(), random.random())


class TaskDraws(NamedTuple):
    """The hidden properties of a task, drawn when the run is set up."""

    size: float  # How long this very job takes, over the usual time.
    rework: float  # The chance that an attempt fails.
    draws: AttemptDraws  # Of the first attempt.
