"""Links the tasks of a drawn job, and makes them known as its branches are decided.

A job's stage is the number of its decisions that are past. At each stage a policy knows the tasks up to the
next decision, and those that every way on from there leads to. The others are tied to nothing that it sees.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Hold, Link
from cotakt_sim.world.arrival_times import NamedAgents
from cotakt_sim.world.job_drawing import JobDrawer, Visit
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import relink
from cotakt_sim.world.things import FloorTask, OptionalJob

_PLAIN = Link()
Ties = list[tuple[FloorTask, Link]]


class _Held(NamedTuple):
    name: str
    given: Hold
    first: FloorTask
    last: FloorTask
    seated: list[FloorTask]


class Pathway:
    def __init__(
        self, drawer: JobDrawer, visits: Sequence[Visit], agents: NamedAgents, layout: SiteLayout
    ) -> None:
        """Some visit must have a task."""
        self._drawer, self._layout, self._stage = drawer, layout, -1
        self._ties: dict[FloorTask, Ties] = {}  # Of all its tasks, in their order.
        self._reached: dict[FloorTask, int] = {}  # The stage in which each is done, and in which it is known:
        self._known: dict[FloorTask, int] = {}
        self.decisions: list[FloorTask] = []  # The tasks whose ends decide.
        self._follow(visits)
        if self.decisions:
            self._foresee(visits)
        self._holds = [each for hold in drawer.holds(agents) for each in _held(hold, visits)]
        for held in self._holds:
            self._known[held.last] = min(self._known[held.last], self._known[held.first])
        first, kind = next(iter(self._ties)), drawer.kind
        self._optional = OptionalJob(first.job, kind.skip_cost, []) if kind.HasField("skip_cost") else None

    def advance(self) -> tuple[list[FloorTask], list[FloorTask]]:
        """Goes on to the next stage. Returns the tasks that are new, and the others whose links changed."""
        self._stage = stage = self._stage + 1
        new, changed, previous = [], [], None
        for work in [work for work, known in self._known.items() if known <= stage]:
            ties, reached = self._ties[work], self._reached[work]
            if previous and reached > stage and not all(self._is_settled(each, reached) for each, _ in ties):
                ties = [(previous, _PLAIN)]
            if self._known[work] == stage:
                new.append(work)
                relink(work, ties)
            elif reached >= stage and ties != [(t.before, t.link) for t in work.ties if not t.from_start]:
                work.first_ties = work.first_ties or work.ties
                changed.append(work)
                relink(work, [*ties, *((tie.before, tie.link) for tie in work.ties if tie.from_start)])
            previous = work
        self._add_holds(stage)
        if self._optional:
            self._optional.works += new
            for work in new:
                work.optional = self._optional
        return new, changed

    def _is_settled(self, before: FloorTask, reached: int) -> bool:
        """Whether a link from it tells nothing of a decision that is yet to come."""
        return self._known[before] <= self._stage and self._reached[before] == reached

    def _follow(self, visits: Sequence[Visit]) -> None:
        """Finds what each task follows. Nothing overtakes the task that a job last branched from."""
        drawer, decides = self._drawer, self._drawer.routes.decides
        # By step: its last visit, or if the job lacked it the visits before it.
        ends, previous = dict[int, list[Visit]](), list[Visit]()
        barrier, behind = list[Visit](), set[Visit]()
        for visit in visits:
            if visit.has_jumped:
                barrier, behind = previous, set(previous)
            named = [each for step in drawer.named_before[visit.step] for each in ends.get(step, ())]
            is_named = any(step in ends for step in drawer.named_before[visit.step])
            before = list(dict.fromkeys(named)) if is_named else previous
            if barrier and behind.isdisjoint(before):
                before = [*before, *barrier]
            previous = ends[visit.step] = [visit] if visit.work else before
            if not (work := visit.work):
                continue
            behind.add(visit)
            ties = [(each.work, drawer.link(each.step, visit.step)) for each in before if each.work]
            if visit.wait:
                self._add(visit.wait, [(each, _PLAIN) for each, _ in ties])
                ties = [(visit.wait, _PLAIN), *(tie for tie in ties if tie[1] != _PLAIN)]
            self._add(work, ties)
            if decides(visit.step):
                self.decisions.append(work)
                barrier, behind = previous, {visit}

    def _add(self, work: FloorTask, ties: Ties) -> None:
        self._ties[work] = ties
        self._reached[work] = self._known[work] = len(self.decisions)

    def _foresee(self, visits: Sequence[Visit]) -> None:
        """Makes a task known from the first decision after which its step is sure to come next time."""
        routes, known = self._drawer.routes, self._known
        sure_since, latest = dict[int, int](), dict[int, FloorTask | None]()
        for visit in visits:
            since, work = sure_since.pop(visit.step, None), visit.work
            latest[visit.step] = work
            if work and since is not None:
                leader = latest.get(routes.leaders[visit.step])
                known[work] = max(since, known[leader]) if leader and leader is not work else since
            if work and routes.decides(visit.step):
                for step in routes.sure_after(visit.step):
                    sure_since.setdefault(step, self._reached[work])

    def _add_holds(self, stage: int) -> None:
        for name, given, first, last, seated in self._holds:
            if self._known[first] == stage:
                known = [work for work in seated if self._known[work] <= stage]
                self._layout.add_hold(name, given, first, last, known)
            elif self._known[first] < stage:
                hold = next(each for each in first.begins if each.id == name)
                for work in [work for work in seated if self._known[work] == stage]:
                    hold.parts.insert(-1, work)
                    work.seats = {**work.seats, given.id: hold}


def _held(hold: Hold, visits: Sequence[Visit]) -> list[_Held]:
    """Each time that the job has the hold: from its first step to the next visit of its last."""
    found, opened = list[_Held](), list[FloorTask]()
    for work in filter(None, (visit.work for visit in visits)):
        if opened or work.step == hold.first:
            opened.append(work)
        if opened and work.step == hold.last:
            name = f"{work.job}/{hold.id}" + (f"#{len(found) + 1}" if found else "")
            seated = [each for each in opened if _has_seat(each, hold)]
            found.append(_Held(name, hold, opened[0], work, seated))
            opened = []
    if len(found) == 1:  # Steps that run side by side may be listed before its first or after its last.
        found[0].seated[:] = [visit.work for visit in visits if visit.work and _has_seat(visit.work, hold)]
    return found


def _has_seat(work: FloorTask, hold: Hold) -> bool:
    return any(seat.hold == hold.id for mode in work.pattern.ways for seat in mode.seats)
