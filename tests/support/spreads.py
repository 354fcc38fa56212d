"""Puts spreads on a planned problem, and its schedule back into arrays."""

from cotakt_models.instance import empty_plan


def with_spreads(problem, schedule, spread, shared=0.0):
    """Gives each crew member a pace with this spread, at the factor that they have anyway."""
    agents, tasks = ({each.id: each for each in entries} for entries in (problem.agents, problem.tasks))
    for assignment in schedule.assignments:
        task = tasks[assignment.task]
        for name in assignment.agents:
            pace = next((pace for pace in task.paces if pace.agent == name), None)
            pace = pace or task.paces.add(agent=name, factor=agents[name].duration_factors.get(task.type, 1))
            pace.spread, pace.shared_spread = spread, shared
    return problem


def plan_of(schedule, problem, instance):
    agents, tasks = ({e.id: n for n, e in enumerate(entries)} for entries in (problem.agents, problem.tasks))
    plan = empty_plan(instance)
    for turn, assignment in enumerate(schedule.assignments):
        task = tasks[assignment.task]
        first = instance.tasks[task].crew_from
        plan.mode[task] = 0 if instance.tasks[task].started else assignment.mode
        plan.crew[first : first + len(assignment.agents)] = [agents[name] for name in assignment.agents]
        plan.start[task] = assignment.start_time.seconds - instance.origin
        plan.end[task] = assignment.end_time.seconds - instance.origin
        plan.turn[task] = turn
    return plan
