"""What a fleet may do in an outage, by name."""

from collections.abc import Callable

from cotakt_models.fleet import weights
from cotakt_models.fleet.auction import Auction
from cotakt_models.fleet.bidding import Bidder, View
from cotakt_models.fleet.policy import LearnedBidder, SilentBidder
from cotakt_models.fleet.routes import Insertion

Bidders = Callable[[], Bidder | None]  # Makes the one for a robot.


class Nearest(Auction):
    """A job goes to the robot that can be there first, and stays with it."""

    def offers(self, view: View) -> list[str]:
        return []

    def price(self, view: View, found: Insertion) -> float:
        return found.first.start - view.now


def bidders_of(policy: str, own_weights: bytes = b"") -> Bidders | None:
    """None for "halt" and "central", under which no controller runs."""
    if policy in ("fleet", "silent"):
        is_own = own_weights and policy == "fleet"
        layers = (
            weights.parse(own_weights, "fleet.weights") if is_own else weights.shipped(policy == "silent")
        )
        return lambda: (LearnedBidder if policy == "fleet" else SilentBidder)(layers)
    others: dict[str, Bidders] = {"auction": Auction, "nearest": Nearest, "plan": lambda: None}
    return others.get(policy)
