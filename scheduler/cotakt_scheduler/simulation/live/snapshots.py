"""A live site's present as a scenario."""

import copy
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import JobKind, Problem, Scenario, Terms, TimeWindow
from cotakt_models.indexed import IndexedProblem
from cotakt_models.mappings import patched
from cotakt_models.proficiency.pacing import Size, follower_factor, pace_type, size_of, write_paces
from cotakt_models.proficiency.roles import Crew, PaceRoles, Staff, crew_of
from cotakt_models.replans import Replanned
from cotakt_scheduler.sites.planning.infeasible_tasks import Obstacles, solve_feasible_part
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.limits import LAST_SECOND
from cotakt_sim.scenarios.expansion import DAY, pattern_task

_LEAST_BETWEEN_FAILURES = 60


class Snapshot(NamedTuple):
    scenario: Scenario  # It has people's paces.
    left_out: Mapping[str, str]  # By task that no plan can have, a sentence on why.


def snapshot(site_problem: SiteProblem, state: SiteState, further: Scenario) -> Snapshot:
    """`state` is that of the problem. `further` has the time to stop, what arrives, and what is measured."""
    after_the_run = site_problem.now + 4 * further.stop_after.seconds + DAY
    problem, left_out = _feasible_part(site_problem, _with_ends(site_problem, after_the_run))
    scenario = copy.deepcopy(further)
    scenario.site.CopyFrom(problem)
    scenario.settings.CopyFrom(site_problem.config.settings)
    scenario.plain = True
    used = {each.id for each in problem.materials}  # By the open tasks. Work that arrives may need others.
    scenario.site.materials.extend(each for each in state.ledger.describe() if each.id not in used)
    _add_paces(scenario.site, list(scenario.jobs), state)
    failures = site_problem.outlook.failures if site_problem.outlook else {}
    for agent in scenario.site.agents:
        if agent.id in failures:
            between, repair = failures[agent.id]
            agent.time_between_failures.FromSeconds(max(_LEAST_BETWEEN_FAILURES, round(between)))
            agent.time_to_repair.FromSeconds(max(1, round(repair)))
    return Snapshot(scenario, left_out)


def _with_ends(site_problem: SiteProblem, end: int) -> IndexedProblem:
    """What is down until further notice comes back at `end`, so that the work that waits for it counts."""
    given, tasks = site_problem.indexed, {}

    def is_endless(window: TimeWindow) -> bool:
        return window.end_time.seconds >= LAST_SECOND and window.start_time.seconds < end

    agents = {n: copy.deepcopy(a) for n, a in given.agents.items() if any(map(is_endless, a.absences))}
    resources = {n: copy.deepcopy(r) for n, r in given.resources.items() if any(map(is_endless, r.downtime))}
    for windows in [*(a.absences for a in agents.values()), *(r.downtime for r in resources.values())]:
        for window in filter(is_endless, windows):
            window.end_time.FromSeconds(end)
    for name in site_problem.stalled:
        tasks[name] = given.tasks[name]._replace(task=copy.deepcopy(given.tasks[name].task))
        tasks[name].task.progress.end_time.FromSeconds(end)
    agents_now, resources_now = patched(given.agents, agents), patched(given.resources, resources)
    return replace(given, agents=agents_now, resources=resources_now, tasks=patched(given.tasks, tasks))


def _feasible_part(site_problem: SiteProblem, problem: IndexedProblem) -> tuple[Problem, dict[str, str]]:
    parts = []

    def keep(part: IndexedProblem) -> Replanned:
        parts.append(part)
        return Replanned({}, {}, (), Terms(), ())

    endless = {name: "has no last task" for name, each in site_problem.holds.items() if each.lacking}
    answer = solve_feasible_part(problem, keep, Obstacles({}, site_problem.ruled_out, endless))
    return parts[-1].whole, {each.tasks[0]: each.description for each in answer.violations if each.tasks}


def _add_paces(site: Problem, kinds: list[JobKind], state: SiteState) -> None:
    """The problem has learnt paces only for the types of the tasks that wait."""
    wanted = state.estimator.types() - {task.type for task in site.tasks if not task.HasField("progress")}
    modes = defaultdict[str, dict[tuple[int, Crew], list[Size]]](dict)
    for kind in kinds:
        held = {hold.id: (hold.agent, hold.skill) for hold in kind.holds}
        for task in (pattern_task(kind, step) for step in kind.steps if (step.type or step.id) in wanted):
            for number, mode in enumerate(task.modes):
                if all(role.hold in held for role in mode.crew if role.hold):
                    modes[task.type].setdefault((number, crew_of(mode, held)), []).append(size_of(task, mode))
    roles = PaceRoles(Staff.of(site), state.estimator, site.start_time.seconds, state.config.unlearnt)
    for name, own in modes.items():
        leaders, followers = pace_type(roles, name, own, explores=False)
        paces = {agent: leader.pace(0) for agent, leader in leaders.items()}
        for agent in site.agents if paces else ():
            if agent.id in paces:
                write_paces(agent, {name: paces[agent.id]})
            elif agent.id in followers:
                agent.duration_factors[name] = follower_factor(paces.values())
