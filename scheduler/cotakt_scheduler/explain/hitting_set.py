"""The fewest causes that explain every change: a minimum hitting set."""

from collections import defaultdict
from itertools import combinations

from cotakt_scheduler.explain.causes import Cause

_MOST_FOR_EXACT = 14


def minimum_hitting_set(options: list[list[Cause]]) -> set[Cause]:
    """A smallest set with a member of each list. With many candidates it is greedy, and only minimal."""
    chosen = {causes[0] for causes in options if len(causes) == 1}
    left = [set(causes) for causes in options if chosen.isdisjoint(causes)]
    covers: defaultdict[Cause, list[set[Cause]]] = defaultdict(list)
    for causes in left:
        for cause in causes:
            covers[cause].append(causes)
    candidates = sorted(covers, key=lambda cause: (len(covers[cause]), cause))
    if len(candidates) <= _MOST_FOR_EXACT:
        distinct = set(map(frozenset, left))
        sets = (
            set(each) for size in range(len(candidates) + 1) for each in combinations(candidates[::-1], size)
        )
        return chosen | next(each for each in sets if all(each & causes for causes in distinct))
    kept = set(candidates)
    for cause in candidates:
        if all(len(causes & kept) > 1 for causes in covers[cause]):
            kept.remove(cause)
    return chosen | kept
