"""The performance measures of a run, such as cost, lateness and utilisation."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Activity, Agent, Objective
from cotakt_models.objective import with_default
from cotakt_models.timing.windows import Window, intersection, merged, total_length, within
from cotakt_scheduler.simulation.forecasts import Forecast
from cotakt_scheduler.simulation.prices import money_by_task, seat_changes
from cotakt_scheduler.simulation.safety import Inspection
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.running import World
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Worker
from cotakt_sim.world.working_time import time_at_work

HOUR, WEEK = 3600, 7 * DAY
PROMISED_BAND = 9  # Chances from 85% to 95% count as a promise of 90%.

MEASURES = {
    "cost": "Cost (weighted hours)",
    "cost_after_first_week": "Cost after the first week",
    "money": "Money spent",
    "on_time": "Due times met (%)",
    "lateness": "Mean lateness (min)",
    "earliness": "Mean earliness (min)",
    "skipped": "Jobs skipped",
    "flow_time": "Time in the system (min a job)",
    "waiting": "Waiting when ready (min a task)",
    "throughput": "Jobs done a calendar day",
    "makespan": "Until all is done (h)",
    "people_utilisation": "People busy (% of hours)",
    "robot_utilisation": "Robots busy (% of people's hours)",
    "equipment_utilisation": "Equipment in use (% of people's hours)",
    "unfairness": "Busiest less least busy (points)",
    "overtime": "Overtime (min a calendar day)",
    "set_ups": "Set-ups with a setter (h)",
    "charging": "Charging (h)",
    "seat_changes": "Seats that changed hands",
    "duration_error": "Error of planned lengths (%)",
    "promises": "Due times promised at about 90%",
    "promised": "Mean chance promised (%)",
    "promises_kept": "Of those, met (%)",
    "plans": "Plans made",
    "tasks": "Tasks done",
    "unfinished": "Tasks never done",
    "limits_missed": "Hard time limits missed",
    "violations": "Safety rules broken",
}


class JobRecord(NamedTuple):
    release: int
    end: int
    cost: float  # In the terms that belong to jobs: all but makespan, imbalance and missed limits.
    done: bool
    skipped: bool = False  # Its cost is then that of skipping it.


def end_of(world: World, work: FloorTask) -> int:
    """Work that was never done counts as ending when the run was given up."""
    return work.attempt.end if work.done and work.attempt else max(world.floor.now, work.release)


def wanted_works(world: World) -> list[FloorTask]:
    """The tasks of the jobs that were not skipped."""
    return [work for work in world.works if work not in world.floor.skipped]


def minutes_waited(attempt: Execution) -> float:
    """From when its task was ready until it started."""
    return max(0, attempt.start - attempt.order.work.ready_at) / 60


def objective_of(world: World) -> Objective:
    """The site's objective without its terms for learning and change, which are not real costs."""
    objective = Objective()
    objective.CopyFrom(world.layout.site.objective)
    objective.exploration = objective.reassignment = objective.displacement = 0
    return with_default(objective)


def jobs_of(world: World) -> list[JobRecord]:
    objective, grouped, extras = objective_of(world), defaultdict(list), defaultdict[object, float](float)
    for work in world.works:
        grouped[work.job or work].append(work)
    for attempt in world.attempts if objective.travel or objective.strain else ():
        order = attempt.order
        if not order.work.pattern.started:
            strain = order.way.strain * sum(not worker.robot for worker in order.crew) * bool(attempt.worked)
            extras[order.work.job or order.work] += (
                objective.travel * attempt.travel + objective.strain * strain
            )
    for work, amount in money_by_task(world).items() if objective.money else ():
        extras[work.job or work] += objective.money * amount
    for work, amount in seat_changes(world) if world.floor.has_rules else ():
        extras[work.job or work] += amount
    jobs = []
    for key, works in grouped.items():
        ends, release = [end_of(world, work) for work in works], min([work.release for work in works])
        if works[0] in world.floor.skipped:
            cost = works[0].optional.skip_cost if works[0].optional else 0.0
            jobs.append(JobRecord(release, world.start, cost, done=False, skipped=True))
            continue
        late = sum(
            [work.weight * (end - work.due) for work, end in zip(works, ends, strict=True) if end > work.due]
        )
        end = max(release, *ends)
        cost = objective.tardiness * late + objective.flow_time * (end - release) + extras.get(key, 0.0)
        if objective.earliness:
            early = [
                w.early_weight * max(0, w.due - at)
                for w, at in zip(works, ends, strict=True)
                if w.due < NEVER
            ]
            cost += objective.earliness * sum(early)
        jobs.append(JobRecord(release, end, cost, all(work.done for work in works)))
    return jobs


def cost_of(world: World, jobs: list[JobRecord], inspection: Inspection | None) -> float:
    """The `inspection` may be left out if no limit can be missed, and imbalance has no weight."""
    objective = objective_of(world)
    makespan = max([job.end for job in jobs], default=world.start) - world.start
    cost = sum(job.cost for job in jobs) + objective.makespan * makespan
    if inspection:
        cost += objective.imbalance * inspection.terms.imbalance
        cost += world.missed_limit_cost * inspection.limits_missed
    return cost / HOUR


def measure(world: World, inspection: Inspection, forecasts: Sequence[Forecast] = ()) -> dict[str, float]:
    """A measure that does not apply is left out."""
    jobs, done = jobs_of(world), [work for work in world.works if work.done]
    wanted = wanted_works(world)
    seconds = max(1, max([job.end for job in jobs], default=0) - world.start)
    days = max(1, seconds / DAY)
    measures = {
        "cost": cost_of(world, jobs, inspection),
        "makespan": seconds / HOUR,
        "throughput": sum(job.done for job in jobs) / days,
        "overtime": _overtime(world) / 60 / days,
        "tasks": len(done),
        "unfinished": len(wanted) - len(done),
        "limits_missed": inspection.limits_missed,
        "violations": len(inspection.violations),
    }
    measures |= _under_floor_rules(world)
    if any(work.optional for work in world.works):
        measures["skipped"] = sum(job.skipped for job in jobs)
    if later := [job.cost for job in jobs if job.release >= world.start + WEEK]:
        measures["cost_after_first_week"] = sum(later) / HOUR
    late = {work.id: end_of(world, work) - work.due for work in wanted if work.due < NEVER}
    promised = [each for each in forecasts if not each.is_deadline and each.band == PROMISED_BAND]
    attempts = [work.attempt for work in done if work.attempt and work.attempt.worked]
    people, robots, equipment = utilisation(world)
    means: dict[str, list[float]] = {
        "on_time": [100 * (each <= 0) for each in late.values()],
        "lateness": [max(0, each) / 60 for each in late.values()],
        "earliness": [max(0, -each) / 60 for each in late.values()] if objective_of(world).earliness else [],
        "flow_time": [(job.end - job.release) / 60 for job in jobs if not job.skipped],
        "waiting": [minutes_waited(each) for each in attempts],
        "duration_error": [
            100 * abs(each.order.seconds / each.worked - 1) for each in attempts if not each.stints
        ],
        "people_utilisation": list(people.values()),
        "robot_utilisation": list(robots.values()),
        "equipment_utilisation": list(equipment.values()),
        "unfairness": [max(people.values()) - min(people.values())] if people else [],
        "promised": [100 * each.chance for each in promised],
        "promises_kept": [100 * each.was_met for each in promised],
        "promises": [len(promised)] if promised else [],
    }
    return measures | {name: statistics.fmean(values) for name, values in means.items() if values}


def _under_floor_rules(world: World) -> dict[str, float]:
    """The measures that apply only to a site with prices, setters, batteries or named seats."""
    workers, done, measures = world.floor.workers.values(), world.preparing.done, {}
    if money := money_by_task(world):
        measures["money"] = sum(money.values())
    if any(each.agent.setter for each in workers):
        measures["set_ups"] = sum(each.worked for each in done) / HOUR
    if any(each.has_battery for each in workers):
        measures["charging"] = (
            sum(each.end - each.start for each in done if each.kind == Activity.CHARGE) / HOUR
        )
    if world.floor.has_rules and any(tie.link.seat for work in world.works for tie in work.ties):
        measures["seat_changes"] = len(seat_changes(world))
    return measures


def utilisation(world: World) -> tuple[dict[str, float], ...]:
    """The busy percentages of people, robots and equipment.

    The hours of the last two count only while a person works. Equipment is in use while it is held, too.
    """
    busy, end = defaultdict[Worker, int](int), world.floor.now
    for _, last, worked, order in (piece for attempt in world.attempts for piece in attempt.pieces()):
        for worker in order.crew:
            busy[worker] += min(worked, max(0, last - world.start))
    for activity in world.preparing.done:
        for worker in activity.agents:
            busy[worker] += activity.worked
    workers = world.floor.workers.values()
    staffed = _staffed([worker for worker in workers if not worker.robot], world.start, end)
    shares: dict[int, dict[str, float]] = {Agent.HUMAN: {}, Agent.ROBOT: {}, Agent.EQUIPMENT: {}}
    in_use, staffed_seconds = _equipment_in_use(world), total_length(staffed)
    for worker in workers:
        hours = time_at_work([worker], world.start, end)
        hours = min(hours, staffed_seconds or hours)
        if spans := in_use.get(worker):
            calendars = [merged(spans), list(worker.hours), *([staffed] if staffed else [])]
            busy[worker] = total_length(intersection(calendars, world.start, end))
        if hours := max(hours, busy[worker]):
            shares[worker.agent.kind][worker.name] = 100 * busy[worker] / hours
    return tuple(shares.values())


def _equipment_in_use(world: World) -> dict[Worker, list[Window]]:
    spans = defaultdict(list)
    for tenure in world.holding.tenures:
        if tenure.holder and tenure.holder.agent.kind == Agent.EQUIPMENT:
            spans[tenure.holder].append((tenure.first.start, tenure.end))
    for attempt in world.attempts if spans else ():
        for worker in spans.keys() & attempt.order.crew:
            spans[worker].append((attempt.start, attempt.end))
    return spans


def _staffed(people: list[Worker], start: int, end: int) -> list[Window]:
    calendars = {id(person.hours): list(person.hours) for person in people}.values()
    return merged(window for each in calendars for window in within(each, start, end))


def _overtime(world: World) -> int:
    """People's work outside their own hours, be it offered overtime or running on into time off."""
    return sum(
        max(0, worked - time_at_work([worker], start, end))
        for attempt in world.attempts
        for start, end, worked, order in attempt.pieces()
        for worker in order.crew
        if not worker.robot and attempt.start >= world.start
    )
