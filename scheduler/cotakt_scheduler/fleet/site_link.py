"""A robot's side of its exchanges with the site: reports, reservations, its lease, and the site's clock."""

import hashlib
import math
from collections.abc import Iterator

from cotakt.v1 import Event, OpenTask, PlannedTask, ReportEventsResponse, RobotBrief
from cotakt_scheduler.fleet.commands import Options, Status
from cotakt_scheduler.fleet.ledger import DONE, Ledger, Store
from cotakt_scheduler.fleet.outbox import Outbox, task_of
from cotakt_scheduler.fleet.submissions import marks_of
from cotakt_scheduler.fleet.tied_tasks import is_shared
from cotakt_scheduler.sites.events.outages import LINK, ROBOT

_CLOCK_TOLERANCE = 2.0  # Seconds. A smaller difference may be the time that an answer took.
_BATTERY_STEP = 0.02  # Each reading makes the site replan.


def reservation(task: OpenTask, turn: int, owner: str, *, is_claim: bool = False) -> Event:
    """It is the same whoever reports it."""
    name = f"fleet/{task.mark:016x}/turn/{turn}/{_digest(owner)}" + "/claim" * is_claim
    detail = {"task": task.task.id, "agent": owner, "turn": turn, "claim": is_claim}
    return Event(id=name, time=task.added_time, task_reserved=detail)


def is_started(task: OpenTask) -> bool:
    return task.planned.state in (PlannedTask.RUNNING, PlannedTask.PAUSED)


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


class SiteLink:
    """Times are by the site's clock, which is the robot's own plus `offset`."""

    def __init__(self, ledger: Ledger, store: Store, options: Options, notes: list[str]) -> None:
        self._ledger, self._store, self._options, self._notes = ledger, store, options, notes
        self.outbox, self.offset = Outbox(store), float(store.get("offset", b"0"))
        self._me, self.trouble = ledger.me, store.get("trouble", b"").decode()
        self.answered_at = self._renewed_at = -math.inf
        self._revision = int(store.get("revision", b"0"))  # The plan must account for this.
        self._micros = 0  # The last event's time.
        self._readings: dict[str, Event] = {}
        self._location, self._level = "", math.inf
        self._read_outages()

    def is_up(self, now: float) -> bool:
        return now <= self.answered_at + self._options.grace

    @property
    def is_settled(self) -> bool:
        """Whether the plan in the brief accounts for all that the robot has to report."""
        is_known = self.outbox.is_clear and LINK not in self._outages
        return is_known and self._ledger.brief.plan_revision >= max(1, self._revision)

    def event(self, name: str, time: float, **kind: object) -> Event:
        """Each has a later time than the last, so that they take effect in order. An empty id is made up."""
        self._micros = max(self._micros + 1, round(time * 1e6))
        event = Event(id=name or f"fleet/{_digest(self._me)}/{min(kind)}/{self._micros}", **kind)  # type: ignore[arg-type]
        event.time.FromMicroseconds(self._micros)
        return event

    def post(self, name: str, time: float, **kind: object) -> None:
        self.outbox.post(self.event(name, time, **kind))

    def forward(self, mark: int) -> None:
        """Reports a task that came in by the robots. Its owner goes first, or the site might grant it."""
        if self._ledger.note_posted(mark):
            task, entry = self._ledger.tasks[mark], self._ledger.entry(mark)
            self.outbox.post(reservation(task, entry.turn, entry.owner))
            self.outbox.post(task.event)

    def note_trouble(self, trouble: str, now: float) -> None:
        if trouble != self.trouble:
            self.trouble, self._store["trouble"] = trouble, trouble.encode()
            self._notes.append(f"It cannot go on: {trouble}." if trouble else "It can go on again.")
            self._post_availability(now)

    def note_status(self, status: Status, is_acting: bool, capacity: float, now: float) -> None:
        """Only the latest readings are sent. A position would end a charge."""
        if status.location != self._location and status.location and not is_acting:
            self._location, place = status.location, {"agent": self._me, "location": status.location}
            self._readings["position"] = self.event("", now, position_read=place)
        level = status.battery
        if level is not None and capacity and abs(level - self._level) >= _BATTERY_STEP * capacity:
            self._level, reading = level, {"agent": self._me, "level": max(0.0, level)}
            self._readings["battery"] = self.event("", now, battery_read=reading)

    def reports(self, now: float) -> list[Event]:
        """All that is to be sent now. It does no harm to lose it, or to send it twice."""
        events = [*self._reservations(now), *self.outbox.due(now), *self._readings.values()]
        cut_off = self._outages.get(LINK)
        if cut_off or -math.inf < self._renewed_at < now - self._options.lease:
            since = cut_off.time.seconds + 1 if cut_off else now
            events.append(self.event("", max(now, since), came_back={"agent": self._me, "source": LINK}))
        if cut_off or now >= self._renewed_at + self._options.lease / 3:
            events.append(self.lease(self._options.lease, now))
        return events

    def lease(self, seconds: float, now: float) -> Event:
        event = self.event("", now, lease_renewed={"agent": self._me})
        event.lease_renewed.duration.FromMilliseconds(round(1000 * seconds))
        return event

    def on_answer(self, events: list[Event], answer: ReportEventsResponse, now: float) -> None:
        self._notes += self.outbox.on_results(answer.results, now)
        sent = {each.id for each in events}
        self._readings = {kind: each for kind, each in self._readings.items() if each.id not in sent}
        for event in events:
            kind = event.WhichOneof("kind")
            if kind == "lease_renewed":
                self._renewed_at = now
            elif kind not in ("position_read", "battery_read") and not event.task_reserved.claim:
                self._expect(answer.revision)
            if event.came_back.source == LINK:
                self._outages.pop(LINK, None)

    def on_brief(self, brief: RobotBrief, clock: float) -> None:
        """`clock` is the robot's own."""
        offset = brief.time.ToMicroseconds() / 1e6 - clock
        if abs(offset - self.offset) > _CLOCK_TOLERANCE:
            self._notes.append(f"The server's clock differs by {offset:+.0f} s. The robot goes by that one.")
            self.offset, self._store["offset"] = offset, repr(offset).encode()
            self._micros, self._renewed_at = 0, -math.inf
            self._readings, self._location, self._level = {}, "", math.inf
        self.answered_at = now = clock + self.offset
        if brief.revision < max(self._revision, self._ledger.brief.revision):  # It has been restored.
            self._renewed_at, self._location, self._level = -math.inf, "", math.inf
            self._expect(brief.revision)
        if again := self.outbox.on_brief(brief, now):
            self._notes.append(f"The site has lost reports. The last {again:,} are sent again.")
        submitted = [each for each in self.outbox.unsent if each.HasField("task_added")]
        self._ledger.adopt(brief, set(marks_of(submitted)), now)
        self._read_outages()
        if self.is_settled and bool(self.trouble) != (ROBOT in self._outages):
            self._post_availability(now)

    def follow_plan(self, kept: tuple[int, ...], now: float) -> None:
        """Passes on what a settled plan gives to others, but for the `kept` tasks."""
        ledger, pending = self._ledger, {task_of(each) for each in self.outbox.unsent}
        able = set(ledger.brief.fleet) - {each.went_down.agent for each in ledger.brief.outages}
        for task in ledger.brief.tasks:
            entry, crew = ledger.entry(mark := task.mark), task.planned.assignment.agents
            is_current = task.planned.state and entry.turn == task.reservation.turn
            if entry.owner != self._me or not is_current or mark in kept:
                continue
            if any(ledger.tasks[each].task.id in pending for each in ledger.job_of(mark).members):
                continue  # The site has refused a report, so its plan may not know what is on board.
            if entry.stage == DONE:
                if not is_started(task):  # The site has the robot's reports, so they have been retracted.
                    ledger.reopen(mark, now)
            elif crew != [self._me] and self._is_movable(task):
                ledger.pass_on(mark, crew[0] if len(crew) == 1 and crew[0] in able else "", now)

    def _expect(self, revision: int) -> None:
        self._revision, self._store["revision"] = revision, str(revision).encode()

    def _is_movable(self, task: OpenTask) -> bool:
        """The rest of a job that is begun moves only if the site has been told that its load has."""
        is_moved = any(hold.agent not in ("", self._me) for hold in task.holds)
        return is_moved or not self._ledger.job_of(task.mark).is_begun

    def _reservations(self, now: float) -> Iterator[Event]:
        """The turns that the site lacks, whoever wrote them, and claims on the robot's planned work."""
        ledger = self._ledger
        for task in ledger.brief.tasks:
            entry = ledger.entry(task.mark)
            if entry.turn > task.reservation.turn:
                yield reservation(task, entry.turn, entry.owner)
            elif not entry.owner and not ledger.is_over(task.mark) and self._is_to_claim(task, now):
                yield reservation(task, entry.turn + 1, self._me, is_claim=True)

    def _is_to_claim(self, task: OpenTask, now: float) -> bool:
        """A job is reserved whole, so that no load is picked up whose drop is not the robot's."""
        if task.planned.assignment.agents != [self._me] or is_shared(task):
            return False
        tied = self._ledger.job_of(task.mark)
        first = self._ledger.tasks[tied.marks[0] if tied.marks else task.mark].planned.assignment
        return tied.is_begun or first.start_time.seconds <= now + self._options.reserve

    def _post_availability(self, now: float) -> None:
        outage = {"agent": self._me, "source": ROBOT}
        if last := self._outages.get(ROBOT):
            now = max(now, last.time.ToMicroseconds() / 1e6 + 0.001)
        if self.trouble:
            self.post("", now, went_down=outage | {"reason": self.trouble})
        else:
            self.post("", now, came_back=outage)

    def _read_outages(self) -> None:
        own = [each for each in self._ledger.brief.outages if each.went_down.agent == self._me]
        self._outages = {each.went_down.source: each for each in own}
        self.is_held_down = bool(self._outages.keys() - {LINK, ROBOT})  # By a person, or by their MES.
