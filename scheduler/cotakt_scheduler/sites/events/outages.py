"""When an agent or a resource has been down, from its own events."""

import math
from collections.abc import Iterable, Mapping
from itertools import groupby

from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.events.index import Fact, Subject

Outages = Mapping[Subject, tuple[Span, ...]]  # In order, in seconds since 1970.


def down_spans(facts: Iterable[Fact]) -> tuple[Span, ...]:
    """The outages that these facts, which are in order, describe. One that still lasts ends at infinity.

    An outage that ends at the instant at which the next begins goes on.
    """
    spans: list[Span] = []
    since = None
    for nanos, together in groupby(facts, key=lambda fact: fact.time):
        kinds, time = {fact.kind for fact in together}, nanos / NANOS
        if since is None and "came_back" not in kinds:
            since = time
        elif since is not None and "went_down" not in kinds:
            spans.append((since, time))
            since = None
    return tuple(spans) if since is None else (*spans, (since, math.inf))
