import datetime

from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SolveRequest(_message.Message):
    __slots__ = ("problem", "options", "history")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    history: History
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ...) -> None: ...

class SolveResponse(_message.Message):
    __slots__ = ("schedule",)
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ...) -> None: ...

class StreamSolveRequest(_message.Message):
    __slots__ = ("problem", "options", "history")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    history: History
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ...) -> None: ...

class StreamSolveResponse(_message.Message):
    __slots__ = ("schedule", "final")
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    final: bool
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., final: _Optional[bool] = ...) -> None: ...

class History(_message.Message):
    __slots__ = ("state", "work")
    STATE_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    state: str
    work: _containers.RepeatedCompositeFieldContainer[FinishedWork]
    def __init__(self, state: _Optional[str] = ..., work: _Optional[_Iterable[_Union[FinishedWork, _Mapping]]] = ...) -> None: ...

class FinishedWork(_message.Message):
    __slots__ = ("agents", "type", "worked", "quantity", "standard", "end_time")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    WORKED_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    STANDARD_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedScalarFieldContainer[str]
    type: str
    worked: _duration_pb2.Duration
    quantity: int
    standard: _duration_pb2.Duration
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, agents: _Optional[_Iterable[str]] = ..., type: _Optional[str] = ..., worked: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., quantity: _Optional[int] = ..., standard: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
