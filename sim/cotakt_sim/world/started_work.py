"""The tasks that a problem gives as started."""

from collections.abc import Iterable
from dataclasses import replace

from cotakt_models.instance.timing import nearest_second
from cotakt_models.timing.durations import seconds_up
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import FloorTask, Order


def reported_orders(floor: Floor, works: Iterable[FloorTask]) -> list[Order]:
    """An order for each of them that has started, as it was reported, by its end."""
    orders = [_as_reported(floor, work) for work in works if work.pattern.started]
    return sorted(orders, key=lambda order: (order.start + order.seconds, not order.seconds))


def _as_reported(floor: Floor, work: FloorTask) -> Order:
    progress = work.pattern.task.progress
    crew = tuple(floor.workers[name] for name in progress.agents)
    mode, start = work.pattern.ways[progress.mode], progress.start_time.seconds
    usual = mode.standard * max(map(work.stated_factor, crew), default=1)
    end = max(floor.now, start + nearest_second(usual))
    if progress.HasField("end_time"):
        end = seconds_up(progress.end_time)
    claims, attended = mode.claims if start < end else (), start < end or bool(work.location)
    mode = replace(mode, standard=end - start, claims=claims, attended=attended)
    return Order(work, mode, crew, end - start, start)
