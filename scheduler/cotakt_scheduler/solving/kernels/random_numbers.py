"""Random numbers whose state is passed in, so that a seed gives the same draws on any thread."""

from typing import Any

import numpy as np

from cotakt_models.instance.tables import record
from cotakt_scheduler.solving.kernels.compiling import inlined

RandomGenerator = Any

RNG_STATE = record(state=np.uint64)
_MULTIPLIER, _INCREMENT, _HALF = np.uint64(6364136223846793005), np.uint64(1442695040888963407), np.uint64(32)


def new_rng(generator: np.random.Generator) -> RandomGenerator:
    return np.array([(generator.integers(1 << 63),)], RNG_STATE)[0]


@inlined
def _draw(rng: RandomGenerator) -> int:
    """32 bits: the upper half of Knuth's 64-bit linear congruential generator."""
    rng.state = rng.state * _MULTIPLIER + _INCREMENT
    return np.int64(rng.state >> _HALF)  # type: ignore[return-value]


@inlined
def between(rng: RandomGenerator, first: int, end: int) -> int:
    """A whole number from `first` up to, but not including, `end`."""
    return first + ((_draw(rng) * (end - first)) >> 32)


@inlined
def uniform(rng: RandomGenerator) -> float:
    """Above 0 and below 1."""
    return (_draw(rng) + 0.5) / (1 << 32)
