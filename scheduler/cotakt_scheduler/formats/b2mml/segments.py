"""A request's segments, each with what its definition and its process segment add."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.catalogue import Catalogue
from cotakt_scheduler.formats.b2mml.nodes import Node

REQUESTS = ("OperationsRequest", "ProductionRequest")
SCHEDULES = ("OperationsSchedule", "ProductionSchedule")
_REQUIREMENTS = ("SegmentRequirement", "SegmentRequirementChild")
_DEFINITION_IDS = ("OperationsDefinitionID", "ProductProductionRuleID")
CANCELLED, DONE = ("cancelled", "canceled", "aborted"), ("completed", "closed")
ON_HOLD = ("held", "suspended")
STATES = ("SegmentState", "RequestState", "ScheduleState")
_KNOWN_STATES = ("", "forecast", "released", "waiting", "ready", "running", *CANCELLED, *DONE, *ON_HOLD)


@dataclass(eq=False)
class Segment:
    """A task, or with `parts` a group of them."""

    node: Node
    definition_id: str
    definition: Node | None
    defined: Node | None  # Its operations segment.
    process: Node | None
    group: "Segment | None"
    parts: list["Segment"] = field(default_factory=list)
    task_id: str = ""
    is_planned: bool = False  # Whether the problem has it as a task.

    @property
    def type(self) -> str:
        own = self.node.text("ProcessSegmentID")
        defined = self.defined and self.defined.text("ProcessSegmentID")
        return own or defined or self.node.text("OperationsSegmentID", "ProductSegmentID")

    @property
    def name(self) -> str:
        return self.node.id or self.type

    @property
    def sources(self) -> list[Node]:
        """Where to look for what it needs, the most particular first."""
        return [node for node in (self.node, self.defined, self.process) if node]

    @cached_property
    def duration(self) -> int | None:
        return next((node.duration("Duration") for node in self.sources if node.text("Duration")), None)

    @cached_property
    def state(self) -> str:
        """Its own, unless a group or the request that holds it has ended or is on hold."""
        states = [node.state(*STATES) for node in self.node.lineage()]
        if self.node.is_deleted:
            return CANCELLED[0]
        ended = [each for each in states if each in CANCELLED + DONE]
        return next(iter(ended + [each for each in states if each in ON_HOLD]), states[0])

    def check(self, catalogue: Catalogue) -> None:
        """Refuses a state that is not known, and master data that is not in effect."""
        for node in self.node.lineage():
            check_state(node)
        for node in filter(None, (self.definition, self.defined, self.process)):
            if lapse := catalogue.lapse(node):
                used = f"{quote(self.task_id)} needs {quote(node.id)} at {node.place}"
                self.node.refuse(f"{used}, which {lapse}; add the version in effect, or change the order")
                return

    @property
    def is_open(self) -> bool:
        return self.state not in CANCELLED + DONE

    def lineage(self) -> Iterator["Segment"]:
        yield self
        if self.group:
            yield from self.group.lineage()

    def walk(self) -> Iterator["Segment"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def tasks(self) -> list["Segment"]:
        return [each for each in self.walk() if not each.parts]


def tasks_in(segments: Iterable[Segment]) -> list[Segment]:
    return [task for segment in segments for task in segment.tasks()]


def check_state(node: Node) -> None:
    if node.state(*STATES) not in _KNOWN_STATES:
        advice = "use one such as Released, Running, Held, Completed or Cancelled"
        node.refuse(f"the state {quote(node.text(*STATES))} is not known; {advice}")


def segments_of(holder: Node, catalogue: Catalogue, group: Segment | None = None) -> list[Segment]:
    return [_segment(node, catalogue, group) for node in holder.children(*_REQUIREMENTS)]


def _segment(node: Node, catalogue: Catalogue, group: Segment | None) -> Segment:
    name = next(filter(None, (each.text(*_DEFINITION_IDS) for each in node.lineage())), "")
    definition = catalogue.definition(name)
    known = catalogue.segments(definition) if definition else {}
    keys = node.texts("OperationsSegmentID", "ProductSegmentID") or node.texts("ProcessSegmentID", "ID")
    defined = next((known[key] for key in keys if key in known), None)
    segment = Segment(node, name, definition, defined, None, group)
    segment.process = catalogue.process(segment.type)
    parts = segments_of(node, catalogue, segment)
    # Children with no time of their own only detail the work, such as the containers to weigh.
    timed = any(each.duration is not None for part in parts for each in part.walk())
    if timed or (segment.duration is None and not segment.type):
        segment.parts = parts
    return segment
