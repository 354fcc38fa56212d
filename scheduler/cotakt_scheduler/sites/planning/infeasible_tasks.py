"""Plans around the tasks that events have made impossible."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from cotakt.v1 import Link, Problem, Rule, Schedule, Violation
from cotakt_models.errors import Fault, InputError
from cotakt_models.subproblems import restricted
from cotakt_models.ties import Ties
from cotakt_scheduler.sites.events.precedence import awaits_end

_ENTRY = re.compile(r"(?:problem\.)?(tasks|links)\[(\d+)\]")


class Solved(NamedTuple):
    schedule: Schedule
    set_aside: list[Violation]

    @property
    def violations(self) -> list[Violation]:
        return [*self.set_aside, *self.schedule.violations]


def solve_feasible_part(
    problem: Problem, solve: Callable[[Problem], Schedule], stalled: Mapping[str, str]
) -> Solved:
    """Events that are sound alone can add up to a task that nobody can do. It must not stop the rest.

    `stalled` has the running tasks that have no end, each with the cause. What waits for them is left out.
    """
    set_aside = [_violation(name, f"has no end: {cause}") for name, cause in stalled.items()]
    causes = {
        link.after: f"it follows {link.before}, which has no end"
        for link in (problem.links if stalled else ())
        if link.before in stalled and awaits_end(link)
    }
    while True:
        if causes:
            causes |= _casualties(problem, causes)
            problem = restricted(problem, {task.id for task in problem.tasks} - causes.keys())
            set_aside += [_violation(name, f"cannot be planned: {cause}") for name, cause in causes.items()]
        try:
            return Solved(solve(problem), set_aside)
        except InputError as error:
            if not (causes := _at_fault(problem, error.faults)):
                raise


def _violation(name: str, text: str) -> Violation:
    return Violation(rule=Rule.RULE_PLACEMENT, description=f"{name} {text}.", tasks=[name])


def _at_fault(problem: Problem, faults: list[Fault]) -> dict[str, str]:
    return {
        problem.tasks[int(match[2])].id if match[1] == "tasks" else problem.links[int(match[2])].after: cause
        for field, cause in faults
        if (match := _ENTRY.match(field))
    }


def _casualties(problem: Problem, names: Iterable[str]) -> dict[str, str]:
    """The other tasks that cannot be planned without these, each with the cause."""
    started = {task.id for task in problem.tasks if task.HasField("progress")}
    jobs = {task.id: task.job or None for task in problem.tasks}
    links = [link for link in problem.links if link.kind != Link.UNORDERED and link.after not in started]
    ties = Ties([(link.before, link.after) for link in links if link.HasField("max_gap")], started, jobs.get)
    casualties = ties.casualties(sorted({*names} - started), [(link.before, link.after) for link in links])
    return {
        task: f"it follows {other}"
        if follows
        else f"{other}, which must follow it within a waiting limit, cannot"
        for task, other, follows in casualties
    }
