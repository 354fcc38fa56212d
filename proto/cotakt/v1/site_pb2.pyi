import datetime

from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Site(_message.Message):
    __slots__ = ("id", "definition", "settings", "etag", "revision", "event_count", "open_task_count", "schedule_version", "horizon_time", "create_time", "reset_settings", "materials", "proposal_id", "replaced_events")
    ID_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    ETAG_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    OPEN_TASK_COUNT_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_VERSION_FIELD_NUMBER: _ClassVar[int]
    HORIZON_TIME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    RESET_SETTINGS_FIELD_NUMBER: _ClassVar[int]
    MATERIALS_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_ID_FIELD_NUMBER: _ClassVar[int]
    REPLACED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    definition: _problem_pb2.Problem
    settings: SiteSettings
    etag: str
    revision: int
    event_count: int
    open_task_count: int
    schedule_version: int
    horizon_time: _timestamp_pb2.Timestamp
    create_time: _timestamp_pb2.Timestamp
    reset_settings: _containers.RepeatedScalarFieldContainer[str]
    materials: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Material]
    proposal_id: str
    replaced_events: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., definition: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., settings: _Optional[_Union[SiteSettings, _Mapping]] = ..., etag: _Optional[str] = ..., revision: _Optional[int] = ..., event_count: _Optional[int] = ..., open_task_count: _Optional[int] = ..., schedule_version: _Optional[int] = ..., horizon_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reset_settings: _Optional[_Iterable[str]] = ..., materials: _Optional[_Iterable[_Union[_problem_pb2.Material, _Mapping]]] = ..., proposal_id: _Optional[str] = ..., replaced_events: _Optional[_Iterable[str]] = ...) -> None: ...

class SiteSettings(_message.Message):
    __slots__ = ("frozen_window", "overrun_grace", "repair_time", "improve_time", "min_gain", "stability", "learning_disabled", "learning_disabled_agents", "event_clock", "iteration_limit", "approval_threshold", "history_start_time", "fallback")
    FROZEN_WINDOW_FIELD_NUMBER: _ClassVar[int]
    OVERRUN_GRACE_FIELD_NUMBER: _ClassVar[int]
    REPAIR_TIME_FIELD_NUMBER: _ClassVar[int]
    IMPROVE_TIME_FIELD_NUMBER: _ClassVar[int]
    MIN_GAIN_FIELD_NUMBER: _ClassVar[int]
    STABILITY_FIELD_NUMBER: _ClassVar[int]
    LEARNING_DISABLED_FIELD_NUMBER: _ClassVar[int]
    LEARNING_DISABLED_AGENTS_FIELD_NUMBER: _ClassVar[int]
    EVENT_CLOCK_FIELD_NUMBER: _ClassVar[int]
    ITERATION_LIMIT_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    HISTORY_START_TIME_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    frozen_window: _duration_pb2.Duration
    overrun_grace: _duration_pb2.Duration
    repair_time: _duration_pb2.Duration
    improve_time: _duration_pb2.Duration
    min_gain: float
    stability: float
    learning_disabled: bool
    learning_disabled_agents: _containers.RepeatedScalarFieldContainer[str]
    event_clock: bool
    iteration_limit: int
    approval_threshold: int
    history_start_time: _timestamp_pb2.Timestamp
    fallback: str
    def __init__(self, frozen_window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., overrun_grace: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., repair_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., improve_time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., min_gain: _Optional[float] = ..., stability: _Optional[float] = ..., learning_disabled: _Optional[bool] = ..., learning_disabled_agents: _Optional[_Iterable[str]] = ..., event_clock: _Optional[bool] = ..., iteration_limit: _Optional[int] = ..., approval_threshold: _Optional[int] = ..., history_start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., fallback: _Optional[str] = ...) -> None: ...

class PlannedTask(_message.Message):
    __slots__ = ("assignment", "state", "job", "type", "location", "remaining_quantity", "due_time", "override", "turn", "not_before_time", "resources", "exact_remaining_quantity", "divisible", "under_way")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[PlannedTask.State]
        PLANNED: _ClassVar[PlannedTask.State]
        RUNNING: _ClassVar[PlannedTask.State]
        PAUSED: _ClassVar[PlannedTask.State]
        UNPLACED: _ClassVar[PlannedTask.State]
        PASSED_OVER: _ClassVar[PlannedTask.State]
        SKIPPED: _ClassVar[PlannedTask.State]
    STATE_UNSPECIFIED: PlannedTask.State
    PLANNED: PlannedTask.State
    RUNNING: PlannedTask.State
    PAUSED: PlannedTask.State
    UNPLACED: PlannedTask.State
    PASSED_OVER: PlannedTask.State
    SKIPPED: PlannedTask.State
    ASSIGNMENT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    REMAINING_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    DUE_TIME_FIELD_NUMBER: _ClassVar[int]
    OVERRIDE_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    NOT_BEFORE_TIME_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    EXACT_REMAINING_QUANTITY_FIELD_NUMBER: _ClassVar[int]
    DIVISIBLE_FIELD_NUMBER: _ClassVar[int]
    UNDER_WAY_FIELD_NUMBER: _ClassVar[int]
    assignment: _problem_pb2.Assignment
    state: PlannedTask.State
    job: str
    type: str
    location: str
    remaining_quantity: int
    due_time: _timestamp_pb2.Timestamp
    override: _event_pb2.TaskOverride
    turn: int
    not_before_time: _timestamp_pb2.Timestamp
    resources: _containers.RepeatedScalarFieldContainer[str]
    exact_remaining_quantity: float
    divisible: bool
    under_way: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Activity]
    def __init__(self, assignment: _Optional[_Union[_problem_pb2.Assignment, _Mapping]] = ..., state: _Optional[_Union[PlannedTask.State, str]] = ..., job: _Optional[str] = ..., type: _Optional[str] = ..., location: _Optional[str] = ..., remaining_quantity: _Optional[int] = ..., due_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., override: _Optional[_Union[_event_pb2.TaskOverride, _Mapping]] = ..., turn: _Optional[int] = ..., not_before_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., resources: _Optional[_Iterable[str]] = ..., exact_remaining_quantity: _Optional[float] = ..., divisible: _Optional[bool] = ..., under_way: _Optional[_Iterable[_Union[_problem_pb2.Activity, _Mapping]]] = ...) -> None: ...

class PlannedHold(_message.Message):
    __slots__ = ("id", "agent", "resource", "amount", "task", "job", "start_time", "end_time", "under_way")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    UNDER_WAY_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    resource: str
    amount: int
    task: str
    job: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    under_way: bool
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., resource: _Optional[str] = ..., amount: _Optional[int] = ..., task: _Optional[str] = ..., job: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., under_way: _Optional[bool] = ...) -> None: ...

class ScheduleSummary(_message.Message):
    __slots__ = ("version", "revision", "plan_time", "status", "cost", "terms", "violations", "violation_count", "warnings", "risk", "checksum", "failure", "skipped_jobs", "skipped_job_count", "risk_saving")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    PLAN_TIME_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    VIOLATION_COUNT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    RISK_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_JOBS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_JOB_COUNT_FIELD_NUMBER: _ClassVar[int]
    RISK_SAVING_FIELD_NUMBER: _ClassVar[int]
    version: int
    revision: int
    plan_time: _timestamp_pb2.Timestamp
    status: _schedule_pb2.Schedule.Status
    cost: float
    terms: _schedule_pb2.Terms
    violations: _containers.RepeatedCompositeFieldContainer[_schedule_pb2.Violation]
    violation_count: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    risk: _schedule_pb2.Risk
    checksum: int
    failure: str
    skipped_jobs: _containers.RepeatedScalarFieldContainer[str]
    skipped_job_count: int
    risk_saving: float
    def __init__(self, version: _Optional[int] = ..., revision: _Optional[int] = ..., plan_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., status: _Optional[_Union[_schedule_pb2.Schedule.Status, str]] = ..., cost: _Optional[float] = ..., terms: _Optional[_Union[_schedule_pb2.Terms, _Mapping]] = ..., violations: _Optional[_Iterable[_Union[_schedule_pb2.Violation, _Mapping]]] = ..., violation_count: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ..., risk: _Optional[_Union[_schedule_pb2.Risk, _Mapping]] = ..., checksum: _Optional[int] = ..., failure: _Optional[str] = ..., skipped_jobs: _Optional[_Iterable[str]] = ..., skipped_job_count: _Optional[int] = ..., risk_saving: _Optional[float] = ...) -> None: ...

class ScheduleFilter(_message.Message):
    __slots__ = ("agent", "job", "start_time", "end_time", "resource")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    agent: str
    job: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    resource: str
    def __init__(self, agent: _Optional[str] = ..., job: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., resource: _Optional[str] = ...) -> None: ...

class ScheduleChange(_message.Message):
    __slots__ = ("summary", "reset", "tasks", "removed_tasks", "holds", "removed_holds")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_TASKS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_HOLDS_FIELD_NUMBER: _ClassVar[int]
    summary: ScheduleSummary
    reset: bool
    tasks: _containers.RepeatedCompositeFieldContainer[PlannedTask]
    removed_tasks: _containers.RepeatedScalarFieldContainer[str]
    holds: _containers.RepeatedCompositeFieldContainer[PlannedHold]
    removed_holds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, summary: _Optional[_Union[ScheduleSummary, _Mapping]] = ..., reset: _Optional[bool] = ..., tasks: _Optional[_Iterable[_Union[PlannedTask, _Mapping]]] = ..., removed_tasks: _Optional[_Iterable[str]] = ..., holds: _Optional[_Iterable[_Union[PlannedHold, _Mapping]]] = ..., removed_holds: _Optional[_Iterable[str]] = ...) -> None: ...

class Proficiency(_message.Message):
    __slots__ = ("agent", "type", "task_count", "factor", "low_factor", "high_factor")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TASK_COUNT_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    LOW_FACTOR_FIELD_NUMBER: _ClassVar[int]
    HIGH_FACTOR_FIELD_NUMBER: _ClassVar[int]
    agent: str
    type: str
    task_count: int
    factor: float
    low_factor: float
    high_factor: float
    def __init__(self, agent: _Optional[str] = ..., type: _Optional[str] = ..., task_count: _Optional[int] = ..., factor: _Optional[float] = ..., low_factor: _Optional[float] = ..., high_factor: _Optional[float] = ...) -> None: ...
