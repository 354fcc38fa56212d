"""The performance measures of a run, such as cost, lateness and utilisation."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Activity, Agent, Objective
from cotakt_models.objective import with_default
from cotakt_scheduler.simulation.forecasts import Forecast
from cotakt_scheduler.simulation.log_measures import busy_and_hours, log_measures
from cotakt_scheduler.simulation.measure_names import prefix
from cotakt_scheduler.simulation.periods import Period, period_of, shifts_of
from cotakt_scheduler.simulation.prices import money_by_task, seat_changes
from cotakt_scheduler.simulation.run_log import is_past, work_log
from cotakt_scheduler.simulation.safety import Inspection
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.running import World
from cotakt_sim.world.things import NEVER, Execution, FloorTask
from cotakt_sim.world.working_time import time_at_work

HOUR, WEEK = 3600, 7 * DAY
MOST_JOBS = 1000  # That are measured one by one.
PROMISED_BAND = 9  # Chances from 85% to 95% count as a promise of 90%.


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
                if w.due < NEVER and (w.done or not world.has_stopped)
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
    """Those of the run's work log over its period, and those of the whole run.

    `measure_names` describes them. A measure that does not apply is left out.
    """
    jobs, period, measuring = jobs_of(world), period_of(world), world.scenario.measuring
    wanted = [work for work in wanted_works(world) if not (work.pattern.is_wait or is_past(world, work))]
    done = [work for work in wanted if work.done]
    measures = log_measures(work_log(world), period, measuring, shifts_of(world.scenario, period.end))
    measures |= {
        "cost": cost_of(world, jobs, inspection),
        "makespan": max(1, max([job.end for job in jobs], default=0) - world.start) / HOUR,
        "overtime": _overtime(world, period) / 60 / period.days,
        "tasks": len(done),
        "unfinished": 0 if world.has_stopped else len(wanted) - len(done),
        "limits_missed": inspection.limits_missed,
        "violations": len(inspection.violations),
    }
    measures |= _under_floor_rules(world)
    if world.stop_time < NEVER:
        measures |= _at_the_stop(world, wanted)
        measures["makespan"] = max([1, *(end_of(world, work) - world.start for work in done)]) / HOUR
        if measures["open_jobs"]:
            del measures["makespan"]
    if any(work.optional for work in world.works):
        measures["skipped"] = sum(job.skipped and period.has(job.release) for job in jobs)
    if measuring.warm_up.seconds or measuring.window.seconds:
        measures["cost_in_window"] = sum(job.cost for job in jobs if period.has(job.release)) / HOUR
    if later := [job.cost for job in jobs if job.release >= world.start + WEEK]:
        measures["cost_after_first_week"] = sum(later) / HOUR
    due = [
        work
        for work in (done if world.has_stopped else wanted)
        if work.due < NEVER and period.has(work.release)
    ]
    promised = [each for each in forecasts if not each.is_deadline and each.band == PROMISED_BAND]
    attempts = [work.attempt for work in done if work.attempt and work.attempt.worked]
    means: dict[str, list[float]] = {
        "earliness": [max(0, w.due - end_of(world, w)) / 60 for w in due]
        if objective_of(world).earliness
        else [],
        "duration_error": [
            100 * abs(each.order.seconds / each.worked - 1) for each in attempts if not each.stints
        ],
        "promised": [100 * each.chance for each in promised],
        "promises_kept": [100 * each.was_met for each in promised],
        "promises": [len(promised)] if promised else [],
    }
    return measures | {name: statistics.fmean(values) for name, values in means.items() if values}


def _at_the_stop(world: World, wanted: list[FloorTask]) -> dict[str, float]:
    """What is open of the work that could have begun, and which of the site's own jobs were on time."""
    left = [work for work in wanted if not work.done and work.release < world.stop_time]
    in_time = defaultdict[str, list[bool]](list)
    for work in (work for work in wanted if not work.kind and work.due <= world.stop_time):
        in_time[work.job or work.id].append(work.done and end_of(world, work) <= work.due)
    return {
        "open_jobs": len({work.job or work for work in left}),
        "work_left": sum(map(_standard_time_left, left)) / HOUR,
        **{
            prefix("job", job) + "jobs_on_time": 100 * all(in_time[job])
            for job in sorted(in_time)[:MOST_JOBS]
        },
    }


def _standard_time_left(work: FloorTask) -> float:
    if not (attempt := work.attempt):
        return min(mode.standard for mode in work.pattern.ways)
    standard = work.pattern.ways[attempt.order.way.number].standard
    return standard * max(0, 1 - attempt.worked / max(1, attempt.length or attempt.due - attempt.start))


def _under_floor_rules(world: World) -> dict[str, float]:
    """The measures that apply only to a site with setters, batteries or named seats."""
    workers, done, measures = world.floor.workers.values(), world.preparing.done, {}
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
    """The busy percentages of each person, robot and piece of equipment, over the run's period."""
    shares: dict[int, dict[str, float]] = {Agent.HUMAN: {}, Agent.ROBOT: {}, Agent.EQUIPMENT: {}}
    for each, busy, hours in busy_and_hours(work_log(world), period_of(world).windows):
        shares[each.kind][each.id] = 100 * busy / hours
    return tuple(shares.values())


def _overtime(world: World, period: Period) -> int:
    """People's work outside their own hours, be it offered overtime or running on into time off."""
    return sum(
        max(0, worked - time_at_work([worker], start, end))
        for attempt in world.attempts
        for start, end, worked, order in attempt.pieces()
        for worker in order.crew
        if not worker.robot and attempt.start >= world.start and period.has(start)
    )
