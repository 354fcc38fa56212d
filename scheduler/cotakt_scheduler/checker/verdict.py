"""Runs every rule over a schedule."""

from dataclasses import dataclass

from cotakt.v1 import Problem, Schedule, Terms, Violation
from cotakt_scheduler.checker.agent_rules import check_route, check_strain, work_by_agent
from cotakt_scheduler.checker.facts import Facts
from cotakt_scheduler.checker.findings import Findings
from cotakt_scheduler.checker.form import read_plan
from cotakt_scheduler.checker.link_rules import check_links
from cotakt_scheduler.checker.resource_rules import check_resources
from cotakt_scheduler.checker.task_rules import check_task
from cotakt_scheduler.checker.terms import measure, weigh


@dataclass(frozen=True)
class Verdict:
    """The rules that a schedule breaks, and the cost of the tasks that it places."""

    violations: list[Violation]
    terms: Terms
    cost: float


class Checker:
    """Judges schedules, however malformed, for one valid problem that does not change meanwhile."""

    def __init__(self, problem: Problem) -> None:
        self._facts = Facts(problem)

    def check(self, schedule: Schedule) -> Verdict:
        facts = self._facts
        found = Findings(facts.timing.zone)
        plan = read_plan(facts, schedule, found)
        planned = [work for work in plan.values() if work and not work.started]
        facts.reach(max([work.end for work in planned], default=0))
        for work in planned:
            check_task(work, found)
        check_links(facts, plan, found)
        check_resources(facts, planned, found)
        routes, travel = work_by_agent(facts, planned), 0
        for agent, route in routes.items():
            travel += check_route(facts, agent, route, found)
            check_strain(agent, route, found)
        terms = measure(facts, planned, routes, travel)
        return Verdict(found.violations, terms, weigh(terms, facts.problem.objective))


def check(problem: Problem, schedule: Schedule) -> Verdict:
    """Judges one schedule. For several, keep a `Checker`."""
    return Checker(problem).check(schedule)
