"""The options of a search for staffing, and which to try next, given that a larger team never does worse."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Counts = tuple[int, ...]  # An option: a size for each team.
Mask = NDArray[np.bool_]  # A set of options.


class Grid:
    def __init__(self, sizes: Sequence[range], prices: Sequence[float]) -> None:
        """`prices` are those of one member of each team, and above 0."""
        self._least = tuple(each[0] for each in sizes)
        self.largest: Counts = tuple(each[-1] for each in sizes)
        costs = sum(axis * price for axis, price in zip(np.ix_(*sizes), prices, strict=True))
        self._costs = np.round(np.asarray(costs) / max(prices), 9)  # So that equal costs compare as equal.

    def __contains__(self, counts: Counts) -> bool:
        return covers(self.largest, counts) and covers(counts, self._least)

    def __len__(self) -> int:
        return int(self._costs.size)

    def cost(self, counts: Counts) -> float:
        return float(self._costs[self._index(counts)])

    def open(self, best: Counts | None, failed: Iterable[Counts]) -> Mask:
        """The options that are cheaper than `best`, and that no failed option rules out."""
        mask = self._costs < (np.inf if best is None else self.cost(best))
        for counts in failed:
            mask[self._up_to(counts)] = False
        return np.asarray(mask)

    def rules_out(self, counts: Counts, mask: Mask) -> bool:
        """Whether its failure would rule out any of these options."""
        return bool(mask[self._up_to(counts)].any())

    def next_larger(self, counts: Counts) -> list[Counts]:
        """The options with one more in one team."""
        larger = ((*counts[:axis], count + 1, *counts[axis + 1 :]) for axis, count in enumerate(counts))
        return [each for each in larger if each in self]

    def next_option(
        self, tried: Sequence[Counts], passed: Collection[Counts], failed: Collection[Counts]
    ) -> Counts | None:
        """None once the cheapest that passed is the cheapest that can. `tried` is in the order of trying."""
        mask = self.open(min(passed, key=self.cost, default=None), failed)
        for counts in tried:
            mask[self._index(counts)] = False
        if not mask.any():
            return None
        if not passed and self.largest not in tried:
            return self.largest
        if probe := self._probe(mask, tried, passed):
            return probe
        if tried[-1] in passed:  # Then there may be far to go.
            mask &= self._costs <= np.median(self._costs[mask])
        below = mask.astype(np.int64)
        for axis in range(mask.ndim):
            below = below.cumsum(axis)
        index = np.unravel_index(np.argmax(below * mask), mask.shape)
        return tuple(int(place) + least for place, least in zip(index, self._least, strict=True))

    def _probe(self, mask: Mask, tried: Collection[Counts], passed: Collection[Counts]) -> Counts | None:
        """Bisects for the least size of one team while all others are at their largest."""
        for axis, places in enumerate(np.nonzero(mask)):
            low = self._least[axis] + int(places.min())
            high = min((counts[axis] for counts in passed), default=low)
            probe = (*self.largest[:axis], (low + high - 1) // 2, *self.largest[axis + 1 :])
            if low < high and probe not in tried:
                return probe
        return None

    def _index(self, counts: Counts) -> Counts:
        return tuple(count - least for count, least in zip(counts, self._least, strict=True))

    def _up_to(self, counts: Counts) -> tuple[slice, ...]:
        return tuple(slice(place + 1) for place in self._index(counts))


def covers(larger: Counts, smaller: Counts) -> bool:
    return all(ours >= theirs for ours, theirs in zip(larger, smaller, strict=True))
