"""Finds the connected components of a site that have changed. They share no agent, resource, job or link."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.events.index import AGENT, Subject
from cotakt_scheduler.sites.events.task_state import SKILL, TaskState


def connected_tasks(
    changed: Iterable[Subject], tasks: Mapping[str, TaskState], config: SiteConfig
) -> set[str]:
    """The tasks connected to the `changed` subjects, by a graph search over shared needs."""
    needed_by: defaultdict[Subject, list[str]] = defaultdict(list)
    for name, task in tasks.items():
        for need in task.needs():
            needed_by[need].append(name)
    staffing: defaultdict[Subject, list[Subject]] = defaultdict(list)
    for agent, skill in config.qualifications:
        if (SKILL, skill) in needed_by:
            staffing[AGENT, agent].append((SKILL, skill))
            staffing[SKILL, skill].append((AGENT, agent))

    pending, reached, found = set(changed), set[Subject](), set[str]()
    while pending:
        reached.add(need := pending.pop())
        names = set(needed_by.get(need, ())) - found
        found |= names
        pending |= set(staffing.get(need, ())).union(*(tasks[name].needs() for name in names)) - reached
    return found


def agents_for(tasks: Iterable[TaskState], config: SiteConfig) -> set[str]:
    """The agents who may do any of these tasks."""
    needs = set[Subject]().union(*(task.needs() for task in tasks))
    named = {name for kind, name in needs if kind == AGENT}
    return named | {agent for agent, skill in config.qualifications if (SKILL, skill) in needs}
