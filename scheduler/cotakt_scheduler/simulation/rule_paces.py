"""What a dispatch rule takes people's paces to be, and the choices that it makes by them."""

from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.things import FloorMode, FloorTask, Order, Worker

OVERRUN = 0.2  # Work that is past its expected end is taken to need this share of its length more.


class StatedPaces:
    """The factors that the site and its tasks state."""

    def update(self, floor: Floor, mail: Mail) -> None:
        """Takes in what has been reported."""

    def factor(self, work: FloorTask, worker: Worker) -> float:
        return work.stated_factor(worker)

    def differ(self, floor: Floor, work: FloorTask) -> bool:
        """False if every factor on the task is sure to be 1."""
        return bool(work.pattern.paces or floor.layout.has_factors)

    def usual(self, work: FloorTask, mode: FloorMode) -> float:
        """The factor by which slack is reckoned before the crew is known."""
        return 1.0


def is_wasteful(order: Order, now: int, paces: StatedPaces, tolerance: float) -> bool:
    """Whether it takes too much longer than with the quickest agents at work, and no way to go."""
    quickest = 0.0 if order.crew else 1.0
    for seat, seated in zip(order.way.seats, order.crew, strict=True):
        present = [each for each in seat.candidates if each.until and not each.outages and not seat.hold]
        quickest = max(quickest, min([paces.factor(order.work, each) for each in (seated, *present)]))
    return order.start - now + order.seconds > (1 + tolerance) * quickest * order.way.standard


def quicker_agent(order: Order, now: int, paces: StatedPaces, patience: float, awaited: int) -> Worker | None:
    """A busy agent with whom the task would end sooner, in place of its slowest. `awaited` ones are taken."""
    work, factors = order.work, [paces.factor(order.work, each) for each in order.crew]
    if not factors or work.attempt or work.pattern.pinned or work.partners:
        return None
    seat = order.way.seats[factors.index(max(factors))]
    others = max(sorted(factors)[:-1], default=0.0)
    found, soonest = None, now + patience * (order.start - now + order.seconds)
    for each in () if seat.hold else seat.candidates:
        if (busy := each.attempt) and busy.current and not each.bit & awaited:
            seconds = busy.current.seconds
            free = max(busy.since + seconds, now + OVERRUN * seconds)
            end = free + order.way.standard * max(others, paces.factor(work, each))
            if end < min(soonest, each.until):
                found, soonest = each, end
    return found
