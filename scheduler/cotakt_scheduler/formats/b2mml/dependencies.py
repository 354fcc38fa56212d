"""The order of a request's tasks, from the dependencies of its definitions."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from cotakt.v1 import Link
from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.catalogue import SEGMENTS, Catalogue, nested
from cotakt_scheduler.formats.b2mml.documents import Element
from cotakt_scheduler.formats.b2mml.nodes import TIME_UNITS, Node
from cotakt_scheduler.formats.b2mml.segments import DONE, Segment, tasks_in

_FROM_END, _FROM_START = Link.FINISH_TO_START, Link.START_TO_START
# What the gap runs from, and which of its bounds the dependency's factor gives.
_ORDERS = {
    "afterend": (_FROM_END, None),
    "afterstart": (_FROM_START, None),
    "atstart": (_FROM_START, None),
    "noearlierafterend": (_FROM_END, "min_gap"),
    "noearlierafterstart": (_FROM_START, "min_gap"),
    "nolaterafterend": (_FROM_END, "max_gap"),
    "nolaterafterstart": (_FROM_START, "max_gap"),
}
_TARGETS = ("SegmentID", "ProductSegmentID", "ProcessSegmentID", "OperationsSegmentID")


class Dependency(NamedTuple):
    link: Link  # UNORDERED stands for two tasks that must not overlap.
    place: str
    after_done: bool = False  # The link has no `before`, as that is done. It ended at some unknown time.


def listed_order(segments: list[Segment]) -> Iterator[Dependency]:
    tasks = [task for task in tasks_in(segments) if task.is_planned]
    for before, after in pairwise(tasks):
        yield Dependency(Link(before=before.task_id, after=after.task_id), after.node.place)


class DefinedOrder:
    """A dependency is read as that of the segment which holds it, on the segments that it names."""

    def __init__(self, segments: list[Segment], catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._segments = [each for segment in segments for each in segment.walk()]
        # The open ones under each element of the master data.
        self._tasks: dict[Element, dict[str, Segment]] = {}
        for segment in self._segments:
            for node in _defining(segment):
                found = self._tasks.setdefault(node.element, {})
                found |= {task.task_id: task for task in segment.tasks() if task.is_planned}
        done = [each for each in self._segments if each.state in DONE and not (each.parts or each.is_planned)]
        self._done = {node.element for each in done for node in _defining(each)}

    def ties(self) -> Iterator[Dependency]:
        if sum(not segment.parts for segment in self._segments) < 2:
            return
        holders = {node.element: (node, each) for each in self._segments for node in _defining(each)}
        for segment in self._segments:
            check_defined(segment)
        for holder, segment in holders.values():
            self._check_dependents(holder, segment)
            for dependency in holder.children("SegmentDependency"):
                yield from self._ties(dependency, holder, segment)

    def _ties(self, dependency: Node, holder: Node, segment: Segment) -> Iterator[Dependency]:
        if not (rule := _rule(dependency)):
            return
        for other in self._targets(dependency, segment):
            direct = self._tasks_of(other)
            if rule.HasField("min_gap") and other.element in self._done:
                for after in self._tasks_of(holder):
                    yield Dependency(
                        Link(after=after, min_gap=rule.min_gap), dependency.place, after_done=True
                    )
            befores = [(name, rule) for name in direct]
            if not direct and rule.kind != Link.UNORDERED:
                befores = self._behind(other, segment)
            for (before, terms), after in product(befores, self._tasks_of(holder)):
                link = Link(before=before, after=after)
                link.MergeFrom(terms)
                if before != after:
                    yield Dependency(link, dependency.place)

    def _behind(self, skipped: Node, segment: Segment) -> list[tuple[str, Link]]:
        """The dependencies of a skipped segment, which its successors inherit to keep the order."""
        found, pending, seen = list[tuple[str, Link]](), [skipped], {skipped.element}
        for node in pending:
            for dependency in node.children("SegmentDependency"):
                if dependency.code("Dependency") not in _ORDERS or not (rule := _rule(dependency)):
                    continue
                rule.ClearField("max_gap")  # It bound only the segment that is left out.
                for other in self._targets(dependency, segment):
                    tasks = self._tasks_of(other)
                    found += [(name, rule) for name in tasks]
                    if not tasks and other.element not in seen:
                        seen.add(other.element)
                        pending.append(other)
        return found

    def _tasks_of(self, node: Node) -> list[str]:
        return list(self._tasks.get(node.element, ()))

    def _find(self, name: str, segment: Segment) -> Node | None:
        """A segment of the same definition, or else a process segment."""
        known = self._catalogue.segments(segment.definition) if segment.definition else {}
        return known.get(name) or self._catalogue.process(name)

    def _targets(self, dependency: Node, segment: Segment) -> Iterator[Node]:
        if not dependency.texts(*_TARGETS):
            dependency.refuse(
                "the dependency names no segment; add the SegmentID of the one that comes first"
            )
        for name in dependency.texts(*_TARGETS):
            if other := self._find(name, segment):
                yield other
            else:
                dependency.refuse(f"the dependency is on {quote(name)}, which is not defined; correct its id")

    def _check_dependents(self, holder: Node, segment: Segment) -> None:
        """These elements do not say what kind of dependency it is, or which way it runs."""
        for name in holder.texts("DependentOperationsSegmentID", "DependentProcessSegmentID"):
            other = self._find(name, segment)
            if name not in _named(holder) and not (other and holder.id in _named(other)):
                holder.refuse(
                    f"{quote(name)} is listed as dependent, but no SegmentDependency says how; add one"
                )


def _defining(segment: Segment) -> list[Node]:
    """Its operations segment with those around it, and its process segment."""
    around = [node for node in segment.defined.lineage() if node.name in SEGMENTS] if segment.defined else []
    inside = list(nested(segment.defined, *SEGMENTS)) if segment.defined and not segment.parts else []
    return around + inside + ([segment.process] if segment.process else [])


def _named(holder: Node) -> set[str]:
    return {name for each in holder.children("SegmentDependency") for name in each.texts(*_TARGETS)}


def check_defined(segment: Segment) -> None:
    if segment.defined or segment.parts or not segment.is_planned:
        return
    name, advice = quote(segment.definition_id), "or give --order listed or --order none"
    if segment.definition:
        cause = f"the definition {name} has no segment for {quote(segment.name)}; correct its id, {advice}"
        segment.node.notes.gaps.append(Fault(segment.node.place, cause))
    elif not segment.process:
        lacking = f"the definition {name} is in none of the files" if segment.definition_id else ""
        cause = f"{lacking or 'no definition is named'}, so the order is not known; add it, {advice}"
        segment.node.notes.gaps.append(Fault(segment.node.file, cause))


def _rule(dependency: Node) -> Link | None:
    code = dependency.code("Dependency")
    if code == "notinparallel":
        return Link(kind=Link.UNORDERED)
    if code not in _ORDERS:
        if code != "possibleparallel":
            given = quote(dependency.text("Dependency"))
            dependency.refuse(f"the dependency {given} cannot be planned; state it as one such as AfterEnd")
        return None
    kind, bound = _ORDERS[code]
    link = Link(kind=kind, max_gap={} if code == "atstart" else None)
    if bound:
        getattr(link, bound).FromNanoseconds(_factor(dependency))
    return link


def _factor(dependency: Node) -> int:
    for factor in dependency.children("DependencyFactor", "TimingFactor"):
        if factor.text("ValueString"):
            return factor.duration("ValueString", TIME_UNITS.get(factor.code("UnitOfMeasure"))) or 0
    dependency.refuse(f"{dependency.text('Dependency')} needs a DependencyFactor, such as PT10M")
    return 0
