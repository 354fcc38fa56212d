"""Adds to a plan's cost what overruns, failures and new work are expected to add. No time or rule changes."""

from cotakt_scheduler.solving.resident.hedging.hedges import Hedges
from cotakt_scheduler.solving.resident.hedging.pricing import hedges_for
from cotakt_scheduler.solving.resident.hedging.runner import HedgedRunner

__all__ = ["HedgedRunner", "Hedges", "hedges_for"]
