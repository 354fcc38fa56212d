"""Random streams. Each thing has its own, so that a policy or another team changes no other's luck."""

from random import Random
from typing import NamedTuple


def stream(seed: int | str, *names: object) -> Random:
    return Random(repr((seed, *names)))


class Luck(NamedTuple):
    """Of one attempt at a task, whoever makes it."""

    noise: float  # Standard normal.
    mishap: float  # These two are uniform. A low one brings it about.
    failure: float

    @classmethod
    def drawn(cls, random: Random) -> "Luck":
        return cls(random.gauss(), random.random(), random.random())


class Fate(NamedTuple):
    """What nobody knows of a task beforehand."""

    size: float  # How long this very job takes, over the usual time.
    rework: float  # The chance that an attempt fails.
    luck: Luck  # Of the first attempt.
