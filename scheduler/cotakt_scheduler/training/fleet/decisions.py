"""Plays shifts, and records each choice among bids with what the bidders knew."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.bidding import View
from cotakt_models.fleet.features import Description
from cotakt_models.fleet.jobs import Job
from cotakt_models.fleet.network import Layers
from cotakt_models.fleet.policy import Choice, LearnedBidder, SilentBidder
from cotakt_sim.fleet.market import Market, Shift

_CLEAR_LEAD = 6  # In temperatures. Such a choice has next to no gradient.


class Decision(NamedTuple):
    call: int  # Its index in the market's ledger.
    choice: Choice
    bidders: list[Description]
    chosen: int


@dataclass(eq=False)
class Play:
    """One shift with one policy. `pick` gives the index of the winner, or None to record no decision."""

    pick: Callable[[Job, Choice], int | None]
    takers: Mapping[str, str] | None = None  # If a demonstrator decides. Then no job is offered again.
    decisions: list[Decision] = field(default_factory=list)
    described: dict[str, Description | None] = field(default_factory=dict)  # In the latest call, by robot.
    market: Market = field(init=False)

    def run(self, shift: Shift, layers: Layers, radio: bool) -> "Play":
        kind = _Recording if radio else _RecordingSilently
        self.market = Market(shift, lambda _: kind(layers).joining(self), offers=self.takers is None)
        self.market.play(self.takers)
        return self


class _Recording(LearnedBidder):
    def joining(self, play: Play) -> "_Recording":
        self._play = play
        return self

    def describe(self, view: View, job: Job) -> Description | None:
        found = self._play.described[view.me] = super().describe(view, job)
        return found

    def choose(self, view: View, job: Job, choice: Choice) -> str:
        play = self._play
        if (chosen := play.pick(job, choice)) is None:
            return super().choose(view, job, choice)
        bidders = [each for name in choice.names if (each := play.described[name])]
        play.decisions.append(Decision(len(play.market.ledger), choice, bidders, chosen))
        return choice.names[chosen]


class _RecordingSilently(_Recording, SilentBidder):
    pass


def following(takers: Mapping[str, str]) -> Play:
    """A play that gives each job to whom a demonstrator did, and records the calls in which that one bid."""

    def pick(job: Job, choice: Choice) -> int | None:
        return choice.names.index(takers[job.id]) if takers.get(job.id) in choice.names else None

    return Play(pick, takers)


def exploring(temperature: float, rng: np.random.Generator) -> Play:
    """A play that samples from the softmax of the bids' costs, by the Gumbel trick."""

    def pick(job: Job, choice: Choice) -> int | None:
        best, second = np.partition(choice.costs, 1)[:2]
        if second - best > _CLEAR_LEAD * temperature:
            return None
        return int((choice.costs - temperature * rng.gumbel(size=len(choice.costs))).argmin())

    return Play(pick)


def advantages(plays: list[Play], horizon: float) -> list[float]:
    """For each decision of plays of one shift: how much less the later calls cost than in the other plays.

    The call's own cost is left out, because it is known for every bidder and need not be sampled.
    """
    ledgers = [
        np.array([(each.time, each.cost) for each in play.market.ledger]).reshape(-1, 2) for play in plays
    ]
    found = []
    for play, own in zip(plays, ledgers, strict=True):
        for decision in play.decisions:
            now, usual = own[decision.call, 0], decision.choice.usual_job
            # Calls at this very instant come in another order in other plays.
            later = [each[each[:, 0] > now] for each in ledgers]
            costs = [np.exp((now - each[:, 0]) / (horizon * usual)) @ each[:, 1] / usual for each in later]
            mine = costs[plays.index(play)]
            found.append(float((sum(costs) - mine) / (len(plays) - 1) - mine))
    return found
