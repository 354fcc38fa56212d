"""Finds when a new order can be done without making another job late, and what an earlier end would take."""

from collections.abc import Iterator

import numpy as np

from cotakt_models.instance import NEVER, NONE, Plan, Table
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.resident.ejection.ejector import by_ejection
from cotakt_scheduler.solving.resident.passes import FIRST, Attempt, Passes
from cotakt_scheduler.solving.resident.repair import LEAST_PRICE
from cotakt_scheduler.solving.search.timetable.choosing import BEST, LOYAL

# What a second of the order's lateness counts for, against one of the weightiest other job's:
SAFE_URGENCY, URGENCY = 1e-3, 30.0
FEW_MOVED = 50  # Tasks. A safe plan that moves no more needs no gentler one beside it.
LEAST_GAIN = 0.2  # Of the time until the order ends: what reordering the whole plan must save.
MOST_PASSES = 15  # For each manner of choosing crews, in reordering the whole plan.
SAMPLES, LEAST_SAMPLES, MOST_STEPS = 400, 40, 60_000


def options(passes: Passes, order: Table) -> list[Attempt]:
    """Plans for the marked tasks, each ending sooner than the one before.

    The first harms no other job and changes little, or nothing if that meets the due time. Then may follow
    the earliest that harms none, one that meets the due time or is a compromise, and the earliest of all.
    It changes what the timetable counts as late, so `passes` is of no use for other work afterwards.
    """
    guide = passes.situation.guide
    guide = guide._replace(skipped=guide.skipped.copy())
    guide.skipped[passes.instance.tasks["job"][order]] = False
    passes.price_changes(LEAST_PRICE)
    in_gaps = passes.repeat(guide)
    if not order.any() or order_end(in_gaps.plan, order) <= _soonest(passes, order):
        return [in_gaps]
    quote = _Quote(passes, order, in_gaps)
    tries = quote.tries()
    *earlier, safe = quote.front([*tries, *quote.reordered(quote.front(tries)[-1])])
    meeting = [each for each in earlier[1:] if quote.meets_due(each.plan)]
    most_moved = in_gaps.moved + (0 if quote.meets_due(in_gaps.plan) else FEW_MOVED)
    gentle = quote.front([each for each in tries if each.moved <= most_moved])[-1]
    is_other = safe.moved > most_moved and len(gentle.faulty) <= len(safe.faulty)
    first = [gentle] * (is_other and order_end(gentle.plan, order) > order_end(safe.plan, order))
    return [*first, safe, *(meeting[-1:] or earlier[1:][-1:]), *earlier[:1]]


def _soonest(passes: Passes, order: Table) -> int:
    return int((passes.nodes["earliest_start"] + passes.nodes["least_work"])[order].max())


class _Quote:
    def __init__(self, passes: Passes, order: Table, in_gaps: Attempt) -> None:
        self._passes, self._order, self._in_gaps, tasks = passes, order, in_gaps, passes.instance.tasks
        self._before = passes.situation.blended(in_gaps.plan, passes.situation.guide, order)
        self._before.skipped[:] = in_gaps.plan.skipped
        self._others = passes.situation.waiting & ~order & (self._before.mode != NONE)
        self._limits, self._due = np.maximum(tasks["due"], self._before.end), tasks["due"].copy()
        self._floors, self._rates = passes.floors(0), np.maximum(tasks["weight"], SAFE_URGENCY)

    def harm(self, plan: Plan) -> float:
        """By how much other jobs are late, or later than they were, by weight."""
        return float(self._rates[self._others] @ self._delays(plan))

    def _delays(self, plan: Plan) -> Table:
        ends = np.where(plan.mode == NONE, NEVER, plan.end)
        delays: Table = np.maximum(ends - self._limits, 0)[self._others]
        return delays

    def meets_due(self, plan: Plan) -> bool:
        return bool((plan.end <= self._due)[self._order].all() and (self._due[self._order] < NEVER).any())

    def front(self, tries: list[Attempt]) -> list[Attempt]:
        """Of those that break no more than `in_gaps`: each later than the one before, and less harmful."""
        ranked = sorted(
            filter(self._is_sound, tries),
            key=lambda each: (len(each.faulty), self._end(each), self.harm(each.plan), each.moved),
        )
        front = ranked[:1]
        for each in ranked[1:]:
            if self.harm(each.plan) < self.harm(front[-1].plan):
                front.append(each)
        return front

    def _is_sound(self, attempt: Attempt) -> bool:
        return attempt.broken <= self._in_gaps.broken and len(attempt.faulty) <= len(self._in_gaps.faulty)

    def _end(self, attempt: Attempt) -> int:
        return order_end(attempt.plan, self._order)

    def tries(self) -> list[Attempt]:
        """Plans in which no other task starts sooner than it did."""
        passes, order, before, due = self._passes, self._order, self._before, self._due[self._order]
        soonest, latest = _soonest(passes, order), self._end(self._in_gaps)
        tries = [self._in_gaps, *self._aimed(soonest, SAFE_URGENCY)]
        is_safe = any(self.meets_due(each.plan) and not self.harm(each.plan) for each in tries)
        if not is_safe and (due < NEVER).any():
            tries += self._aimed(due[due < NEVER].max(), URGENCY)
        elif latest < NEVER:
            tries += self._aimed((soonest + latest) / 2, URGENCY)
        keys = passes.keys(before) + 3 * FIRST * passes.groups_of(order)
        ahead = passes.place(before, keys, passes.manners(before, passes.steady_manner), self._floors)
        is_needed = self.meets_due(ahead.plan) and not any(self.meets_due(each.plan) for each in tries)
        if ahead.moved > passes.situation.request.most_moved:
            return [*tries, ahead] if is_needed else tries
        return [*tries, ahead, *self._aimed(self._end(ahead), URGENCY)]

    def reordered(self, safe: Attempt) -> Iterator[Attempt]:
        """Plans that are well ahead of `safe`, and in which any task may move, until one is harmless.

        A full plan has no gaps, but its jobs may have time to spare. So the order goes in at its earliest,
        and each pass places sooner the jobs that the last one hurt (squeaky wheel). The later passes
        choose all crews anew.
        """
        passes, order, before = self._passes, self._order, self._before
        soonest, wanted = _soonest(passes, order), (1 - LEAST_GAIN) * self._end(safe)
        dues = self._due[order & (self._due < NEVER)]
        is_needed = dues.max(initial=-NEVER) >= soonest and not self.meets_due(safe.plan)
        if self._others.sum() > passes.situation.request.most_moved or (soonest > wanted and not is_needed):
            return
        self._aim(soonest, SAFE_URGENCY)
        earliest = passes.nodes["earliest_start"][passes.firsts]
        keys = np.where(passes.groups_of(order), earliest, passes.keys(before))
        for manner in LOYAL, BEST:
            bias = np.zeros(len(passes.model.skip_costs))
            for _ in range(MOST_PASSES):
                attempt = passes.place(before, keys - bias[passes.bundles], passes.manners(before, manner))
                hurt = np.flatnonzero(self._others)[self._delays(attempt.plan) > 0]
                is_ahead = self._end(attempt) <= wanted or (is_needed and self.meets_due(attempt.plan))
                if not (is_ahead and self._is_sound(attempt)):
                    break
                yield attempt
                if not hurt.size:
                    return
                bundles = np.unique(passes.bundles[passes.group_of[hurt]])
                bias[bundles] += passes.model.typical_work * passes.generator.uniform(1, 3, len(bundles))

    def _aimed(self, end: float, urgency: float) -> list[Attempt]:
        self._aim(end, urgency)
        return by_ejection(self._passes, self._before, self._floors, 0.0)

    def _aim(self, end: float, urgency: float) -> None:
        """Has the order due then, and every other job no earlier than it is planned to end."""
        passes, order, nodes = self._passes, self._order, self._passes.nodes
        scale = passes.instance.weights.tardiness or 1.0
        rates = scale * np.where(order, urgency * self._rates.max(), self._rates * (self._due < NEVER))
        facts = passes.model.facts[: len(order)]
        facts["due"], facts["late_rate"] = np.where(order, end, self._limits), rates
        if urgency < 1:  # What is safe must outweigh the prices of change as well.
            facts["late_rate"] /= urgency
        nodes["lateness"] = facts["late_rate"]
        nodes["due_start"][order] = (end - nodes["tail"] - nodes["least_work"])[order]


def order_end(plan: Plan, order: Table) -> int:
    return NEVER if (plan.mode[order] == NONE).any() else int(plan.end[order].max(initial=0))


def sampled_ends(passes: Passes, plan: Plan, order: Table) -> list[int]:
    """When the order ends in each of some replays, sorted. Empty if durations do not vary."""
    instance, end = passes.instance, order_end(plan, order)
    if end >= NEVER or not order.any() or not risk.has_spreads(instance):
        return []
    # What starts after the order has ended cannot hold it up.
    left_out = passes.tasks_of(plan.start[passes.firsts] > end)
    if np.count_nonzero(~left_out) * LEAST_SAMPLES > MOST_STEPS:
        left_out |= passes.situation.waiting & ~_shares_agents(passes, plan, order)
    plan = plan._replace(mode=np.where(left_out, NONE, plan.mode))
    samples = max(LEAST_SAMPLES, min(SAMPLES, MOST_STEPS // int(np.count_nonzero(plan.mode != NONE))))
    agents = passes.situation.problem.agents.values()
    ends = risk.sampled_ends(agents, instance, plan, np.flatnonzero(order), samples, passes.generator)
    sampled: list[int] = (np.sort(ends.max(axis=0)) + instance.origin).tolist()
    return sampled


def _shares_agents(passes: Passes, plan: Plan, order: Table) -> Table:
    """Marks the order, the tasks of its agents, and those tied to them."""
    tasks = passes.situation.seat_tasks
    agents = plan.crew[order[tasks] & (plan.crew != NONE)]
    return order | passes.tasks_of(passes.groups_of(tasks[np.isin(plan.crew, agents)]))
