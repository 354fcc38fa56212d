"""The part of a site that news bears on. Parts share no agent, resource, job or link."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from cotakt.v1 import Problem
from cotakt_scheduler.sites.floor import Floor
from cotakt_scheduler.sites.journal import AGENT, Subject
from cotakt_scheduler.sites.tasks import SKILL, TaskState


def tied_to(news: Iterable[Subject], tasks: Mapping[str, TaskState], floor: Floor) -> set[str]:
    """The tasks that any chain of shared needs leads to."""
    needed_by: defaultdict[Subject, list[str]] = defaultdict(list)
    for name, task in tasks.items():
        for need in task.needs():
            needed_by[need].append(name)
    staffing: defaultdict[Subject, list[Subject]] = defaultdict(list)
    for agent, skill in floor.qualifications:
        if (SKILL, skill) in needed_by:
            staffing[AGENT, agent].append((SKILL, skill))
            staffing[SKILL, skill].append((AGENT, agent))

    pending, reached, found = set(news), set[Subject](), set[str]()
    while pending:
        reached.add(need := pending.pop())
        names = set(needed_by.get(need, ())) - found
        found |= names
        pending |= set(staffing.get(need, ())).union(*(tasks[name].needs() for name in names)) - reached
    return found


def agents_for(tasks: Iterable[TaskState], floor: Floor) -> set[str]:
    """The agents who may do any of these tasks."""
    needs = set[Subject]().union(*(task.needs() for task in tasks))
    named = {name for kind, name in needs if kind == AGENT}
    return named | {agent for agent, skill in floor.qualifications if (SKILL, skill) in needs}


def restricted(problem: Problem, names: Container[str]) -> Problem:
    """The problem with only these tasks."""
    part = Problem()
    part.CopyFrom(problem)
    del part.tasks[:], part.links[:], part.previous_assignments[:]
    part.tasks.extend([task for task in problem.tasks if task.id in names])
    part.links.extend([link for link in problem.links if link.after in names and link.before in names])
    part.previous_assignments.extend([old for old in problem.previous_assignments if old.task in names])
    return part
