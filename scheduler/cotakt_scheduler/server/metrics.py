"""What Prometheus can read. No label names a site, an agent or a task."""

from prometheus_client import Counter, Gauge, Histogram

from cotakt.v1 import EventResult

CALLS = Counter("cotakt_calls", "Calls that have ended.", ["method", "code"])
CALL_SECONDS = Histogram("cotakt_call_seconds", "How long calls took.", ["method"])
EVENTS = Counter("cotakt_events", "Reported events.", ["outcome"])
PLANS = Counter("cotakt_plans", "Plans made for sites.", ["outcome"])
REPAIR_SECONDS = Histogram("cotakt_repair_seconds", "From a site's need for a plan to its publication.")
SITES = Gauge("cotakt_sites", "Sites in the store.")
PLANNED_SITES = Gauge("cotakt_planned_sites", "Sites that this replica plans.")
FAILING_SITES = Gauge("cotakt_failing_sites", "Sites whose schedule says that planning has failed.")
WATCHERS = Gauge("cotakt_watchers", "Open WatchSchedule streams.")
STORE_UP = Gauge("cotakt_store_up", "1 while the store answers and takes writes.")
STORE_FAILURES = Counter("cotakt_store_failures", "Reads and writes that the store failed.")
STORE_ROLLBACKS = Counter("cotakt_store_rollbacks", "Times that a site was found to have lost writes.")
PURGE_OWED = Gauge("cotakt_purge_owed", "1 while erased data cannot be removed from the store's files.")
TOKENS_STALE = Gauge("cotakt_tokens_stale", "1 while the file of tokens cannot be read, so old ones stand.")

# Prometheus sees no increase in a series that first appears at 1, so an alert would miss the first refusal.
for _outcome in EventResult.Outcome.keys()[1:]:
    EVENTS.labels(_outcome.lower())
PLANS.labels("failed")


def record_call(method: str, code: str, seconds: float) -> None:
    CALLS.labels(method, code).inc()
    CALL_SECONDS.labels(method).observe(seconds)
