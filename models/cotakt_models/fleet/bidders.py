"""The fallbacks that a site can give its robots, by name."""

from pathlib import Path

from cotakt_models.fleet.auction import Auction
from cotakt_models.fleet.bidding import Bidder


def bidder_for(name: str, weights: Path | None = None) -> Bidder | None:
    """A new bidder for one robot, or None for "plan". `name` is one of `FALLBACKS`, or "" for the default."""
    return None if name == "plan" else Auction()
