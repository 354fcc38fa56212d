"""How a plan may turn out, by Monte Carlo. Its kernel is compiled when a problem first needs it."""

from cotakt_scheduler.solving.risk.assessment import (
    Assessment,
    assess,
    failures_of,
    has_spreads,
    is_uncertain,
    sampled_ends,
    seconds_to_assess,
    trial,
)
from cotakt_scheduler.solving.risk.pricing import HARD_WEIGHT, Outcomes

__all__ = [
    "HARD_WEIGHT",
    "Assessment",
    "Outcomes",
    "assess",
    "failures_of",
    "has_spreads",
    "is_uncertain",
    "sampled_ends",
    "seconds_to_assess",
    "trial",
]
