"""The runs of a task's id. A finished or cancelled id that is added again begins a new one."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, Self

from cotakt_scheduler.sites.events.index import CLOSING, DEFINING, TASK, EventIndex, Fact
from cotakt_scheduler.sites.events.task_state import TaskState, fold


class Run(NamedTuple):
    """A run that a later one has followed."""

    facts: tuple[Fact, ...]
    state: TaskState
    until: int  # When the next run was added, in nanoseconds since 1970.

    @property
    def key(self) -> str:
        return self.state.key


class EarlierRuns:
    """The runs of each id before its latest. An id names its latest run, so these go by their keys."""

    def __init__(self) -> None:
        self.by_id: dict[str, tuple[Run, ...]] = {}
        self.by_key: dict[str, TaskState] = {}

    def fork(self) -> Self:
        other = type(self)()
        other.by_id, other.by_key = dict(self.by_id), dict(self.by_key)
        return other

    def of(self, name: str) -> tuple[Run, ...]:
        return self.by_id.get(name, ())

    def before(self, name: str, time: int) -> tuple[Run, ...]:
        """Those that no fact from this time on can change."""
        runs = self.by_id.get(name)
        return runs[: bisect_left(runs, time, key=attrgetter("until"))] if runs else ()

    def key_of(self, task: TaskState) -> str:
        """The key of an earlier run, or the task's id for its latest run."""
        return task.key if task.task.id in self.by_id and task.key in self.by_key else task.task.id

    def replace(self, name: str, count: int, later: Sequence[Run]) -> None:
        """Replace all but the id's first `count` runs by `later`."""
        runs = self.by_id.pop(name, ())
        for run in runs[count:]:
            del self.by_key[run.key]
        self.by_key |= {run.key: run.state for run in later}
        if runs := (*runs[:count], *later):
            self.by_id[name] = runs


def fold_runs(
    event_index: EventIndex, name: str, earlier: Sequence[Run]
) -> tuple[list[Run], TaskState | None]:
    """Fold the facts after the `earlier` runs into the runs that are over and the state of the latest."""
    return split_runs(facts_after(event_index, name, earlier), is_rerun=bool(earlier))


def facts_after(event_index: EventIndex, name: str, earlier: Sequence[Run]) -> list[Fact]:
    """The task's standing facts that are in none of these runs, in order."""
    if not earlier:
        return event_index.standing((TASK, name))
    taken = {fact.id for fact in earlier[-1].facts}
    return [fact for fact in event_index.standing((TASK, name), earlier[-1].until) if fact.id not in taken]


def split_runs(
    facts: Sequence[Fact], *, is_rerun: bool, ineffective: dict[str, str] | None = None
) -> tuple[list[Run], TaskState | None]:
    """Folds facts, which are in order, run by run. `ineffective` is as for `fold`."""
    runs: list[Run] = []
    if "task_added" not in [fact.kind for fact in facts[1:]]:
        return runs, fold(facts, is_rerun=is_rerun, ineffective=ineffective)
    own: list[Fact] = []
    moved: set[str] = set()
    defined_at, may_be_closed = math.inf, False
    for index, fact in enumerate(facts):
        if fact.kind == "task_added" and fact.may_rerun and defined_at < fact.time:
            closing = _closing_at_once(facts, index)
            endings: list[list[Fact]] = [[]] if may_be_closed else []
            for last in [*endings, closing] if closing else endings:
                state = fold([*own, *last], is_rerun=is_rerun or bool(runs), ineffective=ineffective)
                if state and not state.is_open:
                    runs.append(Run((*own, *last), state, fact.time))
                    own, moved, may_be_closed = [], {each.id for each in last}, False
                    break
        if fact.id not in moved:
            own.append(fact)
            defined_at = fact.time if fact.kind in DEFINING else defined_at
            may_be_closed |= fact.kind in CLOSING
    return runs, fold(own, is_rerun=is_rerun or bool(runs), ineffective=ineffective)


def _closing_at_once(facts: Sequence[Fact], index: int) -> list[Fact]:
    """A last count and an end that have the time of a new addition, and so belong to the run before."""
    time, found = facts[index].time, list[Fact]()
    while (index := index + 1) < len(facts) and facts[index].time == time:
        if facts[index].kind in CLOSING:
            return [*found, facts[index]]
        if facts[index].kind == "task_progressed":
            found.append(facts[index])
    return []
