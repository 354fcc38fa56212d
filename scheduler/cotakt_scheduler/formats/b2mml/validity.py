"""Which statements later messages have not replaced or deleted, and when each is in effect."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.verbs import Action

EFFECTIVE = ("EffectiveStartDate", "EffectiveEndDate")


class Period(NamedTuple):
    """In nanoseconds since 1970, from its start to just before its end."""

    start: float = -math.inf
    end: float = math.inf

    def within(self, other: "Period") -> "Period":
        return Period(max(self.start, other.start), min(self.end, other.end))

    def has(self, instant: int | None) -> bool:
        """Whether the period contains an instant. With no instant, every period does."""
        return instant is None or self.start <= instant < self.end

    @property
    def is_empty(self) -> bool:
        return self.start >= self.end


def period_of(node: Node) -> Period:
    """An element is in effect only while those around it are."""
    period = Period()
    for each in node.lineage():
        start, end = map(each.instant, EFFECTIVE)
        if start is not None and end is not None and end < start:
            each.refuse("its EffectiveEndDate is before its EffectiveStartDate; correct one of them")
        period = period.within(
            Period(-math.inf if start is None else start, math.inf if end is None else end)
        )
    return period


def rank(node: Node) -> tuple[float, bool]:
    """Sorts statements as they were sent. With no time, an amendment comes after what it amends."""
    sent = node.sent()
    return (-math.inf if node.action is Action.ADD else math.inf) if sent is None else sent, node.is_deleted


def standing(statements: Sequence[Node]) -> list[Node]:
    """Those about one thing that no later one deletes or replaces, oldest first."""
    if all(each.action is Action.ADD for each in statements):
        return list(statements)
    kept: list[Node] = []
    for each in sorted(statements, key=rank):
        if each.action in (Action.DELETE, Action.REPLACE):
            kept.clear()
        if not each.is_deleted:
            kept.append(each)
    return kept


def check_named(deleted: Node) -> None:
    if not deleted.id or "*" in deleted.id:
        deleted.refuse(f"the {deleted.name} to delete is not named; give each one's ID, with no wildcard")


def without_superseded(parts: Sequence[Node]) -> list[Node]:
    """The requests or responses, less those of a schedule or performance that is replaced later."""
    latest: dict[tuple[str, str], tuple[float, bool]] = {}
    for part in parts:
        if part.action is Action.REPLACE and (holder := part.parent) and holder.id:
            key = holder.name, holder.id
            latest[key] = max(rank(part), latest.get(key, rank(part)))
    return [
        part
        for part in parts
        if not (
            part.parent and (time := latest.get((part.parent.name, part.parent.id))) and rank(part) < time
        )
    ]


def check_deletions(roots: Sequence[Node], wholes: Sequence[str], parts: Sequence[str]) -> None:
    for whole in (each for root in roots for each in root.outermost(*wholes)):
        if whole.is_deleted and not whole.children(*parts):
            whole.refuse(f"the {whole.name} to delete lists nothing; add each {parts[0]} that it had")
