"""The learned bidder, and the baseline that has the same network but gets no bids."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cotakt_models.fleet import network
from cotakt_models.fleet.auction import Auction, Tuning, price_bytes, price_of
from cotakt_models.fleet.bidding import View
from cotakt_models.fleet.features import LATELY, Demand, Description, described
from cotakt_models.fleet.jobs import Job
from cotakt_models.fleet.routes import Router, Start, Stop

BID_BYTES = 3
_MOST_IMAGINED, _JOBS_IMAGINED = 4, 3  # Peers, and jobs of each.


class Choice(NamedTuple):
    """Those to whom an owner could give a job."""

    names: list[str]
    costs: NDArray[np.float64]  # In usual jobs.
    context: list[tuple[bool, bool, float]]  # As `network.CONTEXT`.
    usual_job: float


class LearnedBidder(Auction):
    """Its offers and its margin are the auction's. What it says in a bid, and who wins, is learnt."""

    def __init__(self, layers: network.Layers, tuning: Tuning | None = None) -> None:
        super().__init__(tuning)
        self._layers, self._demands = layers, dict[str, Demand]()

    def bid(self, view: View, job: Job) -> bytes | None:
        return self._bid_for(view, job)

    def award(self, view: View, job: Job, bids: Mapping[str, bytes], must_go: bool) -> str:
        self.note_offer(view, job)
        demand = self._demand(view, job)
        offers = {name: bid for name, bid in sorted(bids.items()) if len(bid) == BID_BYTES}
        if offers and not must_go and (own := self._bid_for(view, job)):
            offers = {view.me: own, **offers}
        if len(offers) < 2:
            return next(iter(offers), view.me)
        heard = min(1.0, len(offers) / max(1, len(demand.skilled(view.router.steps(job).skill))))
        context = [(name == view.me, view.me not in offers, 2 * heard - 1) for name in offers]
        prices = np.array([price_of(bid) for bid in offers.values()]) / demand.usual_job
        values = np.array([divmod(bid[2], network.LEVELS) for bid in offers.values()])
        shares = np.full(len(offers), 1 / len(offers))
        costs = network.decode(np, self._layers, prices, values, np.array(context), shares)
        return self.choose(view, job, Choice([*offers], costs, context, demand.usual_job))

    def choose(self, view: View, job: Job, choice: Choice) -> str:
        margins = [self.tuning.margin / choice.usual_job * (name != view.me) for name in choice.names]
        return choice.names[(choice.costs + margins).argmin()]

    def describe(self, view: View, job: Job) -> Description | None:
        """None if the robot cannot take the job."""
        demand = self._demand(view, job)
        found = view.router.insertion(view.start, view.stops, job, view.now)
        return described(view, job, found, demand) if found else None

    def _bid_for(self, view: View, job: Job) -> bytes | None:
        if not (own := self.describe(view, job)):
            return None
        price, values = network.encode(np, self._layers, np.array(own.terms), np.array(own.features))
        high, low = values.tolist()
        return price_bytes(float(price)) + bytes([round(high) * network.LEVELS + round(low)])

    def _demand(self, view: View, job: Job) -> Demand:
        demand = self._demands.get(view.me)
        if not demand or demand.router is not view.router:
            demand = self._demands[view.me] = Demand(view.router, demand)
            for known in *(each for peer in view.peers.values() for each in peer.jobs[:1]), job:
                demand.note(known, view.now)
        demand.note(job, view.now)
        return demand


class SilentBidder(LearnedBidder):
    """It never bids. An owner works out its peers' bids from the jobs that it knows them to have."""

    def __init__(self, layers: network.Layers, tuning: Tuning | None = None) -> None:
        super().__init__(layers, tuning)
        self._routers: dict[str, Router] = {}

    def bid(self, view: View, job: Job) -> None:
        self._demand(view, job)

    def award(self, view: View, job: Job, bids: Mapping[str, bytes], must_go: bool) -> str:
        able = [name for name in view.peers if not self._router(view, name).objection(job)]
        near = [name for name in able if name in view.heard and view.now - view.heard[name] <= LATELY]
        near = sorted(near, key=view.heard.__getitem__)[-_MOST_IMAGINED:]
        if able and must_go and not near:  # Then each is tried in turn.
            near = [able[int(view.now) // 7 % len(able)]]
        near = [name for name in near if view.peers[name].is_able]
        imagined = {name: self._bid_for(self._imagined(view, name), job) for name in near}
        return super().award(view, job, {name: bid for name, bid in imagined.items() if bid}, must_go)

    def _imagined(self, view: View, name: str) -> View:
        jobs = view.peers[name].jobs[-_JOBS_IMAGINED:]
        stops = [Stop(job, task) for job in jobs for task in job.tasks]
        start = Start(view.now, view.start.location)
        return view._replace(me=name, router=self._router(view, name), start=start, stops=stops)

    def _router(self, view: View, name: str) -> Router:
        if name not in self._routers or self._routers[name].definition is not view.definition:
            self._routers[name] = Router(view.definition, name)
        return self._routers[name]
