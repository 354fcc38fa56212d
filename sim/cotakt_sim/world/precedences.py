"""Which of a job's visits each one follows, given the way that it takes."""

from functools import cache, lru_cache

from cotakt.v1 import Link
from cotakt_sim.scenarios.routes import Routes

# For each visit: its step, whether the job has that, and whether it jumped there.
Shape = tuple[tuple[int, bool, bool], ...]
Before = list[tuple[int, Link]]  # Earlier visits, by their places.


class Precedences:
    """Most jobs of a kind go one of a few ways, so each is worked out once."""

    def __init__(self, routes: Routes) -> None:
        self._routes, self._link = routes, cache(self._link_between)
        self._named = [routes.named_before(step) for step in range(routes.end)]
        self.of = lru_cache(maxsize=1024)(self._of)

    def _of(self, shape: Shape) -> list[Before]:
        """Nothing overtakes the visit that the job last branched from."""
        found = list[Before]()
        # By step: its last visit, or if the job lacked it the visits before it.
        ends, previous = dict[int, list[int]](), list[int]()
        barrier, behind = list[int](), set[int]()
        for place, (step, is_had, has_jumped) in enumerate(shape):
            if has_jumped:
                barrier, behind = previous, set(previous)
            named = [ends[each] for each in self._named[step] if each in ends]
            before = list(dict.fromkeys(each for own in named for each in own)) if named else previous
            bound = before if named or not self._named[step] else []  # By its rule on crews.
            if barrier and behind.isdisjoint(before):
                before = [*before, *barrier]
            previous = ends[step] = [place] if is_had else before
            found.append([(each, self._link(shape[each][0], step, each in bound)) for each in before])
            behind.add(place)
            if is_had and self._routes.decides(step):
                barrier, behind = previous, {place}
        return found

    def _link_between(self, before: int, after: int, binds_crews: bool) -> Link:
        first, second = self._routes.kind.steps[before], self._routes.kind.steps[after]
        gap = first.then_wait if first.HasField("then_wait") else None
        return Link(min_gap=gap, crews=second.crews if binds_crews else None)
