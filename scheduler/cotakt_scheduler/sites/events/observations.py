"""Turns finished tasks into observations for the pace estimator, and lists its estimates."""

import math
from collections.abc import Iterator

from cotakt.v1 import Proficiency
from cotakt_models.proficiency import Estimator, Observation
from cotakt_models.proficiency.bookings import Booking
from cotakt_models.proficiency.observations import spans_worked
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.events.outages import Outages
from cotakt_scheduler.sites.events.stoppages import interruptions, worked
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState


def observation(state: TaskState | None, config: SiteConfig, outages: Outages) -> Observation | None:
    """A finished task's pace observation, if any. Tasks with no type are not comparable, and give none."""
    if not state or state.stage is not TaskStage.FINISHED or not (attempt := state.attempt):
        return None
    if (
        config.settings.learning_disabled
        or attempt.handed_over
        or not config.unlearnt.isdisjoint(attempt.crew)
    ):
        return None
    if any(last > state.end for _, last in interruptions(state, config, outages, state.end)):
        return None  # It was finished during an outage, so nobody knows for how long it stood still.
    job = Observation(
        attempt.crew,
        state.task.type,
        worked(state, config, outages, attempt.start, state.end),
        max(1, state.units_left(attempt.units_before)),
        state.standard_time(),
        state.end,
        state.run,
        tuple(config.robots.intersection(attempt.crew)),
    )
    return job if job.type and job.standard and not job.flaw() else None


def bookings(state: TaskState | None) -> list[Booking]:
    """When each agent has worked on a task, by its own events."""
    if not state or not (attempt := state.attempt):
        return []
    until = {TaskStage.FINISHED: state.end, TaskStage.PAUSED: attempt.paused_at}.get(state.stage, math.inf)
    return [
        (agent, span)
        for stint, end in attempt.stints_until(until)
        for span in spans_worked([(stint.start, end)], attempt.pauses)
        for agent in stint.crew
    ]


def proficiencies(estimator: Estimator, now: float, agent: str = "") -> Iterator[Proficiency]:
    """The estimated pace at `now` for each type of task, of `agent` or else of all agents."""
    for name, kind in estimator.pairs():
        if agent in ("", name) and (outlook := estimator.outlook(name, kind, now=now)):
            median, low, high, *_ = outlook.estimate()
            yield Proficiency(
                agent=name,
                type=kind,
                task_count=outlook.jobs,
                factor=median,
                low_factor=low,
                high_factor=high,
            )
