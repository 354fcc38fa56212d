"""Forecasts when running tasks will end, from paces, units done, estimates and stoppages."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

from cotakt_models.proficiency import Estimator, time_worked
from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.limits import MAX_DURATION, MAX_REACH
from cotakt_scheduler.sites.config import DAY, SiteConfig
from cotakt_scheduler.sites.events.outages import Outages
from cotakt_scheduler.sites.events.stoppages import interruptions, stoppages
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState

_LONGEST_WAIT = 30 * DAY  # How far past its work a task's breaks are looked for.
_LEAST_OVERRUN, _MOST_OVERRUN = 0.1, 0.4  # What overdue work is given, as a share of its expected time.
_UPPER_QUARTILE = NormalDist().inv_cdf(0.75)
_CONVINCING_SHARE = 0.01  # Of the units. Once that many, or one, are made, their speed counts like the pace.


class Forecaster(NamedTuple):
    """Forecasts at one moment. The outages that still last end when they are expected to, or at infinity."""

    config: SiteConfig
    estimator: Estimator
    outages: Outages
    now: int

    def end(self, state: TaskState) -> float:
        """When started work should end. Infinity if it is stopped with no end in sight."""
        attempt, now = state.attempt, self.now
        assert attempt
        stops = [*interruptions(state, self.config, self.outages, math.inf)]
        unforeseen = [span for span in stops if self._is_unforeseen(state, span)]
        if attempt.expected_end > now and not unforeseen:
            return attempt.expected_end
        if state.stage is TaskStage.PAUSED:
            stops.append((attempt.paused_at, max(now, attempt.expected_resume)))
        stops += stoppages(state, self.config, self.outages, now)
        end = _finish_time(now, self._work_left(state, stops, unforeseen), stops)
        if end <= now + MAX_REACH / 2 and (off := self._time_off(state, stops, end)):
            stops += off
            end = _finish_time(now, self._work_left(state, stops, unforeseen), stops)
        return end if end <= now + MAX_REACH / 2 else math.inf

    def _is_unforeseen(self, state: TaskState, span: Span) -> bool:
        """Whether it is an outage that came between the crew's estimate and the end that they gave."""
        attempt = state.attempt
        assert attempt
        if not attempt.estimated_at < span[0] < attempt.expected_end:
            return False
        held = state.held_in(attempt.stints[-1])
        return any(span[0] == first for each in held for first, _ in self.outages.get(each, ()))

    def _time_off(self, state: TaskState, stops: list[Span], end: float) -> list[Span]:
        """The crew's time off that work waits for. What cannot pause runs on, unless it has been stopped."""
        attempt = state.attempt
        assert attempt
        since = float(self.now)
        if not state.task.pausable:
            since = min((first for first, last in stops if last > attempt.restarts[-1]), default=end)
        if since >= end:
            return []
        limit = int(end + _LONGEST_WAIT)
        return [span for span in self.config.times_off(attempt.crew, since, limit) if span[1] < limit]

    def _work_left(self, state: TaskState, stops: list[Span], unforeseen: list[Span]) -> float:
        attempt, now = state.attempt, self.now
        assert attempt
        factor = _factor(state, self.config, self.estimator)
        since, needed = attempt.start, state.standard_time() * factor
        if state.units_done > attempt.units_before and (per_unit := state.unit_time(state.mode)):
            since = attempt.counted_at
            needed = state.units_left() * per_unit * _observed_pace(state, stops, factor)
        left = needed - time_worked([(since, now)], stops)
        if attempt.expected_end:
            foreseen = [span for span in stops if span not in unforeseen]
            estimated = time_worked([(attempt.estimated_at, attempt.expected_end)], foreseen)
            if (rest := estimated - time_worked([(attempt.estimated_at, now)], stops)) > 0:
                return min(rest, MAX_DURATION)
        if left < 0 or attempt.expected_end:
            shares = (_overrun(state, name, self.config, self.estimator) for name in attempt.crew)
            worked = time_worked([(attempt.start, now)], stops)
            allowance = max(shares, default=_LEAST_OVERRUN) * min(worked, needed)
            left = max(left, self.config.setting("overrun_grace"), allowance)
        return min(left, MAX_DURATION)


def _finish_time(start: float, work: float, stops: Iterable[Span]) -> float:
    """When `work` seconds of work from `start` are done, pausing for the `stops`."""
    for first, last in sorted(stops):
        if first > start and first >= start + work:
            break
        if last > start:
            start, work = last, work - max(0.0, first - start)
    return start + work


def _observed_pace(state: TaskState, stops: list[Span], usual: float) -> float:
    """The present crew's pace by the units reported, drawn towards its usual one while those are few."""
    attempt, mode = state.attempt, state.mode
    assert attempt
    since, before, set_up = attempt.start, attempt.units_before, state.set_up_time(mode)
    if attempt.handed_over:  # Nobody knows how many units were done at the hand-over.
        (since, before), set_up = attempt.first_count or (since, state.units_done), 0.0
    made, seconds = state.units_done - before, time_worked([(since, attempt.counted_at)], stops)
    if made <= 0 or not seconds:
        return usual
    seen = seconds / (set_up + made * state.unit_time(mode))
    weight = made / (made + min(1.0, _CONVINCING_SHARE * state.quantity))
    return float(usual * (seen / usual) ** weight)


def _overrun(state: TaskState, name: str, config: SiteConfig, estimator: Estimator) -> float:
    """How far past its median an agent's overdue job usually goes. People's times can have long tails."""
    if name in config.robots:
        return _LEAST_OVERRUN
    outlook = estimator.outlook(name, state.task.type)
    share = math.expm1(_UPPER_QUARTILE * outlook.estimate().spread) if outlook else _MOST_OVERRUN
    return min(max(share, _LEAST_OVERRUN), _MOST_OVERRUN)


def _factor(state: TaskState, config: SiteConfig, estimator: Estimator) -> float:
    """The crew's pace: the slowest that is stated or on record, and for a crew of newcomers their team's."""
    on_task = {pace.agent: pace.factor for pace in state.task.paces}
    known, newcomers, recorded = [], [], False
    for name in state.crew:
        stated = config.agents[name].duration_factors.get(state.task.type) if name in config.agents else None
        outlook = estimator.outlook(name, state.task.type, robot=name in config.robots)
        if name in on_task:
            known.append(on_task[name])
        elif outlook and outlook.jobs:
            known.append(outlook.estimate().median)
            recorded = True
        elif stated or name in config.unlearnt:
            known.append(stated or 1.0)
        else:
            newcomers.append(outlook.estimate().median if outlook else None)
    if newcomers and not recorded:
        known.append(max(filter(None, newcomers), default=1.0))
    return max(known, default=1.0)
