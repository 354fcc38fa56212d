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
    factor = _factor(state, floor, estimator)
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


def _factor(state: TaskState, floor: Floor, estimator: Estimator) -> float:
    """The crew's pace: the slowest that is stated or on record, and for a crew of newcomers their team's."""
    on_task = {pace.agent: pace.factor for pace in state.task.paces}
    known, newcomers, recorded = [], [], False
    for name in state.crew:
        stated = floor.agents[name].duration_factors.get(state.task.type) if name in floor.agents else None
        outlook = estimator.outlook(name, state.task.type, robot=name in floor.robots)
        if name in on_task:
            known.append(on_task[name])
        elif outlook and outlook.jobs:
            known.append(outlook.estimate().median)
            recorded = True
        elif stated or name in floor.unlearnt:
            known.append(stated or 1.0)
        else:
            newcomers.append(outlook.estimate().median if outlook else None)
    if newcomers and not recorded:
        known.append(max(filter(None, newcomers), default=1.0))
    return max(known, default=1.0)
