"""From a problem to a checked schedule."""

from cotakt_scheduler.solving.entry import solve
from cotakt_scheduler.solving.warmup import warm_up

__all__ = ["solve", "warm_up"]
