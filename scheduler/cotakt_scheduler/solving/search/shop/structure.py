"""Recognises a flexible job shop, and lists each task's options."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import ALWAYS, NEVER, NONE, Instance, Plan, Table, empty_plan
from cotakt_models.instance.tables import INDEX, record
from cotakt_models.instance.timing import factor, nearest_second
from cotakt_scheduler.solving.kernels import borrow, entry
from cotakt_scheduler.solving.search.ranges import expand

# A machine is an agent, or a resource that serves one task at a time. `mode` counts from the task's first.
OPTION = record(machine=INDEX, work=INDEX, task=INDEX, mode=INDEX)
LONGEST_PLAN = 1 << 28  # Times are 32-bit, and sums of a few must fit.
MOST_OPTIONS = 2_000_000


class Shop(NamedTuple):
    options: Table  # By task.
    option_bounds: Table
    job_before: Table  # The number of tasks stands for none.
    job_after: Table
    release: Table
    machines: int


def as_shop(instance: Instance) -> Shop | None:
    """The instance as a flexible job shop with a makespan objective, or None if it has any other rule."""
    if not (_only_makespan(instance) and _plain_machines(instance) and _plain_chains(instance)):
        return None
    options, tasks, links = _options(instance), instance.tasks, instance.links
    if options is None or options["work"].min() == 0:
        return None
    bounds = np.searchsorted(options["task"], np.arange(len(tasks) + 1))
    if tasks["release"].max() + np.maximum.reduceat(options["work"], bounds[:-1]).sum() >= LONGEST_PLAN:
        return None
    before, after = np.full((2, len(tasks)), len(tasks), INDEX)
    before[links["after"]], after[links["before"]] = links["before"], links["after"]
    machines = len(instance.agents) + len(instance.resources)
    return Shop(options, bounds, before, after, tasks["release"].astype(INDEX), machines)


def _only_makespan(instance: Instance) -> bool:
    weights = instance.weights
    if not (instance.tasks["due"] < NEVER).any():
        weights = weights._replace(tardiness=0.0)
    return weights.makespan > 0 and not any(weights._replace(makespan=0.0))


def _plain_machines(instance: Instance) -> bool:
    agents, modes = instance.agents, instance.modes
    calendars = agents["calendar"], instance.resources["calendar"], instance.members["calendar"]
    return bool(
        all((calendar == ALWAYS).all() for calendar in calendars)
        and not (agents["changeover"].any() or len(instance.changeovers) or len(instance.shifts))
        and not (agents["speed"].any() and len(instance.locations) > 1)
        and (modes["seats_to"] - modes["seats_from"] + modes["claims_to"] - modes["claims_from"] == 1).all()
        and (instance.claims["amount"] == instance.resources["capacity"][instance.claims["resource"]]).all()
    )


def _plain_chains(instance: Instance) -> bool:
    tasks, links = instance.tasks, instance.links
    return bool(
        not (
            tasks["started"].any()
            or len(instance.crew_links)
            or (tasks["pinned_from"] < tasks["pinned_to"]).any()
        )
        and np.minimum(tasks["deadline"], tasks["latest_start"]).min() >= NEVER
        and not (links["min_gap"].any() or links["from_start"].any() or (links["max_gap"] < NEVER).any())
        and all(np.bincount(links[side]).max(initial=0) <= 1 for side in ("before", "after"))
    )


def _options(instance: Instance) -> Table | None:
    tasks, modes = instance.tasks, instance.modes
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    seated = modes["seats_from"] < modes["seats_to"]
    # The agents of the mode's one seat, or its one resource, as a range of this list.
    machines = np.concatenate([instance.members["key"], len(instance.agents) + instance.claims["resource"]])
    firsts, ends = len(instance.members) + modes["claims_from"], len(instance.members) + modes["claims_to"]
    seats = instance.seats[modes["seats_from"][seated]]
    firsts[seated], ends[seated] = seats["members_from"], seats["members_to"]
    if (ends - firsts).sum() > MOST_OPTIONS:
        return None
    mode, row = expand(firsts, ends)
    options = np.zeros(len(row), OPTION)
    options["machine"], options["task"] = machines[row], owner[mode]
    options["mode"] = mode - tasks["modes_from"][options["task"]]
    _time_options(instance, options)
    return options


@entry
def _time_options(whole_instance: Instance, options: Table) -> None:
    instance = borrow(whole_instance)
    for row in range(len(options)):
        option = options[row]
        pace = factor(instance, option.task, option.machine) if option.machine < len(instance.agents) else 1.0
        standard = instance.modes[instance.tasks[option.task].modes_from + option.mode].standard
        option.work = min(nearest_second(standard * pace), LONGEST_PLAN)


def options_of(plan: Plan, shop: Shop, instance: Instance) -> Table:
    """The option that a complete plan takes for each task."""
    task, machine = shop.options["task"], shop.options["machine"]
    seated = np.append(plan.crew, NONE)[instance.tasks["crew_from"][task]]
    taken = (shop.options["mode"] == plan.mode[task]) & (
        (machine == seated) | (machine >= len(instance.agents))
    )
    return np.flatnonzero(taken).astype(INDEX)


def plan_of(options: Table, starts: Table, shop: Shop, instance: Instance) -> Plan:
    plan, taken = empty_plan(instance), shop.options[options]
    plan.mode[:], plan.start[:], plan.end[:] = taken["mode"], starts, starts + taken["work"]
    by_agent = taken["machine"] < len(instance.agents)
    plan.crew[instance.tasks["crew_from"][by_agent]] = taken["machine"][by_agent]
    return plan
