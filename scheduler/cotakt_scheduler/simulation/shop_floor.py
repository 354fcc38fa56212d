"""The simulator of factories and hospitals, and its policies."""

import copy
import math
from collections import Counter

from cotakt.v1 import Proficiency, Scenario, Site
from cotakt_scheduler.simulation import tuning
from cotakt_scheduler.simulation.connections import connected
from cotakt_scheduler.simulation.forecasts import ForecastLog
from cotakt_scheduler.simulation.informed_rule import LearntPaces, ruled_world
from cotakt_scheduler.simulation.learnt_paces import Snapshot, describe_paces
from cotakt_scheduler.simulation.measure_names import MEASURES
from cotakt_scheduler.simulation.measures import measure
from cotakt_scheduler.simulation.periods import period_of
from cotakt_scheduler.simulation.report.run_sections import run_sections
from cotakt_scheduler.simulation.run_log import work_log
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.site_policies import Oracle, SitePolicy, Static
from cotakt_scheduler.simulation.trials import ProgressListener, RunResult, Trial
from cotakt_scheduler.simulation.undone import undone_causes
from cotakt_scheduler.simulation.wages import wages
from cotakt_scheduler.simulation.work_log import work_log_text
from cotakt_sim.scenarios.days import zone_of
from cotakt_sim.scenarios.expansion import DAY, expected_tasks, site_of
from cotakt_sim.world.running import World

MOVES = 8000  # Of each plan, unless the scenario says. A served site's repair has many times more.
STATIC_EFFORT = 3  # It plans less often, so it may search longer.
SNAPSHOTS = 40
RULES = ("rule", "informed-rule")


class ShopFloor:
    policies = ("rule", "static", "replan", "adaptive", "oracle", "informed-rule")
    defaults = ("rule", "adaptive")
    measures = MEASURES

    def size(self, scenario: Scenario) -> float:
        return expected_tasks(scenario)

    def prepare(self, scenario: Scenario, policy: str, on_progress: ProgressListener) -> tuple[Scenario, str]:
        if policy not in RULES:
            return scenario, ""
        tuned, informed = copy.deepcopy(scenario), policy == "informed-rule"
        rule = tuned.informed_rule if informed else tuned.rule
        rule.CopyFrom(tuning.tuned_rule(scenario, on_progress, informed=informed))
        return tuned, tuning.describe(rule)

    def run(self, trial: Trial, on_progress: ProgressListener) -> RunResult:
        scenario, snapshots, log, policy = trial.scenario, list[Snapshot](), ForecastLog(), None
        if trial.policy in RULES:
            paces = LearntPaces(scenario.settings) if trial.policy == "informed-rule" else None
            rule = scenario.informed_rule if paces else scenario.rule
            world = ruled_world(scenario, rule, trial.seed, on_progress, trial.speed, paces)
        else:
            world = World(scenario, trial.seed, trial.speed)
            policy = run_with_site(world, trial, snapshots, on_progress, log)
        inspection, forecasts = inspect(world), log.outcomes(world)
        measures = measure(world, inspection, forecasts)
        undone, period = undone_causes(world), period_of(world)
        result = RunResult(measures, inspection.violations, list(undone), forecasts=forecasts)
        result.period, result.causes = (period.start, period.end), Counter(undone.values())
        if (paid := wages(scenario, *result.period)) is not None:
            result.measures["wages"] = paid
        if policy:
            result.measures["plans"] = policy.plans
        if trial.detailed:
            result.learnt, result.sections = describe_paces(world, snapshots), run_sections(world, snapshots)
        if trial.with_events:
            result.events = world.mail().collect(math.inf)
        if trial.with_log:
            result.work_log = work_log_text(work_log(world), zone_of(scenario))
        return result


def site_for(world: World, trial: Trial, resumed: bool = False) -> Site:
    """A site that is `resumed` has the scenario's own tasks and plan from the start."""
    definition = site_of(world.scenario) if resumed else world.layout.site
    site = Site(id="simulated", definition=definition, settings=trial.scenario.settings)
    settings = site.settings
    settings.event_clock, settings.iteration_limit = True, settings.iteration_limit or MOVES
    settings.learning_disabled |= trial.policy != "adaptive"
    if trial.policy == "static":
        settings.frozen_window.FromSeconds(DAY)
        settings.iteration_limit = min(settings.iteration_limit * STATIC_EFFORT, 2**31 - 1)
    return site


def run_with_site(
    world: World,
    trial: Trial,
    snapshots: list[Snapshot],
    on_progress: ProgressListener,
    log: ForecastLog | None = None,
) -> SitePolicy:
    resumed = bool(world.scenario.site.previous_assignments)
    with connected(site_for(world, trial, resumed), trial.server) as site:
        prompt = trial.speed is not None
        site = log.listening(site, world.floor) if log else site
        if trial.policy == "oracle":
            policy: SitePolicy = Oracle(site, prompt, world.true_factor)
        else:
            policy = Static(site) if trial.policy == "static" else SitePolicy(site, prompt)
        is_watched = trial.detailed and trial.policy == "adaptive"

        def watch(share: float) -> None:
            on_progress(share)
            if is_watched and len(snapshots) < int(share * SNAPSHOTS) and share < 1:
                snapshots.append(_snapshot(world, site.proficiencies(world.floor.now)))

        policy.finish(world.floor, world.run(policy, watch, resumed))
        if is_watched:
            snapshots.append(_snapshot(world, site.proficiencies(world.floor.now)))
    return policy


def _snapshot(world: World, learnt: list[Proficiency]) -> Snapshot:
    return Snapshot(world.floor.now, {(each.agent, each.type): each for each in learnt})
