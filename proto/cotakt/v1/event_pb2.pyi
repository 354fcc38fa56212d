import datetime

from cotakt.v1 import orders_pb2 as _orders_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("id", "time", "author", "task_added", "task_changed", "task_pinned", "task_overridden", "task_refused", "task_started", "task_paused", "task_resumed", "task_progressed", "task_failed", "task_cancelled", "task_finished", "went_down", "came_back", "retracted", "tick", "task_reopened", "hold_assigned", "job_changed", "material_expected", "material_delivered", "material_counted", "material_removed", "activity_started", "activity_finished", "battery_read", "break_started", "agent_changed", "resource_changed", "lifts_changed", "order_added", "order_changed", "order_held", "order_released", "order_split", "step_reported", "rework_reported", "order_cancelled", "position_read", "task_reserved", "lease_renewed")
    ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    TASK_ADDED_FIELD_NUMBER: _ClassVar[int]
    TASK_CHANGED_FIELD_NUMBER: _ClassVar[int]
    TASK_PINNED_FIELD_NUMBER: _ClassVar[int]
    TASK_OVERRIDDEN_FIELD_NUMBER: _ClassVar[int]
    TASK_REFUSED_FIELD_NUMBER: _ClassVar[int]
    TASK_STARTED_FIELD_NUMBER: _ClassVar[int]
    TASK_PAUSED_FIELD_NUMBER: _ClassVar[int]
    TASK_RESUMED_FIELD_NUMBER: _ClassVar[int]
    TASK_PROGRESSED_FIELD_NUMBER: _ClassVar[int]
    TASK_FAILED_FIELD_NUMBER: _ClassVar[int]
    TASK_CANCELLED_FIELD_NUMBER: _ClassVar[int]
    TASK_FINISHED_FIELD_NUMBER: _ClassVar[int]
    WENT_DOWN_FIELD_NUMBER: _ClassVar[int]
    CAME_BACK_FIELD_NUMBER: _ClassVar[int]
    RETRACTED_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TASK_REOPENED_FIELD_NUMBER: _ClassVar[int]
    HOLD_ASSIGNED_FIELD_NUMBER: _ClassVar[int]
    JOB_CHANGED_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_EXPECTED_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_DELIVERED_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_COUNTED_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_REMOVED_FIELD_NUMBER: _ClassVar[int]
    ACTIVITY_STARTED_FIELD_NUMBER: _ClassVar[int]
    ACTIVITY_FINISHED_FIELD_NUMBER: _ClassVar[int]
    BATTERY_READ_FIELD_NUMBER: _ClassVar[int]
    BREAK_STARTED_FIELD_NUMBER: _ClassVar[int]
    AGENT_CHANGED_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_CHANGED_FIELD_NUMBER: _ClassVar[int]
    LIFTS_CHANGED_FIELD_NUMBER: _ClassVar[int]
    ORDER_ADDED_FIELD_NUMBER: _ClassVar[int]
    ORDER_CHANGED_FIELD_NUMBER: _ClassVar[int]
    ORDER_HELD_FIELD_NUMBER: _ClassVar[int]
    ORDER_RELEASED_FIELD_NUMBER: _ClassVar[int]
    ORDER_SPLIT_FIELD_NUMBER: _ClassVar[int]
    STEP_REPORTED_FIELD_NUMBER: _ClassVar[int]
    REWORK_REPORTED_FIELD_NUMBER: _ClassVar[int]
    ORDER_CANCELLED_FIELD_NUMBER: _ClassVar[int]
    POSITION_READ_FIELD_NUMBER: _ClassVar[int]
    TASK_RESERVED_FIELD_NUMBER: _ClassVar[int]
    LEASE_RENEWED_FIELD_NUMBER: _ClassVar[int]
    id: str
    time: _timestamp_pb2.Timestamp
    author: str
    task_added: TaskDefinition
    task_changed: TaskDefinition
    task_pinned: TaskPin
    task_overridden: TaskOverride
    task_refused: TaskRefusal
    task_started: TaskStart
    task_paused: TaskPause
    task_resumed: TaskReference
    task_progressed: TaskProgress
    task_failed: TaskReference
    task_cancelled: TaskReference
    task_finished: TaskReference
    went_down: Outage
    came_back: Outage
    retracted: Retraction
    tick: Tick
    task_reopened: TaskReference
    hold_assigned: HoldChoice
    job_changed: _problem_pb2.Job
    material_expected: MaterialOrders
    material_delivered: MaterialAmount
    material_counted: MaterialAmount
    material_removed: MaterialReference
    activity_started: ActivityReport
    activity_finished: ActivityReport
    battery_read: BatteryReading
    break_started: BreakStart
    agent_changed: AgentChange
    resource_changed: ResourceChange
    lifts_changed: LiftsChange
    order_added: _orders_pb2.Order
    order_changed: _orders_pb2.Order
    order_held: OrderReference
    order_released: OrderReference
    order_split: _orders_pb2.Split
    step_reported: _orders_pb2.StepReport
    rework_reported: _orders_pb2.Rework
    order_cancelled: OrderReference
    position_read: PositionReading
    task_reserved: TaskReservation
    lease_renewed: Lease
    def __init__(self, id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., author: _Optional[str] = ..., task_added: _Optional[_Union[TaskDefinition, _Mapping]] = ..., task_changed: _Optional[_Union[TaskDefinition, _Mapping]] = ..., task_pinned: _Optional[_Union[TaskPin, _Mapping]] = ..., task_overridden: _Optional[_Union[TaskOverride, _Mapping]] = ..., task_refused: _Optional[_Union[TaskRefusal, _Mapping]] = ..., task_started: _Optional[_Union[TaskStart, _Mapping]] = ..., task_paused: _Optional[_Union[TaskPause, _Mapping]] = ..., task_resumed: _Optional[_Union[TaskReference, _Mapping]] = ..., task_progressed: _Optional[_Union[TaskProgress, _Mapping]] = ..., task_failed: _Optional[_Union[TaskReference, _Mapping]] = ..., task_cancelled: _Optional[_Union[TaskReference, _Mapping]] = ..., task_finished: _Optional[_Union[TaskReference, _Mapping]] = ..., went_down: _Optional[_Union[Outage, _Mapping]] = ..., came_back: _Optional[_Union[Outage, _Mapping]] = ..., retracted: _Optional[_Union[Retraction, _Mapping]] = ..., tick: _Optional[_Union[Tick, _Mapping]] = ..., task_reopened: _Optional[_Union[TaskReference, _Mapping]] = ..., hold_assigned: _Optional[_Union[HoldChoice, _Mapping]] = ..., job_changed: _Optional[_Union[_problem_pb2.Job, _Mapping]] = ..., material_expected: _Optional[_Union[MaterialOrders, _Mapping]] = ..., material_delivered: _Optional[_Union[MaterialAmount, _Mapping]] = ..., material_counted: _Optional[_Union[MaterialAmount, _Mapping]] = ..., material_removed: _Optional[_Union[MaterialReference, _Mapping]] = ..., activity_started: _Optional[_Union[ActivityReport, _Mapping]] = ..., activity_finished: _Optional[_Union[ActivityReport, _Mapping]] = ..., battery_read: _Optional[_Union[BatteryReading, _Mapping]] = ..., break_started: _Optional[_Union[BreakStart, _Mapping]] = ..., agent_changed: _Optional[_Union[AgentChange, _Mapping]] = ..., resource_changed: _Optional[_Union[ResourceChange, _Mapping]] = ..., lifts_changed: _Optional[_Union[LiftsChange, _Mapping]] = ..., order_added: _Optional[_Union[_orders_pb2.Order, _Mapping]] = ..., order_changed: _Optional[_Union[_orders_pb2.Order, _Mapping]] = ..., order_held: _Optional[_Union[OrderReference, _Mapping]] = ..., order_released: _Optional[_Union[OrderReference, _Mapping]] = ..., order_split: _Optional[_Union[_orders_pb2.Split, _Mapping]] = ..., step_reported: _Optional[_Union[_orders_pb2.StepReport, _Mapping]] = ..., rework_reported: _Optional[_Union[_orders_pb2.Rework, _Mapping]] = ..., order_cancelled: _Optional[_Union[OrderReference, _Mapping]] = ..., position_read: _Optional[_Union[PositionReading, _Mapping]] = ..., task_reserved: _Optional[_Union[TaskReservation, _Mapping]] = ..., lease_renewed: _Optional[_Union[Lease, _Mapping]] = ...) -> None: ...

class TaskDefinition(_message.Message):
    __slots__ = ("task", "links", "holds")
    TASK_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    task: _problem_pb2.Task
    links: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Link]
    holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Hold]
    def __init__(self, task: _Optional[_Union[_problem_pb2.Task, _Mapping]] = ..., links: _Optional[_Iterable[_Union[_problem_pb2.Link, _Mapping]]] = ..., holds: _Optional[_Iterable[_Union[_problem_pb2.Hold, _Mapping]]] = ...) -> None: ...

class HoldChoice(_message.Message):
    __slots__ = ("task", "hold", "agent")
    TASK_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    task: str
    hold: str
    agent: str
    def __init__(self, task: _Optional[str] = ..., hold: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class OrderReference(_message.Message):
    __slots__ = ("order",)
    ORDER_FIELD_NUMBER: _ClassVar[int]
    order: str
    def __init__(self, order: _Optional[str] = ...) -> None: ...

class MaterialReference(_message.Message):
    __slots__ = ("material",)
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    material: str
    def __init__(self, material: _Optional[str] = ...) -> None: ...

class MaterialAmount(_message.Message):
    __slots__ = ("material", "amount")
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    material: str
    amount: float
    def __init__(self, material: _Optional[str] = ..., amount: _Optional[float] = ...) -> None: ...

class MaterialOrders(_message.Message):
    __slots__ = ("material", "deliveries")
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    DELIVERIES_FIELD_NUMBER: _ClassVar[int]
    material: str
    deliveries: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Material.Delivery]
    def __init__(self, material: _Optional[str] = ..., deliveries: _Optional[_Iterable[_Union[_problem_pb2.Material.Delivery, _Mapping]]] = ...) -> None: ...

class TaskReference(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: str
    def __init__(self, task: _Optional[str] = ...) -> None: ...

class TaskPin(_message.Message):
    __slots__ = ("task", "agents", "start_time")
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    task: str
    agents: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    def __init__(self, task: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TaskOverride(_message.Message):
    __slots__ = ("task", "agents", "start_time", "reason", "author")
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    task: str
    agents: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    reason: str
    author: str
    def __init__(self, task: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., author: _Optional[str] = ...) -> None: ...

class TaskRefusal(_message.Message):
    __slots__ = ("task", "agent", "reason")
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    task: str
    agent: str
    reason: str
    def __init__(self, task: _Optional[str] = ..., agent: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class TaskStart(_message.Message):
    __slots__ = ("task", "agents", "mode", "overtime")
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    OVERTIME_FIELD_NUMBER: _ClassVar[int]
    task: str
    agents: _containers.RepeatedScalarFieldContainer[str]
    mode: int
    overtime: bool
    def __init__(self, task: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., mode: _Optional[int] = ..., overtime: _Optional[bool] = ...) -> None: ...

class TaskPause(_message.Message):
    __slots__ = ("task", "expected_resume_time")
    TASK_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_RESUME_TIME_FIELD_NUMBER: _ClassVar[int]
    task: str
    expected_resume_time: _timestamp_pb2.Timestamp
    def __init__(self, task: _Optional[str] = ..., expected_resume_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TaskProgress(_message.Message):
    __slots__ = ("task", "units_done", "whole_units_done", "expected_end_time")
    TASK_FIELD_NUMBER: _ClassVar[int]
    UNITS_DONE_FIELD_NUMBER: _ClassVar[int]
    WHOLE_UNITS_DONE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_END_TIME_FIELD_NUMBER: _ClassVar[int]
    task: str
    units_done: float
    whole_units_done: int
    expected_end_time: _timestamp_pb2.Timestamp
    def __init__(self, task: _Optional[str] = ..., units_done: _Optional[float] = ..., whole_units_done: _Optional[int] = ..., expected_end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Outage(_message.Message):
    __slots__ = ("agent", "resource", "expected_end_time", "reason", "source")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_END_TIME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    agent: str
    resource: str
    expected_end_time: _timestamp_pb2.Timestamp
    reason: str
    source: str
    def __init__(self, agent: _Optional[str] = ..., resource: _Optional[str] = ..., expected_end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., source: _Optional[str] = ...) -> None: ...

class TaskReservation(_message.Message):
    __slots__ = ("task", "agent", "turn", "claim")
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    task: str
    agent: str
    turn: int
    claim: bool
    def __init__(self, task: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[int] = ..., claim: _Optional[bool] = ...) -> None: ...

class Lease(_message.Message):
    __slots__ = ("agent", "duration")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    agent: str
    duration: _duration_pb2.Duration
    def __init__(self, agent: _Optional[str] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ActivityReport(_message.Message):
    __slots__ = ("kind", "agents", "task", "resource", "expected_end_time", "location")
    KIND_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_END_TIME_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    kind: _problem_pb2.Activity.Kind
    agents: _containers.RepeatedScalarFieldContainer[str]
    task: str
    resource: str
    expected_end_time: _timestamp_pb2.Timestamp
    location: str
    def __init__(self, kind: _Optional[_Union[_problem_pb2.Activity.Kind, str]] = ..., agents: _Optional[_Iterable[str]] = ..., task: _Optional[str] = ..., resource: _Optional[str] = ..., expected_end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., location: _Optional[str] = ...) -> None: ...

class BatteryReading(_message.Message):
    __slots__ = ("agent", "level")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    agent: str
    level: float
    def __init__(self, agent: _Optional[str] = ..., level: _Optional[float] = ...) -> None: ...

class PositionReading(_message.Message):
    __slots__ = ("agent", "location")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    agent: str
    location: str
    def __init__(self, agent: _Optional[str] = ..., location: _Optional[str] = ...) -> None: ...

class BreakStart(_message.Message):
    __slots__ = ("agent", "expected_end_time")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_END_TIME_FIELD_NUMBER: _ClassVar[int]
    agent: str
    expected_end_time: _timestamp_pb2.Timestamp
    def __init__(self, agent: _Optional[str] = ..., expected_end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class AgentChange(_message.Message):
    __slots__ = ("agent", "cleared_fields", "added_absences")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELDS_FIELD_NUMBER: _ClassVar[int]
    ADDED_ABSENCES_FIELD_NUMBER: _ClassVar[int]
    agent: _problem_pb2.Agent
    cleared_fields: _containers.RepeatedScalarFieldContainer[str]
    added_absences: _containers.RepeatedCompositeFieldContainer[_problem_pb2.TimeWindow]
    def __init__(self, agent: _Optional[_Union[_problem_pb2.Agent, _Mapping]] = ..., cleared_fields: _Optional[_Iterable[str]] = ..., added_absences: _Optional[_Iterable[_Union[_problem_pb2.TimeWindow, _Mapping]]] = ...) -> None: ...

class ResourceChange(_message.Message):
    __slots__ = ("resource", "cleared_fields", "added_downtime")
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELDS_FIELD_NUMBER: _ClassVar[int]
    ADDED_DOWNTIME_FIELD_NUMBER: _ClassVar[int]
    resource: _problem_pb2.Resource
    cleared_fields: _containers.RepeatedScalarFieldContainer[str]
    added_downtime: _containers.RepeatedCompositeFieldContainer[_problem_pb2.TimeWindow]
    def __init__(self, resource: _Optional[_Union[_problem_pb2.Resource, _Mapping]] = ..., cleared_fields: _Optional[_Iterable[str]] = ..., added_downtime: _Optional[_Iterable[_Union[_problem_pb2.TimeWindow, _Mapping]]] = ...) -> None: ...

class LiftsChange(_message.Message):
    __slots__ = ("lifts",)
    LIFTS_FIELD_NUMBER: _ClassVar[int]
    lifts: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Lift]
    def __init__(self, lifts: _Optional[_Iterable[_Union[_problem_pb2.Lift, _Mapping]]] = ...) -> None: ...

class Retraction(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: str
    def __init__(self, event: _Optional[str] = ...) -> None: ...

class Tick(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class EventResult(_message.Message):
    __slots__ = ("id", "outcome", "description")
    class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        OUTCOME_UNSPECIFIED: _ClassVar[EventResult.Outcome]
        APPLIED: _ClassVar[EventResult.Outcome]
        HELD: _ClassVar[EventResult.Outcome]
        DUPLICATE: _ClassVar[EventResult.Outcome]
        CONFLICT: _ClassVar[EventResult.Outcome]
        INVALID: _ClassVar[EventResult.Outcome]
        TOO_OLD: _ClassVar[EventResult.Outcome]
    OUTCOME_UNSPECIFIED: EventResult.Outcome
    APPLIED: EventResult.Outcome
    HELD: EventResult.Outcome
    DUPLICATE: EventResult.Outcome
    CONFLICT: EventResult.Outcome
    INVALID: EventResult.Outcome
    TOO_OLD: EventResult.Outcome
    ID_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    id: str
    outcome: EventResult.Outcome
    description: str
    def __init__(self, id: _Optional[str] = ..., outcome: _Optional[_Union[EventResult.Outcome, str]] = ..., description: _Optional[str] = ...) -> None: ...
