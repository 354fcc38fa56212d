"""CP-SAT on a job shop, as PyJobShop models it."""

import math
import os

from pyjobshop import Model


def cpsat_makespan(problem, seconds):
    """On every core. Building the model is not counted against it. Infinite if it finds no plan."""
    model = Model()
    machines = {agent.id: model.add_machine() for agent in problem.agents}
    jobs = {name: model.add_job() for name in dict.fromkeys(task.job for task in problem.tasks)}
    tasks = {task.id: model.add_task(job=jobs[task.job]) for task in problem.tasks}
    for task in problem.tasks:
        for mode in task.modes:
            model.add_mode(
                tasks[task.id], [machines[role.agent] for role in mode.crew], mode.duration.seconds
            )
    for link in problem.links:
        model.add_end_before_start(tasks[link.before], tasks[link.after])
    result = model.solve(time_limit=seconds, display=False, num_workers=os.cpu_count())
    return result.objective if result.best.tasks else math.inf
