"""One process's copy of a stored site."""

import contextlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from cotakt.v1 import CommitOfferResponse, Event, EventResult, Offer, ReportEventsResponse, Site
from cotakt.v1.storage_pb2 import StoredEntry, StoredOffer
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.hosting import NoSuchSiteError, StaleEtagError
from cotakt_scheduler.server.hosting.seen_versions import SeenVersions
from cotakt_scheduler.server.stores import Store, StoreError
from cotakt_scheduler.sites import definitions, privacy, snapshots
from cotakt_scheduler.sites.config import etag_after
from cotakt_scheduler.sites.decision_log import decision_in
from cotakt_scheduler.sites.events.validation import validate_events
from cotakt_scheduler.sites.planning.commits import Commit
from cotakt_scheduler.sites.planning.offered_changes import as_offered
from cotakt_scheduler.sites.planning.offers import offering, shown
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import publication
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import SiteState

Answer = TypeVar("Answer")
_log = logging.getLogger("cotakt")
# A write takes a snapshot after this much replay work, counted in events. One is wanted after half of it.
SNAPSHOT_AFTER, _ENTRY_WORK, _BYTES_PER_WORK = 25_000, 20, 1000
_MOST_RACES = 100


class Replica:
    """Each write is decided in the newest state and stored before it is applied. For one thread at a time."""

    state: SiteState

    def __init__(self, store: Store, name: str) -> None:
        self._store, self.name = store, name
        self.head: int | None = None
        self._basis: SiteProblem | None = None
        self.loads = 0  # Of a snapshot. After one, as after an erasure, nothing of the old state may be kept.
        self._unsaved, self.wants_snapshot = 0, False
        self._lost: list[Event] = []  # Acknowledged, and since lost by the store.
        self.catch_up()

    def catch_up(self) -> int:
        """Returns the head. Raises NoSuchSiteError or StoreError."""
        if (tail := self._store.read(self.name, self.head)) is None:
            raise NoSuchSiteError(self.name)
        state = snapshots.load(tail.snapshot) if tail.snapshot else self.state
        if tail.snapshot:
            self._unsaved, self._basis, self.loads = 0, None, self.loads + 1
            # Dropped with each snapshot, so that an erasure ends them.
            self.seen = SeenVersions()
        self.head = None  # If an entry fails part-way, the next call starts afresh.
        for data in tail.entries:
            entry = snapshots.parse(StoredEntry, data)
            snapshots.upgrade(entry.change, entry.format, state)
            self._apply(state, entry, len(data))
        if tail.has_lost_writes:
            self._note_loss(state)
        self.state, self.head = state, tail.head
        if self._lost:
            self._store_lost_events()
        return self.head

    @property
    def basis(self) -> SiteProblem:
        """For `build_problem`: that of the plan if this process made it, and otherwise one as recent."""
        if not self._basis or self._basis.previous.version + 1 < self.state.plan.version:
            self._basis = self.problem()
        return self._basis

    def now(self) -> int:
        """The site's present, in epoch seconds."""
        return self.state.now(time.time())

    def problem(self, ahead: float = 0.0) -> SiteProblem:
        """The problem that the site poses `ahead` seconds from now."""
        return build_problem(self.state, self.state.now(time.time() + ahead), self._basis)

    def report(self, events: Sequence[Event]) -> ReportEventsResponse:
        def decide() -> tuple[StoredEntry | None, ReportEventsResponse]:
            results, taken = validate_events(self.state, events, time.time())
            entry = StoredEntry(format=snapshots.FORMAT, events=taken) if taken else None
            return entry, ReportEventsResponse(results=results, revision=self.state.revision + bool(taken))

        response = self._write(decide)
        for outcome, count in Counter(result.outcome for result in response.results).items():
            metrics.EVENTS.labels(EventResult.Outcome.Name(outcome).lower()).inc(count)
        return response

    def update(self, given: Site, *, sees_paces: bool, author: str = "") -> Site:
        def decide() -> tuple[StoredEntry | None, None]:
            if (etag := self.state.config.site.etag) == etag_after(given.etag, given):
                return None, None
            if not given.etag:
                raise InputError([Fault("site.etag", "is required; give the one that GetSite returned")])
            if given.etag != etag:
                raise StaleEtagError
            entry = definitions.update(self.state, given, time.time())
            if not sees_paces:
                privacy.keep_paces(entry.site.definition.agents[:], self.state)
            return entry, None

        self._write(decide, author)
        return self.state.describe()

    def decide(self, entry_for: Callable[[SiteState], StoredEntry | None], author: str = "") -> None:
        """Stores the entry, if any, that the newest state calls for."""
        self._write(lambda: (entry_for(self.state), None), author)

    def offer(self, offers: Sequence[StoredOffer]) -> list[Offer]:
        """Stores the offers in one write. Raises StoreError, also if the site was replaced meanwhile."""

        def decide() -> tuple[StoredEntry | None, list[Offer]]:
            if not (entry := offering(self.state, offers, time.time())):
                raise StoreError("The site was reloaded while the plan was being made. Try again.")
            return entry, [shown(each) for each in reversed(entry.offers)]

        return self._write(decide) if offers else []

    def commit(self, commit: Commit) -> CommitOfferResponse | None:
        """None if the commit has to `check` its offer against the site as it now is."""
        return self._write(lambda: commit.decide(self.state, time.time(), self._basis), commit.author)

    def publish(self, site_problem: SiteProblem, plan: PublishedPlan) -> bool:
        published = self._write(
            lambda: (entry := publication(self.state, site_problem, plan), entry is not None)
        )
        self._basis = site_problem if published else self._basis
        return published

    def erase(self, agent: str, *, keep_learning: bool = False) -> None:
        for _ in range(_MOST_RACES):
            head = self.catch_up()
            snapshot = privacy.erased(self.state, agent, keep_learning=keep_learning)
            if self._store.replace(self.name, head, snapshot):
                self.catch_up()
                return
        raise _contended()

    def delete(self, etag: str) -> None:
        for _ in range(_MOST_RACES):
            head = self.catch_up()
            if etag not in ("", self.state.config.site.etag):
                raise StaleEtagError
            if self._store.delete(self.name, head):
                return
        raise _contended()

    def take_snapshot(self) -> None:
        """Stores one if it is wanted. If the store fails, the entries are there all the same."""
        if self.wants_snapshot and self.head is not None:
            self._unsaved, self.wants_snapshot = 0, False
            with contextlib.suppress(StoreError):
                self._store.compact(self.name, self.head, snapshots.dump(self.state))

    def _note_loss(self, stored: SiteState) -> None:
        kept = stored.event_index.by_id
        self._lost += [fact.event for name, fact in self.state.event_index.by_id.items() if name not in kept]
        metrics.STORE_ROLLBACKS.inc()
        _log.error(
            "The store has lost its newest writes to %s, as in a failover. %d events are stored again from "
            "memory. Make again any update, approval or erasure that had just been made.",
            self.name,
            len(self._lost),
            extra={"site": self.name},
        )

    def _store_lost_events(self) -> None:
        events, self._lost = self._lost, []
        try:
            self.report(events)
        except StoreError:
            self._lost += events
            raise

    def _write(self, decide: Callable[[], tuple[StoredEntry | None, Answer]], author: str = "") -> Answer:
        for _ in range(_MOST_RACES):
            head = self.catch_up()
            entry, answer = decide()
            if entry is None:
                return answer
            entry = as_offered(self.state, entry, time.time())
            self._sign(entry, author)
            if position := self._store.append(self.name, head, data := entry.SerializeToString()):
                self.head = None
                self._apply(self.state, entry, len(data))
                self.head = position
                self.wants_snapshot = self._unsaved >= SNAPSHOT_AFTER // 2
                if self._unsaved >= SNAPSHOT_AFTER:
                    self.take_snapshot()
                return answer
        raise _contended()

    def _sign(self, entry: StoredEntry, author: str) -> None:
        """Notes what the entry decides, if anything, for the history."""
        state = self.state
        if decision := decision_in(entry, state.config.site, state.planners.approvals, state.offers):
            entry.decision.MergeFrom(decision)
            entry.decision.author, entry.decision.time = author or decision.author, self.now()

    def _apply(self, state: SiteState, entry: StoredEntry, size: int) -> None:
        state.apply(entry)
        planned = (len(entry.change.tasks) + len(entry.change.holds)) // 4 + len(state.plan.by_id) // 500
        self._unsaved += _ENTRY_WORK + len(entry.events) + planned + size // _BYTES_PER_WORK


def _contended() -> StoreError:
    return StoreError("Other replicas kept writing to the site. Try again.")
