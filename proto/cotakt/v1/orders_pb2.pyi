import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Item(_message.Message):
    __slots__ = ("id", "name", "routing", "family", "supply", "unit", "whole_units")
    class Supply(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SUPPLY_UNSPECIFIED: _ClassVar[Item.Supply]
        STOCK: _ClassVar[Item.Supply]
        TO_ORDER: _ClassVar[Item.Supply]
        UNLIMITED: _ClassVar[Item.Supply]
    SUPPLY_UNSPECIFIED: Item.Supply
    STOCK: Item.Supply
    TO_ORDER: Item.Supply
    UNLIMITED: Item.Supply
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROUTING_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    SUPPLY_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    WHOLE_UNITS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    routing: str
    family: str
    supply: Item.Supply
    unit: str
    whole_units: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., routing: _Optional[str] = ..., family: _Optional[str] = ..., supply: _Optional[_Union[Item.Supply, str]] = ..., unit: _Optional[str] = ..., whole_units: _Optional[bool] = ...) -> None: ...

class BillLine(_message.Message):
    __slots__ = ("item", "component", "quantity", "step")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    item: str
    component: str
    quantity: float
    step: str
    def __init__(self, item: _Optional[str] = ..., component: _Optional[str] = ..., quantity: _Optional[float] = ..., step: _Optional[str] = ...) -> None: ...

class WorkCentre(_message.Message):
    __slots__ = ("id", "name", "machines", "count", "shift_pattern", "location", "hourly_cost", "changeover", "setter", "batch_capacity", "time_between_failures", "time_to_repair")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    MACHINES_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    SHIFT_PATTERN_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    HOURLY_COST_FIELD_NUMBER: _ClassVar[int]
    CHANGEOVER_FIELD_NUMBER: _ClassVar[int]
    SETTER_FIELD_NUMBER: _ClassVar[int]
    BATCH_CAPACITY_FIELD_NUMBER: _ClassVar[int]
    TIME_BETWEEN_FAILURES_FIELD_NUMBER: _ClassVar[int]
    TIME_TO_REPAIR_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    machines: _containers.RepeatedScalarFieldContainer[str]
    count: int
    shift_pattern: str
    location: str
    hourly_cost: float
    changeover: _duration_pb2.Duration
    setter: str
    batch_capacity: int
    time_between_failures: _duration_pb2.Duration
    time_to_repair: _duration_pb2.Duration
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., machines: _Optional[_Iterable[str]] = ..., count: _Optional[int] = ..., shift_pattern: _Optional[str] = ..., location: _Optional[str] = ..., hourly_cost: _Optional[float] = ..., changeover: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., setter: _Optional[str] = ..., batch_capacity: _Optional[int] = ..., time_between_failures: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., time_to_repair: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class RoutingStep(_message.Message):
    __slots__ = ("routing", "id", "name", "work_centre", "setup_time", "duration", "run_time", "run_quantity", "crew", "setup_skill", "resources", "cost", "unit_cost", "type", "location", "after", "parallel", "overlap", "queue_time", "wait_time", "max_wait", "wait_pattern", "transfer_quantity", "keep", "blocking", "continuity", "scrap_rate", "scrap_quantity", "units_per_place", "pausable", "interruptible", "handover")
    class CrewEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    ROUTING_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WORK_CENTRE_FIELD_NUMBER: _ClassVar[int]
    SETUP_TIME_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    RUN_TIME_FIELD_NUMBER: _ClassVar[int]
    RUN_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    CREW_FIELD_NUMBER: _ClassVar[int]
    SETUP_SKILL_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    UNIT_COST_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PARALLEL_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    QUEUE_TIME_FIELD_NUMBER: _ClassVar[int]
    WAIT_TIME_FIELD_NUMBER: _ClassVar[int]
    MAX_WAIT_FIELD_NUMBER: _ClassVar[int]
    WAIT_PATTERN_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    BLOCKING_FIELD_NUMBER: _ClassVar[int]
    CONTINUITY_FIELD_NUMBER: _ClassVar[int]
    SCRAP_RATE_FIELD_NUMBER: _ClassVar[int]
    SCRAP_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    UNITS_PER_PLACE_FIELD_NUMBER: _ClassVar[int]
    PAUSABLE_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTIBLE_FIELD_NUMBER: _ClassVar[int]
    HANDOVER_FIELD_NUMBER: _ClassVar[int]
    routing: str
    id: str
    name: str
    work_centre: str
    setup_time: _duration_pb2.Duration
    duration: _duration_pb2.Duration
    run_time: _duration_pb2.Duration
    run_quantity: float
    crew: _containers.ScalarMap[str, int]
    setup_skill: str
    resources: _containers.ScalarMap[str, int]
    cost: float
    unit_cost: float
    type: str
    location: str
    after: _containers.RepeatedScalarFieldContainer[str]
    parallel: bool
    overlap: bool
    queue_time: _duration_pb2.Duration
    wait_time: _duration_pb2.Duration
    max_wait: _duration_pb2.Duration
    wait_pattern: str
    transfer_quantity: float
    keep: _containers.RepeatedScalarFieldContainer[str]
    blocking: bool
    continuity: _containers.RepeatedScalarFieldContainer[str]
    scrap_rate: float
    scrap_quantity: float
    units_per_place: float
    pausable: bool
    interruptible: bool
    handover: bool
    def __init__(self, routing: _Optional[str] = ..., id: _Optional[str] = ..., name: _Optional[str] = ..., work_centre: _Optional[str] = ..., setup_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., run_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., run_quantity: _Optional[float] = ..., crew: _Optional[_Mapping[str, int]] = ..., setup_skill: _Optional[str] = ..., resources: _Optional[_Mapping[str, int]] = ..., cost: _Optional[float] = ..., unit_cost: _Optional[float] = ..., type: _Optional[str] = ..., location: _Optional[str] = ..., after: _Optional[_Iterable[str]] = ..., parallel: _Optional[bool] = ..., overlap: _Optional[bool] = ..., queue_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., wait_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., max_wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., wait_pattern: _Optional[str] = ..., transfer_quantity: _Optional[float] = ..., keep: _Optional[_Iterable[str]] = ..., blocking: _Optional[bool] = ..., continuity: _Optional[_Iterable[str]] = ..., scrap_rate: _Optional[float] = ..., scrap_quantity: _Optional[float] = ..., units_per_place: _Optional[float] = ..., pausable: _Optional[bool] = ..., interruptible: _Optional[bool] = ..., handover: _Optional[bool] = ...) -> None: ...

class Order(_message.Message):
    __slots__ = ("id", "item", "routing", "quantity", "release_time", "due_time", "deadline", "priority", "held", "optional", "skip_cost", "customer", "assigned", "durations", "start_time", "tolerance", "repeat_every", "repeat_until", "repeat_count")
    class AssignedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class DurationsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _duration_pb2.Duration
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    ROUTING_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    RELEASE_TIME_FIELD_NUMBER: _ClassVar[int]
    DUE_TIME_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    SKIP_COST_FIELD_NUMBER: _ClassVar[int]
    CUSTOMER_FIELD_NUMBER: _ClassVar[int]
    ASSIGNED_FIELD_NUMBER: _ClassVar[int]
    DURATIONS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    REPEAT_EVERY_FIELD_NUMBER: _ClassVar[int]
    REPEAT_UNTIL_FIELD_NUMBER: _ClassVar[int]
    REPEAT_COUNT_FIELD_NUMBER: _ClassVar[int]
    id: str
    item: str
    routing: str
    quantity: float
    release_time: _timestamp_pb2.Timestamp
    due_time: _timestamp_pb2.Timestamp
    deadline: _timestamp_pb2.Timestamp
    priority: float
    held: bool
    optional: bool
    skip_cost: float
    customer: str
    assigned: _containers.ScalarMap[str, str]
    durations: _containers.MessageMap[str, _duration_pb2.Duration]
    start_time: _timestamp_pb2.Timestamp
    tolerance: _duration_pb2.Duration
    repeat_every: _duration_pb2.Duration
    repeat_until: _timestamp_pb2.Timestamp
    repeat_count: int
    def __init__(self, id: _Optional[str] = ..., item: _Optional[str] = ..., routing: _Optional[str] = ..., quantity: _Optional[float] = ..., release_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., due_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., priority: _Optional[float] = ..., held: _Optional[bool] = ..., optional: _Optional[bool] = ..., skip_cost: _Optional[float] = ..., customer: _Optional[str] = ..., assigned: _Optional[_Mapping[str, str]] = ..., durations: _Optional[_Mapping[str, _duration_pb2.Duration]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., tolerance: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repeat_every: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repeat_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., repeat_count: _Optional[int] = ...) -> None: ...

class StepReport(_message.Message):
    __slots__ = ("order", "step", "good_quantity", "scrap_quantity", "finished", "start_time", "end_time", "agents")
    ORDER_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    GOOD_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    SCRAP_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    order: str
    step: str
    good_quantity: float
    scrap_quantity: float
    finished: bool
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    agents: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, order: _Optional[str] = ..., step: _Optional[str] = ..., good_quantity: _Optional[float] = ..., scrap_quantity: _Optional[float] = ..., finished: _Optional[bool] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., agents: _Optional[_Iterable[str]] = ...) -> None: ...

class Rework(_message.Message):
    __slots__ = ("order", "id", "step", "quantity", "from_step", "routing")
    ORDER_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    FROM_STEP_FIELD_NUMBER: _ClassVar[int]
    ROUTING_FIELD_NUMBER: _ClassVar[int]
    order: str
    id: str
    step: str
    quantity: float
    from_step: str
    routing: str
    def __init__(self, order: _Optional[str] = ..., id: _Optional[str] = ..., step: _Optional[str] = ..., quantity: _Optional[float] = ..., from_step: _Optional[str] = ..., routing: _Optional[str] = ...) -> None: ...

class Split(_message.Message):
    __slots__ = ("order", "id", "quantity", "step", "due_time", "priority")
    ORDER_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    DUE_TIME_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    order: str
    id: str
    quantity: float
    step: str
    due_time: _timestamp_pb2.Timestamp
    priority: float
    def __init__(self, order: _Optional[str] = ..., id: _Optional[str] = ..., quantity: _Optional[float] = ..., step: _Optional[str] = ..., due_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., priority: _Optional[float] = ...) -> None: ...

class Stock(_message.Message):
    __slots__ = ("item", "quantity")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    item: str
    quantity: float
    def __init__(self, item: _Optional[str] = ..., quantity: _Optional[float] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("item", "quantity", "time", "reference")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    item: str
    quantity: float
    time: _timestamp_pb2.Timestamp
    reference: str
    def __init__(self, item: _Optional[str] = ..., quantity: _Optional[float] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reference: _Optional[str] = ...) -> None: ...
