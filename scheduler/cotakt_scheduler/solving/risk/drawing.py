"""How long each step of a replay is worked, and how long failures stop it.

Each draw is a hash of the replay's luck and of what it is for. So a task is as hard in one plan as in another
(common random numbers), and few replays tell two plans apart.
"""

import math

import numpy as np

from cotakt_models.instance import NONE
from cotakt_models.instance.fitting import working_time
from cotakt_models.instance.tables import CHARGE, PART, RIDE
from cotakt_models.instance.timing import nearest_second
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.risk.calendar_fit import calendars_of
from cotakt_scheduler.solving.risk.state import QUANTILE_BITS, Record, ReplayState

_NOTHING = 1e-6  # Of seconds or of energy.
REPAIR_SPREAD = 0.5  # Repairs are log-normal.
MOST_FAILURES = 8  # That are drawn for one agent in one task. The rest of the task loses the average.
# Streams of draws. Each failure in a task has two more.
DIFFICULTY, PACE, FAILURE = 0, 1, 2
_STEP, _FIRST, _SECOND = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@inlined
def _bits(state: ReplayState, stream: int, key: int) -> int:
    """32 random bits, by the mixing function of SplitMix64."""
    mixed = np.uint64(key) * _STEP + np.uint64(state.luck[0] + (stream << 32)) * _FIRST
    mixed = (mixed ^ (mixed >> np.uint64(30))) * _FIRST
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND
    return int(np.int64(mixed >> np.uint64(32)))


@inlined
def normal(state: ReplayState, stream: int, key: int) -> float:
    return float(state.quantiles[_bits(state, stream, key) >> (32 - QUANTILE_BITS)])


@kernel
def drawn_repairs(state: ReplayState, step: Record, work: float) -> int:
    """The seconds that the crew's failures take in so much work. They come as a Poisson process."""
    lost = 0.0
    for number in range(step.seats_from, step.seats_to):
        agent, left = state.agents[state.seats[number].agent], work
        key = (int(state.seats[number].agent) << 31) + int(step.owner)
        for failure in range(MOST_FAILURES if agent.between_failures else 0):
            stream = FAILURE + 2 * failure
            left += agent.between_failures * math.log((_bits(state, stream, key) + 0.5) / (1 << 32))
            if left <= 0:
                break
            lost += agent.repair * math.exp(
                REPAIR_SPREAD * (normal(state, stream + 1, key) - REPAIR_SPREAD / 2)
            )
        if agent.between_failures and left > 0:
            lost += left * agent.repair / agent.between_failures
    return nearest_second(lost)


@inlined
def drawn_work(state: ReplayState, step: Record, as_planned: bool) -> int:
    """For a part, it is all that is left of its task. A hard task is hard in all its parts."""
    if step.kind > PART:
        return _preparation(state, step)
    step.repair = 0
    if step.earlier == NONE:
        step.undone = state.instance.modes[step.mode].standard
        step.difficulty = 0.0 if as_planned else normal(state, DIFFICULTY, int(step.owner))
    else:
        step.undone, step.difficulty = state.steps[step.earlier].undone, state.steps[step.earlier].difficulty
        if step.undone <= _NOTHING:
            return 0
    step.factor = crew_factor(state, step, step.difficulty, as_planned)
    if step.fails and not as_planned:  # The last part bears the failures of the whole task.
        step.repair = drawn_repairs(state, step, state.instance.modes[step.mode].standard * step.factor)
    return max(1, nearest_second(step.undone * step.factor))


@inlined
def crew_factor(state: ReplayState, step: Record, difficulty: float, as_planned: bool) -> float:
    """Draws a log-normal factor for each of the crew, who share the `difficulty`, and returns the largest."""
    slowest = 0.0 if step.seats_from < step.seats_to else 1.0
    for number in range(step.seats_from, step.seats_to):
        seat, noise = state.seats[number], 1.0
        if (seat.own or seat.shared) and not as_planned:
            noise = math.exp(seat.shared * state.effects[seat.effect].draw + seat.own * difficulty)
        slowest = max(slowest, seat.factor * noise)
    return slowest


@kernel
def _preparation(state: ReplayState, step: Record) -> int:
    """It takes its planned time, but a charge also makes up for what longer work has drained."""
    agent, work = state.seats[step.seats_from].agent, int(step.planned_work)
    rate = state.instance.agents[agent].charge_rate
    if step.kind == CHARGE and rate:
        work += math.ceil(state.agents[agent].drained / rate - _NOTHING)
        state.agents[agent].drained = 0.0
    return max(1, work)


@inlined
def note_work(state: ReplayState, step: Record, as_planned: bool) -> bool:
    """Once it is timed, what it leaves to the next part. Returns whether a battery loses its reserve."""
    worked = int(step.work)
    if step.is_continued and worked:
        worked = working_time(state.instance, calendars_of(state, step), step.start, step.end)
        is_done = worked >= step.work and not as_planned and step.end < step.planned_end
        step.undone = 0.0 if is_done else step.undone - worked / step.factor
    if as_planned and step.kind <= PART:
        step.planned_work = worked
    elif step.kind <= PART:
        step.extra_work += worked - step.planned_work
    return bool(step.drains and _drain(state, step, worked))


@kernel
def _drain(state: ReplayState, step: Record, worked: int) -> bool:
    is_low = False
    for number in range(step.seats_from, step.seats_to):
        seat = state.seats[number]
        agent, facts = state.agents[seat.agent], state.instance.agents[seat.agent]
        agent.level -= facts.travel_drain * (seat.travel + (worked if step.kind == RIDE else 0))
        if step.kind == CHARGE:
            agent.level = min(facts.full, agent.level + facts.charge_rate * worked)
        elif step.kind <= PART and facts.full and (worked or step.call):
            energy = state.instance.modes[step.mode].energy if step.earlier == NONE else 0.0
            agent.level -= facts.work_drain * worked + energy
            agent.drained += facts.work_drain * (worked - step.planned_work)
            is_low |= agent.level < facts.reserve - _NOTHING
    return is_low
