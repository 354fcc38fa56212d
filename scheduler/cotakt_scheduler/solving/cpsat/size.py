"""Estimates the size of a model without building it."""

import numpy as np

from cotakt_models.instance import ALWAYS, Instance
from cotakt_scheduler.solving.cpsat.horizon import first_horizon
from cotakt_scheduler.solving.search.ranges import expand

# Beyond this many literals, solving takes gigabytes.
LARGEST_MODEL = 600_000


def model_size(instance: Instance) -> int:
    """About the number of literals: for seats, for the order of tasks, and for strain and pauses."""
    agents, members = instance.agents, instance.members
    tasks = instance.tasks[~instance.tasks["started"]]
    task_of_mode, modes = expand(tasks["modes_from"], tasks["modes_to"])
    mode_of_seat, seats = expand(instance.modes["seats_from"][modes], instance.modes["seats_to"][modes])
    first, end = instance.seats["members_from"][seats], instance.seats["members_to"][seats]
    choices = len(modes) + int((end - first).sum())

    # A skill that several modes of a task need puts the task on each holder's route once.
    _, once = np.unique(task_of_mode[mode_of_seat] * (len(members) + 1) + first, return_index=True)
    steps = np.bincount(first[once], minlength=len(members) + 1) - np.bincount(
        end[once], minlength=len(members) + 1
    )
    visits = np.minimum(len(tasks), np.bincount(members["key"], np.cumsum(steps)[:-1], minlength=len(agents)))
    changes_over = (agents["changeover"] > 0) | (agents["changeovers_from"] < agents["changeovers_to"])
    has_setups = changes_over | ((agents["speed"] > 0) & (len(instance.locations) > 1))
    orders = float((visits[has_setups] ** 2).sum())

    horizon = first_horizon(instance, None)
    windows = np.count_nonzero(instance.windows["start"] < horizon) / len(instance.calendars)
    begun = np.append(0, np.cumsum(instance.shifts["start"] < horizon))
    strained = visits @ (begun[agents["shifts_to"]] - begun[agents["shifts_from"]])
    clocked = min(
        visits[changes_over & (agents["calendar"] != ALWAYS)].sum(), len(tasks) * len(instance.calendars)
    )
    return int(
        choices + orders + strained + windows * (6 * np.count_nonzero(tasks["pausable"]) + 2 * clocked)
    )
