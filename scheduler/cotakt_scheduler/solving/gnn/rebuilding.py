"""Rebuilds a plan as the plan network decides: in a new order, with some jobs taken out, at new prices."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NONE, Plan, Table
from cotakt_models.planning.plan_network import CREW_WEIGHTS, TASK_SPANS, Decisions, PlanGraph
from cotakt_scheduler.solving.gnn.plan_graph import PlanReader
from cotakt_scheduler.solving.gnn.plan_times import PlanTimes
from cotakt_scheduler.solving.kernels.random_numbers import new_rng
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.timetable.choosing import BEST, LOYAL
from cotakt_scheduler.solving.search.timetable.construction import Builder, InsertionRule
from cotakt_scheduler.solving.search.timetable.state import Timetable

LOYALTY = 0.5  # In typical tasks' lengths.
MOST_FACTOR = 4.0  # The logarithm of the most by which a price or a weight is changed.
# The spread of the noise with which decisions are varied, in training and in a search.
NOISE = Decisions(
    task_shift=0.15,
    job_shift=0.12,
    taken_out=0.5,
    price=0.2,
    site=np.repeat([0.04, 0.3], [TASK_SPANS, len(CREW_WEIGHTS)]),
)


class Reading(NamedTuple):
    """A plan, as the network sees it."""

    plan: Plan
    rank: Rank
    graph: PlanGraph
    times: PlanTimes


def noise_like(decisions: Decisions, generator: np.random.Generator) -> Decisions:
    """Standard normal draws."""
    return Decisions(*(generator.standard_normal(len(each), np.float32) for each in decisions))


def varied(decisions: Decisions, draws: Decisions, scale: float) -> Decisions:
    return Decisions(
        *(mean + scale * spread * draw for mean, spread, draw in zip(decisions, NOISE, draws, strict=True))
    )


class Rebuilder(Builder):
    def __init__(self, table: Timetable, horizon: int) -> None:
        """Its timetable gets prices of its own."""
        super().__init__(table._replace(model=table.model._replace(lanes=table.model.lanes.copy())), horizon)
        self.reader: PlanReader | None = None
        rule = InsertionRule()._asdict() | {"loyalty": LOYALTY * table.model.typical_work}
        self.first_tasks, self.jobs = self._firsts, self._bundle  # Of each group.
        self._crew_weights = np.array([rule[name] for name in CREW_WEIGHTS])

    def reseed(self, generator: np.random.Generator) -> None:
        self.table = self.table._replace(rng=new_rng(generator))

    def by_rule(self, rule: InsertionRule, selective: bool = False) -> tuple[Plan, Rank]:
        self.table.model.lanes["price"][: len(self.table.graph.prices)] = self.table.graph.prices
        return super().by_rule(rule, selective)

    def read(self, plan: Plan, rank: Rank) -> Reading:
        """The plan must be the last that was made here."""
        self.reader = self.reader or PlanReader(self.table)
        return Reading(plan, rank, *self.reader.read(self.table, self._listed.groups["position"]))

    def _priorities(self, reading: Reading, decisions: Decisions) -> Table:
        """Each group's place in the order of insertion, as a time on the working clock."""
        times, firsts = reading.times, self._firsts
        shift = decisions.task_shift[firsts] + np.einsum(
            "ij,j", reading.graph.task_spans[firsts], decisions.site[:TASK_SPANS]
        )
        places: Table = (
            times.turn[firsts] + times.task_unit * shift + times.job_unit * decisions.job_shift[self._bundle]
        )
        return places

    def rebuild(self, reading: Reading, decisions: Decisions) -> tuple[Plan, Rank]:
        table, guide = self.table, reading.plan
        factors = np.exp(
            np.append(decisions.site[TASK_SPANS:], decisions.price).clip(-MOST_FACTOR, MOST_FACTOR)
        )
        for name, weight in zip(CREW_WEIGHTS, self._crew_weights * factors[: len(CREW_WEIGHTS)], strict=True):
            table.settings[name] = weight
        table.model.lanes["price"][: len(decisions.price)] = table.graph.prices * factors[len(CREW_WEIGHTS) :]
        is_free = (decisions.taken_out > 0)[self._bundle] | (guide.mode[self._firsts] == NONE)
        if len(table.balances) and (guide.mode == NONE).any():
            guide = guide._replace(mode=np.where(guide.mode == NONE, self._lightest_modes().mode, guide.mode))
        order = np.lexsort((self._priorities(reading, decisions), self._tier))
        return self._build(guide, order, np.where(is_free, BEST, LOYAL), False)
