"""The user's options for reading a work log."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class LogOptions:
    # The headers to read each field from, where they are not the usual ones. Several make a joint type.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unit: str | None = None  # What bare numbers count in durations whose header has no unit.
    where: Mapping[str, Collection[str]] = field(default_factory=dict)  # Only rows with these values.
    day_first: bool | None = None  # For dates such as 01/02/2027. Default: as the log's other dates show.
    time_zone: str = ""  # Of times with no offset. With none, they are taken as written.
    robots: Collection[str] = ()
