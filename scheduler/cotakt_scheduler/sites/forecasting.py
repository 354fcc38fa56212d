"""When work in hand should end."""

import math
from statistics import NormalDist

from cotakt_models.proficiency import Estimator
from cotakt_models.validation.audit import NANOS, nanoseconds
from cotakt_scheduler.sites.floor import DAY, Floor
from cotakt_scheduler.sites.stoppages import worked
from cotakt_scheduler.sites.tasks import Stage, TaskState

_LONGEST_WAIT = 30 * DAY  # How far past its work a pausable task's breaks are looked for.
_LEAST_OVERRUN, _MOST_OVERRUN = 0.1, 0.4  # What overdue work is given, as a share of its expected time.
_UPPER_QUARTILE = NormalDist().inv_cdf(0.75)


def expected_end(state: TaskState, floor: Floor, estimator: Estimator, now: int, crew_back: float) -> float:
    """When started work should end."""
    attempt = state.attempt
    assert attempt
    factor = max((_factor(state, name, floor, estimator) for name in attempt.crew), default=1.0)
    since, needed = attempt.start, state.standard_time() * factor
    if attempt.counted_at and (per_unit := nanoseconds(state.mode.unit_duration) / NANOS):
        since, needed = attempt.counted_at, state.units_left() * per_unit * factor
    paused = state.stage is Stage.PAUSED
    left = needed - worked(state, floor, {}, since, attempt.paused_at if paused else now)
    resume = max(now, crew_back, attempt.expected_resume if paused else 0)
    if attempt.expected_end > resume:
        return attempt.expected_end
    if left < 0 or attempt.expected_end:
        share = max(
            (_overrun(state, name, floor, estimator) for name in attempt.crew), default=_LEAST_OVERRUN
        )
        left = max(left, floor.setting("overrun_grace"), share * min(now - attempt.start, needed))
    end = resume + left
    if state.task.pausable:
        limit = int(end + _LONGEST_WAIT)
        for first, last in floor.times_off(attempt.crew, resume, limit):
            end += last - first if first < end and last < limit else 0
    return end


def _overrun(state: TaskState, name: str, floor: Floor, estimator: Estimator) -> float:
    """How far past its median an agent's overdue job usually goes. People's times can have long tails."""
    if name in floor.robots:
        return _LEAST_OVERRUN
    outlook = estimator.outlook(name, state.task.type)
    share = math.expm1(_UPPER_QUARTILE * outlook.estimate().spread) if outlook else _MOST_OVERRUN
    return min(max(share, _LEAST_OVERRUN), _MOST_OVERRUN)


def _factor(state: TaskState, name: str, floor: Floor, estimator: Estimator) -> float:
    """The agent's pace, from the same sources in the same order as for unstarted tasks."""
    for pace in state.task.paces:
        if pace.agent == name:
            return pace.factor
    stated = floor.agents[name].duration_factors.get(state.task.type) if name in floor.agents else None
    outlook = estimator.outlook(name, state.task.type, robot=name in floor.robots)
    return outlook.estimate().median if outlook and (outlook.jobs or not stated) else stated or 1.0
