"""Says why the tasks that a run gave up were never done."""

from collections.abc import Iterator
from itertools import islice, product

from cotakt.v1 import Link
from cotakt_models.timing.levels import as_amount
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.simulation.deadlock import MOST_CHOICES
from cotakt_scheduler.simulation.rule import leaves_a_crew
from cotakt_sim.world.running import World
from cotakt_sim.world.things import FloorLink, FloorMode, FloorTask, Order, Stock, Worker
from cotakt_sim.world.working_time import common_windows


def undone_causes(world: World) -> dict[str, str]:
    """By task, a clause that follows "because". Those that wait only for others come last.

    A cause names no task of a job that arrived, so that equal ones can be counted.
    """
    if world.has_stopped:
        return {}
    left = [work for work in world.works if not work.done and work not in world.floor.skipped]
    awaited = {work: next(filter(_is_unmet, work.ties), None) for work in left}
    causes = {work.id: _own_cause(world, work) for work, tie in awaited.items() if not tie}
    return causes | {
        w.id: f"it follows {_named(tie.before)}, which was never done" for w, tie in awaited.items() if tie
    }


def _is_unmet(tie: FloorLink) -> bool:
    return tie.link.kind != Link.UNORDERED and not (
        tie.before.attempts if tie.from_start else tie.before.done
    )


def _own_cause(world: World, work: FloorTask) -> str:
    if work.attempts > 1 or work.attempt:
        return "it was begun, but breakdowns, downtime or the end of hours never let it finish"
    obstacles = [next(_obstacles(world, work, mode), "") for mode in work.pattern.ways]
    return obstacles[0] if all(obstacles) else "the policy never started it"


def _obstacles(world: World, work: FloorTask, mode: FloorMode) -> Iterator[str]:
    floor, occupancy = world.floor, world.floor.occupancy
    for seat in mode.seats:
        if not seat.candidates:
            yield f"nobody has the skill {quote(seat.skill or work.seats[seat.hold].given.skill)}"
    for supply, units in work.needs(mode):
        if (level := occupancy.levels[supply]) < units:
            yield f"it needs {as_amount(units):g} of {quote(supply.name)}, and {as_amount(level):g} was left"
    kept: dict[Worker | Stock, FloorTask] = {each: hold.last for hold, each in occupancy.holders.items()}
    wanted = [
        ([hold.stock] if hold.stock else hold.candidates, hold.given) for hold in occupancy.new_holds(work)
    ]
    for able, given in wanted:
        name = quote(given.resource or given.skill or given.agent)
        if not able:
            yield f"nobody has the skill {name}"
        elif all(each in kept for each in able):
            yield f"{name} was held until {_named(kept[able[0]])}, which was never done"
    for seat in mode.seats:
        if not seat.hold and all(each in kept for each in seat.candidates):
            last = _named(kept[seat.candidates[0]])
            yield f"all who can do it were held until {last}, which was never done"
    seatings = islice(product(*(seat.candidates for seat in mode.seats)), 50 * MOST_CHOICES)
    crews = [crew for crew in seatings if len(set(crew)) == len(crew)][:MOST_CHOICES]
    if not crews:
        yield "too few agents can fill its seats together"
    for other, shared in work.partners:
        crews = [crew for crew in crews if leaves_a_crew(Order(work, mode, crew, 0, 0), other, shared)]
        if done := other.attempt:
            crews = [crew for crew in crews if set(crew).isdisjoint(done.order.crew) != shared]
        if not crews:
            relation = "the same crew as" if shared else "another crew than"
            yield f"it needs {relation} {_named(other)}, and there is none"
    length = 1 if work.pattern.may_stop or mode.is_divisible else mode.standard
    calendars = (Order(work, mode, crew, 0, 0).calendars() for crew in crews)
    if not any(
        end - start >= length
        for own in calendars
        for start, end in common_windows(own, work.ready_at, floor.now)
    ):
        yield "its crew and resources were never there together for long enough"
    if mode.strain and all(any(each.strain_limit < mode.strain for each in crew) for crew in crews):
        yield "its strain is over the limit of all who can do it"


def _named(work: FloorTask) -> str:
    return f"the step {quote(work.step)}" if work.step else quote(work.type if work.kind else work.id)
