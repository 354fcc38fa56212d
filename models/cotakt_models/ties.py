"""Which tasks must be left out together, so that a best-effort plan begins nothing that it cannot follow up.

A task goes if one that it follows is out. It also goes if it starts the clock of a waiting limit for a task
that is out, as an induction does for an operation. There are two exceptions to that:

- A task that waiting limits tie to started work stays, since that clock is already running.
- A task that supplies several jobs or many tasks, such as a mix, stays for as long as any of them does.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)

MOST_TIED = 4  # A task with waiting limits to more tasks than this is a supply.


class Casualty(NamedTuple, Generic[Key]):
    """A task that goes because another is out."""

    task: Key
    other: Key
    follows: bool  # Whether it comes after the other.


class Ties(Generic[Key]):
    def __init__(
        self, limits: Iterable[tuple[Key, Key]], started: Iterable[Key], job_of: Callable[[Key], Hashable]
    ) -> None:
        """`limits` has both ends of each waiting limit. `job_of` gives None for a task with no job."""
        users: defaultdict[Key, dict[Key, None]] = defaultdict(dict)
        for before, after in limits:
            users[before][after] = None
        self.under_way = set(queue := list(started))
        for task in queue:
            tied = [after for after in users.pop(task, ()) if after not in self.under_way]
            self.under_way.update(tied)
            queue += tied
        self._users = users
        self._supplies = {
            task
            for task, afters in users.items()
            if len(afters) > MOST_TIED or (len(afters) > 1 and len({*map(job_of, afters)} - {None}) > 1)
        }

    def binding(self) -> list[tuple[Key, Key]]:
        """The waiting limits whose first task goes whenever the second does."""
        return [
            (task, after)
            for task, afters in self._users.items()
            if task not in self._supplies
            for after in afters
        ]

    def casualties(self, out: Iterable[Key], links: Iterable[tuple[Key, Key]]) -> Iterator[Casualty[Key]]:
        """All that goes with the tasks that are out. `links` are the ends of those into waiting work."""
        followers, suppliers = defaultdict(list), defaultdict(list)
        for before, after in links:
            followers[before].append(after)
        for before, afters in self._users.items():
            for after in afters:
                suppliers[after].append(before)
        users_left = {task: len(self._users[task]) for task in self._supplies}
        gone = set(queue := list(out))
        for task in queue:
            going = [Casualty(after, task, True) for after in followers[task]]
            for before in suppliers[task]:
                users_left[before] = users_left.get(before, 1) - 1
                if users_left[before] == 0:
                    going.append(Casualty(before, task, False))
            for casualty in going:
                if casualty.task not in gone:
                    gone.add(casualty.task)
                    queue.append(casualty.task)
                    yield casualty
