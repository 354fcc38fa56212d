"""Finds the best plan by trying every choice and second. The checker says what is allowed, and its cost."""

import math
from itertools import combinations, permutations, product
from typing import NamedTuple

from cotakt.v1 import Assignment, HoldAssignment, Rule, Schedule
from cotakt_models.objective import with_default
from cotakt_scheduler.checker import Checker
from cotakt_scheduler.checker.parsed_problem import ParsedProblem

# What is wrong with a task whose end is all that has been guessed wrongly.
WRONG_END = {Rule.RULE_DURATION, Rule.RULE_AVAILABILITY}
# What other tasks may put right.
NEEDS_COMPANY = {Rule.RULE_PLACEMENT, Rule.RULE_MIN_GAP, Rule.RULE_AGENT}
OWN_TERMS = "tardiness", "earliness", "displacement", "reassignment"  # They add up task by task.


class Option(NamedTuple):
    start: int
    end: int
    crew: frozenset[str]  # Empty if it has no length.
    cost: float  # By its `OWN_TERMS`.
    makespan: float  # With no other work but what has started.
    assignment: Assignment


def brute_force(problem, seconds, below=math.inf):
    """The lowest cost of a valid plan whose unstarted tasks end within this many seconds.

    It is infinity if none costs less than `below`.
    """
    search = _Search(problem, seconds, below)
    optional = [job.id for job in problem.jobs if job.HasField("skip_cost")]
    for count in range(len(optional), -1, -1):
        for skipped in combinations(optional, count):
            search.run(skipped)
    return search.best if search.best < below else math.inf


class _Search:
    def __init__(self, problem, seconds, below):
        self.problem, self.best, self.skipped = problem, below, ()
        self.checker, self.parsed = Checker(problem), ParsedProblem(problem)
        self.weights = with_default(problem.objective)
        times = range(self.parsed.now, self.parsed.now + seconds + 1)
        unstarted = [task for task in problem.tasks if not task.HasField("progress")]
        self.options = {task.id: list(self._options(task, times)) for task in unstarted}
        self.least = {name: _least(options, times) for name, options in self.options.items()}
        self.holders = {name: self._holders({name}) for name in self.options}

    def run(self, skipped):
        self.skipped = skipped
        remaining = [name for name in self.options if self.parsed.tasks[name].job not in skipped]
        if all(self.options[name] for name in remaining):
            for holders in self._holders(self.parsed.started):
                self._extend([], holders, remaining, self.parsed.now)

    def _extend(self, plan, holders, remaining, not_before):
        """Adds tasks in order of start, so what a part of the plan breaks or costs, the whole does too."""
        verdict = self._judge([each.assignment for each in plan], holders)
        imbalance = self.weights.imbalance * verdict.terms.imbalance if remaining else 0
        if verdict.cost - imbalance >= self.best or _broken(verdict) - {Rule.RULE_PLACEMENT}:
            return
        doubts = [violation for violation in verdict.violations if _may_pass(violation)]
        if not remaining and not doubts:
            self.best = verdict.cost
        last_chance = min(
            (self._last_chance(each, plan, remaining, not_before) for each in doubts), default=math.inf
        )
        makespan = verdict.terms.makespan
        sunk = verdict.cost - imbalance - self.weights.makespan * makespan
        for name in remaining:
            rest = [other for other in remaining if other != name]
            latest = min([last_chance, *(self.options[other][-1].start for other in rest)])
            for option in self.options[name]:
                if not not_before <= option.start <= latest or _meets(option, plan):
                    continue
                costs, makespans = zip(
                    option[3:5], *(self.least[other][option.start] for other in rest), strict=True
                )
                if sunk + sum(costs) + self.weights.makespan * max(makespan, *makespans) < self.best + 1e-9:
                    for more in self.holders[name]:
                        self._extend([*plan, option], holders + more, rest, option.start)

    def _last_chance(self, violation, plan, remaining, now):
        """The latest start of a task that could put it right.

        That is this very second, unless a hold that is still open may yet end before the work so far does.
        """
        if not any(self.parsed.holds[name].last in remaining for name in violation.holds):
            return now
        ends = [each.end for each in plan] + [work.end for work in self.parsed.started.values()]
        return max(now, max(ends, default=now) - 1)

    def _holders(self, firsts):
        """Each way to give agents to the holds that begin with these tasks."""
        holds = [hold.id for hold in self.problem.holds if hold.first in firsts and not hold.resource]
        choices = [[HoldAssignment(id=hold, agent=agent) for agent in self.parsed.agents] for hold in holds]
        return list(product(*choices))

    def _options(self, task, times):
        """Each way to do the task on its own, by start."""
        modes = [self.parsed.tasks[task.id].mode(index) for index in range(len(task.modes))]
        crews = [
            (index, crew, (index, frozenset(crew), *(crew[seat] for seat, _ in mode.holds)))
            for index, mode in enumerate(modes)
            for crew in permutations(self.parsed.agents, mode.seat_count)
        ]
        unplanned = self._own_cost(self._judge([]).terms)
        for start in times:
            seen = set()
            for index, crew, key in crews:
                assignment = Assignment(task=task.id, mode=index, agents=crew, start_time={"seconds": start})
                if key not in seen and (verdict := self._give_an_end(assignment, times.stop)):
                    seen.add(key)
                    end, cost = assignment.end_time.seconds, self._own_cost(verdict.terms) - unplanned
                    busy = frozenset(crew if start < end else ())
                    yield Option(start, end, busy, cost, verdict.terms.makespan, assignment)

    def _own_cost(self, terms):
        return sum(getattr(self.weights, name) * getattr(terms, name) for name in OWN_TERMS)

    def _give_an_end(self, assignment, limit):
        """Returns the verdict on it alone, if it has an end that suits."""
        for end in range(assignment.start_time.seconds, limit):
            assignment.end_time.seconds = end
            broken = _broken(verdict := self._judge([assignment])) - NEEDS_COMPANY
            if not broken or broken - WRONG_END:
                return None if broken else verdict
        return None

    def _judge(self, assignments, holders=()):
        return self.checker.check(
            Schedule(
                status=Schedule.FEASIBLE, assignments=assignments, holds=holders, skipped_jobs=self.skipped
            )
        )


def _least(options, times):
    """By time: the least cost and the least makespan of the options from then on."""
    onward = {time: [each for each in options if each.start >= time] for time in times}
    return {
        time: (min(each.cost for each in own), min(each.makespan for each in own))
        for time, own in onward.items()
        if own
    }


def _meets(option, plan):
    """Whether one of its crew is still at other work."""
    return any(option.start < each.end and option.crew & each.crew for each in plan)


def _may_pass(violation):
    """Whether a task that starts no earlier than the others may put it right."""
    return bool(violation.holds or violation.materials) and violation.rule != Rule.RULE_SKIPPING


def _broken(verdict):
    return {violation.rule for violation in verdict.violations if not _may_pass(violation)}
