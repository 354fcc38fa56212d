"""Links the tasks of a drawn job, and makes them known as its branches are decided.

A job's stage is the number of its decisions that are past. At each stage a policy knows the tasks up to the
next decision, and those that every way on from there leads to. The others are tied to nothing that it sees.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Hold, JobKind, Link
from cotakt_sim.world.arrival_times import NamedAgents
from cotakt_sim.world.job_drawing import JobDrawer, Visit
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import relink, tie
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
        job, cost = next(iter(self._ties)).job, drawer.skip_cost
        self._optional = None if cost is None else OptionalJob(job, cost, [])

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
                relink(work, [*ties, *((t.before, t.link) for t in work.ties if t.from_start)])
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
        for visit, ties in zip(visits, _ties_of(self._drawer, visits), strict=True):
            if not (work := visit.work):
                continue
            if visit.wait:
                self._add(visit.wait, [(each, _PLAIN) for each, _ in ties])
                self._add(work, [(visit.wait, _PLAIN), *(each for each in ties if each[1] != _PLAIN)])
            else:
                self._add(work, ties)
            if self._drawer.routes.decides(visit.step):
                self.decisions.append(work)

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


def linked_at_once(drawer: JobDrawer, visits: Sequence[Visit]) -> list[FloorTask]:
    """The tasks of a job that `is_simple`, as its `Pathway` would give them but sooner."""
    works = []
    for visit, ties in zip(visits, _ties_of(drawer, visits), strict=True):
        if work := visit.work:
            works.append(work)
            for before, link in ties:
                tie(before, work, link)
    return works


def is_simple(kind: JobKind) -> bool:
    """Whether its jobs are only tasks and links, all known from the start."""
    has_waits = any(step.HasField("wait") for step in kind.steps) or any(c.steps for c in kind.cases)
    has_branches = kind.first or any(step.then for step in kind.steps)
    return not (has_waits or has_branches or kind.holds or kind.HasField("skip_cost"))


def _ties_of(drawer: JobDrawer, visits: Sequence[Visit]) -> list[Ties]:
    shape = tuple([(visit.step, visit.work is not None, visit.has_jumped) for visit in visits])
    return [
        [(work, link) for place, link in before if (work := visits[place].work)]
        for before in drawer.precedences.of(shape)
    ]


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
