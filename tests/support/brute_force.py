"""Finds the best plan by trying every mode, crew and second. The checker alone says what is allowed."""

import math
from itertools import permutations

from cotakt.v1 import Assignment, Rule, Schedule
from cotakt_scheduler.checker import Checker

# What is wrong with a task whose end is all that has been guessed wrongly.
WRONG_END = {Rule.RULE_DURATION, Rule.RULE_AVAILABILITY}
# What other tasks may put right.
NEEDS_COMPANY = {Rule.RULE_PLACEMENT, Rule.RULE_MIN_GAP, Rule.RULE_AGENT}


def brute_force(problem, seconds):
    """The lowest cost of a valid plan whose unstarted tasks end within this many seconds, or infinity."""
    checker, now = Checker(problem), problem.start_time.seconds + (problem.start_time.nanos > 0)
    times = range(now, now + seconds + 1)
    unstarted = [task for task in problem.tasks if not task.HasField("progress")]
    options = {task.id: list(_options(checker, problem, task, times)) for task in unstarted}
    best = math.inf

    def extend(plan, remaining, not_before):
        """Adds tasks in order of start, so what a part of the plan breaks or costs, the whole does too."""
        nonlocal best
        verdict = _judge(checker, plan)
        certain_cost = verdict.cost - (
            problem.objective.imbalance * verdict.terms.imbalance if remaining else 0
        )
        if certain_cost >= best or _broken(verdict) - {Rule.RULE_PLACEMENT}:
            return
        if not remaining:
            best = verdict.cost
        for name in remaining:
            rest = [other for other in remaining if other != name]
            latest = min((options[other][-1][0] for other in rest), default=math.inf)
            for start, assignment in options[name]:
                if not_before <= start <= latest:
                    extend([*plan, assignment], rest, start)

    if all(options.values()):
        extend([], list(options), now)
    return best


def _options(checker, problem, task, times):
    """Each way to do the task on its own, by start."""
    agents = [agent.id for agent in problem.agents]
    crews = [
        (index, crew)
        for index, mode in enumerate(task.modes)
        for crew in permutations(
            agents, sum(role.count if role.HasField("count") else 1 for role in mode.crew)
        )
    ]
    for start in times:
        seen = set()
        for index, crew in crews:
            assignment = Assignment(task=task.id, mode=index, agents=crew, start_time={"seconds": start})
            if (index, frozenset(crew)) not in seen and _give_an_end(checker, assignment, times.stop):
                seen.add((index, frozenset(crew)))
                yield start, assignment


def _give_an_end(checker, assignment, limit):
    for end in range(assignment.start_time.seconds, limit):
        assignment.end_time.seconds = end
        broken = _broken(_judge(checker, [assignment])) - NEEDS_COMPANY
        if not broken or broken - WRONG_END:
            return not broken
    return False


def _judge(checker, assignments):
    return checker.check(Schedule(status=Schedule.FEASIBLE, assignments=assignments))


def _broken(verdict):
    return {violation.rule for violation in verdict.violations}
