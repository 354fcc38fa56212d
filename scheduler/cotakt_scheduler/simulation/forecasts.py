"""The chances that a site states in a run, each with what came of it."""

from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Event, Proficiency, Risk
from cotakt_scheduler.simulation.connections import SiteConnection, SitePlan
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.running import World
from cotakt_sim.world.things import FloorTask


class Forecast(NamedTuple):
    is_deadline: bool  # Or else it is of a due time.
    chance: float
    was_met: bool
    notice: int  # The seconds from when it was stated until the due time or deadline.

    @property
    def band(self) -> int:
        return band_of(self.chance)


def band_of(chance: float) -> int:
    """The nearest tenth, from 0 to 10."""
    return int(10 * chance + 0.5)


class ForecastLog:
    """Keeps each task's first chance in each band, while its time has not passed.

    Which is kept then depends on nothing later, so true chances would be met as often as they say.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[FloorTask, bool, int], tuple[float, int]] = {}

    def listening(self, site: SiteConnection, floor: Floor) -> SiteConnection:
        """The site, with the chances in its answers noted here."""
        return _Listening(site, floor, self)

    def note(self, risk: Risk, floor: Floor) -> None:
        for stated in risk.chances:
            if work := floor.open.get(stated.task):
                for name, is_deadline in ("due_time", False), ("deadline", True):
                    if stated.HasField(name) and (notice := _limit(work, is_deadline) - floor.now) > 0:
                        chance = getattr(stated, name)
                        self._first.setdefault((work, is_deadline, band_of(chance)), (chance, notice))

    def outcomes(self, world: World) -> list[Forecast]:
        """Of the jobs that were not skipped."""
        return [
            Forecast(is_deadline, chance, _ended_by(work, _limit(work, is_deadline)), notice)
            for (work, is_deadline, _), (chance, notice) in self._first.items()
            if work not in world.floor.skipped
        ]


class _Listening(NamedTuple):
    site: SiteConnection
    floor: Floor
    log: ForecastLog

    def exchange(self, events: Sequence[Event], now: int) -> SitePlan:
        plan = self.site.exchange(events, now)
        self.log.note(plan.summary.risk, self.floor)
        return plan

    def proficiencies(self, now: int) -> list[Proficiency]:
        return self.site.proficiencies(now)


def _limit(work: FloorTask, is_deadline: bool) -> int:
    return work.deadline if is_deadline else work.due


def _ended_by(work: FloorTask, time: int) -> bool:
    return work.done and work.attempt is not None and work.attempt.end <= time
