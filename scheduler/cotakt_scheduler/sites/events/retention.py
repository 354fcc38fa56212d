"""Chooses the events that a site forgets once it has more than its memory holds."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.events.index import EventIndex, Fact, Subject
from cotakt_scheduler.sites.events.task_runs import Run

# When some facts were last of use, and those facts, which are forgotten together.
Group = tuple[float, tuple[Fact, ...]]


def oldest_beyond(groups: Iterable[Group], memory: int) -> list[Fact]:
    """The facts of the oldest groups, as far as `memory` facts remain."""
    ordered = sorted(groups)
    excess = sum(len(facts) for _, facts in ordered) - memory
    forgotten: list[Fact] = []
    for _, facts in ordered:
        if len(forgotten) + len(facts) > excess:
            break
        forgotten += facts
    return forgotten


def group_of(facts: Sequence[Fact]) -> Group:
    return max(facts).time / NANOS, tuple(facts)


def run_groups(facts: Sequence[Fact], runs: Sequence[Run]) -> list[list[Fact]]:
    """A task's facts for each of these runs, retracted ones included, and last those of all later runs."""
    places = {fact.id: index for index, run in enumerate(runs) for fact in run.facts}
    ends, groups = [run.until for run in runs], [list[Fact]() for _ in range(len(runs) + 1)]
    for fact in facts:
        groups[places.get(fact.id, bisect_right(ends, fact.time))].append(fact)
    return groups


def outage_groups(
    event_index: EventIndex,
    subject: Subject,
    outages: Sequence[Span],
    finished: Iterable[Span],
    oldest_start: float,
) -> Iterator[Group]:
    """An outage is forgotten whole, and no sooner than the work that it may have stopped."""
    # The last but one stays too, for the case that the last is retracted.
    kept_from = min([oldest_start, *(fact.time / NANOS for fact in event_index.standing(subject)[-2:])])
    work = sorted(finished)
    last_ends = [0.0, *accumulate((end for _, end in work), max)]
    groups: dict[Span, list[Fact]] = {}
    for fact in event_index.by_subject[subject]:
        index = bisect_right(outages, (time := fact.time / NANOS, math.inf)) - 1
        span = outages[index] if index >= 0 and time <= outages[index][1] else (time, time)
        groups.setdefault(span, []).append(fact)
    for (_, end), facts in groups.items():
        if end < kept_from:
            yield max(end, last_ends[bisect_right(work, (end,))]), tuple(facts)
