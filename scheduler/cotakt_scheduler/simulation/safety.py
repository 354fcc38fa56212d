"""Checks what a run carried out with the plan checker, which shares no code with the world or policies."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cotakt.v1 import Hold, Link, Pace, Problem, Rule, Schedule, Task, Terms, Violation
from cotakt_models.defaults import change_cost_of, quantity_of
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.durations import standard_time
from cotakt_models.timing.levels import as_amount
from cotakt_models.timing.windows import covers, merged, overlapping
from cotakt_scheduler.checker import check
from cotakt_scheduler.simulation.recorded_activities import add_activities, add_detours
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_sim.world.mail import Outage
from cotakt_sim.world.running import World
from cotakt_sim.world.things import Execution, FloorLink, FloorTask, Supply, Tenure

# Uncertain times can break these whoever plans, so they are counted apart.
_LIMITS = (Rule.RULE_DEADLINE, Rule.RULE_MAX_GAP, Rule.RULE_PINNED_START, Rule.RULE_BREAK)
_LIMITS_OF_HOLDS = (Rule.RULE_DOWNTIME, Rule.RULE_CERTIFICATE)  # Unlike a task, a hold cannot be broken off.


class Inspection(NamedTuple):
    violations: list[str]
    missed: list[Violation]  # The limits.
    terms: Terms

    @property
    def limits_missed(self) -> int:
        return len(self.missed)


@collection_paused()
def inspect(world: World) -> Inspection:
    """Checks every attempt, the failed ones too. Running on into a break is overtime, and no violation."""
    problem, schedule = _as_carried_out(world)
    detours = add_detours(world, problem, schedule)
    verdict, timing = check(problem, schedule), SiteTiming(problem, until=world.floor.now)
    attempts = {_name(each): each for each in world.attempts} if verdict.violations else {}
    resources = {each.id: each for each in problem.resources}

    def is_overtime(found: Violation) -> bool:
        pieces = attempts[found.tasks[0]].pieces()
        closed = [timing.open_windows(resources[name]) for name in found.resources]
        return all(
            covers(windows, start, start + 1)
            for start, _, _, order in pieces
            for windows in closed
            + [timing.working_windows(w.agent, order.overtime) for w in order.crew if w.name in found.agents]
        )

    left = [work for work in world.works if not work.done] if world.has_stopped else []
    late = [work for work in left if work.deadline < world.floor.now and work not in world.floor.skipped]
    broken, missed = [], [Violation(rule=Rule.RULE_DEADLINE, tasks=[work.id]) for work in late]
    unsettled = {work.id for work in left}  # The stop has cut them short, so their ends prove nothing.
    for found in verdict.violations:
        if unsettled.intersection(found.tasks):
            continue
        if _is_a_limit(found, attempts):
            missed.append(found)
        elif not (
            found.rule == Rule.RULE_DURATION
            or (found.rule == Rule.RULE_AVAILABILITY and is_overtime(found))
            or (found.rule == Rule.RULE_HOLD and detours.intersection(found.tasks))
        ):
            broken.append(found.description)
    return Inspection([*broken, *_work_while_down(world)], missed, verdict.terms)


def _is_a_limit(found: Violation, attempts: dict[str, Execution]) -> bool:
    if found.rule == Rule.RULE_BATTERY:
        return not found.resources  # Its level, and not its charges.
    if found.rule == Rule.RULE_REST:
        return (
            found.excess.seconds == 0
        )  # Work ran on into a short rest, and did not start too soon after one.
    if found.rule == Rule.RULE_MIN_GAP and (after := attempts.get(found.tasks[-1])):
        # Lots moved on from a task that then failed, or was held up.
        earlier = [tie.before for tie in after.order.work.ties if tie.lot and tie.before.id == found.tasks[0]]
        return any(_was_upset(each) for each in earlier)
    return found.rule in _LIMITS or (found.rule in _LIMITS_OF_HOLDS and bool(found.holds))


def _was_upset(work: FloorTask) -> bool:
    last = work.attempt
    return not (work.done and last) or bool(last.number or last.stints or last.end > last.due)


def _as_carried_out(world: World) -> tuple[Problem, Schedule]:
    """A problem with a task for each attempt that lasts as long as it did, and the schedule of them."""
    problem, schedule = Problem(), Schedule(status=Schedule.FEASIBLE)
    problem.CopyFrom(world.layout.site)
    for agent in problem.agents:
        agent.ClearField("duration_factors")
    firsts: dict[FloorTask, str] = {}
    taken: dict[FloorTask, dict[str, float]] = {}
    for attempt in world.attempts:
        order = attempt.order
        problem.tasks.append(order.work.definition())
        task = _as_attempted(problem.tasks[-1], attempt)
        if world.floor.is_coupled:
            _with_holds_and_materials(task, attempt, taken.setdefault(order.work, {}))
            if order.work.pattern.started and attempt.end <= world.start:
                _add_to_stock(problem, order.way.gives)
        firsts.setdefault(order.work, task.id)
        assignment = schedule.assignments.add(task=task.id, mode=order.way.number)
        assignment.agents.extend(task.progress.agents or [worker.name for worker in order.crew])
        assignment.start_time.seconds, assignment.end_time.seconds = attempt.start, attempt.end
        if world.floor.has_rules:
            add_activities(assignment, attempt)
        for tie in order.work.ties:
            problem.links.extend(_links(tie, attempt, task.id, firsts))
    for tenure in world.holding.tenures:
        problem.holds.append(hold := _as_held(tenure))
        if world.has_stopped and not tenure.last:
            seated = [each for each in tenure.hold.parts if each.attempt] or [tenure.first.order.work]
            last = max(
                filter(None, (each.attempt for each in seated)), key=lambda e: e.end, default=tenure.first
            )
            problem.holds[-1].last, problem.holds[-1].until = _name(last), Hold.END
        if tenure.holder:
            schedule.holds.add(id=hold.id, agent=tenure.holder.name)
    _add_skipped(world, problem, schedule)
    return problem, schedule


def _name(attempt: Execution) -> str:
    name = attempt.order.work.id
    return f"{name} (attempt {attempt.number + 1})" if attempt.failed else name


def _hold_id(tenure: Tenure) -> str:
    return f"{tenure.hold.id} (attempt {tenure.first.number + 1})" if tenure.first.failed else tenure.hold.id


def _as_held(tenure: Tenure) -> Hold:
    """It ends with the attempt that ended it: a failure, or work in a seat that outlasted its last task."""
    hold, last = tenure.hold.definition(), tenure.last
    hold.id, hold.first = _hold_id(tenure), _name(tenure.first)
    if last:
        hold.last = _name(last)
        hold.until = Hold.START if tenure.end == last.start else Hold.END
    return hold


def _with_holds_and_materials(task: Task, attempt: Execution, taken: dict[str, float]) -> None:
    """`taken` is what the task's earlier attempts have taken, which is brought up to date."""
    mode, names = task.modes[attempt.order.way.number], {h.id: _hold_id(t) for h, t in attempt.seats.items()}
    for role in mode.crew:
        if role.hold in names:
            role.hold = names[role.hold]
    for name, amount in dict(mode.consumes).items():
        mode.consumes[name] = max(0.0, round(amount - taken.get(name, 0.0), 9))
        taken[name] = max(amount, taken.get(name, 0.0))
    if attempt.failed:
        mode.ClearField("produces")


def _add_to_stock(problem: Problem, gives: Iterable[tuple[Supply, int]]) -> None:
    """For work that was given with no end, and was over by the start."""
    given = {supply.name: units for supply, units in gives}
    for material in problem.materials if given else ():
        material.deliveries.add(time=problem.start_time, amount=as_amount(given.get(material.id, 0)))


def _add_skipped(world: World, problem: Problem, schedule: Schedule) -> None:
    """The checker then sees a required job that was skipped, and work that was done though it follows one."""
    skipped = [work for work in world.works if work in world.floor.skipped] if world.floor.skipped else []
    for work in skipped:
        problem.tasks.append(work.definition())
        problem.holds.extend(hold.definition() for hold in work.begins)
    schedule.skipped_jobs.extend(dict.fromkeys(work.job for work in skipped))
    for job in dict.fromkeys(work.optional for work in skipped if work.optional):
        problem.jobs.add(id=job.id, skip_cost=job.skip_cost)


def _as_attempted(task: Task, attempt: Execution) -> Task:
    if attempt.failed:
        task.id, task.job = _name(attempt), task.job or task.id
        task.ClearField("due_time")
        task.ClearField("deadline")
    elif attempt.number:
        task.job = task.job or task.id
    if attempt.number:
        task.ClearField("pinned_start_time")
    if task.HasField("progress"):
        task.progress.end_time.FromSeconds(attempt.end)
    task.ClearField("paces")
    mode = task.modes[attempt.order.way.number]
    work, crews = attempt.order.work, {worker.name for each in attempt.pieces() for worker in each.order.crew}
    if crews and attempt.worked and any(tie.lot for tie in (*work.ties, *work.followers)):
        # A transfer lot's bounds come from the stated times.
        factor = attempt.worked / (standard_time(mode, quantity_of(task)) or 1)
        task.paces.extend(Pace(agent=name, factor=factor) for name in sorted(crews))
        return task
    if not crews and any(tie.lot for tie in (*work.ties, *work.followers)) and not attempt.stints:
        return task
    mode.ClearField("unit_duration")
    mode.duration.seconds, mode.duration.nanos = attempt.worked, 0
    return task


def _links(tie: FloorLink, attempt: Execution, name: str, firsts: dict[FloorTask, str]) -> Iterator[Link]:
    """The link for one attempt. Each attempt obeys its timing, and only the last one its rule on crews."""
    before, given = tie.before, tie.link
    if given.kind != Link.UNORDERED and not (tie.to_end and attempt.failed):
        # A name that is not among the attempts shows as a predecessor that was never done.
        is_first = given.kind == Link.START_TO_START
        link = Link(before=firsts.get(before, before.id) if is_first else before.id, after=name)
        link.MergeFrom(given)
        link.ClearField("crews")
        link.ClearField("seat")
        yield link
    if (given.crews or given.seat) and before.done and not attempt.failed:
        link = Link(before=before.id, after=name, kind=Link.UNORDERED, crews=given.crews, seat=given.seat)
        link.change_cost = change_cost_of(given)
        yield link


def _work_while_down(world: World) -> list[str]:
    since, spans = dict[str, int](), {name: list[tuple[int, int]]() for name in world.floor.workers}
    for time, kind, subject in world.log:
        if isinstance(subject, Outage) and kind == "went_down":
            since.setdefault(subject.worker.name, time)
        elif isinstance(subject, Outage):
            spans[subject.worker.name].append((since.pop(subject.worker.name), time))
    for name, time in since.items():
        spans[name].append((time, world.floor.now))
    down = {name: merged(own) for name, own in spans.items() if own}
    return [
        f"{worker.name} works on {attempt.order.work.id} while absent, broken down or charging."
        for attempt in world.attempts
        if not attempt.order.work.pattern.started
        for start, end, worked, order in attempt.pieces()
        for worker in order.crew
        if worked and (own := down.get(worker.name)) and overlapping(own, start, end)
    ]
