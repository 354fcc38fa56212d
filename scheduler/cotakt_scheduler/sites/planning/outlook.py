"""What a site has learnt to expect besides its open work: urgent arrivals, and failures of machines."""

import math

from cotakt_models.replans import Outlook
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.events.arrivals import MOST_DAYS
from cotakt_scheduler.sites.events.index import AGENT
from cotakt_scheduler.sites.state import SiteState

LEAST_FAILURES = 2  # One says little about the next.


def outlook_of(state: SiteState, now: int) -> Outlook | None:
    """None for a site that asks for plain plans. What a site has when it is created did not arrive."""
    config = state.config
    if config.definition.plain_plan:
        return None
    if config.settings.learning_disabled:
        return Outlook()
    since = max(config.start, state.event_index.horizon // NANOS, config.settings.history_start_time.seconds)
    failures = _failures(state, max(since, now - MOST_DAYS * DAY), now)
    return state.arrivals.expected(now, since)._replace(failures=failures)


def _failures(state: SiteState, since: float, now: int) -> dict[str, tuple[float, float]]:
    """People's absences are never learnt."""
    failures, machines = {}, state.config.robots - state.config.unlearnt
    for (kind, name), spans in state.outages.items():
        if kind == AGENT and name in machines:
            repairs = [end - start for start, end in spans if since <= start and end < math.inf]
            if (count := len(repairs)) >= LEAST_FAILURES:
                failures[name] = (now - since - sum(repairs)) / count, sum(repairs) / count
    return failures
