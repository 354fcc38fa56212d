"""Finds the dispatch rule that suits a scenario, on worlds that no numbered seed gives."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from google.protobuf.json_format import MessageToDict

from cotakt.v1 import DispatchRule, Scenario
from cotakt_scheduler.simulation.informed_rule import LearntPaces, RecordedPaces, ruled_world
from cotakt_scheduler.simulation.measures import cost_of, jobs_of
from cotakt_scheduler.simulation.rule_limits import DEADLINE_MARGIN
from cotakt_scheduler.simulation.rule_paces import StatedPaces
from cotakt_scheduler.simulation.safety import inspect
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_sim.scenarios.days import days_of
from cotakt_sim.scenarios.expansion import expected_tasks
from cotakt_sim.world.things import NEVER

TASKS_PER_TRY, MOST_WORLDS = 4000, 8
HOPELESS, LEAST_WORLDS = 1.3, 3  # A try is given up at this multiple of the best cost, after so many worlds.


def tuned_rule(
    scenario: Scenario,
    on_progress: ProgressListener,
    worlds: int | None = None,
    *,
    informed: bool = False,
    passes: int = 1,
) -> DispatchRule:
    """Tunes the parts that the scenario's rule leaves open, by coordinate descent over `worlds` runs.

    For the `informed` rule, paces are learnt once in each world, and every try there is given those.
    """
    best = copy.deepcopy(scenario.informed_rule if informed else scenario.rule)
    scenario = _small_enough(scenario)
    choices = _open_choices(scenario, best, informed)
    worlds = worlds or min(MOST_WORLDS, math.ceil(TASKS_PER_TRY / max(1, expected_tasks(scenario))))
    for part, values in choices.items():
        setattr(best, part, values[0])
    if all(len(values) == 1 for values in choices.values()):
        return best
    costs = defaultdict[bytes, list[float]](list)  # Of each try, by world.
    tries = 1 + passes * sum(len(values) - 1 for values in choices.values())

    def listener(share: float) -> None:
        on_progress(min(1, len(costs) / tries))

    seeds = [f"tuning {number}" for number in range(worlds)]
    paces = {seed: _learnt(scenario, best, seed, listener) if informed else StatedPaces for seed in seeds}

    def cost(rule: DispatchRule, count: int) -> float:
        """Over the first worlds."""
        own = costs[rule.SerializeToString()]
        own += [_cost(scenario, rule, seed, paces[seed](), listener) for seed in seeds[len(own) : count]]
        return sum(own[:count])

    for part, values in passes * list(choices.items()):
        for rule in (_with(best, part, value) for value in values if value != getattr(best, part)):
            is_close = all(cost(rule, n) <= HOPELESS * cost(best, n) for n in range(LEAST_WORLDS, worlds))
            best = rule if is_close and cost(rule, worlds) < cost(best, worlds) else best
    return best


def describe(rule: DispatchRule) -> str:
    """As it is written in a scenario file."""
    parts = [f"{name}: {value}".removesuffix(".0") for name, value in MessageToDict(rule).items()]
    return f"{{{', '.join(parts)}}}"


def _open_choices(scenario: Scenario, rule: DispatchRule, informed: bool) -> dict[str, list[Any]]:
    """The values to try for each open part, the likeliest first. One that cannot matter is not varied.

    The finer parts are tuned only along with one of the main four.
    """
    given = {field.name for field, _ in rule.ListFields()}
    site = scenario.site
    steps: list[Any] = [*site.tasks, *(step for kind in scenario.jobs for step in kind.steps)]
    agents = [*site.agents, *(team.each for team in scenario.teams)]
    has_paces = informed or any(a.duration_factors for a in agents) or any(t.paces for t in site.tasks)
    crews = DispatchRule.Crew.values()[1:]
    choices: dict[str, list[Any]] = {
        "margin": [1.5, 0, 1, 2.5] if any(step.pausable for step in steps) else [0],
        "way": DispatchRule.Way.values()[1 : None if any(len(step.modes) > 1 for step in steps) else 2],
        "crew": crews[::-1] if has_paces else [each for each in crews if each != DispatchRule.FASTEST],
        "priority": list(range(DispatchRule.TARDINESS_COST, 0, -1)),
    }
    if all(part in given or len(values) == 1 for part, values in choices.items()):
        return {part: values for part, values in choices.items() if part not in given}
    if any(step.HasField("deadline") for step in steps):
        choices["deadline_margin"] = [DEADLINE_MARGIN, 0, 1.4, 3]
    if has_paces or site.locations or site.changeovers or any(a.HasField("changeover") for a in agents):
        choices["tolerance"] = [0, 0.05, 0.2, 0.6]
    if has_paces:
        choices["patience"] = [0, 0.8, 1, 1.2]
    return {part: values for part, values in choices.items() if part not in given}


def _with(rule: DispatchRule, part: str, value: float) -> DispatchRule:
    changed = copy.deepcopy(rule)
    setattr(changed, part, value)
    return changed


def _small_enough(scenario: Scenario) -> Scenario:
    """A long scenario is tuned on its first days."""
    shorter, tasks = copy.deepcopy(scenario), expected_tasks(scenario)
    if (days := days_of(scenario)) > 1 and tasks > 2 * TASKS_PER_TRY:
        shorter.days = math.ceil(days * 2 * TASKS_PER_TRY / tasks)
    return shorter


def _learnt(
    scenario: Scenario, rule: DispatchRule, seed: str, on_progress: ProgressListener
) -> Callable[[], StatedPaces]:
    paces = LearntPaces(scenario.settings)
    ruled_world(scenario, rule, seed, on_progress, paces=paces)
    revisions = paces.revisions
    return lambda: RecordedPaces(revisions)


def _cost(
    scenario: Scenario, rule: DispatchRule, seed: str, paces: StatedPaces, on_progress: ProgressListener
) -> float:
    world = ruled_world(scenario, rule, seed, on_progress, paces=paces)
    floor, site = world.floor, scenario.site
    has_limits = (
        site.tasks or floor.has_rules or floor.is_coupled or any(w.deadline < NEVER for w in world.works)
    )
    return cost_of(world, jobs_of(world), inspect(world) if has_limits or site.objective.imbalance else None)
