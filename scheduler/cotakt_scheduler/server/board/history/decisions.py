"""The steps of the history that are no events, in words."""

from collections.abc import Iterator
from typing import Any

from cotakt.v1.storage_pb2 import StoredDecision
from cotakt_scheduler.server.board.history.sentences import shortened
from cotakt_scheduler.server.service.access import AccessRole
from cotakt_scheduler.sites.decision_log import DecisionLog, parts_in
from cotakt_scheduler.sites.orders.differences import differing_fields
from cotakt_scheduler.sites.site_parts import Part, Parts, parts_of
from cotakt_scheduler.support.wording import counted

_PREFIX = "cotakt/decision/"
_NOUNS = {"steps": "routing", "bill_lines": "bill of materials of"}
_SENTENCES = {
    StoredDecision.WEIGHTS_APPROVED: "New weights are approved.",
    StoredDecision.TREE_APPROVED: "A dispatch tree is approved.",
    StoredDecision.APPROVAL_UNDONE: "An approval of values is taken back.",
    StoredDecision.PLAN_APPROVED: "A proposed plan that changes {} is approved.",
    StoredDecision.PLAN_REJECTED: "A proposed plan that changes {} is rejected.",
    StoredDecision.PLAN_RESTORED: "The plan from before a proposal is brought back.",
}


def step_of(number: int) -> str:
    return f"{_PREFIX}{number}"


def is_decision(step: str) -> bool:
    return step.startswith(_PREFIX)


def sentences_of(decision: StoredDecision) -> list[str]:
    """They name what changed, and give no values, which may be people's paces."""
    if decision.kind != StoredDecision.UPDATED:
        return [_SENTENCES[decision.kind].format(counted(decision.task_count, "task"))]
    before, after = parts_of(decision.before), parts_of(decision.after)
    return [f"The {name_of(part)} {_change(part, before, after)}." for part in parts_in(decision)]


def row_of(decision: StoredDecision, log: DecisionLog) -> dict[str, Any]:
    undone = log.numbered(decision.undoes)
    text = shortened(sentences_of(decision))
    if undone and not undone.undoes:  # What undoes an undo is told by what it does.
        text = f"Undone: {shortened(sentences_of(undone))}"
    row = {
        "id": step_of(decision.number),
        "author": decision.author,
        "text": text,
        "time": decision.time,
        "fields": [],
        "needs": AccessRole.MANAGE if can_be_undone(decision) else None,
    }
    return row | ({"undoneBy": undoing.author} if (undoing := log.undoing(decision)) else {})


def can_be_undone(decision: StoredDecision) -> bool:
    is_approval = decision.kind in (StoredDecision.WEIGHTS_APPROVED, StoredDecision.TREE_APPROVED)
    return is_approval or decision.HasField("before") or bool(decision.displaced_tasks)


def name_of(part: Part) -> str:
    words = part.field.replace("_", " ")
    if part.id:
        return f"{_NOUNS.get(part.field, words.removesuffix('s'))} {part.id}"
    if part.section == "settings":
        return f"setting {part.field}"
    return f"list of {words}" if words.endswith("s") else f"site's {words}"


def _change(part: Part, before: Parts, after: Parts) -> str:
    old, new = before.get(part), after.get(part)
    if not part.id or not (old or new):
        return "is changed"
    if not (old and new):
        return "is added" if new else "is removed"
    fields = ", ".join(dict.fromkeys(_fields(old, new))).replace("_", " ")
    return f"is changed: {fields}" if fields else "is changed"


def _fields(old: list[Any], new: list[Any]) -> Iterator[str]:
    for pair in zip(old, new, strict=True) if len(old) == len(new) else ():
        yield from differing_fields(*pair)
