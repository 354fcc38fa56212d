"""Carries a plan out with drawn durations. The cache of compiled code is keyed on this one file."""

import math
from typing import Any

from cotakt_models.instance import ALWAYS, NEVER, NONE, Table
from cotakt_models.instance.timing import (
    changeover,
    factor,
    find,
    nearest_second,
    open_window,
    pace_row,
    set_up_by,
    travel,
)
from cotakt_scheduler.solving.kernels import borrow, entry, inlined, kernel
from cotakt_scheduler.solving.kernels.random_numbers import RandomGenerator, between
from cotakt_scheduler.solving.risk.state import Script

Record = Any


@entry
def replay(whole: Script, dice: RandomGenerator, makespans: Table, watched: Table, ends: Table) -> int:
    """Fills in each replay's last end and the watched tasks' ends. Returns how many needed overtime."""
    script = borrow(whole)
    _prepare(script)
    overtime = 0
    # The first pass has the planned durations, and finds the tasks that the plan holds back.
    for sample in range(-1, len(makespans)):
        last_end, fitted = _carry_out(script, dice, sample < 0)
        if sample >= 0:
            makespans[sample] = last_end
            overtime += not fitted
            for row in range(len(watched)):
                ends[row, sample] = script.steps[watched[row]].end
    return overtime


@kernel
def _prepare(script: Script) -> None:
    """Works out what is the same in every replay: paces, permits, travel and changeovers."""
    instance = script.instance
    for agent in range(len(instance.agents)):
        script.workers[agent].location = instance.agents[agent].location
        script.workers[agent].last_type = instance.agents[agent].last_type
    for position in range(len(script.order)):
        task = int(script.order[position])
        step, facts = script.steps[task], instance.tasks[task]
        if step.fixed and step.planned_end > max(0, step.planned_start):
            _prepare_running(script, step, task)
        if step.fixed or (step.planned_end == step.planned_start and not step.call):
            continue
        for number in range(step.places_from, step.places_to):
            place = script.places[number]
            agent, seat = (
                int(place.agent),
                instance.seats[instance.modes[step.mode].seats_from + number - step.places_from],
            )
            worker = script.workers[agent]
            place.permit = instance.members[
                find(instance.members, seat.members_from, seat.members_to, agent)
            ].calendar
            place.travel = travel(instance, agent, worker.location, facts.location)
            place.changeover = changeover(instance, agent, worker.last_type, facts.type)
            worker.location, worker.last_type = facts.location, facts.type
            place.factor = factor(instance, task, agent)
            _note_spreads(script, place, task)


@kernel
def _note_spreads(script: Script, place: Record, task: int) -> None:
    row, paces = pace_row(script.instance, task, int(place.agent)), script.instance.paces
    if row != NONE:
        place.shared = paces[row].shared_spread
        place.own = math.sqrt(max(0.0, paces[row].spread ** 2 - place.shared**2))


@kernel
def _prepare_running(script: Script, step: Record, task: int) -> None:
    """Only what is left of it varies, about its planned end."""
    for number in range(step.places_from, step.places_to):
        script.places[number].factor = 1.0
        _note_spreads(script, script.places[number], task)
    time = 0
    while time < step.planned_end:
        opens, closes = _window(script, step, time, True, False)
        step.left += max(0, min(closes, step.planned_end) - max(opens, time))
        time = closes
    step.pauses = script.instance.tasks[task].pausable and (
        _end_with_pauses(script, step, 0, int(step.left)) == step.planned_end
    )
    if not step.left:
        step.left = step.planned_end


@kernel
def _run_on(script: Script, step: Record, dice: RandomGenerator) -> None:
    """Draws the end of running work, and frees its crew then."""
    work = max(1, nearest_second(step.left * _slowest(script, step, dice, False)))
    end = _end_with_pauses(script, step, 0, work) if step.pauses else NEVER
    step.end = end if end < NEVER else min(step.planned_end + work - step.left, NEVER)
    for number in range(step.places_from, step.places_to):
        worker = script.workers[script.places[number].agent]
        worker.free = step.end if worker.free == step.planned_end else max(worker.free, step.end)


@kernel
def _carry_out(script: Script, dice: RandomGenerator, as_planned: bool) -> tuple[int, bool]:
    instance, last_end, fitted, missed = script.instance, -NEVER, True, False
    _reset(script, dice)
    for position in range(len(script.order)):
        task = script.order[position]
        step, facts = script.steps[task], instance.tasks[task]
        if step.fixed:
            step.start, step.end = step.planned_start, step.planned_end
            if step.left and not as_planned:
                _run_on(script, step, dice)
        elif step.planned_end == step.planned_start and not step.call:
            step.start = step.end = _after_links(script, step)
        elif step.call:
            ready, in_hours = _when_there(script, step, _after_links(script, step))
            step.start, step.end, fitted = ready, ready, fitted and in_hours
        else:
            ready, in_hours = _when_there(script, step, _after_links(script, step))
            ready, fitted = _when_vacant(script, step, ready), fitted and in_hours
            work = _work(script, step, dice, as_planned)
            step.start, step.end = _fit(script, step, facts.pausable, ready, work)
            if step.start >= NEVER:
                step.start, step.end, fitted = ready, min(ready + work, NEVER), False
        if as_planned and step.start < step.planned_start:
            step.release, step.start, step.end = step.planned_start, step.planned_start, step.planned_end
        if step.end > step.start:
            _occupy(script, step)
        elif step.call:
            for number in range(step.places_from, step.places_to):
                script.workers[script.places[number].agent].free = step.end
        if not as_planned:
            step.on_time += step.end <= facts.due
            step.in_time += step.end <= facts.deadline
            if step.start > facts.latest_start or _waits_too_long(script, step):
                step.kept_waiting, missed = step.kept_waiting + 1, True
        last_end = max(last_end, step.end)
    script.missed[0] += missed
    return last_end, fitted


@inlined
def _normal(script: Script, dice: RandomGenerator) -> float:
    return float(script.quantiles[between(dice, 0, len(script.quantiles))])


@inlined
def _reset(script: Script, dice: RandomGenerator) -> None:
    for agent in range(len(script.workers)):
        worker, facts = script.workers[agent], script.instance.agents[agent]
        worker.free, worker.shift, worker.borne = facts.ready, facts.shifts_from, 0
    for resource in range(len(script.stocks)):
        script.stocks[resource].last = script.stocks[resource].first
    for habit in range(len(script.habits)):
        script.habits[habit] = _normal(script, dice)


@inlined
def _work(script: Script, step: Record, dice: RandomGenerator, as_planned: bool) -> int:
    standard = script.instance.modes[step.mode].standard
    return max(1, nearest_second(standard * _slowest(script, step, dice, as_planned)))


@inlined
def _slowest(script: Script, step: Record, dice: RandomGenerator, as_planned: bool) -> float:
    slowest = 0.0 if step.places_from < step.places_to else 1.0
    difficulty = 0.0 if as_planned else _normal(script, dice)  # A hard task is hard for all of its crew.
    for number in range(step.places_from, step.places_to):
        place, luck = script.places[number], 1.0
        if (place.own or place.shared) and not as_planned:
            luck = math.exp(place.shared * script.habits[place.habit] + place.own * difficulty)
        slowest = max(slowest, place.factor * luck)
    return slowest


@inlined
def _waits_too_long(script: Script, step: Record) -> bool:
    waits = False
    for row in range(step.links_from, step.links_to):
        link = script.links[row]
        before = script.steps[link.before]
        waits |= step.start - (before.start if link.from_start else before.end) > link.max_gap
    return waits


@inlined
def _after_links(script: Script, step: Record) -> int:
    ready = int(step.release)
    for row in range(step.links_from, step.links_to):
        link = script.links[row]
        before = script.steps[link.before]
        ready = max(ready, (before.start if link.from_start else before.end) + link.min_gap)
    return ready


@inlined
def _when_there(script: Script, step: Record, ready: int) -> tuple[int, bool]:
    """When the crew has arrived and changed over, and whether their working time was enough for that."""
    in_hours = True
    for number in range(step.places_from, step.places_to):
        place = script.places[number]
        free = int(script.workers[place.agent].free)
        arrival = free + place.travel + place.changeover
        if place.changeover and not (step.opens <= free and arrival <= step.closes):
            paused = set_up_by(
                script.instance, int(place.agent), free, int(place.travel), int(place.changeover)
            )
            arrival, in_hours = paused if paused < NEVER else arrival, in_hours and paused < NEVER
        ready = max(ready, arrival)
    return ready, in_hours


@inlined
def _when_vacant(script: Script, step: Record, ready: int) -> int:
    """When the earlier holds leave enough of each resource for good."""
    instance, mode = script.instance, script.instance.modes[step.mode]
    for row in range(mode.claims_from, mode.claims_to):
        claim = instance.claims[row]
        stock, spare = (
            script.stocks[claim.resource],
            instance.resources[claim.resource].capacity - claim.amount,
        )
        number = stock.last - 1
        while number >= stock.first and script.holds[number].end > ready:
            spare -= script.holds[number].amount
            if spare < 0:
                ready = script.holds[number].end
            number -= 1
    return ready


@inlined
def _occupy(script: Script, step: Record) -> None:
    instance, mode = script.instance, script.instance.modes[step.mode]
    for number in range(step.places_from, step.places_from if step.fixed else step.places_to):
        agent = script.places[number].agent
        worker = script.workers[agent]
        worker.free = step.end
        if mode.strain:
            worker.shift, borne = _strain_at(script, agent, step.start)
            worker.borne = borne + mode.strain
    for row in range(mode.claims_from, mode.claims_to):
        stock = script.stocks[instance.claims[row].resource]
        if stock.scarce:
            number = int(stock.last)
            while number > stock.first and script.holds[number - 1].end > step.end:
                script.holds[number] = script.holds[number - 1]
                number -= 1
            script.holds[number].end, script.holds[number].amount = step.end, instance.claims[row].amount
            stock.last += 1


@inlined
def _strain_at(script: Script, agent: int, start: int) -> tuple[int, int]:
    """The shift that a start falls in, and the strain that the agent has borne in it so far."""
    worker, last = script.workers[agent], script.instance.agents[agent].shifts_to - 1
    shift = int(worker.shift)
    while shift < last and script.instance.shifts[shift + 1].start <= start:
        shift += 1
    return shift, worker.borne if shift == worker.shift else 0


@inlined
def _fit(script: Script, step: Record, pausable: bool, ready: int, work: int) -> tuple[int, int]:
    """The first start and end that suit calendars and strain limits. NEVER if there are none."""
    while True:
        start, end = ready, ready + work
        if start < step.opens or end > step.closes:
            start, end = _fit_calendars(script, step, pausable, ready, work)
        ready = _bearable_from(script, step, start) if script.instance.modes[step.mode].strain else start
        if ready == start or ready >= NEVER:
            return ready, end


@kernel
def _bearable_from(script: Script, step: Record, start: int) -> int:
    instance = script.instance
    for number in range(step.places_from, step.places_to):
        agent = script.places[number].agent
        if instance.agents[agent].shifts_from < instance.agents[agent].shifts_to:
            shift, borne = _strain_at(script, agent, start)
            if borne + instance.modes[step.mode].strain > instance.shifts[shift].budget:
                return (
                    int(instance.shifts[shift + 1].start)
                    if shift + 1 < instance.agents[agent].shifts_to
                    else NEVER
                )
    return start


@kernel
def _fit_calendars(script: Script, step: Record, pausable: bool, ready: int, work: int) -> tuple[int, int]:
    # To find that there is no room takes a walk through a year of shifts, so it is remembered.
    if ready >= step.hopeless_from and work >= step.hopeless_work:
        return NEVER, NEVER
    start, longest = ready, 0
    while start < NEVER:
        opens, closes = _window(script, step, start, True, True)
        start = max(start, opens)
        if start + work <= closes:
            step.opens, step.closes = opens, closes
            return start, start + work
        room = closes - start
        if not pausable and start < NEVER and room + step.grace > longest:
            room = min(room + step.grace, _window(script, step, start, False, True)[1] - start)
            if work <= room:
                return start, start + work
        if pausable and start < NEVER:
            end = _end_with_pauses(script, step, start, work)
            if end <= _window(script, step, start, False, True)[1]:
                return start, end
        start, longest = closes, max(longest, room)
    step.hopeless_from, step.hopeless_work = (
        ready,
        work if pausable and longest else longest + 1,
    )
    return NEVER, NEVER


@kernel
def _end_with_pauses(script: Script, step: Record, time: int, left: int) -> int:
    while left > 0 and time < NEVER:
        opens, closes = _window(script, step, time, True, False)
        left -= closes - max(time, opens)
        time = closes + min(left, 0)
    return time if left <= 0 else NEVER + 1


@kernel
def _window(script: Script, step: Record, time: int, hours: bool, permits: bool) -> tuple[int, int]:
    """The first span that ends after `time` in which the crew is at work, or all permits hold, or both."""
    instance, mode = script.instance, script.instance.modes[step.mode]
    while True:
        span = -NEVER, NEVER
        for number in range(step.places_from, step.places_to):
            place = script.places[number]
            span = _narrowed(script, span, instance.agents[place.agent].calendar if hours else ALWAYS, time)
            span = _narrowed(script, span, place.permit if permits else ALWAYS, time)
        for row in range(mode.claims_from, mode.claims_to if permits else mode.claims_from):
            span = _narrowed(script, span, instance.resources[instance.claims[row].resource].calendar, time)
        if span[0] < span[1] or span[0] >= NEVER:
            return span
        time = span[0]


@inlined
def _narrowed(script: Script, span: tuple[int, int], calendar: int, time: int) -> tuple[int, int]:
    if calendar == ALWAYS:
        return span
    opens, closes = open_window(script.instance, calendar, time)
    return max(span[0], opens), min(span[1], closes)
