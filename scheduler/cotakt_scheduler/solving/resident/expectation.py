"""Judges plans with their hedges, and with running work ending as expected, which is after its forecast.

A search on those times gives ready work to a free agent, where it would have waited for a busy one.
"""

import copy

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_models.replans import Hazard
from cotakt_scheduler.solving.resident.hedging import Hedges
from cotakt_scheduler.solving.resident.hedging.candidates import candidates
from cotakt_scheduler.solving.resident.passes import Attempt, Passes


class Expectation:
    def __init__(self, passes: Passes, hedges: Hedges) -> None:
        self.hedges, self._passes = hedges, passes
        self._delayed: Passes | None = None
        if hedges.overruns.any():
            situation = copy.copy(passes.situation)
            situation.instance = _with_overruns(passes.instance, hedges.overruns)
            self._delayed = Passes(situation)

    def costs(self, plan: Plan) -> dict[Hazard, float]:
        """What each hazard is expected to add to the plan's cost."""
        instance, later = self._passes.instance, plan
        if self._delayed:
            ends = self._delayed.repeat(plan).plan.end
            later = plan._replace(end=np.where(ends < NEVER, np.maximum(ends, plan.end), plan.end))
        costs = self.hedges.costs(instance, later)
        costs[Hazard.BUSY_CREW] += _cost_of_ends(instance, later) - _cost_of_ends(instance, plan)
        return costs

    def prefers(self, new: Attempt, old: Attempt) -> bool:
        new, old = (each.costing_more(sum(self.costs(each.plan).values())) for each in (new, old))
        return new.beats(old)

    def delayed(self, plan: Plan) -> tuple[Instance, Plan] | None:
        """The instance and the plan with the overruns, unless those would make it break a rule.

        A plan for that instance is one for the real instance too, in which some tasks wait needlessly.
        """
        priced = self._passes.instance
        if not self._delayed or (priced.tasks["activities_from"] < priced.tasks["parts_to"]).any():
            return None  # Work in parts would keep the cuts that suit the later times.
        if not (later := self._delayed.repeat(plan)).rank.valid:
            return None
        tasks, overrun = priced.tasks.copy(), self._delayed.instance
        tasks["release"] = overrun.tasks["release"]
        # The delay itself is no change that has a price.
        tasks["previous_start"] += (later.plan.start - plan.start) * (tasks["previous_start"] < NEVER)
        return priced._replace(tasks=tasks, agents=overrun.agents), later.plan


def _with_overruns(instance: Instance, seconds: Table) -> Instance:
    tasks, agents, links = instance.tasks.copy(), instance.agents.copy(), instance.links
    running = np.flatnonzero(seconds)
    ends = tasks["release"] + seconds
    ends[running] += np.ceil(instance.modes["standard"][tasks["modes_from"][running]]).astype(np.int64)
    crews = candidates(instance, running)
    np.maximum.at(agents["ready"], crews.agent, ends[crews.task])
    is_plain = ~links["from_start"] & ~links["to_end"] & (links["max_gap"] >= NEVER)
    links = links[is_plain & (seconds[links["before"]] > 0)]
    np.maximum.at(tasks["release"], links["after"], ends[links["before"]] + links["min_gap"])
    return instance._replace(tasks=tasks, agents=agents)


def _cost_of_ends(instance: Instance, plan: Plan) -> float:
    tasks, weights = instance.tasks, instance.weights
    ends, job_ends = np.where(plan.mode == NONE, 0, plan.end), instance.job_releases.copy()
    np.maximum.at(job_ends, tasks["job"], ends)
    tardiness = tasks["weight"] @ (ends - tasks["due"]).clip(0)
    return float(
        weights.tardiness * tardiness + weights.flow_time * job_ends.sum() + weights.makespan * ends.max()
    )
