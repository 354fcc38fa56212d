"""A log of cases, whichever shape its file had."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_EPOCH = datetime(1970, 1, 1)
COLUMNS = ("case", "kind", "activity", "arrival", "start", "end", "due", "weight", "crew")


class Performer(NamedTuple):
    """A person, a robot or a piece of equipment that a log names."""

    name: str
    kind: int  # An `Agent.Kind`.
    label: str = ""  # What the log calls such performers, such as "Surgeon". Never a person's name.


@dataclass
class CaseLog:
    """`rows` has the `COLUMNS`, and a row for each time that an activity was done.

    Times are seconds since 1970 on the site's own clock, and NaN where the log does not say. Only `end` is
    always known. A crew is a tuple of `Performer`.
    """

    name: str
    rows: pd.DataFrame
    time_zone: str = ""
    is_booked: bool = False  # Whether `arrival` is the time of an appointment.
    read_from: dict[str, list[str]] = field(default_factory=dict)  # Each field's headers.
    remarks: list[str] = field(default_factory=list)  # What was set aside or guessed in reading.


def frame(**columns: Any) -> pd.DataFrame:
    """Rows for a `CaseLog`. Columns that are left out are unknown."""
    rows = pd.DataFrame({"kind": "", **columns})
    if "crew" not in rows:
        rows["crew"] = [()] * len(rows)
    return rows.reindex(columns=[*COLUMNS, *(name for name in rows if name not in COLUMNS)])


def moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))


def on_clock(instants: Any, zone: str) -> Floats:
    """Seconds since 1970, as the zone's clock shows them."""
    times = pd.to_datetime(np.asarray(instants, float), unit="s", utc=True).tz_convert(zone or "UTC")
    return _seconds(times.tz_localize(None))


def off_clock(shown: Any, zone: str) -> Floats:
    """The inverse of `on_clock`. A time that comes twice is the later one."""
    times = pd.to_datetime(np.asarray(shown, float), unit="s")
    local = times.tz_localize(zone or "UTC", np.zeros(len(times), bool), "shift_forward")
    return _seconds(local.tz_convert(None))


def _seconds(times: pd.DatetimeIndex) -> Floats:
    return np.asarray((times - pd.Timestamp(0)) / pd.Timedelta(seconds=1), float)
