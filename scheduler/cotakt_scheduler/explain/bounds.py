"""What keeps one planned task from starting sooner, with its crew and the rest of the plan as they are."""

from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import Link, Rule
from cotakt_models.timing.windows import (
    covers,
    end_with_pauses,
    intersection,
    overlapping,
    setup_end,
)
from cotakt_scheduler.explain.situation import Situation
from cotakt_scheduler.explain.views import AgentView, Placement


class Bound(NamedTuple):
    """A start just before `until` breaks the rule."""

    until: int
    rule: Rule
    other: str = ""
    agent: str = ""
    resource: str = ""


def lower_bounds(situation: Situation, work: Placement) -> list[Bound]:
    """The bounds on a start from its release, links, crew and resources. The latest comes first."""
    bounds = [Bound(work.task.release, Rule.RULE_RELEASE), *_by_links(situation, work)]
    bounds += [_by_agent(situation, work, agent) for agent in work.crew if work.is_visit]
    bounds += _by_resources(situation, work, max(bound.until for bound in bounds))
    return sorted(bounds, key=lambda bound: -bound.until)


def obstacles(situation: Situation, work: Placement, start: int) -> Iterator[Bound]:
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
    for name, _ in work.resources:
        if overlapping(situation.downtime.get(name, []), start, end):
            yield Bound(until, Rule.RULE_DOWNTIME, resource=name)
    for before, after, kind, _, longest, _ in situation.links[work.task.id]:
        follower = situation.works.get(after) if before == work.task.id and kind != Link.UNORDERED else None
        anchor = start if kind == Link.START_TO_START else end
        if follower and not follower.started and follower.start - anchor > longest:
            yield Bound(until, Rule.RULE_MAX_GAP, other=after)


def openings(situation: Situation, work: Placement, ready: int) -> list[int]:
    """The earlier starts from `ready` on at which an obstacle could begin or end, in order."""
    lists = [agent.windows for agent in work.crew]
    lists += [agent.certificates.get(skill, []) for agent, skill in _certified_seats(work)]
    lists += [situation.downtime.get(name, []) for name, _ in work.resources]
    edges = {edge for each in lists for pair in overlapping(each, ready, work.end) for edge in pair}
    starts = {
        ready,
        work.start - 1,
        *edges,
        *(edge - back for edge in edges for back in (1, work.time_worked)),
    }
    return sorted(start for start in starts if ready <= start < work.start)


def set_up(
    situation: Situation, agent: AgentView, last: Placement | None, work: Placement
) -> tuple[int, int]:
    """The agent's seconds of travel and of changeover after `last`, which is None before its first task."""
    timing, task = situation.timing, work.task
    travel = timing.travel(
        agent.message, last.task.location if last else agent.message.location, task.location
    )
    return travel, timing.changeover(agent.message, last.task.type, task.type) if last else 0


def ready_for(situation: Situation, agent: AgentView, last: Placement | None, work: Placement) -> int:
    """When the agent can have travelled and changed over after `last`."""
    free = last.end if last else situation.now
    return setup_end(agent.windows, free, *set_up(situation, agent, last, work))


def _by_links(situation: Situation, work: Placement) -> Iterator[Bound]:
    for before, after, kind, shortest, _, _ in situation.links[work.task.id]:
        if after == work.task.id and kind != Link.UNORDERED and (first := situation.works.get(before)):
            anchor = first.start if kind == Link.START_TO_START else first.end
            yield Bound(anchor + shortest, Rule.RULE_MIN_GAP, other=before)


def _by_agent(situation: Situation, work: Placement, agent: AgentView) -> Bound:
    position = situation.turns[agent][work.task.id]
    last = situation.routes[agent][position - 1] if position else None
    return Bound(
        ready_for(situation, agent, last, work), Rule.RULE_AGENT, last.task.id if last else "", agent.id
    )


def _by_resources(situation: Situation, work: Placement, floor: int) -> Iterator[Bound]:
    """For each resource, the last time from `floor` on that it was too full."""
    for name, amount in work.resources:
        holder = situation.loads[name].last_to_free(situation.capacities[name] - amount, work.start)
        if holder and holder.end >= floor:
            yield Bound(holder.end, Rule.RULE_CAPACITY, holder.task.id, resource=name)


def _end_from(work: Placement, start: int) -> int:
    """Its end if it began at `start`, which is before its planned start."""
    if not work.task.message.pausable:
        return start + work.time_worked
    windows = intersection((agent.windows for agent in work.crew), start, work.end)
    return end_with_pauses(windows, start, work.time_worked)


def _certified_seats(work: Placement) -> Iterator[tuple[AgentView, str]]:
    """The agents that hold their seats by a certificate, each with the skill."""
    seated = zip(work.crew, work.mode.seats, strict=False)
    return ((agent, skill) for agent, (_, skill) in seated if skill and skill not in agent.skills)
