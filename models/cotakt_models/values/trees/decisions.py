"""The options and measures at a dispatch decision, and how a dispatch tree chooses among them."""

from collections.abc import Callable, Iterator
from math import isfinite
from typing import NamedTuple

from cotakt.v1 import DispatchTree, Lesson
from cotakt_models.errors import Fault

MEASURES, PICKS = DispatchTree.Measure.values()[1:], DispatchTree.Pick.values()[1:]
MOST_LEAVES, MOST_DEPTH = 256, 20


class Option(NamedTuple):
    """A task that the agent could take. Times are in minutes."""

    wait: float
    due: float  # From now until its job is due.
    slack: float
    weight: float
    length: float
    setup: float  # Travel and changeover.
    same_type: bool
    work_left: float
    strain: float
    task: str
    type: str


_KEYS: dict[int, Callable[[Option], float]] = {
    DispatchTree.LONGEST_WAITING: lambda it: -it.wait,
    DispatchTree.EARLIEST_DUE: lambda it: it.due,
    DispatchTree.LEAST_SLACK: lambda it: it.slack,
    DispatchTree.HIGHEST_WEIGHT: lambda it: -it.weight,
    DispatchTree.SHORTEST: lambda it: it.length,
    DispatchTree.LONGEST: lambda it: -it.length,
    DispatchTree.NEAREST: lambda it: it.setup,
    DispatchTree.SAME_TYPE: lambda it: not it.same_type,
    DispatchTree.LEAST_WORK_LEFT: lambda it: it.work_left,
    DispatchTree.LEAST_STRAIN: lambda it: it.strain,
}


class DecisionPoint(NamedTuple):
    options: list[Option]  # The one that has waited longest first.
    shift_left: float
    hour: float
    robot: bool

    def measures(self) -> list[float]:
        """In the order of `DispatchTree.Measure`."""
        wait, _, slack, weight, _, setup, *_ = zip(*self.options, strict=True)
        return [len(wait), min(slack), max(wait), max(weight), min(setup), *self[1:]]

    def pick(self, pick: int) -> Option:
        return min(self.options, key=_KEYS[pick])

    def decision(self, taken: Option) -> Lesson.Decision:
        agreeing = sum(1 << bit for bit, pick in enumerate(PICKS) if self.pick(pick) is taken)
        return Lesson.Decision(measures=self.measures(), agreeing=agreeing)


Dispatcher = Callable[[DecisionPoint], Option]


def leaf(tree: DispatchTree, measures: list[float]) -> int:
    while not tree.take:
        tree = tree.then if measures[tree.when - 1] < tree.below else tree.otherwise
    return tree.take


def by_tree(tree: DispatchTree) -> Dispatcher:
    return lambda point: point.pick(leaf(tree, point.measures()))


def repeats(tree: DispatchTree, decision: Lesson.Decision) -> bool:
    """Whether the tree takes the task that was taken in this decision."""
    return bool(decision.agreeing >> (leaf(tree, decision.measures[:]) - 1) & 1)


def leaf_count(tree: DispatchTree) -> int:
    return leaf_count(tree.then) + leaf_count(tree.otherwise) if tree.when else 1


def tree_faults(tree: DispatchTree, path: str) -> list[Fault]:
    """What is wrong with a tree, with field paths that begin with `path`."""
    if not (faults := list(_faults(tree, path, 0))) and (count := leaf_count(tree)) > MOST_LEAVES:
        return [Fault(path, f"has {count:,} leaves; at most {MOST_LEAVES} are allowed")]
    return [Fault(field.strip("."), cause) for field, cause in faults]


def _faults(tree: DispatchTree, path: str, depth: int) -> Iterator[Fault]:
    given = {field.name for field, _ in tree.ListFields()}
    if depth > MOST_DEPTH:
        yield Fault(path, f"is nested more than {MOST_DEPTH} deep")
    elif given == {"take"}:
        if tree.take not in PICKS:
            yield Fault(f"{path}.take", f"is {tree.take}, which is not known")
    elif given != {"when", "below", "then", "otherwise"}:
        has = f"it has {', '.join(sorted(given))}" if given else "it is empty"
        yield Fault(path, f"give either take, or all of when, below, then and otherwise; {has}")
    else:
        if tree.when not in MEASURES:
            yield Fault(f"{path}.when", f"is {tree.when}, which is not known")
        if not isfinite(tree.below):
            yield Fault(f"{path}.below", "must be a finite number")
        yield from _faults(tree.then, f"{path}.then", depth + 1)
        yield from _faults(tree.otherwise, f"{path}.otherwise", depth + 1)
