"""A finished run as a work log."""

from collections import defaultdict
from collections.abc import Iterator

from cotakt.v1 import Agent
from cotakt_models.timing.windows import Window, intersection, merged, total_length
from cotakt_scheduler.simulation.prices import money_by_task
from cotakt_scheduler.simulation.work_log import (
    SETUP,
    CaseRecord,
    StaffRecord,
    StepRecord,
    UndoneRecord,
    WorkLog,
)
from cotakt_sim.world.running import World
from cotakt_sim.world.things import NEVER, FloorHold, FloorTask, Stint, Worker
from cotakt_sim.world.working_time import common_windows


def work_log(world: World) -> WorkLog:
    """Skipped jobs are left out, and so are waits, which a log shows only as gaps."""
    jobs, steps = defaultdict[object, list[FloorTask]](list), defaultdict[object, list[StepRecord]](list)
    for work in world.works:
        if work not in world.floor.skipped and not is_past(world, work):
            jobs[work.job or work].append(work)
    for work, record in _steps(world):
        if not is_past(world, work):
            steps[work.job or work].append(record)
    setups = defaultdict[object, list[StepRecord]](list)
    for each in (each for each in world.preparing.done if each.worked):
        people, used = (
            [one.name for one in each.agents if bool(one.robot) == kind] for kind in (False, True)
        )
        record = StepRecord(SETUP, each.start, each.end, people, used, worked=each.worked, step=SETUP)
        setups[each.work.job or each.work].append(record)
    money, cases = money_by_task(world), []
    for key, works in jobs.items():
        first, left = works[0], [work for work in works if not work.done]
        cases.append(
            CaseRecord(
                first.job or first.id,
                first.kind,
                min([work.release for work in works]),
                sorted(steps[key], key=lambda step: step.start),
                not left,
                [_undone(world, work) for work in left if not work.pattern.is_wait],
                max([world.floor.now, *(work.release for work in left)]) if left else 0,
                max([work.weight for work in works]),
                sum([money.get(work, 0.0) for work in works]) if money else None,
                bool(left) and world.has_stopped,
                setups.get(key, ()),
            )
        )
    busy = busy_times(world)
    staff = [
        StaffRecord(each.name, each.team, each.agent.kind, each.hours, busy.get(each, []))
        for each in world.floor.workers.values()
    ]
    return WorkLog(cases, staff)


def is_past(world: World, work: FloorTask) -> bool:
    """Whether it only says how things stood at the start: it was over by then, or is no task's work."""
    if not (work.pattern.started and (attempt := work.attempt)):
        return False
    return attempt.due <= world.start or not work.pattern.ways[attempt.order.way.number].standard


def busy_times(world: World) -> dict[Worker, list[Window]]:
    """On tasks and set-ups. Equipment is in use while it is held too, as far as anyone is at work then."""
    spans = defaultdict[Worker, list[Window]](list)
    for piece in (piece for attempt in world.attempts for piece in attempt.pieces()):
        worked = _worked(piece)
        for worker in piece.order.crew:
            spans[worker] += worked
    for each in world.preparing.done:
        for worker in each.agents if each.worked else ():
            is_whole = each.worked == each.end - each.start
            spans[worker] += (
                [(each.start, each.end)] if is_whole else common_windows(each.agents, each.start, each.end)
            )
    held = defaultdict[Worker, list[Window]](list)
    for tenure in world.holding.tenures:
        if tenure.holder and tenure.holder.agent.kind == Agent.EQUIPMENT:
            held[tenure.holder].append((tenure.first.start, tenure.end))
    people = {id(each.hours): each.hours for each in world.floor.workers.values() if not each.robot}
    staffed = [merged(window for hours in people.values() for window in hours)] if people and held else []
    for worker, own in held.items():
        calendars = [merged([*own, *spans[worker]]), worker.hours, *staffed]
        spans[worker] = intersection(calendars, world.start, world.floor.now)
    return {worker: merged(own) for worker, own in spans.items()}


def _worked(piece: Stint) -> list[Window]:
    """Without its pauses. What its crew's hours do not account for was done by staying on at the end."""
    if piece.order.work.pattern.started:  # Its given span has its pauses and outages in it.
        return list(common_windows(piece.order.calendars(), piece.start, piece.end))
    if piece.worked >= piece.end - piece.start:
        return [(piece.start, piece.end)]
    spans = list(common_windows(piece.order.calendars(), piece.start, piece.end))
    return [*spans, (piece.end - max(0, piece.worked - total_length(spans)), piece.end)]


def _steps(world: World) -> Iterator[tuple[FloorTask, StepRecord]]:
    resources = {stock: name for name, stock in world.layout.stocks.items()}
    held = defaultdict[FloorTask, dict[str, None]](dict)
    for tenure in world.holding.tenures:
        if tenure.hold.stock or (tenure.holder and tenure.holder.robot):
            for work in _inside(tenure.hold):
                held[work][tenure.holder.name if tenure.holder else tenure.hold.given.resource] = None
    for attempt in world.attempts:
        work, pieces = attempt.order.work, attempt.pieces()
        for piece in () if work.pattern.is_wait else pieces:
            start, end, worked, order = piece
            used = [each.name for each in order.crew if each.robot]
            if order.way.claims or work in held:
                used = [
                    *dict.fromkeys([*used, *(resources[stock] for stock, _ in order.way.claims), *held[work]])
                ]
            is_timed = (
                piece is pieces[0] and not attempt.failed and attempt.worked and not work.pattern.started
            )
            people, ready = [each.name for each in order.crew if not each.robot], min(start, work.ready_at)
            is_last = piece is pieces[-1] and work.done and not attempt.failed
            record = _activity(work), start, end, people, used, _due(work), ready if is_timed else None
            yield work, StepRecord(*record, worked, is_last, work.step)


def _inside(hold: FloorHold) -> set[FloorTask]:
    """Its own tasks, and those that links put between its first and its last."""
    after, before = {hold.first}, {hold.last}
    for work in (queue := [hold.first]):
        new = {tie.after for tie in work.followers if tie.after.job == work.job} - after
        after |= new
        queue += new
    for work in (queue := [hold.last]):
        new = {tie.before for tie in work.ties if tie.before in after} - before
        before |= new
        queue += new
    return (before | {*hold.parts}) - ({hold.last} if hold.until_start else set())


def _undone(world: World, work: FloorTask) -> UndoneRecord:
    is_waiting = work in world.floor.ready and not work.attempt
    return UndoneRecord(_activity(work), _due(work), work.ready_at if is_waiting else None)


def _activity(work: FloorTask) -> str:
    return work.type or work.id


def _due(work: FloorTask) -> int | None:
    return work.due if work.due < NEVER else None
