import datetime

from cotakt.v1 import fleet_pb2 as _fleet_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import site_pb2 as _site_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Scenario(_message.Message):
    __slots__ = ("name", "site", "teams", "jobs", "days", "scale", "people", "robots", "reporting", "settings", "rule", "fleet", "equipment", "informed_rule", "missed_limit_cost", "plain", "measuring", "lists", "stop_after")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    ROBOTS_FIELD_NUMBER: _ClassVar[int]
    REPORTING_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    FLEET_FIELD_NUMBER: _ClassVar[int]
    EQUIPMENT_FIELD_NUMBER: _ClassVar[int]
    INFORMED_RULE_FIELD_NUMBER: _ClassVar[int]
    MISSED_LIMIT_COST_FIELD_NUMBER: _ClassVar[int]
    PLAIN_FIELD_NUMBER: _ClassVar[int]
    MEASURING_FIELD_NUMBER: _ClassVar[int]
    LISTS_FIELD_NUMBER: _ClassVar[int]
    STOP_AFTER_FIELD_NUMBER: _ClassVar[int]
    name: str
    site: _problem_pb2.Problem
    teams: _containers.RepeatedCompositeFieldContainer[Team]
    jobs: _containers.RepeatedCompositeFieldContainer[JobKind]
    days: int
    scale: int
    people: People
    robots: Robots
    reporting: Reporting
    settings: _site_pb2.SiteSettings
    rule: DispatchRule
    fleet: _fleet_pb2.Fleet
    equipment: Robots
    informed_rule: DispatchRule
    missed_limit_cost: float
    plain: bool
    measuring: Measuring
    lists: _containers.RepeatedCompositeFieldContainer[BookedList]
    stop_after: _duration_pb2.Duration
    def __init__(self, name: _Optional[str] = ..., site: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., teams: _Optional[_Iterable[_Union[Team, _Mapping]]] = ..., jobs: _Optional[_Iterable[_Union[JobKind, _Mapping]]] = ..., days: _Optional[int] = ..., scale: _Optional[int] = ..., people: _Optional[_Union[People, _Mapping]] = ..., robots: _Optional[_Union[Robots, _Mapping]] = ..., reporting: _Optional[_Union[Reporting, _Mapping]] = ..., settings: _Optional[_Union[_site_pb2.SiteSettings, _Mapping]] = ..., rule: _Optional[_Union[DispatchRule, _Mapping]] = ..., fleet: _Optional[_Union[_fleet_pb2.Fleet, _Mapping]] = ..., equipment: _Optional[_Union[Robots, _Mapping]] = ..., informed_rule: _Optional[_Union[DispatchRule, _Mapping]] = ..., missed_limit_cost: _Optional[float] = ..., plain: _Optional[bool] = ..., measuring: _Optional[_Union[Measuring, _Mapping]] = ..., lists: _Optional[_Iterable[_Union[BookedList, _Mapping]]] = ..., stop_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class BookedList(_message.Message):
    __slots__ = ("id", "plans", "agents", "in_order")
    class Booking(_message.Message):
        __slots__ = ("time", "job")
        TIME_FIELD_NUMBER: _ClassVar[int]
        JOB_FIELD_NUMBER: _ClassVar[int]
        time: str
        job: str
        def __init__(self, time: _Optional[str] = ..., job: _Optional[str] = ...) -> None: ...
    class DayPlan(_message.Message):
        __slots__ = ("bookings", "weight", "days")
        BOOKINGS_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        DAYS_FIELD_NUMBER: _ClassVar[int]
        bookings: _containers.RepeatedCompositeFieldContainer[BookedList.Booking]
        weight: float
        days: _containers.RepeatedScalarFieldContainer[_problem_pb2.Shift.Day]
        def __init__(self, bookings: _Optional[_Iterable[_Union[BookedList.Booking, _Mapping]]] = ..., weight: _Optional[float] = ..., days: _Optional[_Iterable[_Union[_problem_pb2.Shift.Day, str]]] = ...) -> None: ...
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PLANS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    IN_ORDER_FIELD_NUMBER: _ClassVar[int]
    id: str
    plans: _containers.RepeatedCompositeFieldContainer[BookedList.DayPlan]
    agents: _containers.ScalarMap[str, str]
    in_order: bool
    def __init__(self, id: _Optional[str] = ..., plans: _Optional[_Iterable[_Union[BookedList.DayPlan, _Mapping]]] = ..., agents: _Optional[_Mapping[str, str]] = ..., in_order: _Optional[bool] = ...) -> None: ...

class Measuring(_message.Message):
    __slots__ = ("warm_up", "window", "percentiles", "milestones", "shifts")
    WARM_UP_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    PERCENTILES_FIELD_NUMBER: _ClassVar[int]
    MILESTONES_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    warm_up: _duration_pb2.Duration
    window: _duration_pb2.Duration
    percentiles: _containers.RepeatedScalarFieldContainer[int]
    milestones: _containers.RepeatedCompositeFieldContainer[Milestone]
    shifts: _containers.RepeatedCompositeFieldContainer[_problem_pb2.ShiftPattern]
    def __init__(self, warm_up: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., percentiles: _Optional[_Iterable[int]] = ..., milestones: _Optional[_Iterable[_Union[Milestone, _Mapping]]] = ..., shifts: _Optional[_Iterable[_Union[_problem_pb2.ShiftPattern, _Mapping]]] = ...) -> None: ...

class Milestone(_message.Message):
    __slots__ = ("id", "activities", "at_end", "jobs", "within", "share")
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTIVITIES_FIELD_NUMBER: _ClassVar[int]
    AT_END_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    id: str
    activities: _containers.RepeatedScalarFieldContainer[str]
    at_end: bool
    jobs: _containers.RepeatedScalarFieldContainer[str]
    within: _duration_pb2.Duration
    share: float
    def __init__(self, id: _Optional[str] = ..., activities: _Optional[_Iterable[str]] = ..., at_end: _Optional[bool] = ..., jobs: _Optional[_Iterable[str]] = ..., within: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., share: _Optional[float] = ...) -> None: ...

class Team(_message.Message):
    __slots__ = ("id", "count", "each", "joins_after", "people", "robots", "turnover")
    ID_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    EACH_FIELD_NUMBER: _ClassVar[int]
    JOINS_AFTER_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    ROBOTS_FIELD_NUMBER: _ClassVar[int]
    TURNOVER_FIELD_NUMBER: _ClassVar[int]
    id: str
    count: int
    each: _problem_pb2.Agent
    joins_after: _duration_pb2.Duration
    people: People
    robots: Robots
    turnover: Distribution
    def __init__(self, id: _Optional[str] = ..., count: _Optional[int] = ..., each: _Optional[_Union[_problem_pb2.Agent, _Mapping]] = ..., joins_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., people: _Optional[_Union[People, _Mapping]] = ..., robots: _Optional[_Union[Robots, _Mapping]] = ..., turnover: _Optional[_Union[Distribution, _Mapping]] = ...) -> None: ...

class People(_message.Message):
    __slots__ = ("experience", "experience_by_type", "talent_spread", "first_time", "halving_repetitions", "forgetting", "noise", "day_spread", "mishaps", "fatigue", "absence", "cover_after", "stay_on")
    class ExperienceByTypeEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    EXPERIENCE_FIELD_NUMBER: _ClassVar[int]
    EXPERIENCE_BY_TYPE_FIELD_NUMBER: _ClassVar[int]
    TALENT_SPREAD_FIELD_NUMBER: _ClassVar[int]
    FIRST_TIME_FIELD_NUMBER: _ClassVar[int]
    HALVING_REPETITIONS_FIELD_NUMBER: _ClassVar[int]
    FORGETTING_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    DAY_SPREAD_FIELD_NUMBER: _ClassVar[int]
    MISHAPS_FIELD_NUMBER: _ClassVar[int]
    FATIGUE_FIELD_NUMBER: _ClassVar[int]
    ABSENCE_FIELD_NUMBER: _ClassVar[int]
    COVER_AFTER_FIELD_NUMBER: _ClassVar[int]
    STAY_ON_FIELD_NUMBER: _ClassVar[int]
    experience: float
    experience_by_type: _containers.ScalarMap[str, float]
    talent_spread: float
    first_time: float
    halving_repetitions: float
    forgetting: _duration_pb2.Duration
    noise: float
    day_spread: float
    mishaps: float
    fatigue: float
    absence: float
    cover_after: _duration_pb2.Duration
    stay_on: _duration_pb2.Duration
    def __init__(self, experience: _Optional[float] = ..., experience_by_type: _Optional[_Mapping[str, float]] = ..., talent_spread: _Optional[float] = ..., first_time: _Optional[float] = ..., halving_repetitions: _Optional[float] = ..., forgetting: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., noise: _Optional[float] = ..., day_spread: _Optional[float] = ..., mishaps: _Optional[float] = ..., fatigue: _Optional[float] = ..., absence: _Optional[float] = ..., cover_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., stay_on: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Robots(_message.Message):
    __slots__ = ("noise", "breakdown_interval", "repair", "battery", "charge")
    NOISE_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    BATTERY_FIELD_NUMBER: _ClassVar[int]
    CHARGE_FIELD_NUMBER: _ClassVar[int]
    noise: float
    breakdown_interval: _duration_pb2.Duration
    repair: _duration_pb2.Duration
    battery: _duration_pb2.Duration
    charge: _duration_pb2.Duration
    def __init__(self, noise: _Optional[float] = ..., breakdown_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repair: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., battery: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., charge: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Reporting(_message.Message):
    __slots__ = ("late", "delay", "repeated", "missing")
    LATE_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    late: float
    delay: _duration_pb2.Duration
    repeated: float
    missing: float
    def __init__(self, late: _Optional[float] = ..., delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repeated: _Optional[float] = ..., missing: _Optional[float] = ...) -> None: ...

class JobKind(_message.Message):
    __slots__ = ("id", "arrivals", "steps", "locations", "weight", "notice", "rush", "holds", "skip_cost", "early_weight", "first", "cases")
    ID_FIELD_NUMBER: _ClassVar[int]
    ARRIVALS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    RUSH_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    SKIP_COST_FIELD_NUMBER: _ClassVar[int]
    EARLY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    id: str
    arrivals: _containers.RepeatedCompositeFieldContainer[Arrivals]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    locations: _containers.RepeatedScalarFieldContainer[str]
    weight: float
    notice: _duration_pb2.Duration
    rush: float
    holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Hold]
    skip_cost: float
    early_weight: float
    first: _containers.RepeatedCompositeFieldContainer[Branch]
    cases: _containers.RepeatedCompositeFieldContainer[Case]
    def __init__(self, id: _Optional[str] = ..., arrivals: _Optional[_Iterable[_Union[Arrivals, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., locations: _Optional[_Iterable[str]] = ..., weight: _Optional[float] = ..., notice: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., rush: _Optional[float] = ..., holds: _Optional[_Iterable[_Union[_problem_pb2.Hold, _Mapping]]] = ..., skip_cost: _Optional[float] = ..., early_weight: _Optional[float] = ..., first: _Optional[_Iterable[_Union[Branch, _Mapping]]] = ..., cases: _Optional[_Iterable[_Union[Case, _Mapping]]] = ...) -> None: ...

class Case(_message.Message):
    __slots__ = ("id", "time", "steps", "location", "agents", "list")
    class Visit(_message.Message):
        __slots__ = ("step", "time", "booked", "wait")
        STEP_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        BOOKED_FIELD_NUMBER: _ClassVar[int]
        WAIT_FIELD_NUMBER: _ClassVar[int]
        step: str
        time: _duration_pb2.Duration
        booked: _duration_pb2.Duration
        wait: _duration_pb2.Duration
        def __init__(self, step: _Optional[str] = ..., time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., booked: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    id: str
    time: _timestamp_pb2.Timestamp
    steps: _containers.RepeatedCompositeFieldContainer[Case.Visit]
    location: str
    agents: _containers.ScalarMap[str, str]
    list: str
    def __init__(self, id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., steps: _Optional[_Iterable[_Union[Case.Visit, _Mapping]]] = ..., location: _Optional[str] = ..., agents: _Optional[_Mapping[str, str]] = ..., list: _Optional[str] = ...) -> None: ...

class Branch(_message.Message):
    __slots__ = ("step", "share", "wait")
    STEP_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    step: str
    share: float
    wait: Distribution
    def __init__(self, step: _Optional[str] = ..., share: _Optional[float] = ..., wait: _Optional[_Union[Distribution, _Mapping]] = ...) -> None: ...

class Distribution(_message.Message):
    __slots__ = ("shape", "mean", "deviation", "quantiles", "share")
    class Shape(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SHAPE_UNSPECIFIED: _ClassVar[Distribution.Shape]
        LOGNORMAL: _ClassVar[Distribution.Shape]
        GAMMA: _ClassVar[Distribution.Shape]
        WEIBULL: _ClassVar[Distribution.Shape]
        NORMAL: _ClassVar[Distribution.Shape]
        EXPONENTIAL: _ClassVar[Distribution.Shape]
    SHAPE_UNSPECIFIED: Distribution.Shape
    LOGNORMAL: Distribution.Shape
    GAMMA: Distribution.Shape
    WEIBULL: Distribution.Shape
    NORMAL: Distribution.Shape
    EXPONENTIAL: Distribution.Shape
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    DEVIATION_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    shape: Distribution.Shape
    mean: _duration_pb2.Duration
    deviation: _duration_pb2.Duration
    quantiles: _containers.RepeatedCompositeFieldContainer[_duration_pb2.Duration]
    share: float
    def __init__(self, shape: _Optional[_Union[Distribution.Shape, str]] = ..., mean: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., deviation: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., quantiles: _Optional[_Iterable[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]]] = ..., share: _Optional[float] = ...) -> None: ...

class Arrivals(_message.Message):
    __slots__ = ("start", "end", "count", "exact", "days", "after", "counts", "day_spread")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    DAY_SPREAD_FIELD_NUMBER: _ClassVar[int]
    start: str
    end: str
    count: float
    exact: bool
    days: _containers.RepeatedScalarFieldContainer[_problem_pb2.Shift.Day]
    after: _duration_pb2.Duration
    counts: _containers.RepeatedScalarFieldContainer[float]
    day_spread: float
    def __init__(self, start: _Optional[str] = ..., end: _Optional[str] = ..., count: _Optional[float] = ..., exact: _Optional[bool] = ..., days: _Optional[_Iterable[_Union[_problem_pb2.Shift.Day, str]]] = ..., after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., counts: _Optional[_Iterable[float]] = ..., day_spread: _Optional[float] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("id", "type", "modes", "location", "due", "share", "after", "then_wait", "crews", "pausable", "rework", "spread", "interruptible", "deadline", "goes_with", "then", "foreseen", "time", "wait")
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MODES_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    DUE_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    THEN_WAIT_FIELD_NUMBER: _ClassVar[int]
    CREWS_FIELD_NUMBER: _ClassVar[int]
    PAUSABLE_FIELD_NUMBER: _ClassVar[int]
    REWORK_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTIBLE_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    GOES_WITH_FIELD_NUMBER: _ClassVar[int]
    THEN_FIELD_NUMBER: _ClassVar[int]
    FORESEEN_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    id: str
    type: str
    modes: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Mode]
    location: str
    due: _duration_pb2.Duration
    share: float
    after: _containers.RepeatedScalarFieldContainer[str]
    then_wait: _duration_pb2.Duration
    crews: _problem_pb2.Link.Crews
    pausable: bool
    rework: float
    spread: float
    interruptible: bool
    deadline: _duration_pb2.Duration
    goes_with: str
    then: _containers.RepeatedCompositeFieldContainer[Branch]
    foreseen: bool
    time: Distribution
    wait: Distribution
    def __init__(self, id: _Optional[str] = ..., type: _Optional[str] = ..., modes: _Optional[_Iterable[_Union[_problem_pb2.Mode, _Mapping]]] = ..., location: _Optional[str] = ..., due: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., share: _Optional[float] = ..., after: _Optional[_Iterable[str]] = ..., then_wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., crews: _Optional[_Union[_problem_pb2.Link.Crews, str]] = ..., pausable: _Optional[bool] = ..., rework: _Optional[float] = ..., spread: _Optional[float] = ..., interruptible: _Optional[bool] = ..., deadline: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., goes_with: _Optional[str] = ..., then: _Optional[_Iterable[_Union[Branch, _Mapping]]] = ..., foreseen: _Optional[bool] = ..., time: _Optional[_Union[Distribution, _Mapping]] = ..., wait: _Optional[_Union[Distribution, _Mapping]] = ...) -> None: ...

class DispatchRule(_message.Message):
    __slots__ = ("priority", "crew", "way", "margin", "deadline_margin", "tolerance", "patience")
    class Priority(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PRIORITY_UNSPECIFIED: _ClassVar[DispatchRule.Priority]
        FIRST_COME: _ClassVar[DispatchRule.Priority]
        EARLIEST_DUE: _ClassVar[DispatchRule.Priority]
        LEAST_SLACK: _ClassVar[DispatchRule.Priority]
        SHORTEST: _ClassVar[DispatchRule.Priority]
        LEAST_WORK_LEFT: _ClassVar[DispatchRule.Priority]
        MOST_WORK_LEFT: _ClassVar[DispatchRule.Priority]
        TRIAGE: _ClassVar[DispatchRule.Priority]
        TARDINESS_COST: _ClassVar[DispatchRule.Priority]
        LONGEST_WAITING: _ClassVar[DispatchRule.Priority]
        WEIGHT_THEN_WAITING: _ClassVar[DispatchRule.Priority]
    PRIORITY_UNSPECIFIED: DispatchRule.Priority
    FIRST_COME: DispatchRule.Priority
    EARLIEST_DUE: DispatchRule.Priority
    LEAST_SLACK: DispatchRule.Priority
    SHORTEST: DispatchRule.Priority
    LEAST_WORK_LEFT: DispatchRule.Priority
    MOST_WORK_LEFT: DispatchRule.Priority
    TRIAGE: DispatchRule.Priority
    TARDINESS_COST: DispatchRule.Priority
    LONGEST_WAITING: DispatchRule.Priority
    WEIGHT_THEN_WAITING: DispatchRule.Priority
    class Crew(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CREW_UNSPECIFIED: _ClassVar[DispatchRule.Crew]
        NEAREST: _ClassVar[DispatchRule.Crew]
        SPECIALIST: _ClassVar[DispatchRule.Crew]
        MOST_PRACTISED: _ClassVar[DispatchRule.Crew]
        LONGEST_FREE: _ClassVar[DispatchRule.Crew]
        FASTEST: _ClassVar[DispatchRule.Crew]
    CREW_UNSPECIFIED: DispatchRule.Crew
    NEAREST: DispatchRule.Crew
    SPECIALIST: DispatchRule.Crew
    MOST_PRACTISED: DispatchRule.Crew
    LONGEST_FREE: DispatchRule.Crew
    FASTEST: DispatchRule.Crew
    class Way(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        WAY_UNSPECIFIED: _ClassVar[DispatchRule.Way]
        QUICKEST: _ClassVar[DispatchRule.Way]
        LEANEST: _ClassVar[DispatchRule.Way]
        ONLY_QUICKEST: _ClassVar[DispatchRule.Way]
        ONLY_LEANEST: _ClassVar[DispatchRule.Way]
    WAY_UNSPECIFIED: DispatchRule.Way
    QUICKEST: DispatchRule.Way
    LEANEST: DispatchRule.Way
    ONLY_QUICKEST: DispatchRule.Way
    ONLY_LEANEST: DispatchRule.Way
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    CREW_FIELD_NUMBER: _ClassVar[int]
    WAY_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MARGIN_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    PATIENCE_FIELD_NUMBER: _ClassVar[int]
    priority: DispatchRule.Priority
    crew: DispatchRule.Crew
    way: DispatchRule.Way
    margin: float
    deadline_margin: float
    tolerance: float
    patience: float
    def __init__(self, priority: _Optional[_Union[DispatchRule.Priority, str]] = ..., crew: _Optional[_Union[DispatchRule.Crew, str]] = ..., way: _Optional[_Union[DispatchRule.Way, str]] = ..., margin: _Optional[float] = ..., deadline_margin: _Optional[float] = ..., tolerance: _Optional[float] = ..., patience: _Optional[float] = ...) -> None: ...
