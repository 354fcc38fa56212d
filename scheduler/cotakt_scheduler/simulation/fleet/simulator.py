"""Scenarios with outages, for `cotakt simulate` and `RunScenario`."""

import copy
from collections.abc import Mapping, Sequence
from statistics import fmean

from cotakt.v1 import Reporting, Scenario
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.simulation.connections import InProcess
from cotakt_scheduler.simulation.fleet.outages import Outages
from cotakt_scheduler.simulation.fleet.policies import bidders_of
from cotakt_scheduler.simulation.fleet.robots import Controllers
from cotakt_scheduler.simulation.measures import cost_of, jobs_of, wanted_works
from cotakt_scheduler.simulation.report.run_sections import run_sections
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.shop_floor import site_for
from cotakt_scheduler.simulation.trials import ProgressListener, RunResult, Trial
from cotakt_scheduler.support.garbage_collection import collection_seldom
from cotakt_sim.fleet.contract import outages_of, radio_of, site_for_seed
from cotakt_sim.fleet.robot_jobs import robot_jobs
from cotakt_sim.scenarios.expansion import expected_tasks
from cotakt_sim.world.running import World

_AS_ROBOTS_REPORT = Reporting(late=0, repeated=0, missing=0)
_MEASURES = {
    "cost": "Cost (weighted hours)",
    "completion": "Completion time (s a job)",
    "delivered": "Jobs done in outages",
    "delivered_on_time": "Jobs done on time in outages",
    "stranded_loads": "Stranded loads",
    "done_twice": "Jobs done twice",
    "bytes": "Bytes sent (a robot and minute of outage)",
    "messages": "Messages sent (a robot and minute of outage)",
    "tasks": "Jobs done",
    "unfinished": "Jobs never done",
    "violations": "Safety rules broken",
}


class FleetSimulator:
    """Measures of jobs are of the steps that a robot can do alone."""

    policies: Sequence[str] = ("fleet", "silent", "auction", "nearest", "plan", "halt", "central")
    defaults: Sequence[str] = ("central", "plan", "auction", "fleet")
    measures: Mapping[str, str] = _MEASURES

    def size(self, scenario: Scenario) -> float:
        return expected_tasks(site_for_seed(scenario, 0))

    def prepare(self, scenario: Scenario, policy: str, on_progress: ProgressListener) -> tuple[Scenario, str]:
        return scenario, ""

    def run(self, trial: Trial, on_progress: ProgressListener) -> RunResult:
        if not (bidders := bidders_of(trial.policy, trial.scenario.fleet.weights)):
            return run_with(trial, None, on_progress)
        return run_with(
            trial, lambda name, now, options: Controller(name, bidders(), {}, now, options), on_progress
        )


@collection_seldom()
def run_with(
    trial: Trial, controllers: Controllers | None, on_progress: ProgressListener | None = None
) -> RunResult:
    """As `FleetSimulator.run`, with these controllers in place of the policy's."""
    scenario = copy.deepcopy(site_for_seed(trial.scenario, trial.seed))
    scenario.reporting.CopyFrom(_AS_ROBOTS_REPORT)
    world = World(scenario, trial.seed)
    spans = [(world.start + start, world.start + end) for start, end in outages_of(scenario.fleet)]
    site = InProcess(site_for(world, trial._replace(scenario=scenario, policy="adaptive")))
    is_up = trial.policy == "central"
    policy = Outages(world, site, [] if is_up else spans, controllers, radio_of(scenario.fleet), trial.seed)
    world.run(policy, on_progress)
    inspection, audit = inspect(world), policy.audit
    violations = [*inspection.violations, *audit.done_twice.values(), *audit.stranded.values()]
    measures = _of_jobs(world, policy.bits, spans if is_up else policy.spans) | {
        "cost": cost_of(world, jobs_of(world), inspection),
        "stranded_loads": len(audit.stranded),
        "done_twice": len(audit.done_twice),
        "violations": len(inspection.violations),
    }
    seconds = sum(min(end, world.floor.now) - start for start, end in policy.spans)
    if minutes := len(policy.fleet) * seconds / 60:
        measures["bytes"] = sum(each.bytes for each in policy.transmitters) / minutes
        measures["messages"] = sum(each.messages for each in policy.transmitters) / minutes
    result = RunResult(measures, violations, [work.id for work in wanted_works(world) if not work.done])
    if trial.detailed:
        result.sections = run_sections(world, [])
    return result


def _of_jobs(world: World, robots: int, spans: Sequence[tuple[float, float]]) -> dict[str, float]:
    jobs, waits, in_outages = robot_jobs(wanted_works(world), robots), [], []
    for works in jobs.values():
        ends = [work.attempt.end for work in works if work.attempt and work.done]
        if len(ends) == len(works):
            waits.append(max(ends) - min(work.release for work in works))
            if any(start < max(ends) <= end for start, end in spans):
                in_outages.append(all(end <= work.due for end, work in zip(ends, works, strict=True)))
    measures: dict[str, float] = {"delivered": len(in_outages), "delivered_on_time": sum(in_outages)}
    measures |= {"tasks": len(waits), "unfinished": len(jobs) - len(waits)}
    return measures | {"completion": fmean(waits)} if waits else measures
