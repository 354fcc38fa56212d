"""The zone of times that have no offset."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from cotakt_models.validation.settings import zone_fault
from cotakt_models.validation.suggestions import quote

NO_ZONE = "no time zone is named"


class UnknownZone(tzinfo):
    """The clock of input that names no zone. Its times are held as if in UTC, and come back as written.

    That is sound only while they meet no real instant, so each `note_` method raises ValueError for the
    first time that would mix the two. Cotakt writes such times with Z, so only a dated time clashes with Z.
    """

    def __init__(self, advice: str = "name one, such as Europe/Berlin") -> None:
        self.advice = advice
        self._dated = self._undated = self._offset = self._utc = ""
        self._has_refused = False

    @classmethod
    def of_live_site(cls, advice: str) -> "UnknownZone":
        zone = cls(advice)
        zone._offset = "a live site's times are real instants"
        return zone

    @property
    def is_wall_clock(self) -> bool:
        """Whether local dates and times have been read."""
        return bool(self._dated)

    def for_schedule(self) -> "UnknownZone":
        """The zone for a schedule of the problem that was read in this one."""
        zone = UnknownZone("name one in the problem")
        zone._undated, zone._offset = self._dated or self._undated, self._offset
        return zone

    def note_local(self, text: str) -> None:
        self._dated = self._dated or f"{quote(text)} has no offset"
        self._check(f"{quote(text)} has no offset", self._offset or self._utc)

    def note_time_of_day(self, text: str) -> None:
        self._undated = self._undated or f"{quote(text)} is a local time of day"
        self._check(f"{quote(text)} is a local time of day", self._offset)

    def note_offset(self, text: str, offset: timedelta) -> None:
        if offset:
            self._offset = self._offset or f"{quote(text)} has an offset"
        else:
            self._utc = self._utc or f"{quote(text)} is in UTC"
        if other := self._dated or (self._undated if offset else ""):
            self._check(f"{quote(text)} has an offset", other)

    def _check(self, own: str, other: str) -> None:
        if other and not self._has_refused:
            self._has_refused = True
            raise ValueError(f"{own}, but {other}, and {NO_ZONE}; {self.advice}")

    def utcoffset(self, moment: datetime | None) -> timedelta:
        return timedelta(0)

    def dst(self, moment: datetime | None) -> timedelta:
        return timedelta(0)

    def tzname(self, moment: datetime | None) -> str:
        return "UTC"


def zone_named(name: object, otherwise: tzinfo = UTC) -> tzinfo:
    """UTC stands in for a bad name, which is reported where it was read."""
    if not name:
        return otherwise
    return ZoneInfo(name) if isinstance(name, str) and not zone_fault(name) else UTC


def is_wall_clock(zone: tzinfo | None) -> bool:
    return isinstance(zone, UnknownZone) and zone.is_wall_clock
