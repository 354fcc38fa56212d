"""Finds what keeps a lost task out of the plan."""

import numpy as np

from cotakt_models.instance import ALWAYS, NEVER, SAME, Instance
from cotakt_models.instance.timing import set_up_by
from cotakt_scheduler.engine.found import Loss, Obstacle
from cotakt_scheduler.engine.general.walker import STRAINED, Walker


def diagnose(walker: Walker, task: int) -> Loss:
    instance, node, state = walker.instance, walker.network.nodes[task], walker.states[task]
    for other in walker.network.arcs["other"][node.before_from : node.before_to].tolist():
        if walker.states["lost"][other]:
            return Loss(task, Obstacle.PREDECESSOR, other)
    crew = _crew(walker, task)
    for partner in walker.network.partners[node.partners_from : node.partners_to]:
        if partner.answerable and (partner.relation == SAME) == set(crew).isdisjoint(
            _crew(walker, partner.other)
        ):
            return Loss(task, Obstacle.LINKED_CREWS, int(partner.other))

    loss = Loss(task, Obstacle.NO_COMMON_TIME, agents=crew, work=int(state.work), ready=int(state.start))
    seats = walker.holds[node.holds_from : node.holds_from + state.seats]
    needed = max(state.work, 1)
    for seat in seats:
        free = walker.states["end"][walker.holds["task"][seat.before]]
        if seat.pauses and set_up_by(instance, seat.lane, free, 0, seat.setup - seat.travel) >= NEVER:
            return loss._replace(obstacle=Obstacle.WORKING_TIME, agents=(int(seat.lane),), crowded_out=True)
        for obstacle, calendar in (
            (Obstacle.CERTIFICATE, seat.permit),
            (Obstacle.WORKING_TIME, instance.agents[seat.lane].calendar if state.work else ALWAYS),
        ):
            if _time_left(instance, task, calendar, state.start) < needed:
                fits_earlier = _time_left(instance, task, calendar, node.earliest_start) >= needed
                return loss._replace(
                    obstacle=obstacle, agents=(int(seat.lane),), crowded_out=bool(fits_earlier)
                )
    limited = tuple(seats["lane"][seats["kind"] == STRAINED].tolist())
    if limited and instance.modes[state.mode].strain:
        return loss._replace(obstacle=Obstacle.STRAIN, agents=limited)
    return loss


def _crew(walker: Walker, task: int) -> tuple[int, ...]:
    first = walker.network.nodes[task].holds_from
    return tuple(walker.holds["lane"][first : first + walker.states[task].seats].tolist())


def _time_left(instance: Instance, task: int, calendar: int, time: int) -> int:
    """The most that a calendar lets a task be worked from `time` on."""
    windows = instance.windows[
        instance.calendars[calendar].windows_from : instance.calendars[calendar].windows_to
    ]
    lengths = np.maximum(windows["end"] - np.maximum(windows["start"], time), 0)
    return int(lengths.sum() if instance.tasks[task].pausable else lengths.max(initial=0))
