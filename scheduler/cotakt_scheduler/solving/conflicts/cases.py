"""Parts of a problem, with some of their demands waived or eased."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Problem, Rule
from cotakt_models.instance import ALWAYS, NEVER, NONE, Instance, Table
from cotakt_models.instance.clock import Clock
from cotakt_models.instance.tables import ObjectiveWeights
from cotakt_scheduler.solving.cpsat.ways import Catalog

# The demands that a shortfall is measured on.
LIMITS = (Rule.RULE_DEADLINE, Rule.RULE_MAX_GAP, Rule.RULE_PINNED_START)
UNLIMITED = 2**31 - 1


class Requirement(NamedTuple):
    rule: Rule
    subject: int  # The index in the problem of the task, link, agent or resource that it is stated on.


@dataclass(frozen=True)
class Case:
    tasks: tuple[int, ...]  # In order.
    waived: frozenset[Requirement] = frozenset()
    ease: int = 0  # Seconds added to each of its limits.


class CaseInstance(NamedTuple):
    """A case as an instance of its own, with no objective. Its tasks are numbered afresh."""

    catalog: Catalog
    tasks: tuple[int, ...]  # Their numbers in the whole problem.
    unbound_agents: frozenset[int]  # Who may do any number of tasks at once.


class Whole:
    """The problem that cases are cut from."""

    def __init__(self, problem: Problem, instance: Instance) -> None:
        self.problem, self.instance, self.catalog = problem, instance, Catalog(instance)
        self.everything = Case(tuple(range(len(instance.tasks))))

    def part(self, case: Case) -> CaseInstance:
        whole, numbers = self.instance, self._numbers(case)
        instance = whole._replace(
            weights=ObjectiveWeights(*[0.0] * len(ObjectiveWeights._fields)),
            tasks=whole.tasks[list(case.tasks)],
            links=_among(whole.links, numbers),
            crew_links=_among(whole.crew_links, numbers),
        )
        for limits in (instance.tasks["deadline"], instance.tasks["latest_start"], instance.links["max_gap"]):
            limits[:] = np.minimum(limits + case.ease, NEVER) if case.ease < NEVER else NEVER
        if case.waived:
            self._waive_on_tasks(instance.tasks, case)
            instance = _waive_on_site(_waive_on_links(instance, case), case)
        return CaseInstance(Catalog(instance), case.tasks, frozenset(_waived(case, Rule.RULE_AGENT)))

    def demands(self, case: Case) -> list[Requirement]:
        """Those that are in force, less any on a link that is waived."""
        instance = self.part(Case(case.tasks, case.waived)).catalog.instance
        ways = [
            way
            for task in case.tasks
            if not self.instance.tasks[task].started
            for way in self.catalog.ways(task)
        ]
        certified = {
            a for way in ways for role in way.roles for a, period in role.members.items() if period != ALWAYS
        }
        demands = [demand for task in case.tasks for demand in self._on_task(task)]
        for link in instance.links:
            demands.append(Requirement(Rule.RULE_MIN_GAP, int(link.source)))
            if link.max_gap < NEVER:
                demands.append(Requirement(Rule.RULE_MAX_GAP, int(link.source)))
        demands += [Requirement(Rule.RULE_LINKED_CREWS, int(link.source)) for link in instance.crew_links]
        demands += [Requirement(Rule.RULE_CERTIFICATE, agent) for agent in sorted(certified)]
        for agent in sorted({agent for way in ways for agent in way.lengths}):
            demands += self._on_agent(agent)
        for resource in sorted({resource for way in ways for resource, _ in way.claims}):
            demands.append(Requirement(Rule.RULE_CAPACITY, resource))
            if instance.resources[resource].calendar != ALWAYS:
                demands.append(Requirement(Rule.RULE_DOWNTIME, resource))
        return [demand for demand in demands if demand not in case.waived]

    def _on_task(self, task: int) -> Iterator[Requirement]:
        row = self.instance.tasks[task]
        stated = {
            Rule.RULE_RELEASE: self.release(task) > 0,
            Rule.RULE_DEADLINE: row.deadline < NEVER,
            Rule.RULE_PINNED_START: row.latest_start < NEVER,
            Rule.RULE_PINNED_AGENTS: row.pinned_from < row.pinned_to,
        }
        return (Requirement(rule, task) for rule, applies in stated.items() if applies and not row.started)

    def _on_agent(self, agent: int) -> Iterator[Requirement]:
        row = self.instance.agents[agent]
        stated = {
            Rule.RULE_AGENT: True,
            Rule.RULE_AVAILABILITY: row.calendar != ALWAYS,
            Rule.RULE_STRAIN: row.shifts_from < row.shifts_to,
        }
        return (Requirement(rule, agent) for rule, applies in stated.items() if applies)

    def release(self, task: int) -> int:
        """Without its pin, which the instance has folded in."""
        stated = self.problem.tasks[task]
        return (
            max(0, Clock(self.problem.start_time).up(stated.release_time))
            if stated.HasField("release_time")
            else 0
        )

    def _numbers(self, case: Case) -> Table:
        numbers = np.full(len(self.instance.tasks), NONE)
        numbers[list(case.tasks)] = np.arange(len(case.tasks))
        return numbers

    def _waive_on_tasks(self, rows: Table, case: Case) -> None:
        for task, row in zip(case.tasks, rows, strict=True):
            if (Rule.RULE_DEADLINE, task) in case.waived:
                row.deadline = NEVER
            if (Rule.RULE_PINNED_AGENTS, task) in case.waived:
                row.pinned_to = row.pinned_from
            unreleased, unpinned = (
                (rule, task) in case.waived for rule in (Rule.RULE_RELEASE, Rule.RULE_PINNED_START)
            )
            if unpinned:
                row.latest_start = NEVER
            if unreleased or unpinned:
                pin = self.instance.tasks[task].latest_start
                row.release = max(
                    0 if unreleased else self.release(task), 0 if unpinned or pin >= NEVER else pin
                )


def _waived(case: Case, rule: Rule) -> list[int]:
    return [demand.subject for demand in case.waived if demand.rule == rule]


def _among(links: Table, numbers: Table) -> Table:
    kept: Table = links[(numbers[links["before"]] != NONE) & (numbers[links["after"]] != NONE)]
    kept["before"], kept["after"] = numbers[kept["before"]], numbers[kept["after"]]
    return kept


def _waive_on_links(instance: Instance, case: Case) -> Instance:
    """A link whose order is waived goes altogether."""
    links, crew_links = instance.links, instance.crew_links
    links["max_gap"][np.isin(links["source"], _waived(case, Rule.RULE_MAX_GAP))] = NEVER
    return instance._replace(
        links=links[~np.isin(links["source"], _waived(case, Rule.RULE_MIN_GAP))],
        crew_links=crew_links[~np.isin(crew_links["source"], _waived(case, Rule.RULE_LINKED_CREWS))],
    )


def _waive_on_site(instance: Instance, case: Case) -> Instance:
    agents, members, resources = instance.agents.copy(), instance.members.copy(), instance.resources.copy()
    agents["ready"][_waived(case, Rule.RULE_AGENT)] = 0
    agents["calendar"][_waived(case, Rule.RULE_AVAILABILITY)] = ALWAYS
    tireless = _waived(case, Rule.RULE_STRAIN)
    agents["shifts_to"][tireless] = agents["shifts_from"][tireless]
    members["calendar"][np.isin(members["key"], _waived(case, Rule.RULE_CERTIFICATE))] = ALWAYS
    resources["capacity"][_waived(case, Rule.RULE_CAPACITY)] = UNLIMITED
    resources["calendar"][_waived(case, Rule.RULE_DOWNTIME)] = ALWAYS
    return instance._replace(agents=agents, members=members, resources=resources)
