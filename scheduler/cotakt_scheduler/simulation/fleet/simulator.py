"""Fleet scenarios for `cotakt simulate` and `RunScenario`."""

from collections.abc import Mapping, Sequence

from cotakt.v1 import Scenario
from cotakt_models.fleet.percepts import TICK
from cotakt_scheduler.simulation.fleet import policies
from cotakt_scheduler.simulation.trials import ProgressListener, RunResult, Trial
from cotakt_sim.fleet.contract import scenario_of
from cotakt_sim.fleet.scenarios import LAYOUTS

_MEASURES = {
    "completion": "Completion time (s a job)",
    "bytes": "Bytes sent (an agent and minute without the service)",
    "messages": "Messages sent (likewise)",
    "tasks": "Jobs done",
    "unfinished": "Jobs never done",
    "violations": "Safety rules broken",
}
_DECISIONS_A_TASK = 10  # That take about as long to simulate as one task of a planned site.


class FleetSimulator:
    policies: Sequence[str] = policies.POLICIES
    defaults: Sequence[str] = ("auction", "central", "fleet")
    measures: Mapping[str, str] = _MEASURES

    def size(self, scenario: Scenario) -> float:
        fleet = scenario_of(scenario.fleet)
        jobs = fleet.seconds * fleet.load / LAYOUTS[fleet.layout].seconds_between_jobs * fleet.agents / 6
        return max(jobs, fleet.seconds * fleet.agents / 6 / _DECISIONS_A_TASK)

    def prepare(self, scenario: Scenario, policy: str, on_progress: ProgressListener) -> tuple[Scenario, str]:
        return scenario, ""

    def run(self, trial: Trial, on_progress: ProgressListener) -> RunResult:
        from cotakt_scheduler.simulation.fleet.episodes import ticks
        from cotakt_scheduler.simulation.fleet.inspector import Inspector
        from cotakt_sim.fleet.world import FleetWorld

        fleet = scenario_of(trial.scenario.fleet)
        world = FleetWorld.generate(fleet, [trial.seed % 2**32])
        inspector, minutes_down = Inspector(world), 0.0
        for is_down in ticks(world, policies.fallback(trial.policy)):
            inspector.inspect()
            minutes_down += (is_down and world.time <= fleet.seconds) * TICK / 60
            on_progress(min(1, world.time / fleet.seconds))
        seconds, jobs, unfinished, sent, messages = (float(each[0]) for each in world.outcome())
        measures = {
            "tasks": jobs - unfinished,
            "unfinished": unfinished,
            "violations": len(inspector.violations),
        }
        if jobs:
            measures["completion"] = seconds
        if minutes := minutes_down * fleet.agents:
            measures |= {"bytes": sent / minutes, "messages": messages / minutes}
        return RunResult(measures, inspector.violations)
