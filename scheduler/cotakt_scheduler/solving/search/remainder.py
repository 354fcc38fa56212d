"""The problem without the tasks that can never be placed, so that no search spends time or room on them."""

from functools import cache, partial

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_models.instance.completion import has_floor_rules
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_scheduler.solving.search.found import Found, Loss, SearchResult
from cotakt_scheduler.solving.search.misfits import find_misfits
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand
from cotakt_scheduler.solving.search.ties import taken_along


def has_job_rules(instance: Instance) -> bool:
    """Whether it has rules that only a timetable knows: those on jobs, earliness, and floor rules."""
    is_early = instance.weights.earliness > 0 and (instance.tasks["due"] < NEVER).any()
    has_jobs = len(instance.holds) or len(instance.flows) or np.isfinite(instance.skip_costs).any()
    return bool(has_jobs or is_early or has_floor_rules(instance) or _has_crewless_task(instance))


def has_tied_tasks(instance: Instance) -> bool:
    """Whether it is best planned by inserting whole jobs."""
    return has_job_rules(instance) or bool(np.any(instance.links["max_gap"] < NEVER))


def _has_crewless_task(instance: Instance) -> bool:
    """A job that is optional only in name may have a task with a seat that nobody can fill, in every mode."""
    seats, modes = instance.seats, instance.modes
    empty = np.append(0, np.cumsum(seats["members_from"] == seats["members_to"]))
    is_crewless = empty[modes["seats_to"]] > empty[modes["seats_from"]]
    return bool(np.minimum.reduceat(is_crewless, instance.tasks["modes_from"]).any())


def required_part(instance: Instance, graph: PrecedenceGraph) -> tuple[Instance, PrecedenceGraph]:
    """The problem with its optional jobs emptied."""
    optional = np.isfinite(instance.skip_costs)[instance.tasks["job"]]
    if not optional.any():
        return instance, graph
    releases = np.where(np.isfinite(instance.skip_costs), NEVER, instance.job_releases)
    instance = emptied(instance, optional)._replace(job_releases=releases)
    return instance, analysed_graph(instance)


class Remainder:
    """Its `instance` keeps the tasks' numbers: each that is out has become a milestone that needs nothing.

    With rules on jobs nothing is taken out, as what goes with a task then depends on the plan.
    """

    def __init__(self, instance: Instance) -> None:
        self.instance, self.graph = instance, analysed_graph(instance)
        self.losses = find_misfits(instance, self.graph)
        required = np.isinf(instance.skip_costs)[instance.tasks["job"]]
        self.misfits = [loss.task for loss in self.losses if required[loss.task]]
        self._out = np.zeros(len(instance.tasks), bool)
        self._last: tuple[Found, Found] | None = None
        self._is_whole = not self.misfits or has_job_rules(instance)
        if not self._is_whole:
            self._out[self.misfits] = True
            self.losses += taken_along(instance, self._out)
            self._out[[loss.task for loss in self.losses]] = True
            self._importance = float(self.graph.nodes["importance"][: len(self._out)] @ self._out)
            self.instance = emptied(instance, self._out)
            self.graph = analysed_graph(self.instance)

    def of_whole(self, found: Found) -> Found:
        """A plan for the remainder as a plan for the whole problem."""
        if self._is_whole:
            return found
        if self._last is None or self._last[0] is not found:
            rank = found.rank._replace(lost=found.rank.lost + self._importance)
            self._last = found, Found(rank, cache(partial(_without, found, self._out, self.losses)))
        return self._last[1]


def _without(found: Found, out: Table, reasons: list[Loss]) -> SearchResult:
    plan, losses = found.result()
    return SearchResult(plan._replace(mode=np.where(out, NONE, plan.mode)), (*reasons, *losses))


def emptied(instance: Instance, out: Table) -> Instance:
    """Makes the marked tasks milestones that need nothing and have no links."""
    tasks, modes = instance.tasks.copy(), instance.modes.copy()
    modes[expand(tasks["modes_from"][out], tasks["modes_to"][out])[1]] = 0
    for value, fields in (
        (
            0,
            ("release", "learning", "shift_cost", "pinned_from", "pinned_to", "previous_from", "previous_to"),
        ),
        (NEVER, ("deadline", "latest_start", "previous_start", "due")),
        (NONE, ("location", "previous_mode")),
    ):
        for field in fields:
            tasks[field][out] = value
    links, crew_links, seat_links = (
        table[~out[table["before"]] & ~out[table["after"]]]
        for table in (instance.links, instance.crew_links, instance.seat_links)
    )
    return instance._replace(
        tasks=tasks, modes=modes, links=links, crew_links=crew_links, seat_links=seat_links
    )
