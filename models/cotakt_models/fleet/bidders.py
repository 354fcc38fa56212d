"""The fallbacks that a site can give its robots, by name."""

from pathlib import Path

from cotakt_models.fleet import weights as stored
from cotakt_models.fleet.auction import Auction
from cotakt_models.fleet.bidding import Bidder
from cotakt_models.fleet.policy import LearnedBidder

DEFAULT = "fleet"  # The best in the benchmark, though its lead over the auction may be chance.


def bidder_for(name: str, weights: Path | None = None) -> Bidder | None:
    """A new bidder for one robot, or None for "plan". Raises InputError for `weights` that cannot be used.

    `name` is one of `FALLBACKS`, or "" for the default.
    """
    if (name or DEFAULT) == "fleet":
        return LearnedBidder(stored.load(weights) if weights else stored.shipped())
    return None if name == "plan" else Auction()
