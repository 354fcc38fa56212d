"""Chooses a robot's next move from its route, within the rules."""

import math
from typing import NamedTuple

from cotakt.v1 import Activity, OpenTask
from cotakt_models.defaults import capacity_of
from cotakt_models.fleet.jobs import HOUR
from cotakt_models.fleet.routes import Start, Stop, Visit
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.fleet.actions import Actions
from cotakt_scheduler.fleet.commands import Action, Command, Options, Status
from cotakt_scheduler.fleet.ledger import Ledger
from cotakt_scheduler.fleet.peers import Peers
from cotakt_scheduler.fleet.route import Route
from cotakt_scheduler.fleet.tied_tasks import TiedTasks

_CHARGE_MARGIN = 0.05  # A plan charges no more than it needs, so any error would send the robot back.
_BIDS = "bids"
_STOPPING = ("there is no way", "its battery")  # Faults that keep even a begun job from going on.


class Situation(NamedTuple):
    status: Status
    is_stopped: bool
    is_up: bool  # Whether the site answers,
    is_current: bool  # and its brief accounts for all that the robot has done.
    called: frozenset[int]  # The first tasks of jobs that are open for bids, and are not begun meanwhile.


class Choice(NamedTuple):
    command: Command
    stop: Stop | None = None
    wake: float = math.inf
    trouble: str = ""  # Why a job that is begun cannot go on.
    awaited: tuple[int, ...] = ()  # The tasks whose end would let it go on.


class Outlook(NamedTuple):
    """By the mark of a job's first task."""

    hindrances: dict[int, str]  # Why the robot cannot do it.
    late: dict[int, float]


class Dispatcher:
    """With the site, the plan decides. Without it, jobs that cannot be begun are passed over."""

    def __init__(
        self, ledger: Ledger, route: Route, actions: Actions, peers: Peers, options: Options, notes: list[str]
    ) -> None:
        self._ledger, self._route, self._actions, self._peers = ledger, route, actions, peers
        self._options, self._notes, self._said = options, notes, set[str]()
        self._inputs: object = None
        self._choice = Choice(Command())
        self._loaded: tuple[int, tuple[str, ...]] = -1, ()  # With the ledger's version.

    def may_do_alone(self, mark: int) -> bool:
        """Whether the rules leave the task to the robot while the site is away, now or later."""
        tied = self._ledger.job_of(mark)
        return tied.is_begun or not self._bar(tied)

    def outlook(self, start: Start) -> Outlook:
        route, found = self._route, Outlook({}, {})
        marks = [mark for mark in route.marks if self.may_do_alone(mark)]
        for mark, visit in zip(marks, route.router.timed(start, route.stops(marks)), strict=True):
            tied = self._ledger.job_of(mark)
            if visit.fault and not tied.is_begun:
                found.hindrances.setdefault(tied.marks[0], visit.fault)
            elif visit.late:
                found.late[tied.marks[0]] = visit.late
        for tied in map(self._ledger.job_of, set(route.marks).difference(marks)):
            found.hindrances[tied.marks[0]] = self._bar(tied)
        return found

    def choose(self, situation: Situation, start: Start, now: float) -> Choice:
        inputs = self._ledger.version, self._route.marks, situation
        if not self._actions.current and (inputs != self._inputs or now >= self._choice.wake):
            choice = Choice(Command()) if situation.is_stopped else self._next(situation, start)
            self._inputs = inputs
            self._choice = choice._replace(command=choice.command._replace(loads=self._loads()))
        if self._actions.current:
            self._inputs = None
            return self._at_work(self._actions.current, situation, now)
        return self._choice

    def _at_work(self, action: Action, situation: Situation, now: float) -> Choice:
        actions, wake, mark = self._actions, math.inf, self._actions.task.mark
        if not actions.is_begun and self._options.joins and not (situation.is_up and action.crew[1:]):
            wake = action.start + self._options.patience
        if situation.is_stopped or now >= wake:
            actions.withdraw()
            wake = math.inf
        stop = Stop(self._ledger.job_of(mark).job, actions.task.task) if mark in self._ledger.tasks else None
        return Choice(Command(action.location, actions.current, loads=self._loads()), stop, wake)

    def _loads(self) -> tuple[str, ...]:
        """Not the one that is being picked up, but the one that is being dropped."""
        ledger = self._ledger
        if self._loaded[0] != ledger.version:
            own = {*ledger.owned[ledger.me], *self._route.marks}
            firsts = {
                hold.id: hold.first
                for mark, task in ledger.tasks.items()
                for hold in task.holds
                if (mark in own or hold.agent == ledger.me) and not ledger.is_over(mark)
            }.values()
            loads = [
                name for name in firsts if name not in ledger.marks or ledger.is_over(ledger.marks[name])
            ]
            self._loaded = ledger.version, tuple(loads)
        return self._loaded[1]

    def _stray_load(self) -> str:
        """One whose drop is not on the route, so that nothing keeps room for it."""
        holds = (self._ledger.tasks[mark].holds for mark in self._route.marks)
        return min(set(self._loads()).difference(hold.first for own in holds for hold in own), default="")

    def _next(self, situation: Situation, start: Start) -> Choice:
        route, awaited, wake, now = self._route, list[int](), math.inf, start.time
        if not situation.is_up and (load := self._stray_load()):
            return Choice(
                Command(), trouble=f"it has the load of {quote(load)}, but not the task that drops it"
            )
        hindrances = self.outlook(start).hindrances if route.marks and not situation.is_up else {}
        for mark in route.marks:
            tied = self._ledger.job_of(mark)
            if not tied.is_begun and not situation.is_up:
                before = [each for m in tied.marks for each in route.awaited(m) if each[1] not in tied.marks]
                cause = f"it waits for {quote(before[0][0])}" if before else ""
                if cause := hindrances.get(tied.marks[0], cause):
                    self._say(f"{tied.job.id} is passed over: {cause}.")
                    awaited, wake = [*awaited, *(each for _, each in before)], now + self._options.review
                    continue
            if tied.is_begun or self._may_begin(tied, now):
                choice = self._go(mark, tied, start, situation)
                return choice._replace(awaited=(*choice.awaited, *awaited), wake=min(wake, choice.wake))
        return Choice(Command(), wake=wake, awaited=tuple(awaited))

    def _may_begin(self, tied: TiedTasks, now: float) -> bool:
        """The body's objection to any task refuses the job, so that it takes no load that it cannot drop."""
        if not (tied.is_shared or self._route.is_own(tied)):
            return False
        objections = filter(None, map(self._options.objection, tied.job.tasks))
        if self._actions.refused.isdisjoint(tied.marks) and (why := next(objections, "")):
            self._actions.refuse(tied.marks[0], why, now)
        return self._actions.refused.isdisjoint(tied.marks) and self._has_room(tied)

    def _has_room(self, tied: TiedTasks) -> bool:
        """A plan may not know yet of a load that the robot has taken out of turn."""
        router, jobs = self._route.router, map(self._ledger.job_of, self._route.marks)
        on_board = [
            router.steps(job).on_board for job in {t.marks: t.job for t in jobs if t.is_begun}.values()
        ]
        if not any(holds for _, holds in on_board):
            return True
        step = router.steps(tied.job).by_task[tied.job.tasks[0].id]
        return step.is_held and step.takes[0] + sum(load for load, _ in on_board) <= capacity_of(router.agent)

    def _bar(self, tied: TiedTasks) -> str:
        """Why the robot may not begin the job without the site."""
        if tied.needs_site:
            return f"only the server can tell when it may start ({tied.needs_site})"
        if tied.is_shared:
            crew = self._ledger.tasks[tied.marks[0]].planned.assignment.agents
            is_possible = self._options.joins and set(crew) <= set(self._ledger.brief.fleet)
            return "" if is_possible else "only the server can start a crew of several"
        if not self._route.is_own(tied):
            return "the robot has not reserved all of it"
        if not self._actions.refused.isdisjoint(tied.marks):
            return "the robot has refused it"
        return self._route.router.steps(tied.job).objection

    def _go(self, mark: int, tied: TiedTasks, start: Start, situation: Situation) -> Choice:
        status, _, is_up, is_current, called = situation
        task, now, router = self._ledger.tasks[mark], start.time, self._route.router
        (stop,) = self._route.stops([mark])
        (visit,) = router.timed(start if self._options.charges else start._replace(battery=None), [stop])
        work, place = task.planned.assignment, task.task.location
        is_planned = (is_up or tied.is_shared) and self._ledger.me in work.agents
        if visit.fault.startswith(_STOPPING) and not (is_up and is_planned):
            return Choice(Command(), stop, now + self._options.review, f"{task.task.id}: {visit.fault}")
        if charge := self._charge(task, visit, start, is_up):
            is_taken = self._peers.users_of(charge.charger, now) >= self._room(charge.charger)
            return self._towards(charge, task, stop, start, status, "a free charger" * is_taken)
        travel = router.travel(start.location, place)
        ready = visit.start if not visit.fault and visit.start > now + travel + 1 else now
        if is_up and is_planned:  # It may have overtime in it.
            ready = work.start_time.seconds if visit.fault else min(ready, work.start_time.seconds)
        ready = max(ready, task.task.release_time.seconds, task.task.pinned_start_time.seconds)
        ready = max(ready, self._route.gap_end(mark))
        mode, crew = (work.mode, tuple(work.agents)) if is_planned else (visit.mode, (self._ledger.me,))
        seconds = router.steps(tied.job).by_task[task.task.id].seconds
        action = Action("", task.task, mode, crew, location=place, start=ready, end=ready + seconds)
        before = self._route.awaited(mark)
        wait = quote(before[0][0]) if before else self._site_wait(task, tied, is_current and is_planned)
        choice = self._towards(action, task, stop, start, status, wait or _BIDS * (mark in called))
        trouble = f"{task.task.id} waits for {wait}" if wait and not is_up and not before else ""
        return choice._replace(trouble=trouble, awaited=tuple(each for _, each in before))

    def _site_wait(self, task: OpenTask, tied: TiedTasks, is_current: bool) -> str:
        """Work that is shared with others, and that the body cannot claim, is started and ended by them."""
        if tied.is_shared and not self._options.joins:
            return "its crew"
        return "" if not task.needs_site else task.wait if is_current else "the server"

    def _towards(
        self, action: Action, task: OpenTask, stop: Stop, start: Start, status: Status, wait: str
    ) -> Choice:
        now, actions = start.time, self._actions
        travel = self._route.router.travel(start.location, action.location)
        is_there = action.location in ("", status.location) and not status.is_moving
        if now < (leave := action.start - travel) and not is_there:
            return Choice(Command(upcoming=action), stop, leave)
        ready = max(action.start, actions.retry_at)
        if is_there and wait and wait != _BIDS:
            self._say(f"{task.task.id} waits for {wait}.")
        if not is_there or wait or now < ready:
            wake = ready if is_there and now < ready else now + self._options.review if wait else math.inf
            return Choice(Command(action.location, upcoming=action), stop, wake)
        actions.give(action._replace(start=now, end=now + action.end - action.start), task, now)
        self._said.clear()
        return Choice(Command())

    def _charge(self, task: OpenTask, visit: Visit, start: Start, is_up: bool) -> Action | None:
        """The plan's, or else one that the battery needs."""
        router, level = self._route.router, start.battery
        if level is None or not self._options.charges or not router.full:
            return None
        battery, found, at = router.agent.battery, visit.charge, start.time
        for each in task.planned.assignment.activities:
            is_own = each.kind == Activity.CHARGE and each.agents[0] == self._ledger.me
            if is_own and each.resource in battery.chargers and self._actions.charged_for != task.mark:
                gain = (each.end_time.seconds - each.start_time.seconds) * battery.charge_per_hour / HOUR
                target = min(router.full, level + gain + _CHARGE_MARGIN * router.full)
                found, at = (each.resource, target), each.start_time.seconds if is_up else start.time
        if not found:
            return None
        place = next(each.location for each in router.definition.resources if each.id == found[0])
        seconds = max(0.0, found[1] - level) * HOUR / battery.charge_per_hour
        return Action("", charger=found[0], level=found[1], location=place, start=at, end=at + seconds)

    def _room(self, charger: str) -> int:
        return next(capacity_of(r) for r in self._route.router.definition.resources if r.id == charger)

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            self._notes.append(note)
