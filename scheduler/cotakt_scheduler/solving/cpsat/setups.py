"""The travel and changeover between the tasks that one agent might do."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import ALWAYS, Instance, Table
from cotakt_models.instance.timing import changeover, travel
from cotakt_scheduler.solving.cpsat.budget import ExactBudget


class SetupKey(NamedTuple):
    """All that a set-up depends on."""

    location: int
    type: int


class Setups(NamedTuple):
    """Matrices of seconds from stop to stop. Row 0 is where the agent sets out from."""

    row: dict[SetupKey, int]
    travel: Table
    changeover: Table  # What must fall in working time. Zero for an agent that is always at work.
    total: Table
    # Whether no detour by way of another task beats a set-up, so that it binds any two tasks.
    triangular: bool


# Gives an agent's set-ups from the shortest task at each of its stops, or None to let it do all at once.
SetupSource = Callable[[int, dict[SetupKey, int]], Setups | None]


def exact_setups(instance: Instance, budget: ExactBudget, agent: int, stays: dict[SetupKey, int]) -> Setups:
    worker = instance.agents[agent]
    stops = [SetupKey(int(worker.location), int(worker.last_type)), *stays]
    journeys = _matrix([stop.location for stop in stops], partial(travel, instance, agent), budget)
    changes = _matrix([stop.type for stop in stops], partial(changeover, instance, agent), budget)
    return setups_of(stays, journeys, changes * (worker.calendar != ALWAYS), journeys + changes, budget)


def setups_of(
    stays: dict[SetupKey, int], journeys: Table, changes: Table, total: Table, budget: ExactBudget
) -> Setups:
    row = {stop: number for number, stop in enumerate(stays, start=1)}
    triangular = all(
        np.array_equal(matrix, with_detours(matrix, stays.values(), budget))
        for matrix in (total, changes)
        if matrix.any()
    )
    return Setups(row, journeys, changes, total, triangular)


def with_detours(total: Table, stays: Iterable[int], budget: ExactBudget) -> Table:
    """The least time from one task to another, where any tasks may be done in between."""
    for row, stay in enumerate(stays, start=1):
        budget.check()
        total = np.minimum(total, total[:, row, None] + stay + total[row])
    return total


def _matrix(keys: list[int], seconds: Callable[[int, int], int], budget: ExactBudget) -> Table:
    """Nothing leads back to the first key, so its column is zero."""
    targets, columns = np.unique(keys[1:], return_inverse=True)

    @cache
    def row(origin: int) -> Table:
        budget.check()
        return np.append(
            0, np.array([seconds(origin, target) for target in targets.tolist()], np.int64)[columns]
        )

    return np.array([row(origin) for origin in keys])
