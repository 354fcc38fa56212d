"""Finds the dispatch rule that suits a scenario, on worlds that no numbered seed gives."""

import copy
import math
from typing import Any

from cotakt.v1 import DispatchRule, Scenario
from cotakt_scheduler.simulation.measures import cost_of, jobs_of
from cotakt_scheduler.simulation.rule import ruled_world
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_sim.scenarios.expansion import expected_tasks

TASKS_PER_TRY, MOST_WORLDS = 4000, 8


def tuned_rule(scenario: Scenario, on_progress: ProgressListener, worlds: int | None = None) -> DispatchRule:
    """Tunes the parts that the scenario's rule leaves open, by coordinate descent over `worlds` runs."""
    scenario, best = _small_enough(scenario), copy.deepcopy(scenario.rule)
    worlds = worlds or min(MOST_WORLDS, math.ceil(TASKS_PER_TRY / max(1, expected_tasks(scenario))))
    choices = _open_choices(scenario)
    for part, values in choices.items():
        setattr(best, part, values[0])
    costs: dict[bytes, float] = {}
    tries = 1 + sum(len(values) - 1 for values in choices.values())

    def cost(rule: DispatchRule) -> float:
        if (key := rule.SerializeToString()) not in costs:
            done = len(costs) / tries
            costs[key] = sum(_cost(scenario, rule, n, lambda _: on_progress(done)) for n in range(worlds))
        return costs[key]

    for part, values in choices.items():
        if len(values) > 1:
            best = min((_with(best, part, value) for value in values), key=cost)
    return best


def describe(rule: DispatchRule) -> str:
    parts = (
        f"priority: {DispatchRule.Priority.Name(rule.priority)}",
        f"crew: {DispatchRule.Crew.Name(rule.crew)}",
        f"way: {DispatchRule.Way.Name(rule.way)}",
        f"margin: {rule.margin:g}",
    )
    return f"{{{', '.join(parts)}}}"


def _open_choices(scenario: Scenario) -> dict[str, list[Any]]:
    """The values to try for each open part, the likeliest first. One that cannot matter has one value."""
    steps = [*scenario.site.tasks, *(step for kind in scenario.jobs for step in kind.steps)]
    choices: dict[str, list[Any]] = {
        "margin": [1.5, 0, 1, 2.5] if any(step.pausable for step in steps) else [0],  # type: ignore[attr-defined]
        "way": DispatchRule.Way.values()[1 : None if any(len(step.modes) > 1 for step in steps) else 2],  # type: ignore[attr-defined]
        "crew": DispatchRule.Crew.values()[1:],
        "priority": DispatchRule.Priority.values()[:0:-1],
    }
    given = {field.name for field, _ in scenario.rule.ListFields()}
    return {part: values for part, values in choices.items() if part not in given}


def _with(rule: DispatchRule, part: str, value: float) -> DispatchRule:
    changed = copy.deepcopy(rule)
    setattr(changed, part, value)
    return changed


def _small_enough(scenario: Scenario) -> Scenario:
    """A long scenario is tuned on its first days."""
    shorter, tasks = copy.deepcopy(scenario), expected_tasks(scenario)
    if scenario.days > 1 and tasks > 2 * TASKS_PER_TRY:
        shorter.days = math.ceil(scenario.days * 2 * TASKS_PER_TRY / tasks)
    return shorter


def _cost(scenario: Scenario, rule: DispatchRule, number: int, on_progress: ProgressListener) -> float:
    world = ruled_world(scenario, rule, f"tuning {number}", on_progress)
    imbalance = inspect(world).terms.imbalance if scenario.site.objective.imbalance else 0.0
    return cost_of(world, jobs_of(world), imbalance)
