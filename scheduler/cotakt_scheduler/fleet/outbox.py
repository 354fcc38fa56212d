"""The reports that a robot owes its site, and those that it keeps in case a restore loses them."""

import copy
import hashlib
import json
from collections.abc import Iterator, Sequence

from cotakt.v1 import Event, EventResult, RobotBrief
from cotakt_scheduler.fleet.ledger import KEPT_SECONDS, Store

_REFUSAL_PAUSE = 60.0  # Seconds before an invalid report is sent again.
_MOST_ASKED = 200


def task_of(report: Event) -> str:
    task = getattr(getattr(report, str(report.WhichOneof("kind"))), "task", "")
    return task if isinstance(task, str) else task.id


def _renamed(event: Event) -> Event:
    """With an id that its content gives it, and so the same from any robot."""
    event = copy.deepcopy(event)
    event.id = f"fleet/added/{hashlib.sha256(event.SerializeToString(deterministic=True)).hexdigest()[:24]}"
    return event


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store, self._refused_at = store, dict[str, float]()
        self._unsent = {event.id: (key, event) for key, event in self._read("outbox/")}
        numbers = [int(key.partition("/")[2]) for key in store if key.startswith(("outbox/", "sent/"))]
        self._count, self._forgotten_at = max(numbers, default=0), 0.0
        # The ids of what was sent since the last brief, and of the last before. A restore loses a tail.
        self.unconfirmed: list[str] = json.loads(store.get("unconfirmed", b"[]"))

    @property
    def unsent(self) -> list[Event]:
        return [event for _, event in self._unsent.values()]

    @property
    def is_clear(self) -> bool:
        """But for what the site has refused."""
        return self._unsent.keys() <= self._refused_at.keys()

    def due(self, now: float) -> list[Event]:
        return [e for e in self.unsent if now >= self._refused_at.get(e.id, -_REFUSAL_PAUSE) + _REFUSAL_PAUSE]

    def post(self, event: Event) -> None:
        """A submitted task whose event has another's id gets a new one, or the site would never have it."""
        if event.HasField("task_added") and event.id in self._unsent and self._unsent[event.id][1] != event:
            event = _renamed(event)
        if event.id not in self._unsent:
            self._count += 1
            self._unsent[event.id] = (key := f"outbox/{self._count:012}"), event
            self._store[key] = event.SerializeToString()

    def on_results(self, results: Sequence[EventResult], now: float) -> Iterator[str]:
        """Yields warnings. An invalid report is kept, since it may only be ahead of the site's definition."""
        for result in (each for each in results if each.id in self._unsent):
            key, event = self._unsent[result.id]
            refusal = f"The site refused {event.WhichOneof('kind')} {event.id}: {result.description}."
            if result.outcome == EventResult.INVALID:
                yield from [f"{refusal} It will be sent again."] * (event.id not in self._refused_at)
                self._refused_at[event.id] = now
                continue
            self._refused_at.pop(event.id, None)
            del self._unsent[event.id]
            data = self._store.pop(key)
            if result.outcome == EventResult.TOO_OLD:
                yield refusal
            elif result.outcome == EventResult.CONFLICT and event.HasField("task_added"):
                self.post(other := _renamed(event))
                yield f"The site has another event {event.id}, so {task_of(event)} is added by {other.id}."
            else:
                self._store[key.replace("outbox", "sent")] = data
                self._confirm([*self.unconfirmed[:1], *self.unconfirmed[1:][1 - _MOST_ASKED :], event.id])

    def on_brief(self, brief: RobotBrief, now: float) -> int:
        """Returns how many reports are to be sent again, because the site lacks one that it had taken.

        Those from before it was created were for another site of its name, and older ones than its horizon
        it has only forgotten.
        """
        again, missing = 0, set(brief.missing_events)
        if missing or now >= self._forgotten_at + 3600:
            since = max(brief.create_time.ToNanoseconds(), brief.horizon_time.ToNanoseconds() + 1)
            sent, self._forgotten_at = list(self._read("sent/")), now
            wanted = {key for key, event in sent if event.time.ToNanoseconds() >= since}
            is_restored = any(key in wanted and event.id in missing for key, event in sent)
            for key, event in sent:
                if (is_wanted := is_restored and key in wanted) or event.time.seconds < now - KEPT_SECONDS:
                    del self._store[key]
                if is_wanted:
                    self.post(event)
                    again += 1
        self._confirm([name for name in self.unconfirmed if name not in missing][-1:])
        return again

    def _confirm(self, ids: list[str]) -> None:
        if ids != self.unconfirmed:
            self.unconfirmed, self._store["unconfirmed"] = ids, json.dumps(ids).encode()

    def _read(self, prefix: str) -> Iterator[tuple[str, Event]]:
        keys = sorted(key for key in self._store if key.startswith(prefix))
        return ((key, Event.FromString(self._store[key])) for key in keys)
