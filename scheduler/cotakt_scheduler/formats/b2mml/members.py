"""The people and the equipment of the master data: when each is there, and in which classes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cotakt.v1 import Agent, TimeWindow
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.validity import EFFECTIVE, Period, period_of
from cotakt_scheduler.formats.b2mml.verbs import Action
from cotakt_scheduler.formats.documents.tree import time_fields
from cotakt_scheduler.support.limits import LAST_SECOND

_CLASS_IDS = ("PersonnelClassID", "EquipmentClassID", "PhysicalAssetClassID")
_FIRST, _LAST = -62_135_596_800 * NANOS, LAST_SECOND * NANOS  # They stand for "always" and "never".


class Term(NamedTuple):
    """A period with the classes that are held in it."""

    period: Period
    classes: list[str]


def terms_of(statements: Iterable[Node], since: int | None) -> list[Term]:
    """The terms that are not over. A change alters what it states of the term before it."""
    terms: list[Term] = []
    for node in statements:
        period, classes = period_of(node), node.texts(*_CLASS_IDS)
        if node.action is Action.CHANGE and terms:
            before = terms.pop()
            ends = (
                new if node.text(name) else old
                for name, new, old in zip(EFFECTIVE, period, before.period, strict=True)
            )
            period, classes = Period(*ends), classes or before.classes
        terms.append(Term(period, classes))
    if since is None:
        return terms
    return [
        Term(Period(-math.inf if start <= since else start, end), classes)
        for (start, end), classes in terms
        if end > max(start, since)
    ]


def gaps(terms: Sequence[Term]) -> Iterator[TimeWindow]:
    """The time windows outside all of them."""
    reached = -math.inf
    for start, end in [*sorted(term.period for term in terms), Period(math.inf)]:
        if max(reached, _FIRST) < min(start, _LAST):
            yield TimeWindow(**_window(Period(reached, start)))
        reached = max(reached, end)


def qualify(agent: Agent, name: str, periods: Iterable[Period]) -> None:
    """Give an agent a class as a skill, or as certificates where it holds for some periods only."""
    held = [period for period in periods if not period.is_empty]
    if Period() in held:
        agent.skills.extend([name] * (name not in agent.skills))
        return
    for period in held:
        certificate = agent.certificates.add(skill=name, **_window(period))
        if agent.certificates[:].count(certificate) > 1:
            del agent.certificates[-1]


def _window(period: Period) -> dict[str, Any]:
    start, end = (time_fields(int(min(max(each, _FIRST), _LAST))) for each in period)
    return {"start_time": start, "end_time": end}
