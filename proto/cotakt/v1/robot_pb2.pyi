import datetime

from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import site_pb2 as _site_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RobotBrief(_message.Message):
    __slots__ = ("revision", "plan_revision", "time", "create_time", "horizon_time", "definition", "settings", "tasks", "outages", "missing_events", "fleet")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    PLAN_REVISION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    HORIZON_TIME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    OUTAGES_FIELD_NUMBER: _ClassVar[int]
    MISSING_EVENTS_FIELD_NUMBER: _ClassVar[int]
    FLEET_FIELD_NUMBER: _ClassVar[int]
    revision: int
    plan_revision: int
    time: _timestamp_pb2.Timestamp
    create_time: _timestamp_pb2.Timestamp
    horizon_time: _timestamp_pb2.Timestamp
    definition: _problem_pb2.Problem
    settings: _site_pb2.SiteSettings
    tasks: _containers.RepeatedCompositeFieldContainer[OpenTask]
    outages: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    missing_events: _containers.RepeatedScalarFieldContainer[str]
    fleet: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, revision: _Optional[int] = ..., plan_revision: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., horizon_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., definition: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., settings: _Optional[_Union[_site_pb2.SiteSettings, _Mapping]] = ..., tasks: _Optional[_Iterable[_Union[OpenTask, _Mapping]]] = ..., outages: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., missing_events: _Optional[_Iterable[str]] = ..., fleet: _Optional[_Iterable[str]] = ...) -> None: ...

class OpenTask(_message.Message):
    __slots__ = ("mark", "added_time", "task", "links", "predecessors", "holds", "needs_site", "wait", "planned", "reservation", "revision", "event")
    class PredecessorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    MARK_FIELD_NUMBER: _ClassVar[int]
    ADDED_TIME_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    PREDECESSORS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_SITE_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    RESERVATION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    mark: int
    added_time: _timestamp_pb2.Timestamp
    task: _problem_pb2.Task
    links: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Link]
    predecessors: _containers.ScalarMap[str, int]
    holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Hold]
    needs_site: str
    wait: str
    planned: _site_pb2.PlannedTask
    reservation: _event_pb2.TaskReservation
    revision: int
    event: _event_pb2.Event
    def __init__(self, mark: _Optional[int] = ..., added_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., task: _Optional[_Union[_problem_pb2.Task, _Mapping]] = ..., links: _Optional[_Iterable[_Union[_problem_pb2.Link, _Mapping]]] = ..., predecessors: _Optional[_Mapping[str, int]] = ..., holds: _Optional[_Iterable[_Union[_problem_pb2.Hold, _Mapping]]] = ..., needs_site: _Optional[str] = ..., wait: _Optional[str] = ..., planned: _Optional[_Union[_site_pb2.PlannedTask, _Mapping]] = ..., reservation: _Optional[_Union[_event_pb2.TaskReservation, _Mapping]] = ..., revision: _Optional[int] = ..., event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ...) -> None: ...

class Ownership(_message.Message):
    __slots__ = ("mark", "turn", "owner", "stage", "learnt", "is_given")
    class Stage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STAGE_UNSPECIFIED: _ClassVar[Ownership.Stage]
        ACCEPTED: _ClassVar[Ownership.Stage]
        CLOSED: _ClassVar[Ownership.Stage]
        DONE: _ClassVar[Ownership.Stage]
    STAGE_UNSPECIFIED: Ownership.Stage
    ACCEPTED: Ownership.Stage
    CLOSED: Ownership.Stage
    DONE: Ownership.Stage
    MARK_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LEARNT_FIELD_NUMBER: _ClassVar[int]
    IS_GIVEN_FIELD_NUMBER: _ClassVar[int]
    mark: int
    turn: int
    owner: str
    stage: Ownership.Stage
    learnt: float
    is_given: bool
    def __init__(self, mark: _Optional[int] = ..., turn: _Optional[int] = ..., owner: _Optional[str] = ..., stage: _Optional[_Union[Ownership.Stage, str]] = ..., learnt: _Optional[float] = ..., is_given: _Optional[bool] = ...) -> None: ...

class RadioMessage(_message.Message):
    __slots__ = ("sender", "revision", "is_unable", "charger", "ownerships", "tasks", "calls", "bids", "wanted", "awaited", "submission", "answer")
    class Bid(_message.Message):
        __slots__ = ("marks", "checksum", "content")
        MARKS_FIELD_NUMBER: _ClassVar[int]
        CHECKSUM_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        marks: _containers.RepeatedScalarFieldContainer[int]
        checksum: int
        content: bytes
        def __init__(self, marks: _Optional[_Iterable[int]] = ..., checksum: _Optional[int] = ..., content: _Optional[bytes] = ...) -> None: ...
    class Submission(_message.Message):
        __slots__ = ("id", "robot", "events", "refusal")
        ID_FIELD_NUMBER: _ClassVar[int]
        ROBOT_FIELD_NUMBER: _ClassVar[int]
        EVENTS_FIELD_NUMBER: _ClassVar[int]
        REFUSAL_FIELD_NUMBER: _ClassVar[int]
        id: int
        robot: str
        events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
        refusal: str
        def __init__(self, id: _Optional[int] = ..., robot: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., refusal: _Optional[str] = ...) -> None: ...
    SENDER_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    IS_UNABLE_FIELD_NUMBER: _ClassVar[int]
    CHARGER_FIELD_NUMBER: _ClassVar[int]
    OWNERSHIPS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    BIDS_FIELD_NUMBER: _ClassVar[int]
    WANTED_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    SUBMISSION_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    sender: str
    revision: int
    is_unable: bool
    charger: str
    ownerships: _containers.RepeatedCompositeFieldContainer[Ownership]
    tasks: _containers.RepeatedCompositeFieldContainer[OpenTask]
    calls: _containers.RepeatedCompositeFieldContainer[RadioMessage.Bid]
    bids: _containers.RepeatedCompositeFieldContainer[RadioMessage.Bid]
    wanted: _containers.RepeatedScalarFieldContainer[int]
    awaited: _containers.RepeatedScalarFieldContainer[int]
    submission: RadioMessage.Submission
    answer: RadioMessage.Submission
    def __init__(self, sender: _Optional[str] = ..., revision: _Optional[int] = ..., is_unable: _Optional[bool] = ..., charger: _Optional[str] = ..., ownerships: _Optional[_Iterable[_Union[Ownership, _Mapping]]] = ..., tasks: _Optional[_Iterable[_Union[OpenTask, _Mapping]]] = ..., calls: _Optional[_Iterable[_Union[RadioMessage.Bid, _Mapping]]] = ..., bids: _Optional[_Iterable[_Union[RadioMessage.Bid, _Mapping]]] = ..., wanted: _Optional[_Iterable[int]] = ..., awaited: _Optional[_Iterable[int]] = ..., submission: _Optional[_Union[RadioMessage.Submission, _Mapping]] = ..., answer: _Optional[_Union[RadioMessage.Submission, _Mapping]] = ...) -> None: ...
