"""The contract net in which robots pass jobs on. The bidder advises, and this keeps the rules."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from cotakt.v1 import RadioMessage
from cotakt_models.fleet.bidding import Bidder, View
from cotakt_scheduler.fleet.commands import Options
from cotakt_scheduler.fleet.ledger import Ledger
from cotakt_scheduler.fleet.peers import Peers
from cotakt_scheduler.fleet.tied_tasks import TiedTasks

_LATE_REVIEWS = 3  # Between two calls for a job that is only late.


class _Call(NamedTuple):
    until: float
    bids: dict[str, bytes]


class Negotiation:
    """Jobs go by the mark of their first task. `view` gives what the robot knows now."""

    def __init__(
        self,
        ledger: Ledger,
        peers: Peers,
        bidder: Bidder | None,
        options: Options,
        view: Callable[[], View],
        notes: list[str],
    ) -> None:
        self._ledger, self._peers, self.bidder, self._options = ledger, peers, bidder, options
        self._view, self._notes = view, notes
        self.calls: dict[int, _Call] = {}
        self._called_at: dict[int, float] = {}
        self._asked: dict[int, tuple[float, RadioMessage.Bid]] = {}  # Calls for jobs that it has yet to get.
        self.review_at = -math.inf

    def call(self, tied: TiedTasks, now: float, *, is_new: bool = False) -> None:
        if self.bidder and self._is_free(tied):
            self.calls[tied.marks[0]], self._called_at[tied.marks[0]] = (
                _Call(now + self._options.bidding, {}),
                now,
            )
            self._peers.draft.calls.add(marks=tied.marks, checksum=tied.checksum)
            self._peers.tell(tied.marks if is_new else (), with_tasks=True)

    def hear(self, message: RadioMessage, is_able: bool, refused: set[int], now: float) -> None:
        for bid in message.bids:
            if bid.marks and bid.marks[0] in self.calls:
                self.calls[bid.marks[0]].bids[message.sender] = bid.content
        if not (self.bidder and is_able):
            return
        answered = [self._asked.pop(each.mark) for each in message.tasks if each.mark in self._asked]
        for call in [*(call for until, call in answered if now <= until), *message.calls]:
            if call.marks and refused.isdisjoint(call.marks):
                self._answer(call, message, now)

    def award(self, hindrances: Callable[[], Mapping[int, str]], is_up: bool, now: float) -> float:
        """Ends the calls whose time is over. Returns when the next one's is."""
        ledger = self._ledger
        for mark in [mark for mark, call in self.calls.items() if is_up or now >= call.until]:
            bids, self.review_at = self.calls.pop(mark).bids, now
            if is_up or not self.bidder or mark not in ledger.tasks:
                continue
            if self._is_free(tied := ledger.job_of(mark)):
                winner = self.bidder.award(self._view(), tied.job, bids, mark in hindrances())
                if winner != ledger.me and (winner in bids or winner in ledger.brief.fleet):
                    for each in tied.marks:
                        ledger.pass_on(each, winner, now)
                    self._peers.tell(tied.marks)
                    self._notes.append(f"Handed {tied.job.id} over to {winner}.")
        return min((call.until for call in self.calls.values()), default=math.inf)

    def review(self, hindrances: Mapping[int, str], late: Mapping[int, float], now: float) -> None:
        """Calls for one job at a time, so that each bid knows of the award before it.

        `hindrances` are those that the robot cannot do, and `late` has the seconds by which some will be.
        """
        ledger, review = self._ledger, self._options.review
        self.review_at = now + review
        if self.calls or not self.bidder:
            return
        self._called_at = {m: at for m, at in self._called_at.items() if now < at + _LATE_REVIEWS * review}
        urgent = [mark for mark in hindrances if now >= self._called_at.get(mark, -math.inf) + review]
        urgent.sort(key=lambda mark: self._called_at.get(mark, -math.inf))
        urgent += [mark for mark in late if mark not in self._called_at]
        jobs = [tied for tied in map(ledger.job_of, urgent) if self._is_free(tied)][:1]
        if not jobs and ledger.owned[ledger.me]:
            offered = [
                ledger.marks[name] for name in self.bidder.offers(self._view()) if name in ledger.marks
            ]
            jobs = list(map(ledger.job_of, offered))
        for tied in jobs:
            self.call(tied, now)

    def _is_free(self, tied: TiedTasks) -> bool:
        """Whether it is the robot's to give."""
        is_own = bool(tied.marks) and self._ledger.owned[self._ledger.me].issuperset(tied.marks)
        return is_own and not (tied.is_begun or tied.is_shared or tied.needs_site)

    def _answer(self, call: RadioMessage.Bid, message: RadioMessage, now: float) -> None:
        ledger, first = self._ledger, call.marks[0]
        if any(map(ledger.is_over, call.marks)):
            self._peers.tell(call.marks)
            return
        tied = ledger.job_of(first) if first in ledger.tasks else None
        is_whole = tied and tied.marks == tuple(call.marks)
        is_current = tied and (
            tied.checksum == call.checksum or message.revision <= ledger.revision_of(first)
        )
        if tied and is_whole and is_current and self.bidder:
            is_possible = not any(map(self._options.objection, tied.job.tasks))
            if is_possible and (content := self.bidder.bid(self._view(), tied.job)) is not None:
                self._peers.draft.bids.add(marks=[first], content=content)
        elif not any(each.mark == first for each in message.tasks):
            self._asked = {mark: each for mark, each in self._asked.items() if now <= each[0]}
            self._asked[first] = now + self._options.bidding, call
            self._peers.draft.wanted.append(first)
