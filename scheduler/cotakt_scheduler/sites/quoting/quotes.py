"""Answers an inquiry about a new order with dates, each of which can be booked."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from cotakt.v1 import Event, NewOrder, Offer, Quote, QuoteOption, Rule, Task, Terms, Violation
from cotakt.v1.storage_pb2 import StoredOffer
from cotakt_models.defaults import early_weight_of, weight_of
from cotakt_models.errors import Fault, InputError
from cotakt_models.indexed import Placement
from cotakt_models.objective import with_default
from cotakt_models.replans import MOST_MOVED, Replanned, Replanner, Step
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.entries import MOST_LISTED, next_plan
from cotakt_scheduler.sites.planning.impact import impact_of
from cotakt_scheduler.sites.planning.offers import offered
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.replanning import replanned, request_for
from cotakt_scheduler.sites.planning.suggestions import gain
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.quoting import orders
from cotakt_scheduler.sites.quoting.promised_dates import OrderDates
from cotakt_scheduler.sites.quoting.sentences import description
from cotakt_scheduler.sites.state import SiteState


class Inquiry(NamedTuple):
    """An order, and the site without and with it. Later events do not alter it."""

    order: NewOrder
    events: list[Event]
    change: previews.Change


class Quoted(NamedTuple):
    quote: Quote  # Its options have no offers yet.
    offers: list[StoredOffer]  # To be stored. The last are those of the options.

    def with_offers(self, stored: Sequence[Offer]) -> Quote:
        for option, offer in zip(reversed(self.quote.options), reversed(stored), strict=False):
            option.offer.CopyFrom(offer)
        return self.quote


def inquiry(state: SiteState, order: NewOrder, clock: float, basis: SiteProblem | None) -> Inquiry:
    """`basis` is as for `build_problem`. Raises InputError, with paths that begin at `order`."""
    try:
        events = orders.stamped(orders.order_events(order, state), state, clock)
        entry = orders.checked_entry(order, events, state, clock)
    except InputError as error:
        raise InputError(
            Fault(f"order.{field}".rstrip("."), cause) for field, cause in error.faults
        ) from None
    events = [Event.FromString(data) for data in entry.events]  # With the tasks of an `Order`.
    return Inquiry(order, events, previews.site_problems(state, entry, clock, basis))


def quoted(asked: Inquiry, replanner: Replanner) -> Quoted:
    before, changed = asked.change.baseline(replanner)
    tasks = {each.task.id: each.task for each in orders.definitions_of(asked.events)}
    most_moved = asked.order.most_moved_tasks if asked.order.HasField("most_moved_tasks") else MOST_MOVED
    request = request_for(changed, Step.QUOTE)._replace(
        order=frozenset(tasks), most_moved=max(most_moved, MOST_MOVED)
    )
    answer = replanned(changed, replanner, request)
    fits = [_Fit.of(each, changed, tasks) for each in (answer, *answer.alternatives)]
    quote, offers = Quote(before=before.summary), []
    if dues := [task.due_time.seconds for task in tasks.values() if task.HasField("due_time")]:
        quote.due_time.seconds = max(dues)
    if not (usable := [fit for fit in fits if not fit.obstacles]):
        quote.obstacles.extend(min((fit.obstacles for fit in fits), key=len)[:MOST_LISTED])
    for fit in usable:
        is_first_on_time = fit.is_on_time and not quote.HasField("on_time_option")
        if is_first_on_time:
            quote.on_time_option = len(quote.options)
        if fit.moved_count <= most_moved or is_first_on_time or not quote.options:
            option, offer = _option(fit, asked, changed)
            quote.options.append(option)
            offers.append(offer)
        elif fit is usable[-1]:
            quote.omitted_end_time.seconds, quote.omitted_moved_task_count = fit.end, fit.moved_count
    if usable and asked.order.events and offers[0].assumed != asked.change.entry:
        # Whoever reports the events as they gave them gets the first option's plan too.
        plan = next_plan(changed, usable[0].answer)
        offers.insert(0, offered(asked.change.without, plan, entry=asked.change.entry, before=before))
    quote.description = description(quote, ZoneInfo(changed.config.definition.time_zone or "UTC"))
    return Quoted(quote, offers)


class _Fit(NamedTuple):
    """How the order fares in one of the solver's plans."""

    answer: Replanned
    places: Mapping[str, Placement]  # Of its own tasks.
    obstacles: list[Violation]
    is_on_time: bool
    moved_count: int  # Of the other tasks.

    @classmethod
    def of(cls, answer: Replanned, changed: SiteProblem, tasks: Mapping[str, Task]) -> Self:
        had = changed.indexed.previous
        places = {name: place for name in tasks if (place := answer.placements.get(name, had.get(name)))}
        dated = [name for name in places if tasks[name].HasField("due_time")]
        is_on_time = bool(dated) and all(places[name].end <= tasks[name].due_time.seconds for name in dated)
        obstacles = _obstacles(answer, changed.previous, tasks.keys(), tasks.keys() - places.keys())
        # The rest of work in hand is planned anew each time, and has moved only if its end has.
        ends = {name: had[name].end for name in changed.remainders if name in had}
        steady = {
            name
            for name, end in ends.items()
            if (place := answer.placements.get(name)) is None or place.end == end
        }
        return cls(
            answer,
            places,
            list(obstacles),
            is_on_time,
            len(answer.placements.keys() - places.keys() - steady),
        )

    @property
    def end(self) -> int:
        return max(place.end for place in self.places.values())


def _obstacles(
    answer: Replanned, before: PublishedPlan, own: Set[str], unplaced: Set[str]
) -> Iterator[Violation]:
    """The rules that are broken only with the order, and those of its tasks that have no place."""
    old = before.summary
    known, named = {(each.rule, *each.tasks) for each in old.violations}, set[str]()
    is_all_listed = old.violation_count <= len(old.violations)
    for each in sorted(answer.violations, key=lambda each: own.isdisjoint(each.tasks)):
        if not own.isdisjoint(each.tasks) or (is_all_listed and (each.rule, *each.tasks) not in known):
            named.update(each.tasks)
            yield each
    for name in sorted(unplaced - named):
        yield Violation(rule=Rule.RULE_PLACEMENT, description=f"{name} has no place.", tasks=[name])


def _option(fit: _Fit, asked: Inquiry, changed: SiteProblem) -> tuple[QuoteOption, StoredOffer]:
    dates = OrderDates(fit.places, fit.answer.order_ends, changed.now, changed.calibration_weights)
    definitions, option = orders.definitions_of(asked.events), dates.option()
    last = orders.last_tasks(definitions)
    stated = max(task.due_time.seconds for task in last)
    chosen = {NewOrder.SURE: option.sure_time.seconds, NewOrder.DUE: stated}.get(asked.order.promise, 0)
    promises = orders.promise_events(asked.events, max(fit.end, chosen))
    plan = _promised_plan(changed, fit.answer, promises, fit.places)
    due_times = {task.id: plan.by_id[task.id].due_time.seconds for task in last}
    option.promised_time.seconds = max(due_times.values())
    option.on_time, option.added_cost = fit.is_on_time, _added_cost(plan, changed, fit.places)
    option.summary.CopyFrom(plan.summary)
    option.impact.CopyFrom(impact_of(changed.previous, plan))
    option.tasks.extend(plan.by_id[name] for name in sorted(fit.places, key=fit.places.__getitem__))
    holds = filter(None, (plan.holds_by_id.get(hold.id) for each in definitions for hold in each.holds))
    option.holds.extend(sorted(holds, key=lambda hold: (hold.start_time.seconds, hold.id)))
    change = asked.change
    offer = offered(change.without, plan, entry=change.entry, events=promises, before=changed.previous)
    if promise := dates.promise(due_times):
        offer.promise.CopyFrom(promise.stored())
    return option, offer


def _promised_plan(
    changed: SiteProblem, answer: Replanned, promises: Sequence[Event], places: Mapping[str, Placement]
) -> PublishedPlan:
    """No promise is before its task's end, so of the terms only the earliness changes with them."""
    open_tasks, terms = dict(changed.open), Terms()
    terms.CopyFrom(answer.terms)
    for task in [each.task for each in orders.definitions_of(promises)]:
        end, stated = places[task.id].end, open_tasks[task.id].task.due_time.seconds
        terms.earliness += early_weight_of(task) * (task.due_time.seconds - max(end, stated))
        open_tasks[task.id] = replace(open_tasks[task.id], task=task)
    return next_plan(replace(changed, open=open_tasks), answer._replace(terms=terms))


def _added_cost(plan: PublishedPlan, changed: SiteProblem, places: Mapping[str, Placement]) -> float:
    """With the order's own tardiness, an earlier date would seem cheaper than one that troubles nobody."""
    before, tasks = changed.previous.summary.cost, [changed.open[name].task for name in places]
    added = -before * gain(plan, changed) if before else plan.summary.cost
    tardiness = sum(
        weight_of(task) * max(0, places[task.id].end - task.due_time.seconds)
        for task in tasks
        if task.HasField("due_time")
    )
    return round(added - tardiness * with_default(changed.indexed.objective).tardiness, 3) or 0.0
