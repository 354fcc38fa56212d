"""Deals out the places of equal tasks, and of equal jobs, in the order of their arrival."""

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_scheduler.engine.fairness.likeness import hashed, set_hashes, summed, task_hashes
from cotakt_scheduler.engine.fairness.turns import hurries, orders
from cotakt_scheduler.engine.found import ROUNDING, Result
from cotakt_scheduler.engine.ranges import expand


def swapped_into_turn(instance: Instance, result: Result, turn: Table, latest: Table) -> Result:
    """Places that are left out go to those who came last."""
    alike, count = task_hashes(instance), len(instance.tasks)
    if len(np.unique(alike)) == count:
        return result
    whole_jobs, alone = orders(instance, [instance.links, instance.crew_links]), np.arange(count)
    for sets in (whole_jobs,) if (whole_jobs == alone).all() else (whole_jobs, alone):
        result, is_done = _Deal(instance, alike, sets, turn, latest).apply(result)
        if not is_done:
            # One urgent task must not keep the rest of its kind out of turn.
            narrower = hashed(alike, *_terms(instance))
            result, _ = _Deal(instance, narrower, sets, turn, latest).apply(result)
    return result


def _terms(instance: Instance) -> list[Table]:
    """All that can make one place dearer for a task than for its like."""
    tasks, weights = instance.tasks, instance.weights
    terms = [tasks["deadline"], tasks["due"]]
    if weights.reassignment:
        terms.append(_previous_crews(instance))
    if weights.displacement:
        terms.append(tasks["previous_start"])
    return terms


def _previous_crews(instance: Instance) -> Table:
    return summed(
        hashed(instance.named_agents), instance.tasks["previous_from"], instance.tasks["previous_to"]
    )


class _Deal:
    """The places of the sets of each kind, sorted by time and given out by turn."""

    def __init__(self, instance: Instance, alike: Table, sets: Table, turn: Table, latest: Table) -> None:
        self._instance, self._sets, self._latest = instance, sets, latest[: len(sets)]
        listed = np.lexsort((alike, sets))
        self._steps = np.empty_like(listed)
        self._steps[listed] = np.arange(len(sets)) - np.searchsorted(sets[listed], sets[listed])
        self._kinds = np.unique(set_hashes(instance, alike, sets, self._steps), return_inverse=True)[1]
        self._takers = np.lexsort((self._least(turn), self._steps, self._kinds))

    def apply(self, result: Result) -> tuple[Result, bool]:
        """Also returns whether every kind could be dealt out."""
        plan, own = result.plan, np.arange(len(self._sets))
        is_out = plan.mode == NONE
        start, end = np.where(is_out, NEVER, plan.start), np.where(is_out, NEVER, plan.end)
        first_start, last_end, turn = self._least(start), -self._least(-end), np.argsort(self._takers)
        left_out = np.bincount(self._sets, is_out)[self._sets]
        source = own.copy()
        source[self._takers] = np.lexsort((turn, last_end, first_start, left_out, self._steps, self._kinds))
        if (source == own).all():
            return result, True
        is_refused = self._refused(plan, source)[self._kinds]
        return _moved(self._instance, result, np.where(is_refused, own, source)), not is_refused.any()

    def _least(self, values: Table) -> Table:
        """For each task, the least value in its set."""
        least = np.full(len(values), np.iinfo(np.int64).max)
        np.minimum.at(least, self._sets, values)
        return least[self._sets]

    def _refused(self, plan: Plan, source: Table) -> Table:
        """The kinds for which the deal breaks more rules, costs more, or puts off pressing work."""
        kinds, takers, is_placed = self._kinds, self._takers, plan.mode[source] != NONE
        refused: Table = (
            np.bincount(kinds, is_placed & (plan.start[source] < self._instance.tasks["release"])) > 0
        )
        for now, then in zip(
            self._burdens(plan, np.arange(len(source))), self._burdens(plan, source), strict=True
        ):
            refused |= np.bincount(kinds, then) > np.bincount(kinds, now) * (1 + ROUNDING)
        is_next = (np.diff(kinds[takers]) == 0) & (np.diff(self._steps[takers]) == 0)
        due_out_of_turn = np.bincount(
            kinds[takers[1:]], is_next & (np.diff(self._latest[takers]) < 0), len(refused)
        )
        hurried = np.bincount(kinds, is_placed & hurries(self._latest, plan.start, plan.start[source]))
        refused |= (due_out_of_turn > 0) & (hurried > 0)
        return refused

    def _burdens(self, plan: Plan, source: Table) -> list[Table]:
        """For each task in the place of its source: whether and by how much it is too late, and its cost."""
        tasks, weights = self._instance.tasks, self._instance.weights
        start, end, is_placed = plan.start[source], plan.end[source], plan.mode[source] != NONE
        excess = np.maximum(end - tasks["deadline"], 0)
        cost = weights.tardiness * tasks["weight"] * np.maximum(end - tasks["due"], 0)
        was_planned = tasks["previous_start"] < NEVER
        cost += was_planned * weights.displacement * np.abs(start - tasks["previous_start"])
        if weights.reassignment:
            crews = summed(hashed(plan.crew) * (plan.crew != NONE), tasks["crew_from"], tasks["crew_to"])
            cost += was_planned * weights.reassignment * (crews[source] != _previous_crews(self._instance))
        return [is_placed * burden for burden in (excess > 0, excess, cost)]


def _moved(instance: Instance, result: Result, source: Table) -> Result:
    """Each task takes the place of its source, or else its reason for being left out."""
    plan, firsts, ends = result.plan, instance.tasks["crew_from"], instance.tasks["crew_to"]
    crew = plan.crew[expand(firsts[source], ends[source])[1]]
    moved = Plan(*(crew if column is plan.crew else column[source] for column in plan))
    taker = [*np.argsort(source).tolist(), NONE] if result.losses else []
    losses = (loss._replace(task=taker[loss.task], other=taker[loss.other]) for loss in result.losses)
    return Result(moved, tuple(losses))
