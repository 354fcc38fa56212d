"""The changes to a site that are no events: updates, approvals of values, and decisions on proposals."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from cotakt.v1 import Approval, Site
from cotakt.v1.storage_pb2 import StoredDecision, StoredEntry, StoredOffer
from cotakt_scheduler.sites.offer_book import OfferBook
from cotakt_scheduler.sites.site_parts import Part, differing, parts_of, site_of

DECISIONS_KEPT, _BYTES_KEPT = 200, 4 * 2**20


def decision_in(
    entry: StoredEntry, site: Site, approvals: tuple[Approval, ...], offers: OfferBook
) -> StoredDecision | None:
    """What an entry decides, if anything. The other arguments are as they were before it."""
    if entry.HasField("approval"):
        approval = entry.approval
        kind = StoredDecision.TREE_APPROVED if approval.HasField("tree") else StoredDecision.WEIGHTS_APPROVED
        return StoredDecision(kind=kind, approval=approval.id, author=approval.planner)
    if entry.undo:
        return StoredDecision(kind=StoredDecision.APPROVAL_UNDONE, approval=approvals[-1].id)
    if entry.HasField("site"):
        old, new = parts_of(site), parts_of(entry.site)
        changed = differing(old, new)
        before, after = (site_of({it: each[it] for it in changed if it in each}) for each in (old, new))
        parts = [part._asdict() for part in changed]
        update = StoredDecision(kind=StoredDecision.UPDATED, parts=parts, before=before, after=after)
        return update if changed else None
    if entry.HasField("rejection"):
        return StoredDecision(kind=StoredDecision.PLAN_REJECTED, task_count=len(entry.rejection.tasks))
    return _booked(offer.stored) if (offer := offers.kept.get(entry.booking.offer)) else None


def _booked(offer: StoredOffer) -> StoredDecision | None:
    if offer.proposal:
        count, displaced = len(offer.moved_tasks), offer.review.displaced_tasks
        return StoredDecision(kind=StoredDecision.PLAN_APPROVED, task_count=count, displaced_tasks=displaced)
    return offer.assumed.decision if offer.assumed.decision.kind == StoredDecision.PLAN_RESTORED else None


def parts_in(decision: StoredDecision) -> list[Part]:
    return [Part(each.section, each.field, each.id) for each in decision.parts]


@dataclass(frozen=True)
class DecisionLog:
    """Never changed, so a copy of a site's state can share it."""

    kept: tuple[StoredDecision, ...] = ()  # Oldest first.

    @classmethod
    def of(cls, stored: Iterable[StoredDecision]) -> Self:
        return cls(tuple(map(copy.deepcopy, stored)))  # A part of a message keeps all of it in memory.

    @property
    def last_number(self) -> int:
        return self.kept[-1].number if self.kept else 0

    def numbered(self, number: int) -> StoredDecision | None:
        return next((each for each in self.kept if each.number == number), None)

    def undoing(self, decision: StoredDecision) -> StoredDecision | None:
        return next((each for each in self.kept if each.undoes == decision.number), None)

    def after(self, decision: StoredDecision, event_count: int) -> Self:
        """With one more. The oldest go once there are too many, or they hold too much."""
        new = copy.deepcopy(decision)
        new.number, new.event_count = self.last_number + 1, event_count
        if new.kind == StoredDecision.APPROVAL_UNDONE:
            new.undoes = max((each.number for each in self.kept if each.approval == new.approval), default=0)
        newest = [new, *reversed(self.kept)][:DECISIONS_KEPT]
        sizes = accumulate(each.ByteSize() for each in newest)
        return type(self)(tuple(reversed(newest[: max(1, sum(size <= _BYTES_KEPT for size in sizes))])))

    def without(self, name: str) -> Self:
        """After an erasure. No earlier values stay, since an undo could bring back what was erased."""
        log = self.of(self.kept)
        for each in log.kept:
            for field in "before", "after", "displaced_tasks":
                each.ClearField(field)
            if each.author == name:
                each.ClearField("author")
            for part in each.parts:
                if (part.field, part.id) == ("agents", name):
                    part.ClearField("id")
        return log
