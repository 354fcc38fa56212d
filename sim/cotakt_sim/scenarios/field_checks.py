"""The checks that several of a scenario's messages share."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from cotakt.v1 import DispatchRule, Distribution, Link, Shift
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.limits import MAX_SKIP_COST, MAX_WEIGHT
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_sim.scenarios.expansion import DAY

MOST_DAYS = 300
_SHARE, _SPREAD, _ANY_TIME = (0, 1), (0, 2), (0, math.inf)
# Fields of one name have one range in every message. Times are in seconds.
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("mishaps", "fatigue", "late", "repeated", "missing", "rush", "share"), _SHARE),
    **dict.fromkeys(("talent_spread", "noise", "day_spread", "spread"), _SPREAD),
    **dict.fromkeys(("absence", "rework"), (0, 0.9)),
    **dict.fromkeys(("count", "experience"), (0, 1_000_000)),
    **dict.fromkeys(("window", "stop_after"), (60, math.inf)),
    "days": (1, MOST_DAYS),
    "scale": (1, 1000),
    "first_time": (1, 20),
    "halving_repetitions": (0.1, 10_000),
    "forgetting": (DAY, math.inf),
    **dict.fromkeys(("weight", "early_weight"), (0, MAX_WEIGHT)),
    **dict.fromkeys(("skip_cost", "missed_limit_cost"), (0, MAX_SKIP_COST)),
    **dict.fromkeys(("margin", "patience"), (0, 10)),
    **dict.fromkeys(("deadline_margin", "tolerance"), (0, 100)),
}
_LEAST_BREAKDOWN_INTERVAL, _MOST_QUANTILES, _MOST_DEVIATION = 600, 1001, 10
_ENUMS = {"Crews": Link, "Shape": Distribution}


def check_numbers(audit: Audit, message: Any) -> None:
    """Checks the message's own numbers, lengths of time, choices, days of the week and distributions."""
    for field, value in message.ListFields():
        name, kind = field.name, field.message_type and field.message_type.name
        if name == "experience_by_type":
            for each, count in sorted(value.items()):
                audit.number(f"{name}[{quote(each)}]", count, *_RANGES["experience"])
        elif field.is_repeated:
            if check := _OF_EACH.get(name):
                audit.each(name, value, check)
        elif kind == "Duration":
            least = _RANGES.get(name, _ANY_TIME)[0]
            least = _LEAST_BREAKDOWN_INTERVAL if name == "breakdown_interval" and value.seconds else least
            if audit.duration(name, value) < least:
                audit.refuse(name, f"{value.seconds}s is too short; use {least:,}s or more")
        elif kind == "Distribution":
            audit.part(name, message, _check_distribution)
        elif name in _RANGES:
            audit.number(name, value, *_RANGES[name])
        elif choices := field.enum_type:
            audit.choice(name, value, getattr(_ENUMS.get(choices.name, DispatchRule), choices.name))


def check_ids(audit: Audit, name: str, entries: Sequence[Any]) -> None:
    seen = set()
    for index, entry in enumerate(entries):
        if not entry.id:
            audit.refuse(f"{name}[{index}].id", "is missing; give each entry an id")
        elif entry.id in seen:
            audit.refuse(f"{name}[{index}].id", f"{quote(entry.id)} is used twice; rename one")
        elif len(entry.id) > 60 or "/" in entry.id:
            audit.refuse(f"{name}[{index}].id", 'must have at most 60 characters, and no "/"')
        seen.add(entry.id)


def check_name(audit: Audit, field: str, name: str, known: Collection[str], what: str) -> bool:
    """Refuses a name that is not among the `known`, which are each `what`. Returns whether it is."""
    if name not in known:
        advice = Suggester(known).advice(name, f"use one of {', '.join(list(known)[:20]) or 'none'}")
        audit.refuse(field, f"{quote(name)} is not {what}; {advice}")
    return name in known


def _check_distribution(audit: Audit, given: Distribution) -> None:
    check_numbers(audit, given)
    times = [each.seconds + each.nanos / 1e9 for each in given.quantiles]
    if times and (given.shape or given.HasField("mean") or given.HasField("deviation")):
        audit.refuse("quantiles", "are given beside a mean, deviation or shape; give one or the other")
    elif times and not 2 <= len(times) <= _MOST_QUANTILES:
        audit.refuse("quantiles", f"has {len(times):,} entries; give 2 to {_MOST_QUANTILES:,}")
    elif any(first > second for first, second in pairwise(times)):
        audit.refuse("quantiles", "are out of order; list them from the least time to the most")
    elif not times and not given.HasField("mean"):
        audit.refuse("mean", "is missing; give a mean or quantiles")
    elif given.deviation.seconds > _MOST_DEVIATION * given.mean.seconds:
        audit.refuse(
            "deviation", f"is over {_MOST_DEVIATION} times the mean; check the units, or give quantiles"
        )
    elif given.shape == Distribution.EXPONENTIAL and given.HasField("deviation"):
        audit.refuse("deviation", "is set, but that of an exponential time is its mean; remove it")


_OF_EACH: dict[str, Any] = {
    "days": lambda audit, day: audit.choice("", day, Shift.Day, required=True),
    "counts": lambda audit, count: audit.number("", count, *_RANGES["count"]),
    "quantiles": lambda audit, length: audit.duration("", length),
    "percentiles": lambda audit, percent: audit.number("", percent, 1, 99),
}
