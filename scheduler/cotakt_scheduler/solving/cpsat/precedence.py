"""The transitive closure of the links, and the latest ends that follow from deadlines."""

from graphlib import TopologicalSorter
from typing import NamedTuple

from cotakt_models.instance import Instance


class Link(NamedTuple):
    """A row of `Instance.links`."""

    min_gap: int
    max_gap: int
    before: int
    after: int
    source: int
    from_start: bool


class LinkOrder:
    def __init__(self, instance: Instance) -> None:
        self.links = [Link(*row) for row in instance.links.tolist()]
        self.latest_end: list[int] = instance.tasks["deadline"].tolist()
        self._followers = [0] * len(instance.tasks)  # A bit for each task.
        outgoing: dict[int, list[Link]] = {}
        for link in self.links:
            outgoing.setdefault(link.before, []).append(link)
        graph = {task: [link.after for link in links] for task, links in outgoing.items()}
        started = instance.tasks["started"].tolist()
        for task in TopologicalSorter(graph).static_order():
            for link in outgoing.get(task, ()):
                self._followers[task] |= self._followers[link.after] | 1 << link.after
                if not link.from_start and not started[task]:
                    self.latest_end[task] = min(self.latest_end[task], self.latest_end[link.after])

    def leads(self, task: int, other: int) -> bool:
        """Whether a chain of links keeps `other` from starting before `task` does."""
        return bool(self._followers[task] >> other & 1)
