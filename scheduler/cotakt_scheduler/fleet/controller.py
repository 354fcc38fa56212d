"""Decides what one robot does and says, with the site or without it.

It does no I/O and reads no clock, so `cotakt agent` and the simulator run the same code. The caller must make
the store durable before it acts on anything that a method returns.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Event, Ownership, RadioMessage, ReportEventsResponse, RobotBrief
from cotakt_models.errors import InputError
from cotakt_models.fleet.bidding import Bidder, View
from cotakt_models.fleet.routes import Start, Stop
from cotakt_scheduler.fleet.actions import Actions
from cotakt_scheduler.fleet.commands import Action, Command, Options, Status
from cotakt_scheduler.fleet.dispatch import Dispatcher, Situation
from cotakt_scheduler.fleet.ledger import ACCEPTED, DONE, Ledger, Store
from cotakt_scheduler.fleet.negotiation import Negotiation
from cotakt_scheduler.fleet.peers import Peers
from cotakt_scheduler.fleet.radio import decode, encode
from cotakt_scheduler.fleet.route import Route
from cotakt_scheduler.fleet.site_link import SiteLink
from cotakt_scheduler.fleet.submissions import marks_of, open_tasks, submission_faults
from cotakt_scheduler.support.wording import listed

_INSTANT = 0.001  # Seconds.


class Output(NamedTuple):
    command: Command
    next: Stop | None  # The one that the robot is at, or is to go to.
    messages: list[bytes]  # To broadcast.
    wake: float  # Step again by then, and on a message, a change of status or an exchange with the site.
    notes: list[str]  # For the log.
    answers: list[tuple[int, bytes]]  # To senders of jobs, each after the index of the message heard.


class Controller:
    """Each `clock` is the robot's own time, in seconds since 1970. A new one on the same store goes on."""

    def __init__(
        self, name: str, bidder: Bidder | None, store: Store, clock: float, options: Options | None = None
    ) -> None:
        self._options = options = options or Options()
        self._notes: list[str] = []
        self.ledger = ledger = Ledger(name, store)
        self.link = SiteLink(ledger, store, options, self._notes)
        self._route = Route(ledger, store, clock + self.link.offset)
        self._actions = Actions(ledger, self.link, store, options, self._notes)
        self._peers = Peers(ledger, options)
        self.negotiation = Negotiation(ledger, self._peers, bidder, options, self._view, self._notes)
        self._dispatcher = Dispatcher(ledger, self._route, self._actions, self._peers, options, self._notes)
        self._status: Status | None = None
        self._was_up: bool | None = None
        self._now, self._asked_at = clock, -math.inf
        self._is_leaving = False

    def reports(self, clock: float) -> list[Event]:
        """What the site is to be sent. Give its answer to `on_answer`, and then a brief to `on_brief`."""
        now = clock + self.link.offset
        events = self.link.reports(now) if self.ledger.brief.revision else self.link.outbox.due(now)
        if not self._is_leaving:
            return events
        # The plan may still give it the jobs that it has just given back.
        return [*(each for each in events if not each.task_reserved.claim), self.link.lease(0, now)]

    def on_answer(self, events: list[Event], answer: ReportEventsResponse, clock: float) -> None:
        self.link.on_answer(events, answer, clock + self.link.offset)

    def on_brief(self, brief: RobotBrief, clock: float) -> None:
        """It must have been asked for after the last answer, and with `link.outbox.unconfirmed`."""
        self.link.on_brief(brief, clock)
        self._route.define(now := clock + self.link.offset)
        self._follow_plan(now)

    def on_contact(self, clock: float) -> None:
        """The site answers, and has no news."""
        self.link.answered_at = clock + self.link.offset

    def leave(self, clock: float) -> None:
        """Gives back to the site the jobs that are not begun. Call it only while the site answers."""
        self._is_leaving, ledger = True, self.ledger
        for mark in [mark for mark in sorted(ledger.owned[ledger.me]) if not ledger.job_of(mark).is_begun]:
            ledger.pass_on(mark, "", clock + self.link.offset)

    def accept(self, events: Sequence[Event], clock: float, *, is_checked: bool = False) -> None:
        """Becomes the first owner of new jobs, unless it knows of them. Raises InputError.

        No other robot may be given them, and nor may the site: the robots report them.
        """
        ledger, now = self.ledger, clock + self.link.offset
        if self._knows(events):
            return
        if not is_checked and (faults := submission_faults(events, ledger, now)):
            raise InputError(faults)
        tasks = open_tasks(events, ledger.marks)
        for task in tasks:
            ledger.learn(Ownership(mark=task.mark, turn=1, owner=ledger.me, stage=ACCEPTED), now)
            ledger.learn_task(task, now)
            self.link.forward(task.mark)
        for tied in {ledger.job_of(task.mark).marks: ledger.job_of(task.mark) for task in tasks}.values():
            self._notes.append(f"Took the new job {tied.job.id}.")
            if not self.link.is_up(now):
                self.negotiation.call(tied, now, is_new=True)

    def step(self, clock: float, status: Status, heard: Sequence[bytes] = ()) -> Output:
        if not self.ledger.brief.revision:
            return Output(Command(), None, [], math.inf, self._take_notes(), [])
        self._now = now = clock + self.link.offset
        before, self._status, is_up = self._status, status, self._note_link(now)
        if not before or before.trouble != status.trouble:
            self.negotiation.review_at = now
        if not before and not is_up:  # A person may have released its tasks while it was switched off.
            self._peers.tell(sorted(self.ledger.owned[self.ledger.me]))
        self._track(status, is_up, now)
        answers = self._hear(heard, clock)
        wake = self.negotiation.award(self._hindrances, is_up, now)
        if not is_up:
            wake = min(wake, self._negotiate(now))
        self._refresh()
        is_stopped = bool(status.trouble) or self.link.is_held_down
        called = frozenset(self.negotiation.calls)
        situation = Situation(status, is_stopped, is_up, is_up and self.link.is_settled, called)
        choice = self._dispatcher.choose(situation, self._start(), now)
        self.link.note_trouble(status.trouble or choice.trouble or self._actions.trouble, now)
        if choice.awaited and not is_up:
            if now >= self._asked_at + self._options.review:
                self._asked_at, self._peers.draft.awaited[:] = now, choice.awaited
            wake = min(wake, self._asked_at + self._options.review)
        wake = min(wake, choice.wake, self._peers.repeat_hand_overs(is_up, now))
        action = choice.command.action
        messages, due = self._peers.speak(not self._is_able(), action.charger if action else "", is_up, now)
        wake = min(wake, due, self.link.answered_at + self._options.grace + _INSTANT if is_up else math.inf)
        wake = max(wake, now + _INSTANT) - self.link.offset
        return Output(
            _shifted(choice.command, -self.link.offset),
            choice.stop,
            messages,
            wake,
            self._take_notes(),
            answers,
        )

    def _follow_plan(self, now: float) -> None:
        if self.link.is_settled:
            self._actions.follow_plan(self._status, now)
            action, mark = self._actions.current, self._actions.task.mark
            is_at_work = action and action.task and mark in self.ledger.tasks
            self.link.follow_plan(self.ledger.job_of(mark).members if is_at_work else (), now)
            self._route.follow_plan()

    def _note_link(self, now: float) -> bool:
        if (is_up := self.link.is_up(now)) != self._was_up:
            self._was_up = is_up
            self._notes.append("Following the site's plan." if is_up else "Working on without the server.")
            if not is_up and (names := self._unreserved()):
                self._notes.append(f"These are not reserved, and wait for the server: {listed(names)}.")
        return is_up

    def _unreserved(self) -> list[str]:
        """The tasks that the plan gives to the robot alone, and that nobody owns."""
        ledger = self.ledger
        tasks = [ledger.tasks[mark] for mark in ledger.owned[""]]
        return sorted(each.task.id for each in tasks if each.planned.assignment.agents == [ledger.me])

    def _track(self, status: Status, is_up: bool, now: float) -> None:
        actions, had = self._actions, self._actions.current
        actions.track(status, now)
        if had and not actions.current and not is_up and self.ledger.entry(actions.task.mark).stage == DONE:
            self._peers.tell([actions.task.mark])
        if (
            actions.declined in self.ledger.tasks
            and not (tied := self.ledger.job_of(actions.declined)).is_begun
        ):
            self._route.postpone(tied)
        if actions.declined and is_up:
            self._follow_plan(now)
        actions.declined = 0
        self.link.note_status(status, bool(actions.current), self._route.router.full, now)

    def _hear(self, heard: Sequence[bytes], clock: float) -> list[tuple[int, bytes]]:
        answers, ledger, now = [], self.ledger, self._now
        for index, message in enumerate(map(decode, heard)):
            if message.HasField("submission") and message.submission.robot in ("", ledger.me):
                answers.append((index, self._answer(message.submission, clock)))
            elif message.sender and message.sender != ledger.me:
                for mark in self._peers.hear(message, now):
                    self.link.forward(mark)
                self.negotiation.hear(message, self._is_able(), self._actions.refused, now)
        return answers

    def _answer(self, given: RadioMessage.Submission, clock: float) -> bytes:
        """A robot that is not named says what it would do, and names itself if it has the jobs already."""
        answer, events = RadioMessage.Submission(id=given.id), list(given.events)
        if self._knows(events):
            answer.robot = self.ledger.me
        elif faults := submission_faults(events, self.ledger, self._now):
            answer.refusal = "; ".join(map(str, faults[:10]))
        elif given.robot:
            self.accept(events, clock, is_checked=True)
            answer.robot = self.ledger.me
        return encode(RadioMessage(sender=self.ledger.me, is_unable=not self._is_able(), answer=answer))

    def _knows(self, events: Sequence[Event]) -> bool:
        ledger, are_jobs = self.ledger, bool(events) and all(each.HasField("task_added") for each in events)
        return are_jobs and all(m in ledger.tasks or ledger.entry(m).mark for m in marks_of(events))

    def _negotiate(self, now: float) -> float:
        negotiation = self.negotiation
        self._refresh()
        if not negotiation.bidder or not self._route.marks:
            return math.inf
        if now >= negotiation.review_at:
            outlook = self._dispatcher.outlook(self._start())
            negotiation.review(self._hindrances(outlook.hindrances), outlook.late, now)
        return min([negotiation.review_at, *(call.until for call in negotiation.calls.values())])

    def _hindrances(self, known: dict[int, str] | None = None) -> dict[int, str]:
        self._refresh()
        if not self._is_able():
            return {self.ledger.job_of(mark).marks[0]: "it is out" for mark in self._route.marks}
        return self._dispatcher.outlook(self._start()).hindrances if known is None else known

    def _is_able(self) -> bool:
        return not (self.link.trouble or self.link.is_held_down or (self._status and self._status.trouble))

    def _refresh(self) -> None:
        if self._route.is_stale:
            self._route.refresh(self._start(), self._now)
            self.negotiation.review_at = min(self.negotiation.review_at, self._now)

    def _start(self) -> Start:
        assert self._status
        status, action = self._status, self._actions.current
        if not action:
            return Start(max(self._now, status.arrival + self.link.offset), status.location, status.battery)
        level = action.level if action.charger else status.battery
        return Start(max(self._now, action.end), action.location, level)

    def _view(self) -> View:
        self._refresh()
        ledger, route = self.ledger, self._route
        stops = route.stops(mark for mark in route.marks if self._dispatcher.may_do_alone(mark))
        router, peers = route.router, self._peers
        return View(self._now, ledger.me, router.definition, router, self._start(), stops, peers, peers.heard)

    def _take_notes(self) -> list[str]:
        notes, self._notes[:] = self._notes[:], []
        return notes


def _shifted(command: Command, seconds: float) -> Command:
    def shifted(action: Action | None) -> Action | None:
        return action and action._replace(start=action.start + seconds, end=action.end + seconds)

    if not seconds:
        return command
    return command._replace(action=shifted(command.action), upcoming=shifted(command.upcoming))
