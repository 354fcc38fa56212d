"""The call that lists a site's history."""

import asyncio
import copy
import heapq
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from itertools import islice

from cotakt.v1.storage_pb2 import StoredDecision
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.history import decisions
from cotakt_scheduler.server.board.history.corrections import fields
from cotakt_scheduler.server.board.history.sentences import sentences, summary
from cotakt_scheduler.server.board.history.steps import Step, newest_steps
from cotakt_scheduler.server.board.plan_page import Json
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.sites.state import SiteState

_USUAL_COUNT, _MOST = 30, 1000
_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"}
)


async def history(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """The newest `count` steps that mention `search`, or the one with the id `step`.

    Reports of work are left out for `changesOnly`. They need the role `report`, and their times `pace`.
    A step `needs` a role to be undone, or none if it cannot be.
    """
    caller.require(AccessRole.READ, name := arguments.text("site"))
    sees_paces = caller.may(AccessRole.PACE, name)
    has_work = (sees_paces or caller.may(AccessRole.REPORT, name)) and not arguments.has("changesOnly")
    count, search = min(arguments.number("count") or _USUAL_COUNT, _MOST), _folded(arguments.text("search"))

    def captured(replica: Replica) -> SiteState:
        state = copy.copy(replica.state)
        state.event_index = index = copy.copy(state.event_index)
        index.by_id, index.by_subject = index.by_id.copy(), index.by_subject.copy()
        return state

    state = await (await host.current_site(name)).run(captured)
    zone = state.config.zone

    def rows() -> Iterator[Json]:
        only = arguments.text("step")
        for step in filter(None, [Step.named(only, state.event_index)]) if only else _newest(state):
            if search and search not in _folded(_words(step, zone)):
                continue
            if isinstance(step, StoredDecision):
                yield decisions.row_of(step, state.decisions)
            elif has_work or not step.is_of_work:
                yield _row(step, zone, shows_times=sees_paces or not step.is_of_work)

    found = await asyncio.to_thread(lambda: list(islice(rows(), count + 1)))
    return {"steps": found[:count], "hasMore": len(found) > count and count < _MOST}


def _newest(state: SiteState) -> Iterator[Step | StoredDecision]:
    """In the order of their arrival, backwards."""
    decided = [(state.event_count - each.event_count, each) for each in reversed(state.decisions.kept)]
    aged: list[Iterable[tuple[int, Step | StoredDecision]]] = [decided, newest_steps(state.event_index)]
    return (step for _, step in heapq.merge(*aged, key=lambda each: each[0]))


def _row(step: Step, zone: tzinfo, *, shows_times: bool) -> Json:
    opening = "" if not step.taken_back else "Corrected: " if step.reports else "Undone: "
    row: Json = {
        "id": step.id,
        "author": step.author,
        "text": opening + summary(step.reports or step.taken_back, zone),
        "time": -(-max(fact.time for fact in step.facts) // NANOS) if shows_times else 0,
        "isCorrection": bool(step.reports and step.taken_back),
        "fields": fields(step, shows_times=shows_times),
        "needs": AccessRole.REPORT,
    }
    if undoing := step.undoing():
        row["undoneBy"] = undoing.author
    return row


def _words(step: Step | StoredDecision, zone: tzinfo) -> str:
    if isinstance(step, StoredDecision):
        return " ".join([step.author, *decisions.sentences_of(step)])
    facts = step.reports or step.taken_back
    return " ".join([step.author, *sentences(facts, zone), *(fact.subject[1] for fact in facts)])


def _folded(text: str) -> str:
    """In lower case, and without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN)
    return "".join(each for each in letters if not unicodedata.combining(each))
