"""What keeps one planned task from starting sooner, with its crew and the rest of the plan as they are."""

from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import Link, Rule
from cotakt_scheduler.checker.facts import AgentFacts, PlacedTask
from cotakt_scheduler.checker.seconds import covers, overlapping
from cotakt_scheduler.checker.timing import set_up_by
from cotakt_scheduler.explain.situation import Situation, held_by, time_worked, together


class Bound(NamedTuple):
    """A start just before `until` breaks the rule."""

    until: int
    rule: Rule
    other: str = ""
    agent: str = ""
    resource: str = ""


def lower_bounds(situation: Situation, work: PlacedTask) -> list[Bound]:
    """From its release, its links and the work before it. The latest comes first."""
    bounds = [Bound(work.task.release, Rule.RULE_RELEASE), *_by_links(situation, work)]
    bounds += [_by_agent(situation, work, agent) for agent in work.crew if work.is_visit]
    bounds += _by_resources(situation, work, max(bound.until for bound in bounds))
    return sorted(bounds, key=lambda bound: -bound.until)


def obstacles(situation: Situation, work: PlacedTask, start: int) -> Iterator[Bound]:
    """The rules that an earlier start would break, though it is past every lower bound."""
    end, until = _end_from(work, start), start + 1
    for agent in work.crew if start < end else ():
        if not covers(agent.windows, start, until if work.task.message.pausable else end):
            yield Bound(until, Rule.RULE_AVAILABILITY, agent=agent.id)
        if situation.overstrains(agent, work, start):
            yield Bound(until, Rule.RULE_STRAIN, agent=agent.id)
    for agent, skill in _certified_seats(work):
        if not covers(agent.certificates.get(skill, []), start, max(end, until)):
            yield Bound(until, Rule.RULE_CERTIFICATE, agent=agent.id)
    for name, _ in held_by(work):
        if (downtime := situation.facts.downtime.get(name, []))[overlapping(downtime, start, end)]:
            yield Bound(until, Rule.RULE_DOWNTIME, resource=name)
    for before, after, kind, _, longest, _ in situation.links[work.task.id]:
        follower = situation.works.get(after) if before == work.task.id and kind != Link.UNORDERED else None
        anchor = start if kind == Link.START_TO_START else end
        if follower and not follower.started and follower.start - anchor > longest:
            yield Bound(until, Rule.RULE_MAX_GAP, other=after)


def openings(situation: Situation, work: PlacedTask, ready: int) -> list[int]:
    """The earlier starts from `ready` on at which an obstacle could begin or end, in order."""
    lists = [agent.windows for agent in work.crew]
    lists += [agent.certificates.get(skill, []) for agent, skill in _certified_seats(work)]
    lists += [situation.facts.downtime.get(name, []) for name, _ in held_by(work)]
    edges = {edge for each in lists for pair in each[overlapping(each, ready, work.end)] for edge in pair}
    starts = {
        ready,
        work.start - 1,
        *edges,
        *(edge - back for edge in edges for back in (1, time_worked(work))),
    }
    return sorted(start for start in starts if ready <= start < work.start)


def set_up(
    situation: Situation, agent: AgentFacts, last: PlacedTask | None, work: PlacedTask
) -> tuple[int, int]:
    """The seconds of travel and of changeover."""
    timing, task = situation.facts.timing, work.task
    travel = timing.travel(agent.id, last.task.location if last else agent.location, task.location)
    return travel, timing.changeover(agent.id, last.task.type, task.type) if last else 0


def ready_for(situation: Situation, agent: AgentFacts, last: PlacedTask | None, work: PlacedTask) -> int:
    """When the agent can have gone on from one task to the other."""
    free = last.end if last else situation.facts.now
    return set_up_by(agent.windows, free, *set_up(situation, agent, last, work))


def _by_links(situation: Situation, work: PlacedTask) -> Iterator[Bound]:
    for before, after, kind, shortest, _, _ in situation.links[work.task.id]:
        if after == work.task.id and kind != Link.UNORDERED and (first := situation.works.get(before)):
            anchor = first.start if kind == Link.START_TO_START else first.end
            yield Bound(anchor + shortest, Rule.RULE_MIN_GAP, other=before)


def _by_agent(situation: Situation, work: PlacedTask, agent: AgentFacts) -> Bound:
    place = situation.turns[agent][work.task.id]
    last = situation.routes[agent][place - 1] if place else None
    return Bound(
        ready_for(situation, agent, last, work), Rule.RULE_AGENT, last.task.id if last else "", agent.id
    )


def _by_resources(situation: Situation, work: PlacedTask, floor: int) -> Iterator[Bound]:
    """For each resource, the last time from `floor` on that it was too full."""
    for name, amount in held_by(work):
        holder = situation.loads[name].last_to_free(situation.facts.capacities[name] - amount, work.start)
        if holder and holder.end >= floor:
            yield Bound(holder.end, Rule.RULE_CAPACITY, holder.task.id, resource=name)


def _end_from(work: PlacedTask, start: int) -> int:
    left = time_worked(work)
    for first, last in together(work.crew, start, work.end) if left and work.task.message.pausable else ():
        if left <= last - first:
            return first + left
        left -= last - first
    return start + left


def _certified_seats(work: PlacedTask) -> Iterator[tuple[AgentFacts, str]]:
    skills = [skill for _, skill, count in work.mode.roles for _ in range(count)]
    return (
        (a, skill) for a, skill in zip(work.crew, skills, strict=False) if skill and skill not in a.skills
    )
