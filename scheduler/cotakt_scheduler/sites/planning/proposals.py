"""Holds a search's large changes for a planner's approval.

A proposal is an offer that assumes no change, so approving it is a commit.
"""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import PlanProposal
from cotakt.v1.storage_pb2 import StoredEntry, StoredOffer, StoredRejection
from cotakt_models.errors import Fault, InputError
from cotakt_models.replans import SOON
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.displacements import ROUTINE
from cotakt_scheduler.sites.events.index import AGENT, TASK
from cotakt_scheduler.sites.offer_book import KeptOffer
from cotakt_scheduler.sites.planning.impact import changed_tasks, impact_of, task_moves
from cotakt_scheduler.sites.planning.objections import OfferNews, facts_since
from cotakt_scheduler.sites.planning.offers import offered, offering
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.suggestions import gain
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.impact_wording import impact_sentence
from cotakt_scheduler.support.wording import counted

_CLEARLY_MORE = 1.5  # Times the gain of a rejected proposal,
_SOMEWHAT_MORE = 1.1  # and of one that waits.


class ProposalGoneError(Exception):
    """The proposal does not wait for approval, or no longer does."""


class Screening(NamedTuple):
    may_publish: bool
    entry: StoredEntry | None = None  # To be stored in either case.


def screened(state: SiteState, site_problem: SiteProblem, plan: PublishedPlan, clock: float) -> Screening:
    """What becomes of a `plan` that a search found worth publishing."""
    settings, before = state.config.settings, site_problem.previous
    if not settings.HasField("approval_threshold"):
        return Screening(True)
    if _last_booked(state) > before.version or state.config is not site_problem.config:
        return Screening(False)
    saved, broken = gain(plan, site_problem), plan.summary.violation_count
    # In units of cost, since the same saving is a growing share of a plan that is being worked off.
    surplus = (saved - state.config.setting("min_gain")) * before.summary.cost
    # Otherwise each search would replace the proposal that a planner is reading.
    if (rival := waiting(state, clock)) and (broken, -surplus / _SOMEWHAT_MORE) >= _rank(rival.stored.review):
        return Screening(False)
    entry = withdrawal([each.stored.id for each in _proposals(state)])
    changed = changed_tasks(before, plan)
    unapproved = {move.task for move in task_moves(_last_settled(state), plan) if move.is_reassigned}
    if len(changed | unapproved) <= settings.approval_threshold:
        return Screening(True, entry if entry.withdrawn_offers else None)
    for each in state.offers.rejections:
        is_alike = 2 * len(changed.intersection(each.tasks)) >= len(changed)
        is_better = (broken, -surplus / _CLEARLY_MORE) < (each.violation_count, -each.saving)
        if site_problem.now < each.time + SOON and is_alike and not is_better:
            return Screening(False)
    if not (stored := offering(state, [_proposal(site_problem, plan, saved)], clock)):
        return Screening(False)
    entry.MergeFrom(stored)
    return Screening(False, entry)


def waiting(state: SiteState, clock: float) -> KeptOffer | None:
    """The proposal, unless there is none or it has lapsed."""
    return next((each for each in _proposals(state) if not any(_lapses(each, state, clock))), None)


def waiting_id(state: SiteState, clock: float) -> str:
    return offer.stored.id if (offer := waiting(state, clock)) else ""


def shown_proposal(state: SiteState, clock: float) -> PlanProposal | None:
    if not (offer := waiting(state, clock)):
        return None
    proposal, change = copy.deepcopy(offer.stored.review), offer.stored.change
    proposal.id = offer.stored.id
    proposal.tasks.extend(
        sorted(change.tasks, key=lambda task: task.assignment.start_time.seconds or math.inf)
    )
    proposal.holds.extend(sorted(change.holds, key=lambda hold: hold.start_time.seconds))
    return proposal


def require_approvable(state: SiteState, proposal_id: str, clock: float) -> None:
    """A repeat of an approval passes. Raises ProposalGoneError or InputError."""
    if proposal_id in state.offers.bookings:
        return
    if cause := next(_lapses(_named(state, proposal_id), state, clock), ""):
        raise lapsed(cause)


def lapsed(cause: str) -> ProposalGoneError:
    return ProposalGoneError(f"The proposal has lapsed. {cause}")


def withdrawal(proposal_ids: list[str]) -> StoredEntry:
    return StoredEntry(format=FORMAT, withdrawn_offers=proposal_ids)


def rejection(state: SiteState, proposal_id: str, clock: float) -> StoredEntry | None:
    """The entry that rejects a proposal, lapsed or not. None for a repeat. Raises as `require_approvable`."""
    if any(each.proposal == proposal_id for each in state.offers.rejections):
        return None
    stored = _named(state, proposal_id).stored
    record = StoredRejection(
        proposal=proposal_id,
        time=state.now(clock),
        tasks=stored.moved_tasks,
        saving=_saving(stored.review),
        violation_count=stored.review.summary.violation_count,
    )
    return StoredEntry(format=FORMAT, withdrawn_offers=[proposal_id], rejection=record)


def _proposals(state: SiteState) -> list[KeptOffer]:
    return [each for each in state.offers.kept.values() if each.stored.proposal]


def _named(state: SiteState, proposal_id: str) -> KeptOffer:
    if not proposal_id:
        raise InputError([Fault("proposal_id", "is required; give the id that GetProposal returned")])
    if (offer := state.offers.kept.get(proposal_id)) and offer.stored.proposal:
        return offer
    if booking := state.offers.bookings.get(proposal_id):
        raise ProposalGoneError(f"The proposal has been approved, and became version {booking.version}.")
    if any(each.proposal == proposal_id for each in state.offers.rejections):
        raise ProposalGoneError("The proposal has been rejected.")
    raise ProposalGoneError("No proposal has that id: it has lapsed, or a newer one has replaced it.")


def _lapses(offer: KeptOffer, state: SiteState, clock: float) -> Iterator[str]:
    """Each thing that has happened since and bears on the proposal. Work that goes on as planned does not."""
    stored, facts = offer.stored, facts_since(offer, state)
    if clock >= stored.expire_time:
        yield "It is over a day old."
    if stored.etag != state.config.site.etag:
        yield "The site's definition, settings or weights have been changed."
    yield from (each.description for each in OfferNews(offer, state, facts, state.now(clock)).objections)
    if upsets := [fact for fact in facts if fact.kind not in ROUTINE and fact.kind != "material_delivered"]:
        tasks, entries = set(stored.moved_tasks), [*stored.change.tasks, *stored.review.displaced_tasks]
        agents = {name for entry in entries for name in entry.assignment.agents}
        for fact in upsets:
            kind, name = fact.subject
            entry = state.plan.by_id.get(name) if kind == TASK else None
            is_apart = (kind == AGENT and name not in agents) or (
                kind == TASK
                and name not in tasks
                and agents.isdisjoint(entry.assignment.agents if entry else ())
            )
            if not is_apart:
                yield f"There is news of {quote(name)} that bears on it: {fact.kind.replace('_', ' ')}."


def _rank(review: PlanProposal) -> tuple[int, float]:
    """Lower is better."""
    return review.summary.violation_count, -_saving(review)


def _saving(review: PlanProposal) -> float:
    return review.gain * review.before.cost


def _last_booked(state: SiteState) -> int:
    return max((each.version for each in state.offers.bookings.values()), default=0)


def _last_settled(state: SiteState) -> PublishedPlan:
    """The newest version that no search made unasked, so that small changes cannot add up to a large one."""
    repaired, booked = state.versions.first_of(state.plan.summary.revision), _last_booked(state)
    return (state.version(booked) if booked > repaired.version else None) or repaired


def _proposal(site_problem: SiteProblem, plan: PublishedPlan, saved: float) -> StoredOffer:
    before, offer = site_problem.previous, offered(site_problem, plan, is_proposal=True)
    impact, displaced = impact_of(before, plan), before.change_from(plan)
    mended = before.summary.violation_count - plan.summary.violation_count
    benefit = f"breaks {counted(mended, 'rule')} fewer" if mended > 0 else f"saves {saved:.1%} of the cost"
    review = PlanProposal(
        description=f"A plan was found that {benefit}. With it, {impact_sentence(impact)}.",
        gain=saved,
        summary=plan.summary,
        before=before.summary,
        impact=impact,
        displaced_tasks=displaced.tasks,
        displaced_holds=displaced.holds,
    )
    offer.review.CopyFrom(review)
    return offer
