"""Which changed task leads to the change of which other.

One leads to another if its new placement clashes with the other's old one, so that it pushed the other out;
or its old placement with the other's new one, so that it made room.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator

from cotakt.v1 import Link
from cotakt_scheduler.explain.bounds import ready_for
from cotakt_scheduler.explain.situation import Situation
from cotakt_scheduler.explain.views import AgentView, Placement


def knock_ons(
    old: Situation, new: Situation, moved: Collection[str], asked: list[str]
) -> dict[str, list[str]]:
    """Adjacency lists, from cause to effect, over the `asked` tasks and the `moved` ones that lead to them."""
    effects: dict[str, dict[str, None]] = {name: {} for name in asked}
    for name in (queue := list(asked)):
        if name in new.started or name not in new.tasks:
            continue  # The planner had no say in these.
        for cause in (*in_the_way(new, old, name), *in_the_way(old, new, name)):
            if cause != name and cause in moved:
                if cause not in effects:
                    queue.append(cause)
                effects.setdefault(cause, {})[name] = None
    return {name: list(others) for name, others in effects.items()}


def in_the_way(here: Situation, there: Situation, name: str) -> Iterator[str]:
    """The tasks whose placements `here` keep the task `name` from the placement that it has `there`."""
    if not (place := there.works.get(name)):
        return
    for agent in [here.agents.get(each) for each in place.crew_ids if place.is_visit]:
        if agent:
            yield from _on_agent(here, there, place, agent)
            if here.overstrains(agent, place, place.start):
                yield from (other for other in here.straining(agent, place.start) if other != name)
    yield from _on_resources(here, place)
    yield from _linked(here, there, place)


class _RouteWithout:
    """A route without one of its tasks, and with no copy made."""

    def __init__(self, route: list[Placement], skipped: int | None) -> None:
        self._route, self._skipped = route, len(route) if skipped is None else skipped

    def __len__(self) -> int:
        return len(self._route) - (self._skipped < len(self._route))

    def __getitem__(self, index: int) -> Placement:
        return self._route[index + (index >= self._skipped)]


def _on_agent(here: Situation, there: Situation, place: Placement, agent: AgentView) -> Iterator[str]:
    route = _RouteWithout(here.routes[agent], here.turns[agent].get(place.task.id))
    first = bisect_right(route, place.start, key=lambda work: work.end)
    last = bisect_left(route, place.end, key=lambda work: work.start)
    yield from (work.task.id for work in map(route.__getitem__, range(first, last)))
    if not place.task.location or place.task.location in here.locations:
        if first and ready_for(here, agent, before := route[first - 1], place) > place.start:
            yield before.task.id
        if last < len(route) and ready_for(here, agent, place, route[last]) > route[last].start:
            yield route[last].task.id
    # A task that keeps its turn behind another is pushed by it, even if that has gone right past it.
    if (own := here.works.get(place.task.id)) and agent in own.crew:
        turn = bisect_left(route, own.start, key=lambda work: work.start)
        ahead = there.works.get(route[turn - 1].task.id) if turn > last else None
        if ahead and ahead.start < place.start and agent.id in ahead.crew_ids:
            yield ahead.task.id


def _on_resources(here: Situation, place: Placement) -> Iterator[str]:
    for name, amount in place.resources:
        if load := here.loads.get(name):
            yield from load.crowding(here.capacities[name] - amount, place)


def _linked(here: Situation, there: Situation, place: Placement) -> Iterator[str]:
    name = place.task.id
    for before, after, kind, shortest, longest, crews in here.links[name]:
        other = after if before == name else before
        if not (work := here.works.get(other)):
            yield from [other] if other == before and other in there.works else []
            continue
        first, second = (place, work) if before == name else (work, place)
        gap = second.start - (first.start if kind == Link.START_TO_START else first.end)
        is_mistimed = kind != Link.UNORDERED and not second.started and not shortest <= gap <= longest
        shares = not {*place.crew_ids}.isdisjoint(work.crew_ids)
        if is_mistimed or (crews and shares != (crews == Link.SAME)):
            yield other
