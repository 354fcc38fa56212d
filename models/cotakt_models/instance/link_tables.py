"""The rows that describe links."""

import numpy as np

from cotakt.v1 import Link, Problem
from cotakt_models.defaults import change_cost_of
from cotakt_models.instance import tables
from cotakt_models.instance.site_tables import Row, SiteTables
from cotakt_models.instance.tables import ALWAYS, NEVER, Instance, Table
from cotakt_models.instance.task_tables import TaskTables
from cotakt_models.timing.durations import seconds_up

SLIGHT = 1e-6  # Seconds. So that a product which is whole on paper is not rounded to the next second.


def link_tables(problem: Problem, site: SiteTables, tasks: TaskTables) -> tuple[Table, Table, Table]:
    """The links that bound time, those between crews, and those between seats."""
    timed, crewed, seated = [], [], []
    for source, link in enumerate(problem.links[:]):
        before, after = tasks.number[link.before], tasks.number[link.after]
        if link.kind != Link.UNORDERED and after not in tasks.started:
            timed.append(link_row(link, site, before, after, source))
        if (link.crews or link.seat) and not (before in tasks.started and after in tasks.started):
            if link.crews:
                crewed.append(crew_link_row(link, before, after, source))
            if link.seat:
                seated.append(seat_link_row(link, site, before, after, source))
    return (
        np.array(timed, tables.LINK),
        np.array(crewed, tables.CREW_LINK),
        np.array(seated, tables.SEAT_LINK),
    )


def link_row(link: Link, site: SiteTables, before: int, after: int, source: int) -> Row:
    shortest = seconds_up(link.min_gap) if link.HasField("min_gap") else 0
    longest = link.max_gap.seconds if link.HasField("max_gap") else NEVER
    kind, calendar = link.kind, site.calendars.of_gaps(name) if (name := link.gap_pattern) else ALWAYS
    ends = kind == Link.START_TO_START, kind == Link.FINISH_TO_FINISH
    return shortest, longest, before, after, source, *ends, calendar, link.transfer_quantity


def crew_link_row(link: Link, before: int, after: int, source: int) -> Row:
    return before, after, tables.SAME if link.crews == Link.SAME else tables.DIFFERENT, source


def seat_link_row(link: Link, site: SiteTables, before: int, after: int, source: int) -> Row:
    return change_cost_of(link), before, after, site.seat_names[link.seat], source


def with_transfer_lots(instance: Instance) -> Table:
    """The links, each transfer lot with its overlap and with a second link for its first lot."""
    links, tasks = instance.links.copy(), instance.tasks
    rows = np.flatnonzero((links["transfer"] > 0) & (links["transfer"] < tasks["quantity"][links["before"]]))
    before, after, first_lots = links["before"][rows], links["after"][rows], links[rows]
    run, least = (
        np.minimum.reduceat(instance.modes[each], tasks["modes_from"]) for each in ("run", "standard")
    )
    later = 1 - links["transfer"][rows] / tasks["quantity"][before]
    links["min_gap"][rows] -= np.floor(later * np.minimum(run[before], run[after]) + SLIGHT).astype(np.int64)
    first_lots["min_gap"] += np.ceil(least[before] - later * run[before] - SLIGHT).astype(np.int64)
    first_lots["from_start"] = True
    return np.concatenate([links, first_lots[~tasks["started"][before]]], dtype=tables.LINK)
