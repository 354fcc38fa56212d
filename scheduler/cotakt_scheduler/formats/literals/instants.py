"""Times of day and instants. What could be read in two ways is refused."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.literals.dates import DateOrder, date_in, parse_date, tidy
from cotakt_scheduler.formats.literals.zones import UnknownZone
from cotakt_scheduler.support.limits import LAST_SECOND

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)
_YEARS = range((datetime.min.replace(tzinfo=UTC) - EPOCH) // _SECOND, LAST_SECOND + 1)
_REAL_YEARS = range(1950, 9999)  # Others stand for "always" or "never".
COMES_TWICE, IS_SKIPPED = "as the clocks go back", "as the clocks skip it"
_TIME = r"(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)?"
_TIME_OF_DAY = re.compile(_TIME)
_INSTANT = re.compile(rf"(.+?)(?:t|,? |,? at ){_TIME} ?(z|utc|gmt|(?:utc|gmt)?([+-])(\d\d?):?([0-5]\d)?)?")


def parse_instant(text: str, zone: tzinfo, order: DateOrder | None = None) -> int:
    """Nanoseconds since 1970. A time with no offset is on the zone's clock, and a bare date is its 00:00."""
    words = tidy(text)
    if not (match := _INSTANT.fullmatch(words)):
        return localise(datetime.combine(parse_date(text, order), datetime.min.time()), zone)
    day, hour, minute, second, fraction, half, offset, sign, hours, minutes = match.groups()
    since_midnight = timedelta(seconds=_second_of_day(text, hour, minute, second, half))
    midnight = datetime.combine(date_in(day, text, order), datetime.min.time())
    if int(hours or 0) > 23 or since_midnight > datetime.max - midnight:
        raise ValueError(f"{quote(text)} is out of range; correct it")
    if offset:
        ahead = timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * int(f"{sign or '+'}1")
        if isinstance(zone, UnknownZone) and midnight.year in _REAL_YEARS:
            zone.note_offset(text, ahead)
        zone = timezone(ahead)
    return localise(midnight + since_midnight, zone) + int((fraction or "").ljust(9, "0"))


def has_time(text: str) -> bool:
    return bool(_INSTANT.fullmatch(tidy(text)))


def end_of_day(day: date, zone: tzinfo) -> int:
    """Nanoseconds since 1970 of the next day's first instant, even where the clocks change at midnight."""
    _note_local(day, zone)
    last = datetime.combine(day, time(23, 59, 59, fold=1), zone)
    return min((last - EPOCH) // _SECOND + 1, _YEARS.stop - 1) * NANOS


def localise(local: datetime, zone: tzinfo) -> int:
    """Nanoseconds since 1970 of a time on the zone's clock."""
    _note_local(local, zone)
    first, second = (local.replace(tzinfo=zone, fold=fold, microsecond=0) for fold in (0, 1))
    before, after = first - EPOCH, second - EPOCH
    if before > after:
        raise ValueError(f"{local} does not exist in {zone}, {IS_SKIPPED}; use a time they show")
    if before < after:
        choices = f'"{first.isoformat(" ")}" or "{second.isoformat(" ")}"'
        raise ValueError(f"{local} comes twice in {zone}, {COMES_TWICE}; write {choices}")
    # The first and last day stand for "always" and "never", and may lie outside the years in UTC.
    return min(max(before // _SECOND, _YEARS.start), _YEARS.stop - 1) * NANOS + local.microsecond * 1000


def _note_local(local: date, zone: tzinfo) -> None:
    if isinstance(zone, UnknownZone) and local.year in _REAL_YEARS:
        zone.note_local(str(local))


def note_time_of_day(text: str, zone: tzinfo) -> str:
    if isinstance(zone, UnknownZone):
        zone.note_time_of_day(text)
    return text


def parse_time_of_day(text: str) -> str:
    """A time of day as "06:00"."""
    if not (match := _TIME_OF_DAY.fullmatch(tidy(text))):
        raise ValueError(f'{quote(text)} is not a time of day; write one such as "06:00"')
    hour, minute, second, _, half = match.groups()
    minutes, seconds = divmod(_second_of_day(text, hour, minute, second, half), 60)
    if seconds:
        raise ValueError(f"{quote(text)} has seconds; give whole minutes")
    return f"{minutes // 60:02}:{minutes % 60:02}"


def format_instant(nanos: int, zone: tzinfo) -> datetime | str:
    """The time on the zone's clock where that says it all, and otherwise text with an offset."""
    seconds, fraction = divmod(nanos, NANOS)
    moment = EPOCH + timedelta(seconds=seconds)
    if moment.year in _REAL_YEARS:
        local = moment.astimezone(zone)
        if not fraction and local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset():
            return local.replace(tzinfo=None)
        if local.second == moment.second:
            moment = local
    text = moment.isoformat(" ")
    offset = "" if isinstance(zone, UnknownZone) and moment.year in _REAL_YEARS else text[19:]
    return text[:19] + f".{fraction:09}".rstrip("0").rstrip(".") + offset


def _second_of_day(text: str, hour: str, minute: str | None, second: str | None, half: str | None) -> int:
    hours, minutes, seconds = int(hour), int(minute or 0), int(second or 0)
    if (half and hours > 12) or minutes > 59 or seconds > 59 or (hours, minutes, seconds) > (24, 0, 0):
        raise ValueError(f"{quote(text)} has a time that no clock shows; correct it")
    if half:
        hours = hours % 12 + (12 if half == "p" else 0)
    return (hours * 60 + minutes) * 60 + seconds
