"""Times, durations and lists as people read them."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

NAMES_SHOWN = 6
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def length(seconds: int) -> str:
    """Such as "1 h 5 min"."""
    parts = []
    for size, unit in _UNITS:
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count} {unit}")
    return " ".join(parts) or "0 s"


def local_time(epoch_second: int, zone: ZoneInfo) -> str:
    """Such as "2027-01-04 06:30 CET"."""
    try:
        moment = datetime.fromtimestamp(epoch_second, zone)
    except (OverflowError, ValueError):
        return "a time outside the calendar"
    return moment.strftime("%Y-%m-%d %H:%M:%S %Z" if moment.second else "%Y-%m-%d %H:%M %Z")


def listed(names: Sequence[str]) -> str:
    """Such as "A, B and C". A long list is cut short."""
    if len(names) > NAMES_SHOWN + 1:
        names = [*names[:NAMES_SHOWN], f"{len(names) - NAMES_SHOWN} more"]
    if len(names) < 2:
        return names[0] if names else "nobody"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def roughly(seconds: float) -> str:
    """A length of time, in whole minutes from two minutes up."""
    seconds = abs(seconds)
    return length(round(seconds) if seconds < 120 else 60 * round(seconds / 60))


def counted(count: int, noun: str) -> str:
    """Such as "1 task" or "1,200 tasks"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
