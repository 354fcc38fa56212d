"""Books an offer: stores its change and publishes its plan in one entry, or refuses and says why."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cotakt.v1 import Approval, CommitOfferResponse, Event
from cotakt.v1.storage_pb2 import StoredBooking, StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.indexed import Placement, differences
from cotakt_models.replans import Replanner, Step
from cotakt_scheduler.sites import approvals
from cotakt_scheduler.sites.events.index import Fact, signed
from cotakt_scheduler.sites.offer_book import KeptOffer
from cotakt_scheduler.sites.orders.book import FOLLOWING, is_following
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.objections import Ground, Objection, OfferNews, facts_since
from cotakt_scheduler.sites.planning.offered_changes import (
    approve_the_same,
    booking,
    now_with,
    plan_shown,
    say_the_same,
)
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.replanning import replan, request_for
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.wording import counted

_MOST_TOLD = 2  # Objections in the message. The others are only listed.
_DEARER = 1.02  # If a merged plan costs this many times more, the offer's whole plan is tried too.


class OfferRefusedError(Exception):
    """Something has happened since the offer that bears on it. Nothing was stored."""

    def __init__(self, objections: Iterable[Objection]) -> None:
        self.objections = list(dict.fromkeys(objections))
        super().__init__(self.objections)

    def __str__(self) -> str:
        told = [each.description for each in self.objections[:_MOST_TOLD]]
        if others := len(self.objections) - len(told):
            told.append(f"({counted(others, 'more cause')}.)")
        return f"Not booked, since things have changed. {' '.join(told)} Preview it again."


class NoSuchOfferError(OfferRefusedError):
    """The site does not have the offer."""

    def __str__(self) -> str:
        return f"Not booked. {self.objections[0].description} Preview it again."


class Decision(NamedTuple):
    entry: StoredEntry | None  # To be stored.
    response: CommitOfferResponse | None  # None if `Commit.check` has to run first.


class Commit:
    """One call's attempt to book an offer. Call `decide`, and `check` for as long as that has no response.

    Args:
        events: To store in place of the offer's.
        author: The name of the caller's token, if any. It is the author of events and approvals.
        approval: To store in place of the offer's.
    """

    def __init__(
        self, offer_id: str, events: Sequence[Event] = (), author: str = "", approval: Approval | None = None
    ) -> None:
        if not offer_id:
            raise InputError(
                [Fault("offer_id", "is required; give the id of the offer that a preview returned")]
            )
        self._offer_id, self._events, self.author = offer_id, events, author
        self._approval = approval
        self._stage: tuple[object, ...] = ()  # Of the state that is to be checked, or was.
        self._unchecked: tuple[OfferNews, previews.Change] | None = None
        self._checked: tuple[previews.Change, PublishedPlan] | None = None

    def decide(self, state: SiteState, clock: float, basis: SiteProblem | None) -> Decision:
        """What to store in the newest `state`. Raises OfferRefusedError or InputError."""
        if earlier := state.offers.bookings.get(self._offer_id):
            return Decision(None, _response(earlier))
        if not (offer := state.offers.get(self._offer_id, clock)):
            gone = "The site has no such offer. It may have expired, or its change may have been reported."
            raise NoSuchOfferError([Objection(Ground.OFFER_GONE, "", gone)])
        given, since = self._facts(offer), facts_since(offer, state)
        if self._checked and self._stage == _stage(state):
            change, plan = self._checked
            return _booked(booking(offer, state, change.entry, plan, [f.id for f in given], is_exact=False))
        if objections := OfferNews(offer, state, since, state.now(clock)).objections:
            raise OfferRefusedError(objections)
        entry = self._entry(offer, given, state, clock)
        now = now_with(state, entry, clock)
        if shown := plan_shown(offer, state, given, since, now):
            return _booked(booking(offer, state, entry, shown, [fact.id for fact in given], is_exact=True))
        self._stage, self._checked = _stage(state), None
        self._unchecked = (
            OfferNews(offer, state, since, now),
            previews.site_problems(state, entry, clock, basis),
        )
        return Decision(None, None)

    def check(self, replanner: Replanner) -> None:
        """Fits the offer into the site as `decide` found it, on any thread. Raises OfferRefusedError."""
        assert self._unchecked
        news, change = self._unchecked
        before, changed = change.baseline(replanner)
        if objections := [*news.objections, *news.slots_taken(before)]:
            raise OfferRefusedError(objections)
        stored = news.offer.stored
        shown = (changed.versions.get(stored.version) or before).after(stored.change)
        refusals, plans = list[list[Objection]](), list[PublishedPlan]()
        for places, holders in _guides(news, before, shown):
            guide = {
                name: at
                for name, at in places.items()
                if name in changed.indexed.tasks and name not in news.placed_since
            }
            guide |= changed.remainders_in(shown)
            request = request_for(changed, Step.KEEP)._replace(guide=guide, guide_holders=holders)
            plan = replan(changed, replanner, request)
            if objections := news.losses(plan, before, shown):
                refusals.append(objections)
            elif not plans or _DEARER * plan.summary.cost < plans[0].summary.cost:
                plans.append(plan)
            if plans and plans[-1].summary.cost <= _DEARER * max(before.summary.cost, shown.summary.cost):
                break
        if not plans:
            refusals.sort(key=len)
            raise OfferRefusedError(refusals[0])
        self._checked = change, plans[-1]

    def _facts(self, offer: KeptOffer) -> list[Fact]:
        events = copy.deepcopy(list(self._events)) or [fact.event for fact in offer.facts]
        signed([event for event in events if not event.id.startswith(FOLLOWING)], self.author)
        facts = [Fact.of(event.SerializeToString()) for event in events]
        if self._events and not any(map(is_following, facts)):
            facts += filter(is_following, offer.facts)
        if self._events and not say_the_same(offer.facts, facts):
            cause = (
                "differ from the offer's in more than ids, times and reasons; preview them, or leave them out"
            )
            raise InputError([Fault("events", cause)])
        return facts

    def _entry(self, offer: KeptOffer, given: Sequence[Fact], state: SiteState, clock: float) -> StoredEntry:
        """Validates the change again, since the site may have other tasks and agents by now."""
        assumed = offer.stored.assumed
        is_definition = assumed.HasField("site") and not assumed.HasField("approval")
        try:
            # What a new definition means for the orders is worked out again.
            events = [fact.event for fact in given if not (is_definition and is_following(fact))]
            definition = assumed.site.definition
            entry = previews.assumed(state, events, definition if is_definition else None, clock)
        except InputError as error:
            if self._events:
                raise
            raise OfferRefusedError(
                Objection(Ground.SITE_CHANGED, "", f"The change is no longer valid: {cause}.")
                for _, cause in error.faults
            ) from None
        if self._approval:
            entry.MergeFrom(approvals.approve(state, self._approval, self.author, clock) or StoredEntry())
            if not (assumed.HasField("approval") and approve_the_same(assumed.approval, entry.approval)):
                cause = "has another tree, objective or dependences than the offer; try it with these"
                raise InputError([Fault("approval", cause)])
        elif assumed.HasField("approval"):
            approval = copy.deepcopy(assumed.approval)
            approval.id = approval.id or offer.stored.id
            if not (approving := approvals.approve(state, approval, self.author, clock)):
                raise OfferRefusedError([Objection(Ground.SITE_CHANGED, "", "The approval has been made.")])
            entry.MergeFrom(approving)
        return entry


def _stage(state: SiteState) -> tuple[object, ...]:
    """Differs after any news, and after any booking. Other new plans leave a check valid."""
    return state.revision, state.config.site.etag, [*state.offers.bookings][-1:]


def _guides(
    news: OfferNews, before: PublishedPlan, shown: PublishedPlan
) -> Iterator[tuple[dict[str, Placement | None], dict[str, str]]]:
    """The offer's own moves, and then all of its plan, since a search may have filled their places."""
    stored, own = news.offer.stored, news.offer.guide()
    moves: dict[str, Placement | None] = {**dict.fromkeys(stored.moved_tasks), **own.places}
    yield moves, dict(own.holders)
    whole = differences(before.placements, shown.placements)
    if whole.keys() - moves.keys() - news.placed_since and not news.has_approved_plan:
        holds = differences(before.holds_by_id, shown.holds_by_id)
        yield whole, {name: hold.agent for name, hold in holds.items() if hold and hold.agent}


def _booked(entry: StoredEntry) -> Decision:
    return Decision(entry, _response(entry.booking))


def _response(record: StoredBooking) -> CommitOfferResponse:
    return CommitOfferResponse(
        revision=record.revision, version=record.version, event_ids=record.event_ids, exact=record.exact
    )
