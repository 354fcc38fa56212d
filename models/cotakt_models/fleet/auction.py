"""A sequential single-item auction on insertion costs, in which owners also offer their jobs again."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cotakt_models.fleet.bidding import View
from cotakt_models.fleet.routes import Insertion, Job

_KNEE, _HIGHEST = 200.0, 1e7  # Prices are sent on a scale that is linear to about the first.
_STEP = math.log1p(_HIGHEST / _KNEE) / 0x7FFF


class Tuning(NamedTuple):
    """In seconds, but for the weights. The defaults are from `tests.benchmarks.fleet_tuning`."""

    busy_weight: float = 0.0  # The price of each second for which a job keeps the robot from later ones,
    end_weight: float = 0.1  # and of each by which its route ends later.
    delay_weight: float = -0.2  # What falls on the robot's other jobs counts this much more than its cost.
    margin: float = 25.0  # By which a bid must beat the owner.
    interval: float = 90.0  # Between two offers of one job.
    least_wait: float = 40.0  # A job that would start sooner than this is not offered,
    lookahead: float = 300.0  # nor one that is released later than this.


def price_bytes(price: float) -> bytes:
    """Two bytes, for a price that may be negative."""
    level = math.copysign(math.log1p(min(abs(price), _HIGHEST) / _KNEE), price) / _STEP
    return round(level).to_bytes(2, signed=True)


def price_of(bid: bytes) -> float:
    level = int.from_bytes(bid[:2], signed=True) * _STEP
    return math.copysign(_KNEE * math.expm1(abs(level)), level)


class Auction:
    def __init__(self, tuning: Tuning | None = None) -> None:
        self.tuning = tuning or Tuning()
        self._offered: dict[str, float] = {}

    def offers(self, view: View) -> Sequence[str]:
        """The job that would wait longest, of those that are not begun and not lately offered."""
        tuning, now, waits = self.tuning, view.now, {}
        self._offered = {job: at for job, at in self._offered.items() if now - at < tuning.interval}
        for stop, visit in zip(view.stops, view.router.timed(view.start, view.stops), strict=True):
            if stop.task.id == stop.job.tasks[0].id and stop.job.id not in self._offered:
                steps = view.router.steps(stop.job)
                release = steps.by_task[stop.task.id].release
                if not (steps.on_board[1] or steps.objection) and release - now <= tuning.lookahead:
                    waits[stop.job.id] = visit.start - max(now, release)
        if not waits or waits[job := max(waits, key=waits.__getitem__)] < tuning.least_wait:
            return ()
        self._offered[job] = now
        return [job]

    def bid(self, view: View, job: Job) -> bytes | None:
        found = view.router.insertion(view.start, view.stops, job, view.now)
        return price_bytes(self.price(view, found)) if found else None

    def award(self, view: View, job: Job, bids: Mapping[str, bytes], must_go: bool) -> str:
        self.note_offer(view, job)
        prices = {name: price_of(bid) + self.tuning.margin for name, bid in sorted(bids.items()) if bid[1:]}
        if prices and not must_go and (own := view.router.insertion(view.start, view.stops, job, view.now)):
            prices = {view.me: self.price(view, own), **prices}
        return min(prices, key=prices.__getitem__, default=view.me)

    def note_offer(self, view: View, job: Job) -> None:
        self._offered[job.id] = view.now

    def price(self, view: View, found: Insertion) -> float:
        busy, tuning = found.end.busy - found.without.busy, self.tuning
        later = found.end.time - found.without.time
        return (
            found.cost
            + tuning.delay_weight * found.delay
            + tuning.busy_weight * busy
            + tuning.end_weight * later
        )
