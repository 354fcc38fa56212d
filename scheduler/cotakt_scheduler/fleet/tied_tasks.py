"""Joins tasks that one robot must do, as a hold or a link for the same crew demands, into a job."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

from cotakt.v1 import Link, OpenTask
from cotakt_models.defaults import seats_of
from cotakt_models.fleet.jobs import Job
from cotakt_models.validation.precedence import orders_starts
from cotakt_models.validation.suggestions import quote


def is_shared(task: OpenTask) -> bool:
    """Whether it is for a crew of several. Nobody owns such a task."""
    if crew := task.planned.assignment.agents:
        return len(crew) > 1
    return all(sum(map(seats_of, mode.crew)) != 1 for mode in task.task.modes)


def ties_of(task: OpenTask) -> Iterator[tuple[object, int]]:
    """Keys with marks. Tasks that have a key in common are tied."""
    if is_shared(task):
        return
    for hold in task.holds:
        yield (hold.id, hold.last), task.mark
    for link in task.links:
        if link.crews == Link.SAME:
            pair = task.predecessors[link.before], task.mark
            yield from ((pair, each) for each in pair)


class TiedTasks(NamedTuple):
    job: Job
    marks: tuple[int, ...]  # Of the job's tasks, in the same order.
    members: tuple[int, ...]  # With those that are over or in hand.
    is_begun: bool
    is_shared: bool
    needs_site: str  # Why no robot may begin it while the site is away.
    checksum: int

    @classmethod
    def of(
        cls, tasks: Sequence[OpenTask], is_behind: Callable[[int], bool], is_waiting: Callable[[str], bool]
    ) -> Self:
        """`is_behind` says if a task is over or in hand. `is_waiting` says by id if one is still to begin."""
        tasks = _in_order(list(tasks))
        left = [each for each in tasks if not is_behind(each.mark)]
        holds = {hold.id: hold for each in left for hold in each.holds}
        links = [
            link for each in left for link in each.links if not is_behind(each.predecessors[link.before])
        ]
        job = Job(tasks[0].task.id, tuple(each.task for each in left), tuple(holds.values()), tuple(links))
        is_begun = len(left) < len(tasks) or any(not is_waiting(hold.first) for hold in holds.values())
        shared, names = any(map(is_shared, tasks)), {each.task.id for each in tasks}
        causes = [f"{quote(each.task.id)}: {each.needs_site}" for each in left if each.needs_site]
        causes += [
            f"its hold ends with {quote(hold.last)}, which it does not do alone"
            for hold in holds.values()
            if hold.last not in names and not shared
        ]
        parts = (*job.tasks, *job.holds)
        checksum = zlib.crc32(b"".join([each.SerializeToString(deterministic=True) for each in parts]))
        marks, members = tuple(each.mark for each in left), tuple(each.mark for each in tasks)
        return cls(job, marks, members, is_begun, shared, next(iter(causes), ""), checksum)


def _in_order(tasks: list[OpenTask]) -> list[OpenTask]:
    """As links and holds demand, and otherwise as planned or added."""
    if len(tasks) < 2:
        return tasks
    tasks = sorted(
        tasks,
        key=lambda t: (t.planned.assignment.start_time.seconds, t.added_time.ToNanoseconds(), t.task.id),
    )
    pairs = {(link.before, each.task.id) for each in tasks for link in each.links if orders_starts(link)}
    for each in tasks:
        for hold in each.holds:
            pairs |= {(hold.first, each.task.id), (each.task.id, hold.last)}
    ordered = []
    while tasks:
        waiting = {each.task.id for each in tasks}
        held_up = {after for before, after in pairs if before in waiting and before != after}
        ordered.append(tasks.pop(next((i for i, t in enumerate(tasks) if t.task.id not in held_up), 0)))
    return ordered
