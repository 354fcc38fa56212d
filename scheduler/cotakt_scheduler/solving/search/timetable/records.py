"""The best plan that a search has seen."""

import math
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import Instance, Plan, empty_plan
from cotakt_models.instance.tables import REAL, record
from cotakt_scheduler.solving.kernels import outlined
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.timetable.clearing import export
from cotakt_scheduler.solving.search.timetable.costs import rank
from cotakt_scheduler.solving.search.timetable.state import Record, Timetable

RANK = record(lost=REAL, late=REAL, cost=REAL)


class BestPlan(NamedTuple):
    plan: Plan
    ranked: Record

    @property
    def rank(self) -> Rank:
        return Rank(*self.ranked.item())

    def forget(self) -> None:
        self.ranked["lost"] = self.ranked["late"] = self.ranked["cost"] = math.inf


def new_best(instance: Instance) -> BestPlan:
    return BestPlan(empty_plan(instance), np.array([(math.inf,) * 3], RANK)[0])


@outlined
def keep_if_best(table: Timetable, best: BestPlan) -> None:
    lost, late, cost = rank(table)
    if (lost, late, cost) < (best.ranked.lost, best.ranked.late, best.ranked.cost):
        best.ranked.lost, best.ranked.late, best.ranked.cost = lost, late, cost
        export(table, best.plan)
