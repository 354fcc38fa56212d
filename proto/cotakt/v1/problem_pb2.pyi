import datetime

from cotakt.v1 import orders_pb2 as _orders_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Problem(_message.Message):
    __slots__ = ("name", "start_time", "agents", "tasks", "links", "resources", "locations", "objective", "time_zone", "shift_patterns", "changeovers", "routes", "previous_assignments", "deadline_confidence", "holds", "materials", "jobs", "previous_holds", "lifts", "routes_only", "plain_plan", "orders", "items", "steps", "bill_lines", "work_centres", "stock", "receipts", "step_reports", "reworks", "splits", "repeat_horizon")
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    SHIFT_PATTERNS_FIELD_NUMBER: _ClassVar[int]
    CHANGEOVERS_FIELD_NUMBER: _ClassVar[int]
    ROUTES_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    MATERIALS_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_HOLDS_FIELD_NUMBER: _ClassVar[int]
    LIFTS_FIELD_NUMBER: _ClassVar[int]
    ROUTES_ONLY_FIELD_NUMBER: _ClassVar[int]
    PLAIN_PLAN_FIELD_NUMBER: _ClassVar[int]
    ORDERS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BILL_LINES_FIELD_NUMBER: _ClassVar[int]
    WORK_CENTRES_FIELD_NUMBER: _ClassVar[int]
    STOCK_FIELD_NUMBER: _ClassVar[int]
    RECEIPTS_FIELD_NUMBER: _ClassVar[int]
    STEP_REPORTS_FIELD_NUMBER: _ClassVar[int]
    REWORKS_FIELD_NUMBER: _ClassVar[int]
    SPLITS_FIELD_NUMBER: _ClassVar[int]
    REPEAT_HORIZON_FIELD_NUMBER: _ClassVar[int]
    name: str
    start_time: _timestamp_pb2.Timestamp
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    tasks: _containers.RepeatedCompositeFieldContainer[Task]
    links: _containers.RepeatedCompositeFieldContainer[Link]
    resources: _containers.RepeatedCompositeFieldContainer[Resource]
    locations: _containers.RepeatedCompositeFieldContainer[Location]
    objective: Objective
    time_zone: str
    shift_patterns: _containers.RepeatedCompositeFieldContainer[ShiftPattern]
    changeovers: _containers.RepeatedCompositeFieldContainer[Changeover]
    routes: _containers.RepeatedCompositeFieldContainer[Route]
    previous_assignments: _containers.RepeatedCompositeFieldContainer[Assignment]
    deadline_confidence: float
    holds: _containers.RepeatedCompositeFieldContainer[Hold]
    materials: _containers.RepeatedCompositeFieldContainer[Material]
    jobs: _containers.RepeatedCompositeFieldContainer[Job]
    previous_holds: _containers.RepeatedCompositeFieldContainer[HoldAssignment]
    lifts: _containers.RepeatedCompositeFieldContainer[Lift]
    routes_only: bool
    plain_plan: bool
    orders: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Order]
    items: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Item]
    steps: _containers.RepeatedCompositeFieldContainer[_orders_pb2.RoutingStep]
    bill_lines: _containers.RepeatedCompositeFieldContainer[_orders_pb2.BillLine]
    work_centres: _containers.RepeatedCompositeFieldContainer[_orders_pb2.WorkCentre]
    stock: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Stock]
    receipts: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Receipt]
    step_reports: _containers.RepeatedCompositeFieldContainer[_orders_pb2.StepReport]
    reworks: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Rework]
    splits: _containers.RepeatedCompositeFieldContainer[_orders_pb2.Split]
    repeat_horizon: _duration_pb2.Duration
    def __init__(self, name: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ..., tasks: _Optional[_Iterable[_Union[Task, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., resources: _Optional[_Iterable[_Union[Resource, _Mapping]]] = ..., locations: _Optional[_Iterable[_Union[Location, _Mapping]]] = ..., objective: _Optional[_Union[Objective, _Mapping]] = ..., time_zone: _Optional[str] = ..., shift_patterns: _Optional[_Iterable[_Union[ShiftPattern, _Mapping]]] = ..., changeovers: _Optional[_Iterable[_Union[Changeover, _Mapping]]] = ..., routes: _Optional[_Iterable[_Union[Route, _Mapping]]] = ..., previous_assignments: _Optional[_Iterable[_Union[Assignment, _Mapping]]] = ..., deadline_confidence: _Optional[float] = ..., holds: _Optional[_Iterable[_Union[Hold, _Mapping]]] = ..., materials: _Optional[_Iterable[_Union[Material, _Mapping]]] = ..., jobs: _Optional[_Iterable[_Union[Job, _Mapping]]] = ..., previous_holds: _Optional[_Iterable[_Union[HoldAssignment, _Mapping]]] = ..., lifts: _Optional[_Iterable[_Union[Lift, _Mapping]]] = ..., routes_only: _Optional[bool] = ..., plain_plan: _Optional[bool] = ..., orders: _Optional[_Iterable[_Union[_orders_pb2.Order, _Mapping]]] = ..., items: _Optional[_Iterable[_Union[_orders_pb2.Item, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[_orders_pb2.RoutingStep, _Mapping]]] = ..., bill_lines: _Optional[_Iterable[_Union[_orders_pb2.BillLine, _Mapping]]] = ..., work_centres: _Optional[_Iterable[_Union[_orders_pb2.WorkCentre, _Mapping]]] = ..., stock: _Optional[_Iterable[_Union[_orders_pb2.Stock, _Mapping]]] = ..., receipts: _Optional[_Iterable[_Union[_orders_pb2.Receipt, _Mapping]]] = ..., step_reports: _Optional[_Iterable[_Union[_orders_pb2.StepReport, _Mapping]]] = ..., reworks: _Optional[_Iterable[_Union[_orders_pb2.Rework, _Mapping]]] = ..., splits: _Optional[_Iterable[_Union[_orders_pb2.Split, _Mapping]]] = ..., repeat_horizon: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Agent(_message.Message):
    __slots__ = ("id", "kind", "skills", "availability", "duration_factors", "location", "speed", "changeover", "shift_pattern", "absences", "certificates", "strain_limit", "duration_spreads", "capacity", "hourly_cost", "overtime", "setter", "battery", "min_rest", "last_break_time", "time_between_failures", "time_to_repair")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Agent.Kind]
        HUMAN: _ClassVar[Agent.Kind]
        ROBOT: _ClassVar[Agent.Kind]
        EQUIPMENT: _ClassVar[Agent.Kind]
    KIND_UNSPECIFIED: Agent.Kind
    HUMAN: Agent.Kind
    ROBOT: Agent.Kind
    EQUIPMENT: Agent.Kind
    class DurationFactorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SKILLS_FIELD_NUMBER: _ClassVar[int]
    AVAILABILITY_FIELD_NUMBER: _ClassVar[int]
    DURATION_FACTORS_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    CHANGEOVER_FIELD_NUMBER: _ClassVar[int]
    SHIFT_PATTERN_FIELD_NUMBER: _ClassVar[int]
    ABSENCES_FIELD_NUMBER: _ClassVar[int]
    CERTIFICATES_FIELD_NUMBER: _ClassVar[int]
    STRAIN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    DURATION_SPREADS_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    HOURLY_COST_FIELD_NUMBER: _ClassVar[int]
    OVERTIME_FIELD_NUMBER: _ClassVar[int]
    SETTER_FIELD_NUMBER: _ClassVar[int]
    BATTERY_FIELD_NUMBER: _ClassVar[int]
    MIN_REST_FIELD_NUMBER: _ClassVar[int]
    LAST_BREAK_TIME_FIELD_NUMBER: _ClassVar[int]
    TIME_BETWEEN_FAILURES_FIELD_NUMBER: _ClassVar[int]
    TIME_TO_REPAIR_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: Agent.Kind
    skills: _containers.RepeatedScalarFieldContainer[str]
    availability: _containers.RepeatedCompositeFieldContainer[TimeWindow]
    duration_factors: _containers.ScalarMap[str, float]
    location: str
    speed: float
    changeover: _duration_pb2.Duration
    shift_pattern: str
    absences: _containers.RepeatedCompositeFieldContainer[TimeWindow]
    certificates: _containers.RepeatedCompositeFieldContainer[Certificate]
    strain_limit: float
    duration_spreads: _containers.RepeatedCompositeFieldContainer[DurationSpread]
    capacity: int
    hourly_cost: float
    overtime: Overtime
    setter: str
    battery: Battery
    min_rest: _duration_pb2.Duration
    last_break_time: _timestamp_pb2.Timestamp
    time_between_failures: _duration_pb2.Duration
    time_to_repair: _duration_pb2.Duration
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[_Union[Agent.Kind, str]] = ..., skills: _Optional[_Iterable[str]] = ..., availability: _Optional[_Iterable[_Union[TimeWindow, _Mapping]]] = ..., duration_factors: _Optional[_Mapping[str, float]] = ..., location: _Optional[str] = ..., speed: _Optional[float] = ..., changeover: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., shift_pattern: _Optional[str] = ..., absences: _Optional[_Iterable[_Union[TimeWindow, _Mapping]]] = ..., certificates: _Optional[_Iterable[_Union[Certificate, _Mapping]]] = ..., strain_limit: _Optional[float] = ..., duration_spreads: _Optional[_Iterable[_Union[DurationSpread, _Mapping]]] = ..., capacity: _Optional[int] = ..., hourly_cost: _Optional[float] = ..., overtime: _Optional[_Union[Overtime, _Mapping]] = ..., setter: _Optional[str] = ..., battery: _Optional[_Union[Battery, _Mapping]] = ..., min_rest: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., last_break_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., time_between_failures: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., time_to_repair: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Overtime(_message.Message):
    __slots__ = ("availability", "shift_pattern", "hourly_premium")
    AVAILABILITY_FIELD_NUMBER: _ClassVar[int]
    SHIFT_PATTERN_FIELD_NUMBER: _ClassVar[int]
    HOURLY_PREMIUM_FIELD_NUMBER: _ClassVar[int]
    availability: _containers.RepeatedCompositeFieldContainer[TimeWindow]
    shift_pattern: str
    hourly_premium: float
    def __init__(self, availability: _Optional[_Iterable[_Union[TimeWindow, _Mapping]]] = ..., shift_pattern: _Optional[str] = ..., hourly_premium: _Optional[float] = ...) -> None: ...

class Battery(_message.Message):
    __slots__ = ("capacity", "level", "reserve", "travel_per_hour", "work_per_hour", "charge_per_hour", "chargers")
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    RESERVE_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    WORK_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    CHARGE_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    CHARGERS_FIELD_NUMBER: _ClassVar[int]
    capacity: float
    level: float
    reserve: float
    travel_per_hour: float
    work_per_hour: float
    charge_per_hour: float
    chargers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, capacity: _Optional[float] = ..., level: _Optional[float] = ..., reserve: _Optional[float] = ..., travel_per_hour: _Optional[float] = ..., work_per_hour: _Optional[float] = ..., charge_per_hour: _Optional[float] = ..., chargers: _Optional[_Iterable[str]] = ...) -> None: ...

class DurationSpread(_message.Message):
    __slots__ = ("type", "spread", "shared_spread", "learning")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    SHARED_SPREAD_FIELD_NUMBER: _ClassVar[int]
    LEARNING_FIELD_NUMBER: _ClassVar[int]
    type: str
    spread: float
    shared_spread: float
    learning: float
    def __init__(self, type: _Optional[str] = ..., spread: _Optional[float] = ..., shared_spread: _Optional[float] = ..., learning: _Optional[float] = ...) -> None: ...

class TimeWindow(_message.Message):
    __slots__ = ("start_time", "end_time")
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Certificate(_message.Message):
    __slots__ = ("skill", "start_time", "end_time")
    SKILL_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    skill: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, skill: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ShiftPattern(_message.Message):
    __slots__ = ("id", "shifts", "days_off")
    ID_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    DAYS_OFF_FIELD_NUMBER: _ClassVar[int]
    id: str
    shifts: _containers.RepeatedCompositeFieldContainer[Shift]
    days_off: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., shifts: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ..., days_off: _Optional[_Iterable[str]] = ...) -> None: ...

class Shift(_message.Message):
    __slots__ = ("days", "start", "end", "breaks")
    class Day(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        DAY_UNSPECIFIED: _ClassVar[Shift.Day]
        MONDAY: _ClassVar[Shift.Day]
        TUESDAY: _ClassVar[Shift.Day]
        WEDNESDAY: _ClassVar[Shift.Day]
        THURSDAY: _ClassVar[Shift.Day]
        FRIDAY: _ClassVar[Shift.Day]
        SATURDAY: _ClassVar[Shift.Day]
        SUNDAY: _ClassVar[Shift.Day]
    DAY_UNSPECIFIED: Shift.Day
    MONDAY: Shift.Day
    TUESDAY: Shift.Day
    WEDNESDAY: Shift.Day
    THURSDAY: Shift.Day
    FRIDAY: Shift.Day
    SATURDAY: Shift.Day
    SUNDAY: Shift.Day
    DAYS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    BREAKS_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[Shift.Day]
    start: str
    end: str
    breaks: _containers.RepeatedCompositeFieldContainer[Break]
    def __init__(self, days: _Optional[_Iterable[_Union[Shift.Day, str]]] = ..., start: _Optional[str] = ..., end: _Optional[str] = ..., breaks: _Optional[_Iterable[_Union[Break, _Mapping]]] = ...) -> None: ...

class Break(_message.Message):
    __slots__ = ("start", "end", "duration")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    start: str
    end: str
    duration: _duration_pb2.Duration
    def __init__(self, start: _Optional[str] = ..., end: _Optional[str] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("id", "type", "job", "location", "release_time", "deadline", "due_time", "weight", "pausable", "modes", "quantity", "whole_quantity", "paces", "pinned_agents", "pinned_start_time", "progress", "early_weight", "interruptible", "most_parts")
    ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    RELEASE_TIME_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    DUE_TIME_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    PAUSABLE_FIELD_NUMBER: _ClassVar[int]
    MODES_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    WHOLE_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    PACES_FIELD_NUMBER: _ClassVar[int]
    PINNED_AGENTS_FIELD_NUMBER: _ClassVar[int]
    PINNED_START_TIME_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    EARLY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTIBLE_FIELD_NUMBER: _ClassVar[int]
    MOST_PARTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    type: str
    job: str
    location: str
    release_time: _timestamp_pb2.Timestamp
    deadline: _timestamp_pb2.Timestamp
    due_time: _timestamp_pb2.Timestamp
    weight: float
    pausable: bool
    modes: _containers.RepeatedCompositeFieldContainer[Mode]
    quantity: float
    whole_quantity: int
    paces: _containers.RepeatedCompositeFieldContainer[Pace]
    pinned_agents: _containers.RepeatedScalarFieldContainer[str]
    pinned_start_time: _timestamp_pb2.Timestamp
    progress: Progress
    early_weight: float
    interruptible: bool
    most_parts: int
    def __init__(self, id: _Optional[str] = ..., type: _Optional[str] = ..., job: _Optional[str] = ..., location: _Optional[str] = ..., release_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., due_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., weight: _Optional[float] = ..., pausable: _Optional[bool] = ..., modes: _Optional[_Iterable[_Union[Mode, _Mapping]]] = ..., quantity: _Optional[float] = ..., whole_quantity: _Optional[int] = ..., paces: _Optional[_Iterable[_Union[Pace, _Mapping]]] = ..., pinned_agents: _Optional[_Iterable[str]] = ..., pinned_start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., early_weight: _Optional[float] = ..., interruptible: _Optional[bool] = ..., most_parts: _Optional[int] = ...) -> None: ...

class Mode(_message.Message):
    __slots__ = ("duration", "crew", "resources", "unit_duration", "strain", "consumes", "produces", "cost", "energy")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class ConsumesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class ProducesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DURATION_FIELD_NUMBER: _ClassVar[int]
    CREW_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    UNIT_DURATION_FIELD_NUMBER: _ClassVar[int]
    STRAIN_FIELD_NUMBER: _ClassVar[int]
    CONSUMES_FIELD_NUMBER: _ClassVar[int]
    PRODUCES_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    ENERGY_FIELD_NUMBER: _ClassVar[int]
    duration: _duration_pb2.Duration
    crew: _containers.RepeatedCompositeFieldContainer[Role]
    resources: _containers.ScalarMap[str, int]
    unit_duration: _duration_pb2.Duration
    strain: float
    consumes: _containers.ScalarMap[str, float]
    produces: _containers.ScalarMap[str, float]
    cost: float
    energy: float
    def __init__(self, duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., crew: _Optional[_Iterable[_Union[Role, _Mapping]]] = ..., resources: _Optional[_Mapping[str, int]] = ..., unit_duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., strain: _Optional[float] = ..., consumes: _Optional[_Mapping[str, float]] = ..., produces: _Optional[_Mapping[str, float]] = ..., cost: _Optional[float] = ..., energy: _Optional[float] = ...) -> None: ...

class Role(_message.Message):
    __slots__ = ("agent", "skill", "hold", "count", "barred_agents", "handover", "name")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SKILL_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    BARRED_AGENTS_FIELD_NUMBER: _ClassVar[int]
    HANDOVER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    agent: str
    skill: str
    hold: str
    count: int
    barred_agents: _containers.RepeatedScalarFieldContainer[str]
    handover: bool
    name: str
    def __init__(self, agent: _Optional[str] = ..., skill: _Optional[str] = ..., hold: _Optional[str] = ..., count: _Optional[int] = ..., barred_agents: _Optional[_Iterable[str]] = ..., handover: _Optional[bool] = ..., name: _Optional[str] = ...) -> None: ...

class Pace(_message.Message):
    __slots__ = ("agent", "factor", "spread", "shared_spread", "learning")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    SHARED_SPREAD_FIELD_NUMBER: _ClassVar[int]
    LEARNING_FIELD_NUMBER: _ClassVar[int]
    agent: str
    factor: float
    spread: float
    shared_spread: float
    learning: float
    def __init__(self, agent: _Optional[str] = ..., factor: _Optional[float] = ..., spread: _Optional[float] = ..., shared_spread: _Optional[float] = ..., learning: _Optional[float] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("mode", "agents", "start_time", "end_time")
    MODE_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    mode: int
    agents: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, mode: _Optional[int] = ..., agents: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("before", "after", "min_gap", "max_gap", "kind", "crews", "gap_pattern", "transfer_quantity", "seat", "change_cost")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Link.Kind]
        FINISH_TO_START: _ClassVar[Link.Kind]
        START_TO_START: _ClassVar[Link.Kind]
        UNORDERED: _ClassVar[Link.Kind]
        FINISH_TO_FINISH: _ClassVar[Link.Kind]
    KIND_UNSPECIFIED: Link.Kind
    FINISH_TO_START: Link.Kind
    START_TO_START: Link.Kind
    UNORDERED: Link.Kind
    FINISH_TO_FINISH: Link.Kind
    class Crews(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CREWS_UNSPECIFIED: _ClassVar[Link.Crews]
        SAME: _ClassVar[Link.Crews]
        DIFFERENT: _ClassVar[Link.Crews]
    CREWS_UNSPECIFIED: Link.Crews
    SAME: Link.Crews
    DIFFERENT: Link.Crews
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    MIN_GAP_FIELD_NUMBER: _ClassVar[int]
    MAX_GAP_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    CREWS_FIELD_NUMBER: _ClassVar[int]
    GAP_PATTERN_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    CHANGE_COST_FIELD_NUMBER: _ClassVar[int]
    before: str
    after: str
    min_gap: _duration_pb2.Duration
    max_gap: _duration_pb2.Duration
    kind: Link.Kind
    crews: Link.Crews
    gap_pattern: str
    transfer_quantity: float
    seat: str
    change_cost: float
    def __init__(self, before: _Optional[str] = ..., after: _Optional[str] = ..., min_gap: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., max_gap: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., kind: _Optional[_Union[Link.Kind, str]] = ..., crews: _Optional[_Union[Link.Crews, str]] = ..., gap_pattern: _Optional[str] = ..., transfer_quantity: _Optional[float] = ..., seat: _Optional[str] = ..., change_cost: _Optional[float] = ...) -> None: ...

class Resource(_message.Message):
    __slots__ = ("id", "capacity", "downtime", "availability", "shift_pattern", "hourly_cost", "batch", "location")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    DOWNTIME_FIELD_NUMBER: _ClassVar[int]
    AVAILABILITY_FIELD_NUMBER: _ClassVar[int]
    SHIFT_PATTERN_FIELD_NUMBER: _ClassVar[int]
    HOURLY_COST_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    id: str
    capacity: int
    downtime: _containers.RepeatedCompositeFieldContainer[TimeWindow]
    availability: _containers.RepeatedCompositeFieldContainer[TimeWindow]
    shift_pattern: str
    hourly_cost: float
    batch: bool
    location: str
    def __init__(self, id: _Optional[str] = ..., capacity: _Optional[int] = ..., downtime: _Optional[_Iterable[_Union[TimeWindow, _Mapping]]] = ..., availability: _Optional[_Iterable[_Union[TimeWindow, _Mapping]]] = ..., shift_pattern: _Optional[str] = ..., hourly_cost: _Optional[float] = ..., batch: _Optional[bool] = ..., location: _Optional[str] = ...) -> None: ...

class Hold(_message.Message):
    __slots__ = ("id", "agent", "skill", "resource", "first", "last", "until", "amount", "barred_agents")
    class Until(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        UNTIL_UNSPECIFIED: _ClassVar[Hold.Until]
        END: _ClassVar[Hold.Until]
        START: _ClassVar[Hold.Until]
    UNTIL_UNSPECIFIED: Hold.Until
    END: Hold.Until
    START: Hold.Until
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SKILL_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    BARRED_AGENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    skill: str
    resource: str
    first: str
    last: str
    until: Hold.Until
    amount: int
    barred_agents: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., skill: _Optional[str] = ..., resource: _Optional[str] = ..., first: _Optional[str] = ..., last: _Optional[str] = ..., until: _Optional[_Union[Hold.Until, str]] = ..., amount: _Optional[int] = ..., barred_agents: _Optional[_Iterable[str]] = ...) -> None: ...

class Material(_message.Message):
    __slots__ = ("id", "stock", "deliveries")
    class Delivery(_message.Message):
        __slots__ = ("time", "amount")
        TIME_FIELD_NUMBER: _ClassVar[int]
        AMOUNT_FIELD_NUMBER: _ClassVar[int]
        time: _timestamp_pb2.Timestamp
        amount: float
        def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., amount: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    STOCK_FIELD_NUMBER: _ClassVar[int]
    DELIVERIES_FIELD_NUMBER: _ClassVar[int]
    id: str
    stock: float
    deliveries: _containers.RepeatedCompositeFieldContainer[Material.Delivery]
    def __init__(self, id: _Optional[str] = ..., stock: _Optional[float] = ..., deliveries: _Optional[_Iterable[_Union[Material.Delivery, _Mapping]]] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("id", "skip_cost")
    ID_FIELD_NUMBER: _ClassVar[int]
    SKIP_COST_FIELD_NUMBER: _ClassVar[int]
    id: str
    skip_cost: float
    def __init__(self, id: _Optional[str] = ..., skip_cost: _Optional[float] = ...) -> None: ...

class Location(_message.Message):
    __slots__ = ("id", "x", "y", "floor")
    ID_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    FLOOR_FIELD_NUMBER: _ClassVar[int]
    id: str
    x: float
    y: float
    floor: str
    def __init__(self, id: _Optional[str] = ..., x: _Optional[float] = ..., y: _Optional[float] = ..., floor: _Optional[str] = ...) -> None: ...

class Lift(_message.Message):
    __slots__ = ("resource", "stops", "duration", "stop_duration", "kind")
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    STOPS_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    STOP_DURATION_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    resource: str
    stops: _containers.RepeatedScalarFieldContainer[str]
    duration: _duration_pb2.Duration
    stop_duration: _duration_pb2.Duration
    kind: Agent.Kind
    def __init__(self, resource: _Optional[str] = ..., stops: _Optional[_Iterable[str]] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., stop_duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., kind: _Optional[_Union[Agent.Kind, str]] = ...) -> None: ...

class Changeover(_message.Message):
    __slots__ = ("from_type", "to_type", "duration", "agents")
    FROM_TYPE_FIELD_NUMBER: _ClassVar[int]
    TO_TYPE_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    from_type: str
    to_type: str
    duration: _duration_pb2.Duration
    agents: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, from_type: _Optional[str] = ..., to_type: _Optional[str] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., agents: _Optional[_Iterable[str]] = ...) -> None: ...

class Route(_message.Message):
    __slots__ = ("origin", "destination", "distance", "delay", "one_way", "kind")
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    ONE_WAY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    origin: str
    destination: str
    distance: float
    delay: _duration_pb2.Duration
    one_way: bool
    kind: Agent.Kind
    def __init__(self, origin: _Optional[str] = ..., destination: _Optional[str] = ..., distance: _Optional[float] = ..., delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., one_way: _Optional[bool] = ..., kind: _Optional[_Union[Agent.Kind, str]] = ...) -> None: ...

class Objective(_message.Message):
    __slots__ = ("makespan", "tardiness", "flow_time", "travel", "imbalance", "strain", "reassignment", "displacement", "exploration", "earliness", "money")
    MAKESPAN_FIELD_NUMBER: _ClassVar[int]
    TARDINESS_FIELD_NUMBER: _ClassVar[int]
    FLOW_TIME_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    IMBALANCE_FIELD_NUMBER: _ClassVar[int]
    STRAIN_FIELD_NUMBER: _ClassVar[int]
    REASSIGNMENT_FIELD_NUMBER: _ClassVar[int]
    DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    EXPLORATION_FIELD_NUMBER: _ClassVar[int]
    EARLINESS_FIELD_NUMBER: _ClassVar[int]
    MONEY_FIELD_NUMBER: _ClassVar[int]
    makespan: float
    tardiness: float
    flow_time: float
    travel: float
    imbalance: float
    strain: float
    reassignment: float
    displacement: float
    exploration: float
    earliness: float
    money: float
    def __init__(self, makespan: _Optional[float] = ..., tardiness: _Optional[float] = ..., flow_time: _Optional[float] = ..., travel: _Optional[float] = ..., imbalance: _Optional[float] = ..., strain: _Optional[float] = ..., reassignment: _Optional[float] = ..., displacement: _Optional[float] = ..., exploration: _Optional[float] = ..., earliness: _Optional[float] = ..., money: _Optional[float] = ...) -> None: ...

class HoldAssignment(_message.Message):
    __slots__ = ("id", "agent")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("task", "mode", "agents", "start_time", "end_time", "overtime", "activities")
    TASK_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    OVERTIME_FIELD_NUMBER: _ClassVar[int]
    ACTIVITIES_FIELD_NUMBER: _ClassVar[int]
    task: str
    mode: int
    agents: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    overtime: bool
    activities: _containers.RepeatedCompositeFieldContainer[Activity]
    def __init__(self, task: _Optional[str] = ..., mode: _Optional[int] = ..., agents: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., overtime: _Optional[bool] = ..., activities: _Optional[_Iterable[_Union[Activity, _Mapping]]] = ...) -> None: ...

class Activity(_message.Message):
    __slots__ = ("kind", "agents", "resource", "start_time", "end_time")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Activity.Kind]
        PART: _ClassVar[Activity.Kind]
        SETUP: _ClassVar[Activity.Kind]
        CHARGE: _ClassVar[Activity.Kind]
        RIDE: _ClassVar[Activity.Kind]
    KIND_UNSPECIFIED: Activity.Kind
    PART: Activity.Kind
    SETUP: Activity.Kind
    CHARGE: Activity.Kind
    RIDE: Activity.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    kind: Activity.Kind
    agents: _containers.RepeatedScalarFieldContainer[str]
    resource: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, kind: _Optional[_Union[Activity.Kind, str]] = ..., agents: _Optional[_Iterable[str]] = ..., resource: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
