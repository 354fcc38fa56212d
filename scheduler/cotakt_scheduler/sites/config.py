"""A site's definition and settings: what events do not change."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from functools import cache, cached_property, lru_cache

from cotakt.v1 import Agent, Problem, Site
from cotakt_models.errors import Fault, InputError
from cotakt_models.fleet import FALLBACKS
from cotakt_models.orders.catalogue import Catalogue, with_machines
from cotakt_models.orders.tables import WORK_TABLES
from cotakt_models.timing import SiteTiming
from cotakt_models.timing.windows import Window, intersection, rounded_outward, without
from cotakt_models.validation import find_faults
from cotakt_models.validation.audit import NANOS, nanoseconds
from cotakt_models.validation.context import Context
from cotakt_scheduler.sites.events.amendments import amended
from cotakt_scheduler.sites.events.index import AGENT, RESOURCE, Fact
from cotakt_scheduler.sites.planning.validation_cache import ValidationCache

DAY = 86_400
_WEEK = 7 * DAY
_STEP = 15  # Seconds.
# Each setting's default, lowest and highest value. Times are in seconds.
_RANGES = {
    "frozen_window": (600, 0, DAY),
    "overrun_grace": (60, 1, DAY),
    "repair_time": (0.12, 0.001, 60),
    "improve_time": (2, 0, 600),
    "min_gain": (0.01, 0, 1),
    "stability": (0.05, 0, 10),
}
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_WORK_FIELDS = ("tasks", "links", "holds", "jobs", "materials", "previous_assignments", "previous_holds")


class SiteConfig:
    """A site without its tasks, indexed by id. It is immutable: an update makes a new one.

    `site` is as it was given. `definition` has its work centres as agents and resources, and the `amendments`
    too, which are in order.
    """

    def __init__(self, site: Site, amendments: Sequence[Fact] = ()) -> None:
        self.site = Site(id=site.id, definition=site.definition, settings=site.settings, etag=site.etag)
        self.site.replaced_events.extend(site.replaced_events)
        if site.HasField("create_time"):
            self.site.create_time.CopyFrom(site.create_time)
        self.definition, self.settings = self.site.definition, self.site.settings
        for field in (*_WORK_FIELDS, *WORK_TABLES):
            self.definition.ClearField(field)
        self.definition = with_machines(self.definition)
        self.amendments = [fact for fact in amendments if fact.id not in site.replaced_events]
        self.warnings: list[str] = []
        if self.amendments:
            self.definition, self.warnings = amended(self.definition, self.amendments)
        self.agents = {agent.id: agent for agent in self.definition.agents}
        # With equipment, whose pace is learnt as a robot's is.
        self.robots = {agent.id for agent in self.definition.agents if agent.kind != Agent.HUMAN}
        self.qualifications = [
            (agent.id, skill)
            for agent in self.definition.agents
            for skill in [*agent.skills, *(certificate.skill for certificate in agent.certificates)]
        ]
        self.skills: dict[str, set[str]] = {}  # By agent, at any time.
        for name, skill in self.qualifications:
            self.skills.setdefault(name, set()).add(skill)
        self.strain_limited = [name for name, each in self.agents.items() if each.HasField("strain_limit")]
        self.states_spreads = any(s.spread for each in self.agents.values() for s in each.duration_spreads)
        self.resources = {resource.id: resource for resource in self.definition.resources}
        self.shared_resources = {each.id for each in self.definition.resources if each.capacity > 1}
        self.locations = {location.id for location in self.definition.locations}
        self.unlearnt = set(self.settings.learning_disabled_agents)
        self.planned_stops = {
            **{
                (AGENT, each.id): rounded_outward(each.absences)
                for each in self.definition.agents
                if each.absences
            },
            **{
                (RESOURCE, each.id): rounded_outward(each.downtime)
                for each in self.definition.resources
                if each.downtime
            },
        }
        self.context = Context.of(self.definition)
        self.staff = self.context.skills
        self.validations = ValidationCache()
        self._with_calendar = {
            name
            for name, each in self.agents.items()
            if each.shift_pattern or each.availability or each.absences
        }
        self._with_hours = {
            name for name, each in self.resources.items() if each.shift_pattern or each.availability
        }
        self._calendars = lru_cache(maxsize=4)(lambda week: _Calendars(self, week))
        self.with_overtime = {name for name, each in self.agents.items() if each.HasField("overtime")}
        self.with_battery = [name for name, each in self.agents.items() if each.HasField("battery")]
        self.with_rest = {name for name, each in self.agents.items() if each.HasField("min_rest")}
        floating = {
            pattern.id
            for pattern in self.definition.shift_patterns
            if any(each.HasField("duration") for shift in pattern.shifts for each in shift.breaks)
        }
        self.with_breaks = [name for name, each in self.agents.items() if each.shift_pattern in floating]
        self.batch_resources = {name for name, each in self.resources.items() if each.batch}
        self.shift_patterns = {pattern.id for pattern in self.definition.shift_patterns}
        self.self_changing_types = {
            e.to_type for e in self.definition.changeovers if e.from_type == e.to_type
        }
        self.has_activities = (
            bool(self.with_battery)
            or any(each.setter for each in self.agents.values())
            or any(lift.resource for lift in self.definition.lifts)
        )
        # Whether a rule depends on more of an agent's past than its last finished task.
        self.needs_history = bool(self.has_activities or self.with_rest or self.with_breaks)

    def setting(self, name: str) -> float:
        """The value of a numeric setting, or its default. Durations are in seconds."""
        if not self.settings.HasField(name):
            return _RANGES[name][0]
        value = getattr(self.settings, name)
        return value if isinstance(value, float) else nanoseconds(value) / NANOS

    @property
    def is_searched(self) -> bool:
        """Whether a server looks for better plans in the background."""
        return self.setting("improve_time") > 0 and not self.settings.iteration_limit

    def next_step(self, now: int) -> int:
        """The instant from which overdue things are forecast, so that they do not change every second."""
        return now + -now % (_STEP if self.setting("overrun_grace") >= 4 * _STEP else 1)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.site.definition, self.definition)

    @cached_property
    def timing(self) -> SiteTiming:
        """For travel and changeovers. Its calendars are not those of the present."""
        return SiteTiming(self.definition)

    @property
    def zone(self) -> tzinfo:
        return self.timing.zone

    @property
    def start(self) -> int:
        """The time for which the definition gives the levels of batteries."""
        return (self.definition.start_time if self.settings.event_clock else self.site.create_time).seconds

    def timing_from(self, time: float) -> SiteTiming:
        """Its calendars are known from a `time` or somewhat before, for about a year."""
        return self._calendars(int(time) // _WEEK).timing

    def working_windows(self, agent: str, time: int) -> list[Window]:
        """From a `time` or somewhat before, for about a year."""
        return self._calendars(time // _WEEK).at_work(agent, False)

    def problem(self, now: int) -> Problem:
        """The definition as a problem that starts now and has no tasks yet."""
        problem = Problem()
        problem.CopyFrom(self.definition)
        problem.start_time.FromSeconds(now)
        return problem

    def times_off(
        self,
        crew: Sequence[str],
        start: float,
        end: float,
        resources: Sequence[str] = (),
        overtime: bool = False,
    ) -> list[Window]:
        """When, from `start` to `end`, any of the `crew` is off or any of the `resources` is closed."""
        names, closing = self._with_calendar.intersection(crew), self._with_hours.intersection(resources)
        if not names and not closing:
            return []
        span = (math.floor(start), math.ceil(end))
        known = self._calendars(span[0] // _WEEK)
        calendars = [*(known.at_work(name, overtime) for name in names), *map(known.open, closing)]
        return without([span], intersection(calendars, *span))


class _Calendars:
    """Working and opening times by id, for a year from the start of a week since the epoch."""

    def __init__(self, config: SiteConfig, week: int) -> None:
        self.timing = timing = SiteTiming(config.problem(week * _WEEK))
        self.at_work = cache(lambda name, overtime: timing.working_windows(config.agents[name], overtime))
        self.open = cache(lambda name: timing.open_windows(config.resources[name]))


def etag_after(earlier: str, site: Site) -> str:
    """A hash of the `earlier` etag and the updated `site`, so that a repeated request can be recognised."""
    return hashlib.sha256(earlier.encode() + site.SerializeToString(deterministic=True)).hexdigest()[:20]


def check_site(site: Site, now: float) -> None:
    """Validates a `site` at the time `now`. Raises InputError, with paths that begin at `site`."""
    problem = Problem()
    problem.CopyFrom(site.definition)
    if not problem.HasField("start_time") and not site.settings.event_clock:
        problem.start_time.FromSeconds(math.ceil(now))
    faults = [Fault(f"definition.{field}", cause) for field, cause in find_faults(problem)]
    if faults := [*_own_faults(site), *faults]:
        raise InputError(Fault(f"site.{field}", cause) for field, cause in faults)


def _own_faults(site: Site) -> Iterator[Fault]:
    if not _ID.fullmatch(site.id):
        yield Fault("id", 'must be 1 to 63 letters, digits, ".", "_" or "-", the first a letter or digit')
    if not site.HasField("definition"):
        yield Fault("definition", "is required")
    if site.settings.event_clock and not site.definition.HasField("start_time"):
        yield Fault("definition.start_time", "is required with an event clock")
    if site.settings.iteration_limit < 0:
        yield Fault("settings.iteration_limit", "must not be negative")
    if site.settings.approval_threshold < 0:
        yield Fault("settings.approval_threshold", "must not be negative; reset it to have no plan wait")
    if site.settings.fallback not in ("", *FALLBACKS):
        yield Fault("settings.fallback", f"is unknown; use one of {', '.join(FALLBACKS)}")
    config = SiteConfig(site)
    for name, (_, low, high) in _RANGES.items():
        if not low <= (value := config.setting(name)) <= high:
            yield Fault(f"settings.{name}", f"{value:g} is out of range; use {low:g} to {high:g}")
    for index, name in enumerate(site.settings.learning_disabled_agents):
        if name not in config.agents:
            yield Fault(f"settings.learning_disabled_agents[{index}]", f"unknown agent {name!r}")
