"""The fewest facts that leave no change without one."""

from itertools import combinations

from cotakt_scheduler.explaining.causes import Cause

_MOST_FOR_EXACT = 14


def fewest(options: list[list[Cause]]) -> set[Cause]:
    """A smallest set with a member of each list. Among many candidates, one with none to spare."""
    chosen = {causes[0] for causes in options if len(causes) == 1}
    left = [set(causes) for causes in options if chosen.isdisjoint(causes)]
    candidates = sorted(
        set[Cause]().union(*left), key=lambda cause: (sum(cause in each for each in left), cause)
    )
    if len(candidates) <= _MOST_FOR_EXACT:
        distinct = set(map(frozenset, left))
        sets = (
            set(each) for size in range(len(candidates) + 1) for each in combinations(candidates[::-1], size)
        )
        return chosen | next(each for each in sets if all(each & causes for causes in distinct))
    kept = set(candidates)
    for cause in candidates:
        if all(len(causes & kept) > 1 for causes in left if cause in causes):
            kept.remove(cause)
    return chosen | kept
