"""Puts a problem together: the site, the jobs, a plan for them, and the rules planted around that plan."""

from random import Random
from typing import NamedTuple, TypedDict, Unpack

from cotakt.v1 import Assignment, Objective, Problem, Schedule
from cotakt_sim.generators import rota
from cotakt_sim.generators.blueprints import FACTORY, HOSPITAL, Blueprint
from cotakt_sim.generators.jobs import JobBuilder
from cotakt_sim.generators.planted_rules import RulePlanter
from cotakt_sim.generators.site import SiteBuilder
from cotakt_sim.generators.witness import Slot, first_come_plan

# More would outlast the year that a shift pattern covers.
MOST_TASKS_PER_AGENT = 2000
CORE_TERMS = Objective(makespan=1, tardiness=0.25)
ALL_TERMS = Objective(
    makespan=1,
    tardiness=0.25,
    flow_time=0.02,
    travel=0.1,
    imbalance=0.1,
    strain=2,
    reassignment=30,
    displacement=0.01,
)


class GeneratorOptions(TypedDict, total=False):
    """See `generate`."""

    tasks_per_agent: float
    shared: bool
    all_rules: bool


class Generated(NamedTuple):
    problem: Problem
    witness: Schedule  # A valid plan, though not a good one.


def factory(tasks: int, seed: int, **options: Unpack[GeneratorOptions]) -> Problem:
    """A factory of `tasks` tasks, in which fitters, cobots and carts build orders. See `generate`."""
    return generate(FACTORY, tasks, seed, **options).problem


def hospital(tasks: int, seed: int, **options: Unpack[GeneratorOptions]) -> Problem:
    """A hospital of `tasks` tasks, in which staff and delivery robots treat patients. See `generate`."""
    return generate(HOSPITAL, tasks, seed, **options).problem


def generate(
    blueprint: Blueprint,
    tasks: int,
    seed: int,
    *,
    tasks_per_agent: float = 16,
    shared: bool = False,
    all_rules: bool = False,
    deadline_share: float = 0,
) -> Generated:
    """A feasible problem of exactly `tasks` tasks, and a plan that shows it.

    Args:
        tasks_per_agent: About how many tasks fall to each agent. A site has at least one unit of six.
        shared: Whether neighbouring units share agents and resources. If not, they are independent.
        all_rules: Whether to use every further rule and objective term, and hard deadlines. If not, it
            uses only the core rules, and its only hard limits are on waiting.
        deadline_share: The share of the tasks that get a tight deadline all the same.
    """
    if tasks < 1 or not 1 <= tasks_per_agent <= MOST_TASKS_PER_AGENT:
        raise ValueError(f"tasks must be at least 1, and tasks_per_agent 1 to {MOST_TASKS_PER_AGENT}")
    random = Random(f"{blueprint.name} {seed}")
    problem = Problem(
        name=f"{blueprint.name}-{tasks}-{seed}", objective=ALL_TERMS if all_rules else CORE_TERMS
    )
    problem.start_time.seconds = rota.START
    site = SiteBuilder(
        blueprint, max(1, round(tasks / tasks_per_agent / len(blueprint.staff))), shared, random
    )
    site.build(problem)
    if all_rules:
        site.add_routes(problem)
        site.add_changeovers(problem)
    jobs = JobBuilder(problem, site, all_rules, random)
    jobs.add(tasks)
    plan = first_come_plan(problem)
    planter = RulePlanter(problem, plan, random)
    planter.waiting_limits(jobs.perishable)
    if deadline_share:
        planter.deadlines(deadline_share)
    if all_rules:
        _add_previous_plan(problem, random)
        _plant_further_rules(planter, blueprint)
    else:
        _spell_out_shifts(problem, last_end=max(slot.end for slot in plan))
    return Generated(problem, Schedule(status=Schedule.FEASIBLE, assignments=_assignments(problem, plan)))


def _add_previous_plan(problem: Problem, random: Random) -> None:
    """A plan made with other durations and without some tasks, so that it does not give the witness away."""
    stale = first_come_plan(problem, [random.uniform(0.75, 1.25) for _ in problem.tasks])
    problem.previous_assignments.extend(old for old in _assignments(problem, stale) if random.random() < 0.9)


def _plant_further_rules(planter: RulePlanter, blueprint: Blueprint) -> None:
    planter.started_work()
    planter.deadlines(0.15)
    planter.pins(0.03)
    planter.paces(0.05)
    planter.linked_crews(0.08)
    planter.strain_limits()
    planter.certificates(blueprint.certified)
    planter.absences(0.3)
    planter.downtime(0.5)


def _spell_out_shifts(problem: Problem, last_end: int) -> None:
    """Replaces the shift patterns with plain windows, for well beyond the end of the witness."""
    last_day = 2 * rota.day_of(last_end) + 4
    for agent in problem.agents:
        for start, end in rota.windows(agent.shift_pattern) if agent.shift_pattern else ():
            if rota.day_of(start) > last_day:
                break
            window = agent.availability.add()
            window.start_time.seconds, window.end_time.seconds = start, end
        agent.ClearField("shift_pattern")
    problem.ClearField("shift_patterns")
    problem.ClearField("time_zone")


def _assignments(problem: Problem, plan: list[Slot]) -> list[Assignment]:
    assignments = []
    for task, slot in zip(problem.tasks, plan, strict=True):
        assignment = Assignment(task=task.id, mode=slot.mode, agents=slot.agents)
        assignment.start_time.seconds, assignment.end_time.seconds = slot.start, slot.end
        assignments.append(assignment)
    return assignments
