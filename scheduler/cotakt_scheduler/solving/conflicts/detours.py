"""Set-ups that stay true when tasks are left out.

Going by way of another task can be quicker than going straight, so a task that is left out of a case must
still count as a short cut.
"""

from collections import defaultdict
from functools import cached_property

import numpy as np

from cotakt_models.instance import NEVER, NONE
from cotakt_scheduler.solving.conflicts.cases import CaseInstance, Whole
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.setups import SetupKey, Setups, exact_setups, setups_of, with_detours

# An agent with more stops than this is taken to need no set-up at all, which is safe.
MOST_STOPS = 200


class Detours:
    def __init__(self, whole: Whole, budget: ExactBudget) -> None:
        self._whole, self._budget = whole, budget
        self._exact: dict[int, Setups] = {}

    def setups(self, part: CaseInstance, agent: int, stays: dict[SetupKey, int]) -> Setups | None:
        if agent in part.unbound_agents:
            return None
        kept, visits = set(part.tasks), self._visits[agent]
        if kept.issuperset(visits):
            return exact_setups(self._whole.instance, self._budget, agent, stays)
        detours = dict.fromkeys((stop for stop, _ in visits.values()), NEVER)
        for task, (stop, stay) in visits.items():
            if task not in kept:
                detours[stop] = min(detours[stop], stay)
        changes = total = nothing = np.zeros((len(stays) + 1,) * 2, np.int64)
        if len(detours) <= MOST_STOPS:
            if agent not in self._exact:
                self._exact[agent] = exact_setups(self._whole.instance, self._budget, agent, detours)
            exact = self._exact[agent]
            rows = [0, *(exact.row[stop] for stop in stays)]
            changes, total = (
                with_detours(matrix, detours.values(), self._budget)[np.ix_(rows, rows)]
                for matrix in (exact.changeover, exact.total)
            )
        return setups_of(stays, nothing, changes, total, self._budget)

    @cached_property
    def _visits(self) -> dict[int, dict[int, tuple[SetupKey, int]]]:
        """By agent and task: where it would go, and the least time it would stay."""
        visits: dict[int, dict[int, tuple[SetupKey, int]]] = defaultdict(dict)
        rows = self._whole.instance.tasks[["type", "location", "started"]].tolist()
        for task, (kind, location, started) in enumerate(rows):
            self._budget.check()
            ways = [] if started else self._whole.catalog.ways(task)
            for way in sorted(ways, key=lambda way: -way.shortest):
                for agent in way.lengths if way.longest or location != NONE else ():
                    visits[agent][task] = SetupKey(location, kind), way.shortest
        return visits
