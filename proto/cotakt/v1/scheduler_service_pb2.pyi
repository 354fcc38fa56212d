from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SolveRequest(_message.Message):
    __slots__ = ("problem", "options")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ...) -> None: ...

class SolveResponse(_message.Message):
    __slots__ = ("schedule",)
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ...) -> None: ...

class StreamSolveRequest(_message.Message):
    __slots__ = ("problem", "options")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ...) -> None: ...

class StreamSolveResponse(_message.Message):
    __slots__ = ("schedule", "final")
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    final: bool
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., final: _Optional[bool] = ...) -> None: ...
