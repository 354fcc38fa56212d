"""Puts spreads on a planned problem, and replays its schedule."""

import math
from random import Random
from statistics import NormalDist

import numpy as np
from pytest import approx

from cotakt.v1 import Agent, Schedule
from cotakt_models.indexed import PlannedActivity
from cotakt_models.instance import NONE, compile_problem, empty_plan, write_assignments
from cotakt_models.instance.activities import activity_rows, enter_lists
from cotakt_models.instance.plan import compiled_modes
from cotakt_scheduler.solving.kernels.random_numbers import new_rng
from cotakt_scheduler.solving.risk import assess
from cotakt_scheduler.solving.risk.replay import replay
from cotakt_scheduler.solving.risk.state import replay_state

# A spread and its shared part.
SKILLED, NEWCOMER, MACHINE = (0.2, 0.08), (0.45, 0.35), (0.05, 0.0)
NEWCOMERS = 0.2


def uncertain(problem, seed):
    """One person in five is a newcomer, and machines fail every 20 to 80 hours of work, for 2 hours."""
    random, types = Random(seed), sorted({task.type for task in problem.tasks})
    for agent in problem.agents:
        spread, shared = MACHINE
        if agent.kind == Agent.HUMAN:
            spread, shared = NEWCOMER if random.random() < NEWCOMERS else SKILLED
        else:
            agent.time_between_failures.seconds = random.randint(20, 80) * 3600
            agent.time_to_repair.seconds = 2 * 3600
        del agent.duration_spreads[:]
        for kind in types:
            agent.duration_spreads.add(type=kind, spread=spread, shared_spread=shared)
    return problem


def with_spreads(problem, schedule, spread, shared=0.0):
    """Gives each crew member a pace with this spread, at the factor that they have anyway."""
    agents, tasks = ({each.id: each for each in entries} for entries in (problem.agents, problem.tasks))
    for assignment in schedule.assignments:
        task = tasks[assignment.task]
        for name in {*assignment.agents, *(it for each in assignment.activities for it in each.agents)}:
            pace = next((pace for pace in task.paces if pace.agent == name), None)
            pace = pace or task.paces.add(agent=name, factor=agents[name].duration_factors.get(task.type, 1))
            pace.spread, pace.shared_spread = spread, shared
    return problem


def plan_of(schedule, problem, instance):
    agents, tasks = ({e.id: n for n, e in enumerate(entries)} for entries in (problem.agents, problem.tasks))
    plan, rows, resources = empty_plan(instance), {}, {e.id: n for n, e in enumerate(problem.resources)}
    for turn, assignment in enumerate(schedule.assignments):
        task = tasks[assignment.task]
        first = instance.tasks[task].crew_from
        stated = np.array([0 if instance.tasks[task].started else assignment.mode])
        [plan.mode[task]] = compiled_modes(
            instance.tasks[[task]], instance.modes, stated, assignment.overtime
        )
        rows[task] = activity_rows(
            map(PlannedActivity.of, assignment.activities), agents, resources, instance.origin
        )
        plan.crew[first : first + len(assignment.agents)] = [agents[name] for name in assignment.agents]
        plan.start[task] = assignment.start_time.seconds - instance.origin
        plan.end[task] = assignment.end_time.seconds - instance.origin
        plan.turn[task] = turn
    enter_lists(plan.activities, instance, rows)
    holders = {each.id: agents[each.agent] for each in schedule.holds}
    plan.holder[:] = [holders.get(hold.id, NONE) for hold in problem.holds]
    for task, row in zip(problem.tasks, instance.tasks, strict=True):
        plan.skipped[row.job] = task.job in schedule.skipped_jobs
    return plan


def pace(agent="Ann", spread=0.2, **more):
    return [{"agent": agent, "factor": 1, "spread": spread, **more}]


def within(ratio, spread=0.2):
    return approx(NormalDist().cdf(math.log(ratio) / spread), abs=0.04)


def assert_replays_as_planned(shop, schedule):
    """Every task is made due when it ends, and then a second sooner."""
    instance = compile_problem(with_spreads(shop, schedule, 1e-15))
    plan = plan_of(schedule, shop, instance)
    instance.tasks["due"], instance.tasks["deadline"] = plan.end, plan.end - 1
    risk, placed = assess(shop, instance, plan, 0).risk, {each.task for each in schedule.assignments}
    assert {(each.due_time, each.deadline) for each in risk.chances if each.task in placed} <= {(1, 0)}
    assert risk.overtime_chance == 0


def replayed_at_other_paces(shop, schedule):
    """Changes the problem's paces. Returns the replay as a schedule, and whether it needs overtime."""
    random = Random(0)
    for each in with_spreads(shop, schedule, 0).tasks:
        for own in each.paces if not each.HasField("progress") else ():
            own.factor *= random.uniform(0.7, 1.3)
    instance = compile_problem(shop)
    plan = plan_of(schedule, shop, instance)
    state, nothing = replay_state(instance, plan), np.zeros(0, np.int64)
    state.steps["grace"], state.steps["gives_way"] = 0, False
    overtime = replay(
        state, new_rng(np.random.default_rng(0)), np.zeros(1, np.int64), nothing, nothing[:, None]
    )
    replayed = Schedule(status=Schedule.FEASIBLE)
    write_assignments(replayed, plan, instance, shop)
    names, numbers = (
        [each.id for each in shop.agents],
        {task.id: number for number, task in enumerate(shop.tasks)},
    )
    for work in replayed.assignments:
        steps = state.steps[state.steps["owner"] == (task := numbers[work.task])]
        _set_times(work, state.steps[task].start, state.steps[state.tails[task]].end, instance.origin)
        for each in work.activities:
            alike = steps[
                (steps["kind"] == each.kind)
                & (steps["planned_start"] == each.start_time.seconds - instance.origin)
            ]
            [step] = (
                it
                for it in alike
                if len(alike) == 1 or names[state.seats[it.seats_from].agent] == each.agents[0]
            )
            _set_times(each, step.start, step.end, instance.origin)
        work.activities.sort(key=lambda each: each.start_time.seconds)
    return replayed, overtime


def _set_times(message, start, end, origin):
    message.start_time.seconds, message.end_time.seconds = int(start) + origin, int(end) + origin
