"""When an agent or a resource has been down, from its own events."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from cotakt.v1 import Outage
from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.events.index import Fact, Subject

Outages = Mapping[Subject, tuple[Span, ...]]  # In order, in seconds since 1970.
# Sources: a robot that says it cannot work, and the site when it no longer hears from one.
ROBOT, LINK = "robot", "link"


def down_spans(facts: Iterable[Fact]) -> tuple[Span, ...]:
    """The outages that these facts, which are in order, describe. One that still lasts ends at infinity.

    An outage that ends at the instant at which the next begins goes on.
    """
    spans: list[Span] = []
    since = None
    for time, standing in _instants(facts):
        if since is None and standing:
            since = time
        elif since is not None and not standing:
            spans.append((since, time))
            since = None
    return tuple(spans) if since is None else (*spans, (since, math.inf))


def standing_outages(facts: Iterable[Fact]) -> dict[str, Fact]:
    """By source, the last report of each outage that still lasts."""
    return [{}, *(standing for _, standing in _instants(facts))][-1]


def longest_outage(facts: Iterable[Fact]) -> Outage:
    """Of those that still last, the one that is to end last. A lost link goes before others with no end."""
    outages = [fact.event.went_down for fact in standing_outages(facts).values()]
    return max(outages, key=lambda each: (each.expected_end_time.seconds or math.inf, each.source == LINK))


def _instants(facts: Iterable[Fact]) -> Iterator[tuple[float, dict[str, Fact]]]:
    """Each time of a fact, with the outages that stand then. The dictionary is the same one throughout."""
    standing: dict[str, Fact] = {}
    for nanos, together in groupby(facts, key=lambda fact: fact.time):
        reports = [(getattr(fact.event, fact.kind).source, fact) for fact in together]
        downs = {source: fact for source, fact in reports if fact.kind == "went_down"}
        backs = {source for source, fact in reports if fact.kind == "came_back"}
        for source in {*standing, *downs}:
            is_ended = source in backs or "" in backs
            if source in downs and (source in standing or not is_ended):
                standing[source] = downs[source]
            elif is_ended:
                standing.pop(source, None)
        yield nanos / NANOS, standing
