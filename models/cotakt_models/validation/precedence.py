"""What the links of a sound problem say about the order of two tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum

from google.protobuf.duration_pb2 import Duration

from cotakt.v1 import Link, Task
from cotakt_models.defaults import quantity_of

# Keeps many searches through a dense network short. What is not found is left to the solvers.
_MOST_STEPS = 1_000_000
_FREE_STARTS = Link.UNORDERED, Link.FINISH_TO_FINISH
_FREE_OF_ENDS = *_FREE_STARTS, Link.START_TO_START


class Sequencing(IntEnum):
    """How a task's start must relate to an instant of another."""

    FREE = 0
    NO_EARLIER = 1
    LATER = 2


def takes_time(task: Task) -> bool:
    """Whether none of its modes is a milestone."""
    return all(
        _has_length(mode.duration) or (quantity_of(task) and _has_length(mode.unit_duration))
        for mode in task.modes[:]
    )


def _has_length(duration: Duration) -> bool:
    return bool(duration.seconds or duration.nanos)


def in_link_order(arcs: list[tuple[str, str]]) -> list[str]:
    """The tasks of these pairs, each after all that come before it. It stops short of any cycle."""
    followers, waiting = defaultdict(list), Counter([after for _, after in arcs])
    for before, after in arcs:
        followers[before].append(after)
    free = [task for task in followers if task not in waiting]
    for task in free:
        for after in followers.get(task, ()):
            waiting[after] -= 1
            if not waiting[after]:
                free.append(after)
    return free


def orders_starts(link: Link) -> bool:
    """Whether the later task cannot start before the earlier one does."""
    return link.kind not in _FREE_STARTS


def waits_for_end(link: Link) -> bool:
    """Whether the later task is sure not to start before the earlier one ends."""
    return link.kind not in _FREE_OF_ENDS and not link.transfer_quantity


class Precedence:
    def __init__(self, links: Iterable[Link], tasks: dict[str, Task]) -> None:
        self._tasks, self._steps = tasks, 0
        self._links: defaultdict[str, list[Link]] = defaultdict(list)
        arcs = []
        for link in links:
            if orders_starts(link) and not tasks[after := link.after].HasField("progress"):
                self._links[before := link.before].append(link)
                arcs.append((before, after))
        self._rank = {task: rank for rank, task in enumerate(in_link_order(arcs))}

    def order(self, origin: str, target: str, *, from_end: bool = False) -> Sequencing:
        """How the start of `target` must relate to the start of `origin`, or to its end."""
        if origin == target:
            return Sequencing.FREE if from_end else Sequencing.NO_EARLIER
        limit = self._rank.get(target, -1)
        found: dict[str, Sequencing] = {}
        pending = [origin] if self._rank.get(origin, limit) < limit else []
        while pending and self._steps < _MOST_STEPS:
            task = pending.pop()
            at_end = from_end and task == origin
            for link in self._links.get(task, ()):
                self._steps += 1
                after_end = waits_for_end(link)
                if self._rank[link.after] > limit or (at_end and not after_end):
                    continue
                later = (
                    found.get(task) == Sequencing.LATER
                    or _has_length(link.min_gap)
                    or (after_end and not at_end and takes_time(self._tasks[task]))
                )
                order = Sequencing.LATER if later else Sequencing.NO_EARLIER
                if order > found.get(link.after, Sequencing.FREE):
                    found[link.after] = order
                    pending.append(link.after)
        return found.get(target, Sequencing.FREE)
