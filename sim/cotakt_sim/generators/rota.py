"""When people work: long days from Monday to Saturday, with breaks that are staggered."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from cotakt.v1 import Break, Shift, ShiftPattern
from cotakt_models.timing.shifts import Horizon, pattern_windows
from cotakt_models.timing.windows import Window, within

ZONE = "Europe/Berlin"
FIRST_DAY = datetime(2027, 2, 1, tzinfo=ZoneInfo(ZONE))
DAYS = 366
DAY_OFF = FIRST_DAY + timedelta(days=2)
WORKING_DAYS = (Shift.MONDAY, Shift.TUESDAY, Shift.WEDNESDAY, Shift.THURSDAY, Shift.FRIDAY, Shift.SATURDAY)
# In minutes from midnight.
OPENING, CLOSING, BREAK = 7 * 60, 18 * 60, 30
BREAK_STARTS = {"first-break": 9 * 60, "second-break": 10 * 60, "third-break": 11 * 60}

START = int((FIRST_DAY + timedelta(minutes=OPENING)).timestamp())


def shift_pattern(name: str) -> ShiftPattern:
    def clock(minutes: int) -> str:
        return f"{minutes // 60:02}:{minutes % 60:02}"

    pause = Break(start=clock(BREAK_STARTS[name]), end=clock(BREAK_STARTS[name] + BREAK))
    shift = Shift(days=WORKING_DAYS, start=clock(OPENING), end=clock(CLOSING), breaks=[pause])
    return ShiftPattern(id=name, shifts=[shift], days_off=[DAY_OFF.date().isoformat()])


@cache
def windows(name: str) -> list[Window]:
    """The pattern's working time in epoch seconds."""
    horizon = Horizon(ZoneInfo(ZONE), FIRST_DAY.date(), years=1)
    end = int((FIRST_DAY + timedelta(days=DAYS)).timestamp())
    return within(pattern_windows(shift_pattern(name), horizon), START, end)


def after_working(seconds: float) -> int:
    """The instant at which the site has been open for this long."""
    days, rest = divmod(round(seconds), (CLOSING - OPENING) * 60)
    opening, _ = windows("first-break")[2 * days]
    return opening + rest


def day_of(instant: int) -> int:
    """Numbers the shifts, which never come near midnight."""
    return (instant - int(FIRST_DAY.timestamp())) // 86400
