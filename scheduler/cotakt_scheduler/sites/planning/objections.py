"""Finds what has happened since an offer that bears on it, and says so in a planner's words."""

import enum
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from cotakt.v1 import Task
from cotakt_models.indexed import Placement, differences
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.events.index import (
    AGENT,
    CLOCK,
    DEFINING,
    EVENT,
    PINNING,
    RESOURCE,
    TASK,
    Fact,
    Subject,
)
from cotakt_scheduler.sites.events.task_state import is_binding
from cotakt_scheduler.sites.offer_book import KeptOffer
from cotakt_scheduler.sites.plan_filters import shares
from cotakt_scheduler.sites.planning.offers import has_crew
from cotakt_scheduler.sites.plans import PublishedPlan, is_placed
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.wording import listed, roughly

MOST_GRACES = 5  # The most leeway that an offer has, in multiples of `overrun_grace`.
MOST_COST = 1.1  # Times what its approver has seen, for a dispatch tree's plan.
_PLACING = frozenset({*PINNING, "task_added", "task_refused", "task_failed", "task_reopened"})
_HAPPENED = {
    "task_added": "has been added",
    "task_changed": "has been changed",
    "task_pinned": "has had its pin changed",
    "task_paused": "has been paused",
    "task_resumed": "has been resumed",
    "task_progressed": "has had a report of progress",
    "task_failed": "has failed",
    "task_cancelled": "has been cancelled",
    "task_finished": "has been finished",
    "task_reopened": "has been reopened",
    "hold_assigned": "has had a hold assigned",
    "went_down": "has been reported out",
    "came_back": "has been reported back",
    "job_changed": "has had its cost of skipping changed",
    "material_expected": "has other deliveries expected",
    "material_counted": "has been counted",
    "material_removed": "has been removed",
    "order_added": "has been added",
    "order_changed": "has been changed",
    "order_held": "has been put on hold",
    "order_cancelled": "has been cancelled",
    "material_delivered": "has been delivered",
    "agent_changed": "has had an absence or another change",
    "resource_changed": "has had downtime or another change",
    "retracted": "has had a report taken back",
}


class Ground(enum.Enum):
    """Its name is the `type` of a `google.rpc.PreconditionFailure.Violation`."""

    OFFER_GONE = enum.auto()
    SITE_CHANGED = enum.auto()
    SUBJECT_CHANGED = enum.auto()
    OUTAGE = enum.auto()
    START_PAST = enum.auto()
    SLOT_TAKEN = enum.auto()
    PLACE_LOST = enum.auto()
    JOB_LATE = enum.auto()
    RULE_BROKEN = enum.auto()
    PRICE_CHANGED = enum.auto()


class Objection(NamedTuple):
    ground: Ground
    subject: str  # The id of a task, job, hold, agent, resource or material, if it is about one.
    description: str


def facts_since(offer: KeptOffer, state: SiteState) -> list[Fact]:
    """The facts that the site has taken since the offer was made."""
    return _facts_after(offer.stored.event_count, state)


def overtaken(facts: Sequence[Fact], revision: int, state: SiteState) -> list[Objection]:
    """What has happened since a revision to the things that these new facts are about."""
    news = news_since(revision, state)
    return [_happened(each, max(news[each]), state) for each in _by_subject(facts, state) if each in news]


def news_since(revision: int, state: SiteState) -> dict[Subject, list[Fact]]:
    """Empty for a revision whose events can no longer be told from the others."""
    mark = state.marks.get(revision)
    return _by_subject(_facts_after(mark[0], state), state) if mark else {}


def _facts_after(event_count: int, state: SiteState) -> list[Fact]:
    return list(islice(reversed(state.event_index.by_id.values()), state.event_count - event_count))


class OfferNews:
    """An offer beside the news since it. Later events do not change it.

    The tasks that the offer's events name must keep their places, and those that it reassigns their new
    crews. The rest may move as far as makes no job late. `objections` has those that need no plan.
    """

    def __init__(self, offer: KeptOffer, state: SiteState, facts: Sequence[Fact], now: int) -> None:
        self.offer, stored, config = offer, offer.stored, state.config
        # Everything slides while a plan is looked at, and that is not held against it.
        grace, passed = config.setting("overrun_grace"), now - stored.change.summary.plan_time.seconds
        self._leeway = min(grace + max(0, passed), MOST_GRACES * grace)
        news = _by_subject(facts, state)
        self._reported = {name for kind, name in news if kind == TASK}
        self._shown = offer.places()
        named = {name for kind, name in _by_subject(offer.facts, state) if kind == TASK}
        self._own = sorted(self._shown.keys() & named, key=lambda name: (self._shown[name], name))
        self._reassigned = [n for n in stored.reassigned_tasks if n in self._shown and n not in named]
        placing = [fact for own in news.values() for fact in own if fact.kind in _PLACING]
        later = state.offers.booked_since(offer)
        self.has_approved_plan = any(not each.event_ids for each in later)  # Which must not be replaced.
        booked = {name for each in later for name in each.event_ids}
        self.placed_since = {fact.subject[1] for fact in placing}  # Their places in the offer are void.
        self._promised = sorted({fact.subject[1] for fact in placing if fact.id in booked})
        started = {fact.subject[1] for own in news.values() for fact in own if fact.kind == "task_started"}
        self._takers = sorted(self.placed_since | started)
        watched = (*self._own, *self._reassigned, *self._takers)
        self._tasks = {name: task.task for name in watched if (task := state.open.get(name))}
        defined = (getattr(fact.event, fact.kind).task for fact in offer.facts if fact.kind in DEFINING)
        self._tasks |= {task.id: task for task in defined}
        self._config = config
        self.objections = [*self._reports(news, state), *self._outages(news, state)]
        self.objections = self.objections or list(_names_taken(offer.facts, placing, state))
        self.objections = self.objections or list(self._past_starts(now))

    def slots_taken(self, before: PublishedPlan) -> Iterator[Objection]:
        """Where the plan `before` gives a place of the offer's to a task added, moved or started since."""
        takers: dict[Subject, list[tuple[str, Placement]]] = {}
        for name in self._takers:
            if (entry := before.by_id.get(name)) and is_placed(entry):
                place = Placement.of(entry.assignment)
                for need in _needs(self._tasks.get(name), place, self._config):
                    takers.setdefault(need, []).append((name, place))
        for name in self._own if takers else ():
            shown = self._shown[name]
            for need in _needs(self._tasks.get(name), shown, self._config):
                for other, place in takers.get(need, ()):
                    if min(place.end, shown.end) - max(place.start, shown.start) > self._leeway:
                        taken = (
                            f"{quote(other)} has taken the time of {quote(need[1])} that {quote(name)} had."
                        )
                        yield Objection(Ground.SLOT_TAKEN, name, taken)

    def losses(self, plan: PublishedPlan, before: PublishedPlan, shown: PublishedPlan) -> list[Objection]:
        """What `plan` does that neither the plan `shown` did, nor the one `before` it does."""
        return [
            *self._lost_places(plan, before),
            *self._late_jobs(plan, before, shown),
            *_broken_rules(plan, before, shown),
            *self._changed_price(plan, shown),
        ]

    def _reports(self, news: Mapping[Subject, list[Fact]], state: SiteState) -> Iterator[Objection]:
        stored = self.offer.stored
        if self.offer.is_of_site and state.config.site.etag != stored.etag:
            yield Objection(
                Ground.SITE_CHANGED, "", "The site's definition, settings or weights have been changed."
            )
        for subject in _by_subject(self.offer.facts, state):
            if own := [fact for fact in news.get(subject, ()) if fact.kind != "material_delivered"]:
                yield _happened(subject, max(own), state)
        for name in self._reported.intersection(self._reassigned):
            task, crew = state.task(name), {*self._shown[name].agents}
            for fact in sorted(news[TASK, name], reverse=True):
                if (fact.kind in PINNING) or (fact.kind == "task_started" and task and {*task.crew} != crew):
                    yield _happened((TASK, name), fact, state)
                    break

    def _outages(self, news: Mapping[Subject, list[Fact]], state: SiteState) -> Iterator[Objection]:
        out = {each: outage for each, outage in state.down.items() if each in news}
        for name in (*self._own, *self._reassigned) if out else ():
            place = self._shown[name]
            for need in _needs(self._tasks.get(name), place, None):
                if (
                    need in out
                    and (out[need].expected_end_time.seconds or math.inf) > place.start + self._leeway
                ):
                    del out[need]
                    yield Objection(
                        Ground.OUTAGE, need[1], f"{quote(need[1])} is out, and was to be on {quote(name)}."
                    )

    def _past_starts(self, now: int) -> Iterator[Objection]:
        for name in (*self._own, *self._reassigned):
            if name not in self._reported and (past := now - self._shown[name].start) > self._leeway:
                yield Objection(Ground.START_PAST, name, f"{quote(name)} was to start {roughly(past)} ago.")

    def _lost_places(self, plan: PublishedPlan, before: PublishedPlan) -> Iterator[Objection]:
        for name in (*reversed(self._own), *self._reassigned):
            shown, place, entry = self._shown[name], plan.placements.get(name), plan.by_id.get(name)
            if not place:
                text = (
                    "could no longer be planned"
                    if entry and not entry.assignment.HasField("start_time")
                    else ""
                )
            elif not has_crew(shown, place):
                text = f"could no longer be done by {_crew(shown.agents)} as shown"
            else:
                text = _shift(shown, place, self._leeway) if name in self._own else ""
            if text:
                yield Objection(Ground.PLACE_LOST, name, f"{quote(name)} {text}.")
        reassigned = set(self.offer.stored.reassigned_holds)
        for hold in self.offer.stored.change.holds:
            if hold.id in reassigned and plan.holds_by_id.get(hold.id, hold).agent != hold.agent:
                lost = f"The hold {quote(hold.id)} could no longer have {quote(hold.agent)}."
                yield Objection(Ground.PLACE_LOST, hold.id, lost)
        for name in self._promised:
            had, place = before.placements.get(name), plan.placements.get(name)
            if had and not (place and has_crew(had, place) and place.end <= had.end + self._leeway):
                yield Objection(
                    Ground.SLOT_TAKEN, name, f"{quote(name)} has been booked, and would lose its place."
                )

    def _changed_price(self, plan: PublishedPlan, shown: PublishedPlan) -> Iterator[Objection]:
        """A dispatch tree is approved for what it was said to cost."""
        cost, priced = plan.summary.cost, shown.summary.cost
        if self.offer.stored.assumed.approval.HasField("tree") and cost > MOST_COST * priced:
            dearer = f"The tree was priced at {priced:,.0f}, and the open work would now cost {cost:,.0f}."
            yield Objection(Ground.PRICE_CHANGED, "", dearer)

    def _late_jobs(
        self, plan: PublishedPlan, before: PublishedPlan, shown: PublishedPlan
    ) -> Iterator[Objection]:
        late: dict[str, int] = {}
        for name, place in differences(before.placements, plan.placements).items():
            if (
                place
                and (due := (entry := plan.by_id[name]).due_time.seconds)
                and place.end > due + self._leeway
            ):
                others = [each.placements[name] for each in (before, shown) if name in each.placements]
                if all(other.end <= due for other in others):
                    late[entry.job or name] = max(place.end - due, late.get(entry.job or name, 0))
        for job, seconds in sorted(late.items()):
            yield Objection(Ground.JOB_LATE, job, f"The job {quote(job)} would be {roughly(seconds)} late.")
        for job in sorted(
            {*plan.summary.skipped_jobs} - {*before.summary.skipped_jobs, *shown.summary.skipped_jobs}
        ):
            yield Objection(Ground.JOB_LATE, job, f"The job {quote(job)} would be skipped.")


def _names_taken(own: Sequence[Fact], news: Sequence[Fact], state: SiteState) -> Iterator[Objection]:
    """The jobs that were to be new, and that other tasks have begun meanwhile."""
    if added := {fact.subject[1] for fact in news if fact.kind == "task_added"}:
        tasks = [fact.event.task_added.task for fact in own if fact.kind == "task_added"]
        taken = {task.job for task in tasks if task.job}
        taken &= {state.open[name].task.job for name in added & state.open.keys()}
        older = {task.task.job for name, task in state.open.items() if name not in added} if taken else ()
        for job in sorted(taken.difference(older)):
            yield Objection(Ground.SUBJECT_CHANGED, job, f"Another job {quote(job)} has been added.")


def _by_subject(facts: Sequence[Fact], state: SiteState) -> dict[Subject, list[Fact]]:
    """A retraction is about what its event was. If that is among the facts too, neither counts."""
    ids, grouped = {fact.id for fact in facts}, dict[Subject, list[Fact]]()
    retracted = {fact.subject[1] for fact in facts if fact.subject[0] == EVENT}
    for fact in facts:
        kind, name = fact.subject
        if (
            kind != CLOCK
            and fact.kind != "task_reserved"
            and fact.id not in retracted
            and not (kind == EVENT and name in ids)
        ):
            about = state.event_index.by_id.get(name, fact) if kind == EVENT else fact
            grouped.setdefault(about.subject, []).append(fact)
    return grouped


def _happened(subject: Subject, fact: Fact, state: SiteState) -> Objection:
    detail, name = getattr(fact.event, fact.kind), subject[1]
    match fact.kind:
        case "task_started":
            attempt = task.attempt if (task := state.task(name)) else None
            verb = "been handed over to" if attempt and attempt.handed_over else "been started by"
            text = f"has {verb} {_crew(detail.agents)}" if detail.agents else "has started"
        case "task_overridden":
            to = f" to {_crew(detail.agents)}" if detail.agents else ""
            text = f"has been moved{to}" if is_binding(detail) else "has had its override withdrawn"
            text += f" by {quote(detail.author)}" if detail.author else ""
        case "task_refused":
            text = f"has been refused by {quote(detail.agent)}"
        case kind:
            text = _HAPPENED.get(kind, "has had another report")
    return Objection(Ground.SUBJECT_CHANGED, name, f"{quote(name)} {text}.")


def _needs(task: Task | None, place: Placement, config: SiteConfig | None) -> list[Subject]:
    """Its crew and resources. With `config`, less those that it may share. Without, its activities' too."""
    resources = task.modes[place.mode].resources if task and place.mode < len(task.modes) else {}
    shared = config.shared_resources if config else ()
    needed = sorted(name for name, amount in resources.items() if amount and name not in shared)
    own = [*((AGENT, name) for name in place.agents), *((RESOURCE, name) for name in needed)]
    return own if config else list(dict.fromkeys([*own, *(share.subject for share in shares(place))]))


def _shift(shown: Placement, place: Placement, leeway: float) -> str:
    if place.end - shown.end > leeway:
        return f"would end {roughly(place.end - shown.end)} later than shown"
    if abs(moved := place.start - shown.start) > leeway:
        return f"would start {roughly(moved)} {'later' if moved > 0 else 'earlier'} than shown"
    return ""


def _broken_rules(plan: PublishedPlan, *others: PublishedPlan) -> Iterator[Objection]:
    known = {(each.rule, *each.tasks) for other in others for each in other.summary.violations}
    for each in plan.summary.violations:
        if (each.rule, *each.tasks) not in known:
            subject = next(iter([*each.tasks, *each.holds, *each.materials]), "")
            yield Objection(Ground.RULE_BROKEN, subject, f"It would break a rule: {each.description}")


def _crew(agents: Sequence[str]) -> str:
    return listed([quote(name) for name in agents])
