"""The facts that tell two situations apart, each found at a task that it bears on directly."""

from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import News, Problem, Rule, Task, Violation
from cotakt_scheduler.checker.facts import PlacedTask
from cotakt_scheduler.checker.findings import Findings
from cotakt_scheduler.checker.seconds import FOREVER, overlapping
from cotakt_scheduler.checker.task_rules import check_task
from cotakt_scheduler.explain.knock_ons import in_the_way
from cotakt_scheduler.explain.situation import Situation, crew_of, held_by, time_worked

NOTICEABLE = 60  # Seconds. Nobody is told of a smaller move.
_DEFINITION = ("release_time", "deadline", "due_time", "weight", "quantity", "location", "pausable", "type")


class Cause(NamedTuple):
    """One fact. `topic` is a task, a job or a type, by its kind."""

    kind: News.Kind
    topic: str = ""
    agent: str = ""
    resource: str = ""


Sized = tuple[Cause, int]  # With the seconds by which it upsets the task.


def causes_at(old: Situation, new: Situation, name: str) -> Iterator[Sized]:
    was, now, task = old.works.get(name), new.works.get(name), new.facts.tasks.get(name)
    if task is None:
        if was and (not was.started or was.end > old.facts.now):
            yield Cause(News.CANCELLED, was.task.job or name), FOREVER
    elif name not in old.facts.tasks:
        if not now or now.end > old.facts.now:
            yield Cause(News.ADDED, task.job or name), FOREVER
    elif (was and was.started) or (now and now.started):
        yield Cause(News.PROGRESS, name), shift(was, now)
    else:
        if _is_redefined(old, new, name):
            yield Cause(News.REDEFINED, name), FOREVER
        if was:
            yield from _spoiling(old, new, was, now)
        for violation in _own_violations(old, now) if now else ():
            if violation.rule != Rule.RULE_RELEASE:
                yield from _by_rule(violation, News.BACK)


def shift(was: PlacedTask | None, now: PlacedTask | None) -> int:
    """How far a task has moved, in seconds. Another crew is as far as can be."""
    if not was or not now or {*crew_of(was)} != {*crew_of(now)}:
        return FOREVER if was or now else 0
    return max(abs(now.start - was.start), abs(now.end - was.end))


def _spoiling(old: Situation, new: Situation, was: PlacedTask, now: PlacedTask | None) -> Iterator[Sized]:
    """What is wrong now with the task's old place, whatever other tasks do."""
    # Work that was kept from starting is put down to what kept it.
    if was.start < new.facts.now and not any(in_the_way(new, old, was.task.id)):
        yield Cause(News.NOT_STARTED), new.facts.now - was.start
    known = {each.rule for each in _own_violations(old, was)}
    for violation in _own_violations(new, was):
        if violation.rule not in known:
            yield from _by_rule(violation, News.AWAY)
    if (again := placed_in(new, was)) and was.crew:
        # A site may plan with paces that are a little older than its newest, so the plan itself counts first.
        kept = now and crew_of(now) == crew_of(was) and now.mode is again.mode
        seconds = abs((time_worked(now) if now and kept else round(again.time_needed)) - time_worked(was))
        if seconds and again.mode.standard_time == was.mode.standard_time:
            slowest = max(again.crew, key=lambda agent: again.task.time_needed(again.mode, [agent]))
            yield Cause(News.PACE, was.task.type, slowest.id), seconds


def _by_rule(violation: Violation, presence: News.Kind) -> Iterator[Sized]:
    match violation.rule:
        case Rule.RULE_AVAILABILITY:
            yield from ((Cause(presence, agent=name), FOREVER) for name in violation.agents)
        case Rule.RULE_DOWNTIME:
            yield Cause(presence, resource=violation.resources[0]), FOREVER
        case Rule.RULE_PINNED_AGENTS | Rule.RULE_PINNED_START:
            yield Cause(News.PINNED, violation.tasks[0]), FOREVER
        case Rule.RULE_CREW | Rule.RULE_CERTIFICATE:
            yield Cause(News.CREW, violation.tasks[0]), FOREVER


def placed_in(situation: Situation, work: PlacedTask) -> PlacedTask | None:
    """The same crew, mode and times in the other situation, if it has them."""
    task, agents = situation.facts.tasks[work.task.id], situation.facts.agents
    mode = task.mode(next(i for i in range(len(work.task.message.modes)) if work.task.mode(i) is work.mode))
    if not mode or not agents.keys() >= {*crew_of(work)}:
        return None
    crew = [agents[name] for name in crew_of(work)]
    return PlacedTask(work.start, work.end, task, mode, crew, task.time_needed(mode, crew), False)


def _own_violations(situation: Situation, work: PlacedTask) -> list[Violation]:
    if not (placed := placed_in(situation, work)):
        return [Violation(rule=Rule.RULE_CREW, tasks=[work.task.id])]
    check_task(placed, found := Findings(situation.facts.timing.zone))
    for name, _ in held_by(placed):
        if (downtime := situation.facts.downtime.get(name, []))[overlapping(downtime, work.start, work.end)]:
            found.add(Rule.RULE_DOWNTIME, "", resources=[name])
    return found.violations


def _is_redefined(old: Situation, new: Situation, name: str) -> bool:
    def work(task: Task) -> object:
        modes = [
            (mode.duration, mode.unit_duration, dict(mode.resources), mode.strain) for mode in task.modes
        ]
        return modes, [getattr(task, field) for field in _DEFINITION]

    def links(situation: Situation) -> object:
        """Those from tasks that are gone do not count: that is news of those tasks."""
        into = [link[:5] for link in situation.links[name] if link[1] == name]
        return {link for link in into if link[0] in old.facts.tasks and link[0] in new.facts.tasks}

    return (work(old.facts.tasks[name].message), links(old)) != (
        work(new.facts.tasks[name].message),
        links(new),
    )


def is_site_redefined(old: Situation, new: Situation) -> bool:
    """In a way that does not show at any one task."""

    def ground(problem: Problem) -> object:
        agents = [(a.id, a.speed, a.location, a.changeover, a.strain_limit) for a in problem.agents]
        resources = [(resource.id, resource.capacity) for resource in problem.resources]
        return agents, resources, problem.objective, problem.locations, problem.routes, problem.changeovers

    return ground(old.problem) != ground(new.problem)
