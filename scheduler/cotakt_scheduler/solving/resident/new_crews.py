"""Tries safer crews for new work that starts soon, since it may be frozen before any search sees it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cotakt_models.instance import Plan, Table
from cotakt_scheduler.solving.resident.expectation import Expectation
from cotakt_scheduler.solving.resident.hedging import Hedges
from cotakt_scheduler.solving.resident.hedging.candidates import shifts
from cotakt_scheduler.solving.resident.passes import Attempt, Passes

NEXT = 1800  # Seconds.
MOST_TRIED = 4


def starting_next(passes: Passes, plan: Plan) -> Table:
    """The new tasks that have a choice of crews, and start within `NEXT`."""
    return np.flatnonzero(passes.tasks_of(passes.is_new) & passes.nodes["has_choice"] & (plan.start < NEXT))


def with_safer_crews(passes: Passes, best: Attempt, expectation: Expectation, tasks: Table) -> Attempt:
    """Keeps each change that lowers the expected cost, and moves no more of the other work."""
    for seat, agent in islice(_cheaper_agents(passes, best.plan, expectation.hedges, tasks), MOST_TRIED):
        guide = best.plan.copy()
        guide.crew[seat] = agent
        tried = passes.place(guide, passes.keys(guide), passes.manners(guide))
        if tried.moved <= best.moved and expectation.prefers(tried, best):
            best = tried
    return best


def _cheaper_agents(passes: Passes, plan: Plan, hedges: Hedges, tasks: Table) -> Iterator[tuple[int, int]]:
    """Seats, each with an agent at work whose price is below that of the one in it."""
    prices, total, at_work = hedges.prices, hedges.prices.total, shifts(passes.instance).start < NEXT
    for task in tasks.tolist():
        rows = np.flatnonzero((prices.task == task) & at_work[prices.agent])
        own = dict(zip(prices.agent[rows].tolist(), total[rows].tolist(), strict=True))
        first, end = passes.instance.tasks[["crew_from", "crew_to"]][task].tolist()
        crew = plan.crew[first:end].tolist()
        for agent in sorted(own.keys() - crew, key=lambda each: (own[each], each)):
            for seat, seated in enumerate(crew, first):
                if own[agent] < own.get(seated, 0.0):
                    yield seat, agent
