"""Runs of a dispatch rule, and the learnt paces that make it the policy "informed-rule"."""

import operator
import statistics
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cotakt.v1 import DispatchRule, Scenario, Site, SiteSettings
from cotakt_models.proficiency.pacing import Size, follower_factor, pace_type, size_of
from cotakt_models.proficiency.roles import Crew, PaceRoles, Staff, crew_of
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.simulation.rule_paces import StatedPaces
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.running import World
from cotakt_sim.world.things import FloorMode, FloorTask, Pattern, Worker

if TYPE_CHECKING:
    from cotakt_scheduler.sites.local import LocalSite


class Revision(NamedTuple):
    time: int
    type: str
    factors: Mapping[str, float]  # By agent.


class RecordedPaces(StatedPaces):
    """Follows the revisions of another run. That is far quicker than learning them again."""

    def __init__(self, revisions: Iterable[Revision] = ()) -> None:
        self._coming = deque(revisions)
        self._factors: dict[str, Mapping[str, float]] = {}

    def update(self, floor: Floor, mail: Mail) -> None:
        while self._coming and self._coming[0].time <= floor.now:
            _, kind, self._factors[kind] = self._coming.popleft()

    def factor(self, work: FloorTask, worker: Worker) -> float:
        learnt = own.get(worker.name) if (own := self._factors.get(work.type)) else None
        return work.pattern.paces.get(worker.name) or learnt or work.stated_factor(worker)

    def differ(self, floor: Floor, work: FloorTask) -> bool:
        return True

    def usual(self, work: FloorTask, mode: FloorMode) -> float:
        seats = [[self.factor(work, each) for each in seat.candidates] for seat in mode.seats]
        return max(map(statistics.median, filter(None, seats)), default=1.0)


class LearntPaces(RecordedPaces):
    """Those of a live site that gets the same reports as that of `adaptive`, and is never asked to plan."""

    def __init__(self, settings: SiteSettings) -> None:
        super().__init__()
        self.revisions: list[Revision] = []
        self._settings = settings
        self._site: LocalSite | None = None
        self._modes = defaultdict[str, dict[tuple[int, Crew], list[Size]]](dict)  # By type.
        self._patterns: set[Pattern] = set()
        self._seen = 0
        self._evidence: dict[str, tuple[int, Sequence[object]]] = {}  # With its day, as time away counts too.

    def update(self, floor: Floor, mail: Mail) -> None:
        site = self._site or self._create_site(floor)
        if not (events := mail.collect(floor.now)):
            return
        site.report(events, floor.now)
        self._add_modes(floor.known[self._seen :])
        estimator, day = site.state.estimator, floor.now // DAY
        roles = PaceRoles(self._staff, estimator, floor.now, site.state.config.unlearnt)
        for kind in sorted(estimator.types()):
            evidence, (then, old) = estimator.evidence(kind), self._evidence.get(kind, (-1, ()))
            if then != day or not all(map(operator.is_, evidence, old)):
                self._evidence[kind] = day, evidence
                self._revise(kind, roles, floor.now)

    def _create_site(self, floor: Floor) -> "LocalSite":
        from cotakt_scheduler.sites.local import LocalSite

        site = Site(id="simulated", definition=floor.layout.site, settings=self._settings)
        site.settings.event_clock = True
        self._site, self._staff = LocalSite(site, floor.layout.start), Staff.of(site.definition)
        return self._site

    def _add_modes(self, works: list[FloorTask]) -> None:
        self._seen += len(works)
        for work in works:
            if work.pattern not in self._patterns:
                self._patterns.add(work.pattern)
                self._evidence.pop(work.type, None)
                task = work.pattern.task
                held = {name: (hold.given.agent, hold.given.skill) for name, hold in work.seats.items()}
                for number, mode in enumerate(task.modes):
                    sizes = self._modes[work.type].setdefault((number, crew_of(mode, held)), [])
                    sizes.append(size_of(task, mode))

    def _revise(self, kind: str, roles: PaceRoles, now: int) -> None:
        leaders, followers = pace_type(roles, kind, self._modes[kind], explores=False)
        paces = [each.pace(0) for each in leaders.values()]
        factors = dict.fromkeys(followers, follower_factor(paces)) if paces else {}
        self._factors[kind] = factors = factors | {pace.agent: pace.factor for pace in paces}
        self.revisions.append(Revision(now, kind, factors))


def ruled_world(
    scenario: Scenario,
    rule: DispatchRule,
    seed: int | str,
    on_progress: ProgressListener,
    speed: float | None = None,
    paces: StatedPaces | None = None,
) -> World:
    """Runs the scenario with this seed under the rule, and returns the finished world."""
    with collection_paused():
        world = World(scenario, seed, speed)
        world.run(RulePolicy(rule, paces), on_progress)
    return world
