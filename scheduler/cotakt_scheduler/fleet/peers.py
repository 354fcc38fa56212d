"""Keeps robots' ledgers in step over a radio that loses messages, and knows who has been heard."""

import math
from collections.abc import Iterable, Iterator, Mapping

from cotakt.v1 import RadioMessage
from cotakt_models.fleet.bidding import Peer
from cotakt_scheduler.fleet.commands import Options
from cotakt_scheduler.fleet.ledger import HANDED, Ledger
from cotakt_scheduler.fleet.radio import encode, in_parts

_MOST_REPEATED = 40  # Tasks in one message.


class Peers(Mapping[str, Peer]):
    """A hand-over is repeated until its new owner accepts it, and passed on by whoever hears that robot."""

    def __init__(self, ledger: Ledger, options: Options) -> None:
        self._ledger, self._options = ledger, options
        self._last: dict[str, RadioMessage] = {}
        self.heard: dict[str, float] = {}
        self._repeat_at: dict[int, float] = {}
        self._told: dict[int, bool] = {}  # By mark, whether with its definition.
        self.draft = RadioMessage()  # What else is to be said.
        self._said_at, self._said = -math.inf, (False, "")

    def __getitem__(self, name: str) -> Peer:
        ledger, message = self._ledger, self._last.get(name)
        jobs = {tied.job.id: tied.job for tied in map(ledger.job_of, sorted(ledger.owned.get(name, ())))}
        is_down = any(each.went_down.agent == name for each in ledger.brief.outages)
        return Peer(list(jobs.values()), not (message.is_unable if message else is_down))

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._ledger.brief.fleet if name != self._ledger.me)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def users_of(self, charger: str, now: float) -> int:
        since = now - 2.5 * self._options.review
        return sum(self.heard[name] > since and said.charger == charger for name, said in self._last.items())

    def tell(self, marks: Iterable[int], *, with_tasks: bool = False) -> None:
        for mark in marks:
            self._told[mark] = with_tasks or self._told.get(mark, False)

    def hear(self, message: RadioMessage, now: float) -> list[int]:
        """Returns the marks of the tasks that the robot has thereby come to own."""
        ledger, gained = self._ledger, []
        self._last[message.sender], self.heard[message.sender] = message, now
        for heard in message.ownerships:
            ledger.learn(heard, now)
        for task in message.tasks:
            ledger.learn_task(task, now)
        for heard in message.ownerships:
            known = ledger.entry(mark := heard.mark)
            if known.owner == ledger.me and known.stage == HANDED:
                if mark not in ledger.tasks:
                    self.draft.wanted.append(mark)
                    continue
                ledger.accept(mark, now)
                gained.append(mark)
                known = ledger.entry(mark)
            is_concerned = known.owner == ledger.me or known.is_given
            if is_concerned and (known.turn, known.stage) > (heard.turn, heard.stage):
                self.tell([mark])
        for mark in filter(ledger.tasks.__contains__, message.wanted):
            if (known := ledger.entry(mark)).owner == ledger.me or known.owner == message.sender:
                self.tell(ledger.job_of(mark).members, with_tasks=True)
        self.tell(filter(ledger.is_over, message.awaited))
        for mark in ledger.unaccepted:
            known = ledger.entry(mark)
            if known.owner == message.sender and now >= self._due(mark, known.learnt + self._options.review):
                self._repeat(mark, now)
        return gained

    def repeat_hand_overs(self, is_up: bool, now: float) -> float:
        """Returns when to call it again. While the site answers, it tells the robots that it can reach."""
        ledger, wake = self._ledger, math.inf
        down = {each.went_down.agent for each in ledger.brief.outages} if ledger.unaccepted else ()
        for mark in sorted(ledger.unaccepted):
            if (entry := ledger.entry(mark)).is_given and (not is_up or entry.owner in down):
                if now >= self._due(mark, entry.learnt + self._options.bidding):
                    self._repeat(mark, now)
                wake = min(wake, self._due(mark, entry.learnt + self._options.bidding))
        return wake

    def speak(self, is_unable: bool, charger: str, is_up: bool, now: float) -> tuple[list[bytes], float]:
        """The datagrams to send, and when the next is due at the latest."""
        ledger, message, options = self._ledger, self.draft, self._options
        pause = options.review if charger else math.inf if is_up else options.beacon
        is_news = (is_unable and not is_up, charger) != self._said
        is_due = pause < math.inf and now >= self._said_at + pause
        if not (self._told or is_news or is_due or message.ListFields()):
            return [], self._said_at + pause if pause < math.inf else pause
        message.sender, message.revision = ledger.me, ledger.brief.revision
        message.is_unable, message.charger = is_unable, charger
        for mark, with_task in self._told.items():
            entry = ledger.entry(mark)
            message.ownerships.add(mark=mark, turn=entry.turn, owner=entry.owner, stage=entry.stage)
            if with_task and mark in ledger.tasks:
                message.tasks.append(ledger.shown(mark))
        self.draft, self._told = RadioMessage(), {}
        self._said_at, self._said = now, (is_unable and not is_up, charger)
        self._repeat_at = {mark: at for mark, at in self._repeat_at.items() if mark in ledger.unaccepted}
        return list(map(encode, in_parts(message))), now + pause

    def _due(self, mark: int, first: float) -> float:
        return max(first, self._repeat_at.get(mark, first))

    def _repeat(self, mark: int, now: float) -> None:
        """The pauses grow with the time that it has gone unanswered."""
        age, options = now - self._ledger.entry(mark).learnt, self._options
        if len(self._told) < _MOST_REPEATED:
            self.tell([mark])
            self._repeat_at[mark] = now + min(max(options.bidding, age / 2), options.review)
        else:
            self._repeat_at[mark] = now + options.bidding / 4
